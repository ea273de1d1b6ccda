"""A language-model judge from end to end: the real command against a scripted server."""

import random
from pathlib import Path

import pytest
from support.commands import doryang, doryang_json
from support.judged_runs import IN_FLIGHT, kill_after, make_project, repeats, scores_in
from support.model_server import ModelServer, Reply
from support.scripts import Faulty, varied

WORDS = ["ferry", "bus", "gate", "pier", "leaves", "opens", "closes", "early", "late", "daily"]


def rows(count):
    rng = random.Random(0)

    def text(number, sentences):
        return " ".join(
            f"Line {number} {' '.join(rng.choices(WORDS, k=7))}." for _ in range(sentences)
        )

    return [
        {
            "id": f"c{number}",
            "question": f"{text(number, 1)[:-1]}?",
            "contexts": [text(number, 2) for _ in range(3)],
            "answer": text(number, 3),
            "reference": text(number, 2),
        }
        for number in range(count)
    ]


@pytest.fixture(scope="module")
def truth(tmp_path_factory):
    """The scores of 40 cases when nothing goes wrong."""
    with ModelServer(varied) as server:
        scores = scores_in(make_project(tmp_path_factory.mktemp("sound"), server, rows(40)))
    assert len(server.chats) == 3 * 40
    assert None not in scores.values()
    assert len(set(scores.values())) > 20
    return scores


def test_rate_limits_errors_and_malformed_replies_change_no_score(truth):
    faults = Faulty()
    with ModelServer(faults) as server:
        assert scores_in(make_project(".", server, rows(40))) == truth
    assert all(faults.served[kind] >= 3 for kind in ("429", "500", "malformed"))


def test_after_a_kill_only_the_calls_in_flight_are_repeated(truth):
    with ModelServer(delay=0.05) as server:
        kill_after(60, make_project(".", server, rows(40)), server)
        assert len(server.chats) < 120
        assert scores_in(".") == truth
    assert repeats(server.chats) <= IN_FLIGHT


def test_a_second_run_only_asks_which_model_is_served():
    with ModelServer(varied) as server:
        first = scores_in(make_project(".", server, rows(10)))
        server.calls.clear()
        assert scores_in(".") == first
    assert [call.is_probe for call in server.calls] == [True]


def test_changed_answers_leave_the_verdicts_on_retrieval_alone():
    changed = [row | {"answer": f"In short: {row['answer']}"} for row in rows(10)]
    with ModelServer(varied) as server:
        before = scores_in(make_project(".", server, rows(10)))
        server.calls.clear()
        after = scores_in(make_project(".", server, changed))
    assert sorted(call.purpose for call in server.chats) == ["answer"] * 10 + ["questions"] * 10
    moved = {metric for (id, metric), value in before.items() if after[id, metric] != value}
    assert moved == {"faithfulness", "answer_relevancy"}


def test_cases_that_time_out_are_missing_and_the_next_run_redoes_just_those():
    refusals = [Reply(status=429, headers={"retry-after-ms": "10"})] * 2

    def troubled(call):
        if any(f"Line {number} " in call.user for number in (7, 8, 9)):
            return Reply(delay=60)
        return refusals.pop() if "Line 2 " in call.user and refusals else varied(call)

    command = ("score", "cases.jsonl", "--metrics", "faithfulness")
    with ModelServer(troubled) as server:
        make_project(Path(), server, rows(10), judge="timeout = 0.5")
        assert "7/10" in doryang(*command, status=3).stdout
        assert not refusals
        first = doryang_json("show", "latest", status=3)
        server.hook = varied
        server.calls.clear()
        second = doryang_json(*command)
    failed = {
        case["id"]: score
        for case in first["cases"]
        if (score := case["scores"]["faithfulness"])["status"] == "judge_failed"
    }
    assert list(failed) == ["c7", "c8", "c9"]
    assert all(score["value"] is None for score in failed.values())
    assert len(server.chats) == 3
    assert second["metrics"]["faithfulness"]["scored"] == 10
    assert second["cases"][:7] == first["cases"][:7]
