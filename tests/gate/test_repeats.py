"""The same answers are one run, however often they are given."""

from pathlib import Path

import polars as pl
import pytest
from msgspec.structs import replace
from support.commands import write_jsonl

import doryang
from doryang.gate.terms.baseline_file import read_baseline, write_baseline


def answers(wrong=(), run="a"):
    return [
        {"id": f"c{n}", "retrieved_ids": [run if n in wrong else "gold"], "relevant_ids": ["gold"]}
        for n in range(30)
    ]


def steady_runs():
    """Their answers differ, and their scores do not."""
    return [answers([29], run) for run in "abc"]


def said(result):
    return " ".join(note.message for note in result.notes)


@pytest.fixture(autouse=True)
def project(own_folder):
    write_jsonl("cases.jsonl", answers([29]))
    Path("doryang.toml").write_text('cases = "cases.jsonl"\nmetrics = ["retrieval_recall"]\n')


def copies():
    pl.DataFrame(answers([29])).write_parquet("copy.parquet")
    return ["cases.jsonl", write_jsonl("reversed.jsonl", answers([29])[::-1]), "copy.parquet"]


REPEATS = {
    "the project's file": list,
    "one file thrice": lambda: ["cases.jsonl"] * 3,
    "copies": copies,
    "one run twice": lambda: [doryang.evaluate("cases.jsonl")] * 2,
    "one file scored thrice": lambda: [doryang.evaluate("cases.jsonl") for _ in range(3)],
}


@pytest.mark.parametrize("repeat", REPEATS)
def test_repeats_are_one_run(repeat):
    proof = doryang.measure_baseline(earlier=REPEATS[repeat]())
    assert len(proof.runs) == 1
    assert all(rule.red_chance is None and "Stable" not in rule.reason for rule in proof.rules)
    assert "at least 5 broken cases" in said(proof)


def test_one_run_detects_what_it_says():
    doryang.measure_baseline()
    result = doryang.check_gate(answers([29, 0, 1, 2]))
    assert result.verdict == "pass" and "at least 5" in said(result)
    assert doryang.check_gate(answers([29, *range(5)])).verdict == "fail"
    assert doryang.check_status()["gate"].answer == "unknown"


def test_one_run_without_failures_leaves_room_for_a_few():
    def failing(count):
        return [row | {"error": "down" * (n < count)} for n, row in enumerate(answers([29]))]

    doryang.measure_baseline()
    assert doryang.check_gate(failing(3)).verdict == "pass"
    assert doryang.check_gate(failing(5)).verdict == "fail"


def test_a_repeated_candidate_is_no_stronger_evidence():
    doryang.measure_baseline()
    result = doryang.check_gate([answers([29, 0, 1, 2])] * 3)
    assert result.verdict == "pass" and "3 runs or files count as 1" in said(result)


def test_separate_runs_count_even_if_they_score_alike():
    assert len(doryang.measure_baseline(earlier=[*steady_runs(), "cases.jsonl"]).runs) == 3
    assert doryang.check_gate(answers([29, 0, 1, 2])).verdict == "fail"


def test_calls_of_an_application_count_and_their_export_does_not():
    cases = [{"id": f"c{n}", "question": f"{n}?", "relevant_ids": ["gold"]} for n in range(30)]
    runs = [doryang.run_app(lambda _: {"retrieved_ids": ["gold"]}, cases) for _ in range(2)]
    again = doryang.evaluate(runs[0].export("export.jsonl"))
    assert doryang.measure_baseline(earlier=[*runs, again]).runs == tuple(run.id for run in runs)


def test_imported_scores_are_told_apart_by_their_values():
    runs = [
        doryang.import_scores([{"id": n, "faithfulness": value} for n in range(30)], "other")
        for value in (0.9, 0.9, 0.8)
    ]
    assert len(doryang.measure_baseline(earlier=runs).runs) == 2


def test_a_stored_baseline_of_one_file_judged_thrice_reads_as_one_run():
    path, noisy = Path("baseline.json"), answers([29, 0, 1, 2])
    doryang.measure_baseline(earlier=steady_runs())
    write_baseline(replace(read_baseline(path), one_set_of_answers=True), path)
    assert "Stable" in path.read_text()
    assert doryang.check_gate(noisy).verdict == "pass"
    assert doryang.check_gate(answers([29, *range(5)])).verdict == "fail"

    assert doryang.measure_baseline().loosenings == ()
    assert doryang.check_gate(noisy).verdict == "pass"
