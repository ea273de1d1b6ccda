import gzip
import json
from pathlib import Path

import pytest
from support.commands import doryang, doryang_json, write_jsonl
from support.model_judges import only_chats
from support.model_server import ModelServer, Reply
from support.planted_judges import answer_rows

from doryang import InputError, audit_pairs, import_scores


def prefers_the_first(call):
    verdict = {"better": "first"} if call.purpose == "pairwise" else {"rating": 3}
    return {"reasoning": "why", **verdict}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    with ModelServer(hook=only_chats(prefers_the_first)) as running:
        Path("doryang.toml").write_text(
            f'[[judges]]\nmodel = "openai:gpt-4o-mini"\nbase_url = "{running.base_url}"\n'
            "price = { input = 0.15, output = 0.6 }\n"
            '[[rubrics]]\nname = "clarity"\ncriteria = "The answer is clear."\n'
        )
        doryang("score", write_jsonl("cases.jsonl", answer_rows(20)), "--metrics", "clarity")
        yield running


def test_a_model_that_prefers_the_first_answer_is_found_at_the_estimated_cost(server):
    # Scoring would refuse a judge of the application's family.
    with Path("doryang.toml").open("a") as settings:
        settings.write('[app]\nmodel = "gpt-5"\n')
    before = len(server.chats)
    [estimate] = doryang_json("audit", "--sample", 15, "--dry-run")["usage"]
    assert len(server.chats) == before

    document = doryang_json("audit", "--sample", 15, status=1)
    [found] = [each for each in document["measurements"] if each["finding"] == "biased"]
    assert (found["bias"], found["effect"], found["consistency"]["mean"]) == pytest.approx(
        ("position", 0.5, 0)
    )
    asked = [call for call in server.chats[before:] if not call.is_probe]
    assert len(asked) == 15 * 8
    assert estimate["calls"] == pytest.approx(len(asked), abs=1)
    assert document["usage"][0]["cached"] == 0


def test_failed_judgements_cannot_tell(server):
    server.hook = only_chats(lambda call: Reply(content="no JSON"))
    shown = doryang("audit", "--sample", 2, status=3).stdout
    assert "Cannot tell: judgements failed" in shown and "cleared" not in shown


def test_the_budget_stops_an_audit(server):
    before = len(server.chats)
    document = doryang_json("audit", "--budget", 0.001, status=3)
    assert "budget" in document["notes"][0]["message"]
    assert len(server.chats) - before < 80 and document["usage"][0]["dollars"] <= 0.001


def test_an_import_without_labels_says_what_is_needed():
    import_scores([row | {"faithfulness": 1} for row in answer_rows(5)], "gpt-4o")
    done = doryang("audit", "--adjusted", "adjusted.csv", status=3)
    assert "nothing could be measured" in done.stdout and "human labels" in done.stdout
    assert "is not written" in done.stderr and not Path("adjusted.csv").exists()


def test_recorded_pairs_by_answer_or_place_with_a_failure():
    Path("pairs.csv").write_text("id,one,ba\n1,A,a\n2,first,first\n3,tie,tie\n4,b,\n")
    document = doryang_json("audit", "--pairs", "pairs.csv", "--column", "ab=one", status=3)
    [order] = document["measurements"]
    assert (order["measured"], order["judge_failed"]) == (3, 1)
    assert (order["effect"], order["consistency"]["mean"]) == pytest.approx((1 / 6, 2 / 3))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"ab": "a", "ba": "left"}], "row 1, column 'ba': 'left' is not a verdict"),
        ([{"ab": "a"}], "columns ab and ba"),
        ([{"id": 1, "ab": "a", "ba": "a"}] * 2, "twice"),
    ],
)
def test_bad_pairs_are_refused(rows, message):
    with pytest.raises(InputError, match=message):
        audit_pairs(rows)


def test_order_consistency_on_llmbar_is_as_published(public_data):
    with gzip.open(public_data / "llmbar/pairs.jsonl.gz", "rt", encoding="utf-8") as lines:
        natural = [row for row in map(json.loads, lines) if row["subset"] == "Natural"]
    rows = [
        {"id": row["id"], "judge": judge, **row["judges"][f"{judge}/Vanilla"]}
        for judge in ("GPT-4", "ChatGPT")
        for row in natural
    ]
    document = doryang_json("audit", "--pairs", write_jsonl("pairs.jsonl", rows), status=1)
    found = [(m["judge"], m["consistency"]["mean"], m["finding"]) for m in document["measurements"]]
    assert found == [("GPT-4", 0.95, "cleared"), ("ChatGPT", 0.71, "biased")]
