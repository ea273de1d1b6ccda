"""Generating cases. The model is scripted, so these test the checks' plumbing, not its skill."""

import asyncio
import json
import re

import pytest
from support.commands import doryang as command
from support.model_server import ModelServer, Reply

import doryang
from doryang.datasets.corpus import CorpusIndex, read_corpus
from doryang.datasets.questions import DraftQuestion, QuestionWriter
from doryang.datasets.records import SINGLE
from doryang.datasets.set_files import read_set
from doryang.providers import CallFailed
from doryang.records.cases import Chunk
from doryang.records.errors import InputError, JudgeError
from doryang.text import Redactor

PORTS = "Alder Birch Cedar Dogwood Elm Fir Ginkgo Hazel Ivy Juniper Kapok Larch".split()  # noqa: SIM905


def fare(port):
    return f"A ticket for the {port} ferry costs {PORTS.index(port) + 11} euros at the {port} pier."


def hours(port):
    return f"The {port} ferry departs from the {port} harbour at {PORTS.index(port) + 1}:45 daily."


CORPUS = [{"_id": f"{f.__name__}-{p}", "text": f(p)} for p in PORTS for f in (fare, hours)]


def tags(call, name):
    return re.findall(rf"<{name}(?:_\d+)?>(.*?)</{name}", call.user, re.S)


def port_in(text):
    return next(port for port in PORTS if port in text)


def scripted(call):
    if call.is_probe or call.kind != "chat" or call.purpose == "reference":
        return None
    chunks = tags(call, "chunk")
    if call.purpose == "reading":
        (question,) = tags(call, "question")
        needs = [word for word in ("costs", "departs") if word in question]
        extent = "whole" if len(needs) == 1 else "part"
        reply = {
            f"chunk_{n}": extent
            if port_in(question) in text and any(word in text for word in needs)
            else "none"
            for n, text in enumerate(chunks, 1)
        }
        return dict.fromkeys(call.schema["properties"], "yes") | reply
    port = port_in(chunks[0])
    if call.purpose == "unanswerable":
        return {"question": f"Who is the captain of the {port} ferry?"}
    asked = " and ".join("what it costs" if "costs" in c else "when it departs" for c in chunks)
    return {"question": f"For the {port} ferry, tell me {asked}?", "reference": " ".join(chunks)}


def spoiling(purpose, changes):
    """The first reply of this purpose gets these changes."""
    pending = [changes]

    def hook(call):
        reply = scripted(call)
        return reply | pending.pop()(call) if call.purpose == purpose and pending else reply

    return hook


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ModelServer(scripted) as running:
        yield running


def model(server, **more):
    return {"model": "openai:writer", "base_url": server.base_url, "concurrency": 1} | more


def generate(server, corpus=CORPUS, size=10, **options):
    return doryang.generate_cases(corpus, size=size, model=model(server), **options)


