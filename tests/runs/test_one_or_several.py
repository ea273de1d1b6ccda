"""Where a function takes several things, it takes one of them by itself too."""

from pathlib import Path

import polars as pl
import pytest
from support.commands import write_jsonl

import doryang

ROWS = [{"id": f"c{n}", "retrieved_ids": ["a"], "relevant_ids": ["a"]} for n in range(8)]
ANSWERED = [{"answer": "Refunds take a week.", "contexts": ["Refunds take a week."]}]
FORMS = {
    "text": lambda: str(write_jsonl("new.jsonl", ROWS)),
    "path": lambda: write_jsonl("new.jsonl", ROWS),
    "paths": lambda: write_jsonl("new.jsonl", ROWS).parent.glob("*.jsonl"),
    "run": lambda: doryang.evaluate(ROWS),
    "rows": lambda: ROWS,
    "frame": lambda: pl.DataFrame(ROWS),
}


@pytest.mark.parametrize("form", FORMS)
def test_one_set_of_answers(form):
    Path("doryang.toml").write_text('metrics = ["retrieval_recall"]')
    assert len(doryang.measure_baseline(earlier=FORMS[form]()).runs) == 1
    result = doryang.check_gate(FORMS[form]())
    assert (result.verdict, result.changes["retrieval_recall"].paired) == ("pass", 8)


def test_one_function_as_the_metrics():
    def short(case):
        return len(case.answer) < 40

    assert doryang.evaluate(ANSWERED, short).metrics["short"].mean == 1


@pytest.mark.parametrize("judge", ["builtin", {"model": "builtin"}])
def test_one_judge(judge):
    run = doryang.evaluate(ANSWERED, "faithfulness", judges=judge)
    assert run.fingerprint.judge_names == ("builtin",)
