import json
import re
from pathlib import Path

import pytest
from support.commands import doryang, doryang_json, write_jsonl

ROWS = [
    {
        "id": "007",
        "질문": "주차 요금은 얼마인가요?",
        "answer": "주차는 두 시간 무료예요.",
        "contexts": ["주차는 두 시간 무료예요."],
        "segment": "주차",
    },
    {
        "id": "[bold]x\x1b[2J",
        "질문": "When is the gate open?\n::error::forged",
        "answer": "Llamas graze on the roof until 1987.",
        "contexts": ["Gate B opens at five."],
        "segment": "[/gates]",
    },
]


@pytest.fixture
def answers():
    return write_jsonl("answers.jsonl", ROWS)


def test_score_prints_the_promised_document(answers):
    document = doryang_json("score", answers, "--column", "question=질문")
    assert document["judges"] == ["builtin"]
    assert document["metrics"]["faithfulness"].keys() >= {"mean", "low", "high", "scored", "total"}
    assert document["segments"]["주차"]["faithfulness"]["mean"] == 1
    assert document["cases"][0]["id"] == "007"
    assert document["cases"][0]["scores"]["faithfulness"]["value"] == 1
    assert doryang_json("show", "latest") == doryang_json("show", document["run"][:6]) == document


def test_users_text_stays_text_in_the_terminal(answers):
    for shown in (
        doryang("score", answers, "--column", "question=질문").stdout,
        doryang("show", "latest", ROWS[1]["id"]).stdout,
    ):
        assert "[/gates]" in shown
        assert "[bold]x" in shown
        assert "judge: builtin" in shown
        assert "\x1b" not in shown
        assert " ::error" not in shown


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_an_export_imports_to_the_same_figures(answers, suffix):
    scored = doryang_json("score", answers, "--metrics", "faithfulness")
    doryang("export", "latest", "--to", f"out.{suffix}")
    imported = doryang_json("import", f"out.{suffix}", "--judge", "elsewhere")
    assert imported["metrics"]["faithfulness"] == pytest.approx(scored["metrics"]["faithfulness"])
    assert [run["id"] for run in doryang_json("runs")["runs"]] == [imported["run"], scored["run"]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["score", "absent.jsonl"], "absent.jsonl"),
        (["score", "answers.jsonl", "--metrics", "ndgc@10"], "ndgc@10"),
        (["score", "answers.jsonl", "--column", "question"], "FIELD=HEADER"),
        (["show", "latest"], "no finished run"),
        (["run"], "doryang init"),
    ],
)
def test_bad_input_ends_with_status_2_and_still_one_document(answers, arguments, cause):
    done = doryang(*arguments, "--json", status=2)
    assert cause in done.stderr
    assert done.stdout.startswith('{"error":')
    assert done.stdout.count("\n") == 1


def test_what_the_application_prints_stays_out_of_the_document():
    doryang("init")
    with Path("doryang_app.py").open("a") as adapter:
        adapter.write("import os\nprint('loading')\nos.system('echo from a child')\n")
    assert doryang_json("run")["metrics"]["mrr"]["mean"] == 0.5
    assert doryang_json("init") == {"written": []}
    assert "loading" in Path("doryang_app.py").read_text()


def test_the_demo_runs_a_real_application(monkeypatch):
    monkeypatch.setenv("DORYANG_JUDGE", "no-such-judge")  # The demo must not use the default.
    document = doryang_json("demo")
    for folder in ("doryang-demo", "doryang-demo/bad-change"):
        assert Path(folder, "doryang.toml").read_text().count('model = "builtin"') == 1
    assert len(document["cases"]) >= 60
    assert len(document["segments"]) == 5
    assert 0.5 < document["metrics"]["mrr"]["mean"] < 1
    assert Path("doryang-demo/report.html").exists()
    gate = document["gate"]
    assert (gate["verdict"], gate["method"]) == ("fail", "confirmed")
    lines = Path("doryang-demo/cases.jsonl").read_text().splitlines()
    korean = {case["id"] for case in map(json.loads, lines) if case["language"] == "ko"}
    assert set(gate["findings"][0]["cases"][:5]) <= korean
    assert document["drift"]["verdict"] == "drifted"
    assert "scooters" in [change["topic"] for change in document["drift"]["growing"]]
    alerts = {(alert["segment"], alert["stage"], alert["version"]) for alert in document["alerts"]}
    assert alerts == {("billing", "retrieval", "1.5")}

    story = doryang("demo").stdout
    assert len(story.splitlines()) < 60
    for step in ("model-written", "Evidence not retrieved", "Gate failed", "Traffic has drifted"):
        assert step in story
    assert "2,100 queries" in story
    assert re.search(r"[1-9]\d+ answers to review", story)
    assert document["alerts"][0]["message"][:60] in story
