"""Masking does not change a verdict: the same rows, scored as they are and as samples."""

import re

import pytest
from support.masked_rows import METRICS, ROWS, both_ways, differing, largest_gap, post
from support.model_judges import claim, judged, only_chats, tagged_texts, using
from support.model_server import ModelServer
from support.needs import require_model

from doryang.judges import StandIns
from doryang.judges.builtin import judge_case
from doryang.records.cases import Case, Chunk
from doryang.records.verdicts import ANSWER_SUPPORT
from doryang.text import PLACEHOLDER, is_masked

_STILL_DIFFER = {
    # Masked, a value no longer shares words with one that is nearly the same.
    "answer_relevancy": ["birth-date-wrong-0", "user-id-right-0"],
    # Masked, two spellings of one date are equal.
    "exact_match": [
        "birth-date-on-file-right-1",
        "birth-date-right-1",
        "birth-date-right-2",
        "ko-birth-date-right-1",
    ],
    # Unmasked, an IBAN is six words.
    "token_f1": ["account-wrong-0"],
}


@pytest.fixture(scope="module")
def production(tmp_path_factory):
    return post(tmp_path_factory.mktemp("production"))


def assert_right_passes_and_wrong_fails(pairs):
    assert [id for id, (_, masked) in pairs.items() if (masked >= 0.5) != ("right" in id)] == []
    assert differing(pairs) == []


def test_every_row_has_something_masked(production):
    texts = {
        id: f"{case.answer} {case.contexts} {case.question}" for id, case in production.items()
    }
    assert len(texts) == len(ROWS)
    assert [id for id, text in texts.items() if not is_masked(text)] == ["invented-phone-right-0"]


def test_the_builtin_judge_gives_the_same_verdicts(production):
    scores = both_ways(production, METRICS)
    assert_right_passes_and_wrong_fails(scores["faithfulness"])
    assert largest_gap(scores["faithfulness"]) < 0.2
    assert {
        metric: found for metric in METRICS if (found := differing(scores[metric]))
    } == _STILL_DIFFER


def test_the_local_judge_gives_the_same_verdicts(production):
    require_model()
    some = re.compile(r"(phone|e-mail|name|address|birth-date|ko-phone)-(right-1|wrong-0)")
    scores = both_ways(production, ["faithfulness"], some.fullmatch, judges="local")
    assert len(scores["faithfulness"]) == 12
    assert_right_passes_and_wrong_fails(scores["faithfulness"])


def comparing_numbers(call):
    """A model that knows phone numbers, and nothing of placeholders."""
    [chunk, *_], [sentence] = tagged_texts(call, "chunk"), tagged_texts(call, "sentence")
    [number] = re.findall(r"\(\d{3}\) \d{3}-\d{4}", sentence)
    found = claim("supported" if number in chunk else "contradicted", [1], f"It is {number}.")
    return {"sentence_1": [found | {"reasoning": chunk}]}


@pytest.mark.parametrize(("row", "label"), [("right-2", "supported"), ("wrong-0", "contradicted")])
def test_a_language_model_reads_values_and_people_read_placeholders(production, row, label):
    case = production[f"phone-{row}"]
    with ModelServer(only_chats(comparing_numbers)) as server:
        [found] = judged(server, case, [ANSWER_SUPPORT])[ANSWER_SUPPORT].claims
    assert (found.label, found.start, found.end) == (label, 0, len(case.answer))
    assert found.text == f"It is {PLACEHOLDER.search(case.answer)[0]}."
    assert found.reasoning == case.contexts[0].text


def test_no_request_to_a_language_model_holds_a_placeholder(production):
    case = production["name-right-1"]

    async def work(judge):
        await judge.judge([(case, frozenset(judge.aspects))])
        await judge.prefer(case, case.answer, "Ask <EMAIL_bcdfgh>.")

    with ModelServer() as server:
        using(server, work)
    assert len(server.chats) > 5
    assert not any(is_masked(str(call.body)) for call in server.calls)


@pytest.mark.parametrize(
    "kind", ["PHONE", "EMAIL", "ID", "IP", "NAME", "ADDRESS", "BIRTHDATE", "CARD", "ROOM_2"]
)
def test_a_stand_in_is_as_long_as_its_placeholder_and_no_reason_shows_it(kind):
    answer = f"The record shows <{kind}_bcdfgh> today."
    case = Case(id="1", answer=answer, contexts=(Chunk(answer.replace("bcdfgh", "kqzmrt")),))
    assert len(StandIns(case).case.answer) == len(answer)
    [found] = judge_case(case, [ANSWER_SUPPORT])[ANSWER_SUPPORT].claims
    assert found.label == "contradicted"
    assert found.reasoning.endswith(f"in no chunk: <{kind}_bcdfgh>")
