from pathlib import Path

import pytest
from support.commands import doryang as command, doryang_json, write_jsonl
from support.stored_runs import stored_run

import doryang
from doryang.records.cases import Case
from doryang.records.runs import Fingerprint, JudgeIdentity, MetricInfo
from doryang.records.scores import Score, scored


def rows(size=40, **changed):
    usual = {"answer": "Yes.", "retrieved_ids": ["a", "b"], "relevant_ids": ["a"]}
    return [
        {"id": f"c{at}", "question": f"Q{at}?", "segment": "ab"[at % 2], "team": at // 20}
        | usual
        | changed.get(f"c{at}", {})
        for at in range(size)
    ]


def score(cases, metrics=("mrr", "answer_failure_rate")):
    return doryang.evaluate(cases, metrics=list(metrics), progress=False)


WORSE = {f"c{at}": {"retrieved_ids": ["b"] if at else ["b", "a"]} for at in range(0, 20, 2)}


def test_differences_overall_by_segment_and_by_column():
    a, b = score(rows()), score(rows(**WORSE)[::-1])
    comparison = doryang.compare_runs(a, b.id)
    change = comparison.changes["mrr"]
    assert change.difference == pytest.approx(-9.5 / 40) and change.high < 0
    assert len(change.worse) == 10 and change.worse[-1] == comparison.moved[-1].id == "c0"
    by_segment = {label: own["mrr"].difference for label, own in comparison.segments.items()}
    assert list(by_segment.items()) == [("a", pytest.approx(-9.5 / 20)), ("b", 0)]
    assert list(doryang.compare_runs(b, a, by="team").segments) == ["1", "0"]
    assert not comparison.doubts and "B is worse on mrr." in repr(comparison)


def test_cases_that_are_not_the_same_are_named_and_left_out():
    later = rows(41, c1={"relevant_ids": ["z"]})[1:]
    comparison = doryang.compare_runs(score(rows()), score(later, ["mrr", "hit@1"]))
    assert (comparison.only_in_a, comparison.only_in_b) == (("c0",), ("c40",))
    assert comparison.relabelled == ("c1",)
    assert (comparison.changes["mrr"].paired, comparison.changes["mrr"].difference) == (38, 0)
    assert "Only B has hit@1." in repr(comparison)


def test_a_case_that_now_fails_is_the_worst_move():
    later = rows(c0=WORSE["c0"], c5={"error": "timeout", "retrieved_ids": None, "answer": None})
    comparison = doryang.compare_runs(score(rows()), score(later))
    [change] = comparison.status_changes
    assert (change.before, change.after, change.cases) == ("scored", "app_failed", ("c5",))
    assert [case.id for case in comparison.moved] == ["c5", "c0"]
    assert comparison.changes["answer_failure_rate"].worse == ("c5",)
    assert "B newly fails on 1 case." in repr(comparison) and "failed: timeout" in repr(comparison)


def judged(id, served, faithfulness):
    metrics = (MetricInfo("faithfulness", "", judged=True), MetricInfo("mrr", ""))
    fingerprint = Fingerprint(
        "0", {"faithfulness": 1, "mrr": 1}, (JudgeIdentity("j", served=served),)
    )
    scores = {"faithfulness": [faithfulness] * 30, "mrr": [scored(1.0)] * 30}
    cases = [Case(id=str(at)) for at in range(30)]
    return stored_run(cases, scores, id=id, metrics=metrics, fingerprint=fingerprint)


def test_another_judge_is_named_and_marks_only_what_it_judged():
    comparison = doryang.compare_runs(judged("a", "m1", scored(1)), judged("b", "m2", scored(0)))
    assert comparison.incomparable == ("faithfulness",)
    shown = repr(comparison)
    assert "Cannot tell" in shown and "served model: m1 → m2" in shown
    assert "faithfulness ≠" in shown and "-1.000" in shown and "worse -1.000" not in shown


def test_missing_judgements_are_a_doubt():
    failed = Score("judge_failed", None, "timeout")
    comparison = doryang.compare_runs(judged("a", "m", scored(1)), judged("b", "m", failed))
    assert "The judge failed on 30 of 30" in comparison.doubts[0]


@pytest.mark.parametrize(
    ("later", "metrics", "cause"),
    [(rows(4)[2:], ["mrr"], "share no case"), (rows(2), ["hit@1"], "share no metric")],
)
def test_runs_with_nothing_in_common(later, metrics, cause):
    a, b = score(rows(2)), score(later, metrics)
    assert cause in command("compare", a.id, b.id, "--html", "page.html", status=3).stdout
    assert cause in Path("page.html").read_text()


def test_the_command():
    first = doryang_json("score", write_jsonl("a.jsonl", rows()), "--metrics", "mrr")["run"]
    command("score", write_jsonl("b.jsonl", rows(**WORSE)), "--metrics", "mrr")
    document = doryang_json("compare", first, "--by", "team")
    assert document["comparable"] and document["segments"]["0"]["mrr"]["after"] == 0.525
    assert document["moved"][0]["scores"]["mrr"]["after"]["value"] == 0
    assert "no column 'tem'" in command("compare", first, "--by", "tem", status=2).stderr
    assert "must end in .html" in command("compare", first, "--html", "a.jsonl", status=2).stderr
