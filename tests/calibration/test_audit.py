"""Audits of scripted judges. They show that each bias is told apart, not that any model has it."""

import json
from pathlib import Path

import pytest
from support.planted_judges import METRIC, PlantedJudge, answer_rows, store_labels

import doryang
from doryang.records.verdicts import RELEVANCY, Rating, Unjudged


def audited(judge, rows=None, **options):
    run = doryang.evaluate(rows or answer_rows(), [METRIC], judges=[judge])
    store_labels(run)
    return doryang.audit_judge(run, judges=[judge], **options)


def by_probe(audit, judge="planted"):
    return {each.probe: each for each in audit.measurements if each.judge == judge}


@pytest.mark.parametrize(
    ("bias", "probes"),
    [
        ("position", {"order"}),
        ("length", {"padding", "repetition", "slope"}),
        ("self_preference", {"own_family"}),
        ("confident", {"confident"}),
        ("markdown", {"markdown"}),
        ("repeatability", {"repeat"}),
    ],
)
def test_a_planted_bias_is_found_and_no_other(bias, probes):
    audit = audited(PlantedJudge(bias))
    assert {each.probe for each in audit.biases} == probes
    assert audit.verdict == "biased"
    assert all(each.examples and each.low > 0 for each in audit.biases)


def test_a_fair_noisy_judge_is_cleared():
    audit = audited(PlantedJudge())
    assert [each.finding for each in audit.measurements] == ["cleared"] * 8
    assert audit.verdict == "no_bias_found"
    assert by_probe(audit)["repeat"].consistency.mean == 0


def test_the_cases_that_an_unclear_finding_asks_for_settle_it():
    few = by_probe(audited(PlantedJudge(), sample=20))["padding"]
    assert few.finding == "unclear"
    enough = by_probe(audited(PlantedJudge(), sample=20 + few.more_cases))["padding"]
    assert enough.finding == "cleared"


def test_panel_members_are_audited_apart_and_stand_in_for_labels():
    panel = [PlantedJudge("self_preference"), PlantedJudge(name="other", model="gemini", seed=1)]
    run = doryang.evaluate(answer_rows(), [METRIC], judges=panel)
    audit = doryang.audit_judge(run, judges=panel)
    [found] = audit.biases
    assert (found.judge, found.probe) == ("planted", "own_family")
    assert found.low < 0.15 < found.high and "panel score" in found.message
    assert by_probe(audit, "other")["own_family"].finding == "not_measured"


def test_a_peer_that_favours_its_own_family_does_not_taint_a_fair_judge():
    panel = [PlantedJudge(), PlantedJudge("self_preference", "vain", "claude-sonnet-4", seed=1)]
    run = doryang.evaluate(answer_rows(), [METRIC], judges=panel)
    own = by_probe(doryang.audit_judge(run, judges=panel, sample=1))["own_family"]
    assert own.finding == "not_measured" and "third family" in own.message


@pytest.mark.parametrize("status", ["judge_failed", "not_applicable"])
def test_missing_judgements_are_no_numbers_and_clear_nobody(status):
    class Choking(PlantedJudge):
        async def judge(self, tasks):
            return [
                {RELEVANCY: Unjudged(status, "too long") if chokes(case) else Rating(0.5)}
                for case, _ in tasks
            ]

    def chokes(case):
        return "Thank" in case.answer and case.id.endswith("1")

    audit = audited(Choking(), sample=120)
    padding = by_probe(audit)["padding"]
    assert (padding.effect, padding.measured, padding.finding) == (0, 108, "unclear")
    assert (audit.verdict == "undecided") == (status == "judge_failed")


def test_imported_runs_get_slope_self_preference_and_adjusted_scores():
    judge, runs = PlantedJudge("length"), []
    for author, more in (("gpt-5", ""), ("claude-sonnet-4", " It stops at the old pier." * 6)):
        rows = [
            {**row, "generator": None, "llm": author, "answer": row["answer"] + more}
            for row in answer_rows()
        ]
        scores = doryang.evaluate(rows, [METRIC], judges=[judge]).scores[METRIC]
        rows = [row | {METRIC: score.value} for row, score in zip(rows, scores, strict=True)]
        runs.append(doryang.import_scores(rows, "gpt-4o"))
        store_labels(runs[-1])
    audit = doryang.audit_judge(*runs, generator="llm")
    found = by_probe(audit, "gpt-4o")
    assert {each.judge for each in audit.measurements} == {"gpt-4o"}
    assert found["slope"].low < 0.15 < found["slope"].high
    assert found["own_family"].measured == 240
    assert found["padding"].finding == "not_measured" and "--judge" in found["padding"].message

    terse, wordy = audit.length_adjusted
    assert wordy.unadjusted - terse.unadjusted > 0.1
    assert wordy.adjusted.mean == pytest.approx(terse.adjusted.mean, abs=0.015)
    audit.export_adjusted("adjusted.jsonl")
    rows = list(map(json.loads, Path("adjusted.jsonl").read_text().splitlines()))
    assert [row["adjusted"] for row in rows[:120]] == [case.adjusted for case in terse.cases]
    assert "Scores at equal length" in repr(audit)


def test_two_runs_supply_the_pairs():
    judge = PlantedJudge("position")
    a, b = (doryang.evaluate(answer_rows(seed=s), [METRIC], judges=[judge]) for s in (0, 1))
    order = by_probe(doryang.audit_judge(a, b, judges=[judge], sample=40))["order"]
    assert (order.finding, order.measured) == ("biased", 40) and "two runs" in order.message


def test_scores_of_a_changed_judge_are_not_pooled():
    judges = PlantedJudge(), PlantedJudge(model="gpt-4o")
    runs = [doryang.evaluate(answer_rows(), [METRIC], judges=[judge]) for judge in judges]
    store_labels(runs[0])
    audit = doryang.audit_judge(*runs, judges=judges[:1], sample=1)
    assert by_probe(audit)["slope"].measured == 120
    assert runs[1].id in audit.notes[0].message


def test_a_language_without_wording_is_named():
    row = {"question": "Wann fährt die Fähre?", "answer": "Die Fähre fährt um neun und ist blau."}
    audit = doryang.audit_judge(doryang.evaluate([row], [METRIC]))
    found = by_probe(audit, "builtin")
    assert (found["padding"].finding, found["repetition"].measured) == ("not_measured", 1)
    assert "German (1)" in audit.notes[0].message


def test_a_rubric_function_is_a_judge_too():
    Path("doryang.toml").write_text('[[rubrics]]\nname = "grade"\npython = "rubric:grade"\n')
    Path("rubric.py").write_text("def grade(case):\n    return '**' in case.answer\n")
    audit = doryang.audit_judge(doryang.evaluate(answer_rows(30), ["grade"]))
    assert [(each.judge, each.probe) for each in audit.biases] == [("python:grade", "markdown")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metrics": "context_recall"}, "no judge reads the answer"),
        ({"metrics": "faithfulnes"}, "no metric"),
        ({"generator": "writer"}, "no column 'writer'"),
        ({"sample": 0}, "at least one"),
        ({"tolerance": 5}, "between 0 and 0.5"),
    ],
)
def test_bad_options_are_refused(options, message):
    doryang.evaluate(answer_rows(3), [METRIC])
    with pytest.raises(doryang.InputError, match=message):
        doryang.audit_judge(**options)