def test_each_kind_is_written_with_its_gold_and_spread_over_the_corpus(server, tmp_path):
    made = generate(server)
    cases = read_set(tmp_path / "cases.jsonl").cases
    assert (made.cases, made.shortfall, made.rejected) == (10, 0, {})
    shapes = [(c.segment, len(c.relevant_ids or ()), c.answerable) for c in cases]
    assert shapes == (
        [("single-chunk", 1, True)] * 5
        + [("multi-chunk", 2, True)] * 3
        + [("unanswerable", 0, False)] * 2
    )
    assert all(case.metadata["synthetic"] is True for case in cases)
    assert all(port_in(c.question) in id for c in cases for id in c.relevant_ids or ())
    assert {PORTS.index(port_in(case.question)) // 4 for case in cases[:5]} == {0, 1, 2}
    assert not doryang.refresh_cases(corpus=CORPUS).relabel
    assert not doryang.cases_to_label().next


def every_chunk(extent):
    return lambda call: {key: extent for key in call.schema["properties"] if "chunk" in key}


@pytest.mark.parametrize(
    ("purpose", "changes", "reason"),
    [
        ("single-chunk", lambda _: {"question": ""}, "declined"),
        ("single-chunk", lambda _: {"reference": "Dogs must wear a muzzle."}, "unsupported"),
        ("single-chunk", lambda _: {"question": "배는 몇 시에 출발하나요?"}, "wrong_language"),
        ("single-chunk", lambda _: {"question": "Is it jo@example.com?"}, "personal_data"),
        ("single-chunk", lambda _: {"question": "According to the text, why?"}, "not_standalone"),
        ("multi-chunk", lambda c: {"reference": tags(c, "chunk")[0]}, "one_chunk_suffices"),
        ("unanswerable", lambda _: {"question": "What costs the Larch ferry?"}, "answerable"),
        ("reading", lambda _: {"stands_alone": "no"}, "not_standalone"),
        ("reading", lambda _: {"reference_fits": "no"}, "not_answered"),
        ("reading", every_chunk("none"), "not_answered"),
        ("reading", every_chunk("whole"), "ambiguous"),
    ],
)
def test_a_faulty_question_is_counted_and_replaced(server, purpose, changes, reason):
    server.hook = spoiling(purpose, changes)
    made = generate(server, size=4)
    assert (made.cases, made.rejected) == (4, {reason: 1})
    assert "jo@example.com" not in repr(made)


def test_another_chunk_that_answers_is_gold_too(server, tmp_path):
    generate(server, [*CORPUS, {"_id": "copy", "text": f"Fares. {fare('Alder')}"}], size=1)
    assert set(read_set(tmp_path / "cases.jsonl").cases[0].relevant_ids) == {"fare-Alder", "copy"}


def test_a_model_that_is_the_judge_writes_too_and_is_billed_once(server):
    made = doryang.generate_cases(CORPUS, "set.csv", size=1, judges=[model(server)])
    assert {"single-chunk", "reference"} <= {call.purpose for call in server.chats}
    assert [each.calls for each in made.usage] == [len(server.calls)]


def test_a_shortfall_is_said_and_not_filled_with_duplicates(server, tmp_path):
    made = generate(server, CORPUS[:2])
    assert [each.written for each in made.kinds] == [2, 1, 1]
    assert made.shortfall == 6
    assert set(made.rejected) == {"duplicate"}
    assert len({case.question for case in read_set(tmp_path / "cases.jsonl").cases}) == 4


def test_no_model_sees_personal_data(server):
    corpus = [row | {"text": f"{row['text']} Write to jo@example.com."} for row in CORPUS]
    generate(server, corpus, size=2, embedder={"model": "openai:e", "base_url": server.base_url})
    assert server.chats
    assert server.embeddings
    assert not any("jo@example.com" in json.dumps(call.body) for call in server.calls)


def test_after_an_outage_the_same_command_pays_nothing_twice(server, tmp_path):
    server.hook = lambda call: Reply(status=500) if call.number > 9 else scripted(call)
    with pytest.raises(JudgeError, match="wrote nothing"):
        doryang.generate_cases(CORPUS, size=10, model=model(server, attempts=1))
    assert not (tmp_path / "cases.jsonl").exists()
    paid = {call.text for call in server.chats if call.number <= 9}
    server.hook, before = scripted, len(server.chats)
    assert generate(server).cases == 10
    assert paid.isdisjoint(call.text for call in server.chats[before:])
    assert len(paid) + len(server.chats[before:]) == 20


def test_the_budget_stops_it(server):
    priced = model(server, price={"input": 1000, "output": 0})
    with pytest.raises(JudgeError, match="budget"):
        doryang.generate_cases(CORPUS, size=10, model=priced, budget=2)


def test_a_dry_run_calls_nothing_and_foresees_the_calls(server):
    (usage,) = doryang.estimate_generation_cost(CORPUS, size=10, model=model(server))
    assert not server.calls
    assert usage.calls == generate(server).usage[0].calls


def test_bad_input_is_refused_before_any_call(server, tmp_path):
    with pytest.raises(InputError, match="language model"):
        doryang.generate_cases(CORPUS)
    with pytest.raises(InputError, match="enough text"):
        generate(server, [{"id": "a", "text": "Hi"}])
    (tmp_path / "cases.jsonl").write_text("mine")
    with pytest.raises(InputError, match="exists"):
        generate(server)
    assert (tmp_path / "cases.jsonl").read_text() == "mine"
    assert not server.calls


def test_a_folder_is_cut_whole_and_an_edit_moves_only_its_own_ids(tmp_path):
    sections = [f"# {port}\n\n{fare(port)}" for port in PORTS[:3]]
    long = " ".join(map(hours, PORTS * 4))
    (tmp_path / "a.md").write_text("\n\n".join(sections))
    (tmp_path / "b.txt").write_text(long)
    (tmp_path / "empty.txt").touch()
    (tmp_path / ".secret.md").write_text("Not for the model.")
    before = list(read_corpus(tmp_path))
    assert [chunk.text for chunk in before[:3]] == sections
    assert " ".join(chunk.text for chunk in before[3:]) == long
    assert all(len(c.text) <= 1200 and c.text.endswith(".") for c in before)
    (tmp_path / "a.md").write_text("\n\n".join(["# New\n\nA new section.", *sections]))
    assert list(read_corpus(tmp_path))[1:] == before


def set_evidence():
    return str(doryang.check_status())


@pytest.mark.parametrize("way_out", ["advised", "refresh", "build"])
def test_the_set_is_not_representative_until_it_follows_traffic(server, tmp_path, way_out):
    settings = tmp_path / "doryang.toml"
    settings.write_text('cases = "cases.jsonl"')
    generate(server)
    assert "10 of 10 cases are synthetic, so the set is not yet representative" in set_evidence()
    asks = ("Can I bring a bike to", "Is there parking in", "Refund my trip to", "Hotels near")
    log = [{"question": f"{ask} {port}?"} for ask in asks for port in PORTS] * 3
    if way_out == "build":
        doryang.build_cases(log, "real.jsonl", size=40)
        settings.write_text('cases = "real.jsonl"')
    else:
        advised = way_out == "advised"
        doryang.refresh_cases(log, apply=True, redraw=advised, retire_hand_written=advised)
        cases = read_set(tmp_path / "cases.jsonl").cases
        assert sum(case.weight for case in cases if "synthetic" in case.metadata) == 0
    assert "synthetic" not in set_evidence()
    assert "stand for 144 queries" in set_evidence()


def test_the_command_generates_from_a_folder(server, tmp_path):
    (tmp_path / "docs").mkdir()
    for row in CORPUS[:2]:
        (tmp_path / "docs" / f"{row['_id']}.md").write_text(row["text"])
    (tmp_path / "doryang.toml").write_text(
        f'[[judges]]\nmodel = "openai:writer"\nbase_url = "{server.base_url}"'
    )
    arguments = "cases", "generate", "docs", "--size", 6, "--judge", "builtin"
    shown = command(*arguments, "--model", "openai:writer", status=1).stdout
    assert "Wrote 4 synthetic cases" in shown
    assert "an earlier question asks the same" in shown
    assert "2 short" in shown
    chunks = {chunk.id for chunk in read_corpus(tmp_path / ".doryang/cases.jsonl.chunks.jsonl")}
    assert {
        id for c in read_set(tmp_path / "cases.jsonl").cases for id in c.relevant_ids or ()
    } == chunks


def test_a_judge_that_crashes_on_one_draft_fails_only_that_call():
    class Crashing:
        name, concurrency = "crashing", 1

        async def judge(self, tasks):
            raise RuntimeError("odd case")

    text = "The ferry leaves the northern harbour daily at noon, and returns before dusk."
    corpus = CorpusIndex([Chunk(text, "a")], Redactor(lambda: b"k" * 32, {}, None))
    draft = DraftQuestion(SINGLE, (0,), "When does the ferry leave?", text)
    with pytest.raises(CallFailed, match="odd case"):
        asyncio.run(QuestionWriter(None, [Crashing()], corpus).check(draft))
