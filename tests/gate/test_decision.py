import asyncio
from dataclasses import replace

import numpy as np
import pytest

from doryang.experiments import APP_FAILED, JUDGE_FAILED, NOT_APPLICABLE, SCORED, empty_matrix
from doryang.gate.deciding.decision import Policy, decide
from doryang.gate.records import Rule
from doryang.gate.rules.measuring import measure_rule
from doryang.records.runs import MetricInfo

SIZE = 30
ALL = range(SIZE)
METRICS = (
    MetricInfo("recall", ""),
    MetricInfo("grade", "", bounds=(1.0, 5.0), judged=True, by_model=True),
    MetricInfo("answer_failure_rate", "", higher_is_better=False),
)
EMPTY = empty_matrix(
    METRICS, [f"c{n}" for n in ALL], ["billing"] * 10 + ["returns"] * 20, [0] + [1] * (SIZE - 1)
)
UNSCORED = {"unjudged": JUDGE_FAILED, "not_applicable": NOT_APPLICABLE}


def raw_run(failed=(), **scores):
    """Perfect, but for `scores`: for each metric, the value or status of some cases."""
    values = np.repeat([[[1.0], [5.0], [0.0]]], SIZE, axis=2)
    statuses = np.full(values.shape, SCORED, np.int8)
    for metric, changed in scores.items():
        for case, score in changed.items():
            cell = 0, EMPTY.rows[metric], case
            values[cell] = np.nan if score in UNSCORED else score
            statuses[cell] = UNSCORED.get(score, SCORED)
    for case in failed:
        values[0, :, case], statuses[0, :2, case] = (np.nan, np.nan, 1), APP_FAILED
    return replace(EMPTY, values=values, statuses=statuses)


def run(**damage):
    return raw_run(**damage).with_completion(raw_run())


def every(cases, score):
    return dict.fromkeys(cases, score)


HEALTHY = run()
BASELINE = HEALTHY.joined([HEALTHY] * 2)


class Steady:
    """Versions that give the same scores every time."""

    def __init__(self, new, old=HEALTHY):
        self.new, self.old, self.has_baseline, self.calls = new, old, old is not None, 0

    async def candidate(self, positions):
        self.calls += len(positions)
        return self.new.take(positions)

    async def both(self, positions, repeats):
        self.calls += 2 * repeats * len(positions)
        return tuple(v.joined([v] * (repeats - 1)).take(positions) for v in (self.old, self.new))


def rule(metric, kind, limit, healthy=BASELINE, **more):
    return measure_rule(Rule(metric=metric, kind=kind, limit=limit, **more), healthy)


def gate(candidate, *rules, reruns=Steady, baseline=BASELINE, **policy):
    reruns = Steady(candidate) if reruns is Steady else reruns
    decision = asyncio.run(decide(baseline, candidate, rules, reruns, Policy(**policy)))
    assert decision.reruns == (reruns.calls if reruns else 0)
    return decision


def outline(decision):
    return [(each.verdict, each.rule, each.metric) for each in decision.findings]


def test_an_unchanged_candidate_passes_without_reruns():
    decision = gate(HEALTHY, rule("recall", "floor", 1.0))
    assert (decision.verdict, decision.method, decision.reruns) == ("pass", "confirmed", 0)
    assert decision.notes == ()


def test_broken_cases_are_named_worst_first_with_their_segment():
    [finding] = gate(run(recall={3: 0.5, 4: 0.0}), rule("recall", "floor", 0.96)).findings
    assert (finding.rule, finding.segment) == ("cases_got_worse", "billing")
    assert finding.cases == ("c4", "c3")
    assert "from 1.000 to 0.250 on 2 cases in billing" in finding.message
    assert "below its floor of 0.96" in finding.message


def test_a_single_case_fails_even_without_weight():
    for seed in range(20):
        assert gate(run(grade={0: 1}), seed=seed).findings[0].cases == ("c0",)


def test_improvements_do_not_offset_breakage():
    old = run(recall={1: 0, 2: 0})
    new = run(recall={3: 0})
    decision = gate(new, baseline=old.joined([old]), reruns=Steady(new, old))
    assert decision.verdict == "fail"
    assert decision.changes["recall"].difference > 0


def test_a_slight_fall_of_every_case_fails():
    [finding] = gate(run(recall=every(ALL, 0.98))).findings
    assert len(finding.cases) == SIZE


def test_a_case_that_now_always_fails_or_goes_unscored_is_caught():
    assert "answer_failure_rate rose" in gate(run(failed=[5])).findings[0].message
    decision = gate(run(recall={5: "not_applicable"}))
    assert outline(decision) == [("fail", "cases_got_worse", "completed_cases")]


def test_one_bad_run_of_a_case_passes():
    assert gate(run(recall={3: 0}), reruns=Steady(HEALTHY)).verdict == "pass"


def test_exempt_cases_are_left_out():
    exempt = {"recall": np.arange(SIZE) == 3}
    for deterministic in (False, True):
        decision = gate(run(recall={3: 0, 4: 0}), exempt=exempt, deterministic=deterministic)
        assert decision.findings[0].cases == ("c4",)


def test_a_smoke_split_skips_the_rules():
    decision = gate(HEALTHY, rule("recall", "ceiling", 0.5, stated=True), cases_only=True)
    assert (decision.verdict, decision.checks[0].verdict) == ("pass", "skipped")


def test_a_repeatable_model_is_exact_but_for_what_processors_differ_by():
    policy = {"reruns": None, "deterministic": True, "repeatable": ["grade"]}
    assert gate(run(grade={3: 4.995}), **policy).verdict == "pass"
    assert gate(run(grade={3: 4.9}), **policy).verdict == "fail"


def test_a_deterministic_application_fails_beyond_the_tolerance_without_reruns():
    decision = gate(run(recall={1: 0.95, 2: 0.94}), deterministic=True, tolerance=0.05)
    assert (decision.method, decision.reruns) == ("deterministic", 0)
    assert decision.findings[0].cases == ("c2",)


@pytest.mark.parametrize("score", [1, "not_applicable"])
def test_a_model_judge_is_noisy_even_for_a_deterministic_application(score):
    candidate = run(grade={3: score})
    assert gate(candidate, reruns=Steady(HEALTHY), deterministic=True).verdict == "pass"
    assert gate(candidate, reruns=None, deterministic=True).verdict == "pass"
    assert gate(candidate, deterministic=True).verdict == "fail"


def test_a_stated_rule_fails_at_once():
    stated = rule("recall", "floor", 0.95, stated=True, segments=("billing",))
    decision = gate(run(recall={3: 0}), stated, reruns=Steady(HEALTHY))
    assert outline(decision) == [("fail", stated.name, "recall")]
    assert (decision.findings[0].cases, decision.reruns) == (("c3",), 0)


def test_a_proposed_rule_must_trip_twice():
    floor, bad = rule("recall", "floor", 0.95), run(recall={3: 0, 4: 0})
    exempt = {"recall": np.ones(SIZE, dtype=bool)}
    assert gate(bad, floor, reruns=Steady(HEALTHY), exempt=exempt).verdict == "pass"
    elsewhere = Steady(run(recall={8: 0, 9: 0}))
    assert outline(gate(bad, floor, reruns=elsewhere, exempt=exempt))[0][:2] == ("fail", floor.name)


OUTAGE_RULES = (
    rule("answer_failure_rate", "ceiling", 0.07, stated=True),
    rule("recall", "floor", 0.9, stated=True),
)


@pytest.mark.parametrize("old", [HEALTHY, None])
def test_an_outage_that_is_over_passes_with_a_note(old):
    decision = gate(run(failed=ALL), *OUTAGE_RULES, reruns=Steady(HEALTHY, old))
    assert (decision.verdict, decision.reruns) == ("pass", SIZE)
    assert any("did not confirm" in note.message for note in decision.notes)


def test_an_outage_hides_neither_a_broken_case_nor_a_tripped_rule():
    outage = run(failed=range(25))
    decision = gate(outage, *OUTAGE_RULES, reruns=Steady(run(recall={3: 0})))
    assert decision.findings[0].cases == ("c3",)
    decision = gate(outage, *OUTAGE_RULES, reruns=Steady(run(recall=every(range(5), 0)), None))
    assert [check.verdict for check in decision.checks] == ["pass", "fail"]


def test_failures_that_hit_other_cases_each_time_fail():
    decision = gate(run(failed=[1, 2, 3]), *OUTAGE_RULES, reruns=Steady(run(failed=[7, 8, 9])))
    assert decision.verdict == "fail"


def test_a_rule_that_lost_all_its_scores_fails():
    candidate = run(recall=every(ALL, "not_applicable"))
    [check] = gate(candidate, rule("recall", "floor", 0.5), reruns=None).checks
    assert (check.verdict, check.value) == ("fail", None)


def test_a_rule_on_fewer_cases_is_shifted():
    healthy = run(recall=every(range(20, 30), 0))
    floor, kept = rule("recall", "floor", 0.6, healthy, stated=True), np.arange(20)
    candidate = run(recall={1: 0, 2: 0}).take(kept)
    [check] = gate(candidate, floor, baseline=healthy.take(kept), reruns=None).checks
    assert (check.verdict, check.value) == ("fail", pytest.approx(19 / 29 - 2 / 19))


@pytest.mark.parametrize("moved", [{3: 0}, every(range(5), 0), every(ALL, 0), every(ALL, 0.92)])
def test_a_baseline_version_that_moved_is_undecided(moved):
    both = run(recall=moved)
    decision = gate(both, rule("recall", "floor", 0.95), reruns=Steady(both, both))
    assert outline(decision) == [("undecided", "baseline_version", "recall")]


@pytest.mark.parametrize(
    "old",
    [run(failed=ALL), run(recall=every(ALL, "not_applicable")), run(recall=every(ALL, "unjudged"))],
)
def test_a_baseline_version_without_scores_is_undecided(old):
    new = run(recall={3: 0})
    assert outline(gate(new, reruns=Steady(new, old))) == [("undecided", "baseline_version", None)]


def test_the_fallback_says_what_it_cannot_detect():
    one, two = run(recall={3: 0}), run(recall={3: 0, 4: 0})
    decision = gate(one, reruns=Steady(one, None))
    assert (decision.verdict, decision.method) == ("pass", "stored_baseline")
    assert "at least 2 " in decision.notes[0].message
    assert gate(two, reruns=Steady(two, None)).verdict == "fail"


def test_the_fallback_works_from_one_run_a_side():
    few, enough = (run(recall=every(range(count), 0)) for count in (4, 6))
    decision = gate(few, baseline=HEALTHY, reruns=None)
    assert decision.verdict == "pass"
    assert "at least 5 " in decision.notes[0].message
    assert gate(enough, baseline=HEALTHY, reruns=None).verdict == "fail"


def test_missing_judgements_matter_only_if_they_can_change_the_verdict():
    candidate = run(grade={3: "unjudged"})
    decision = gate(candidate, rule("grade", "floor", 4.5), reruns=None)
    assert decision.verdict == "pass"
    assert decision.notes[-1].cases == ("c3",)
    decision = gate(candidate, rule("grade", "floor", 4.95), reruns=None)
    assert outline(decision) == [("undecided", "judge_failed", "grade")]
    broken = run(grade={3: "unjudged", 4: 1})
    assert gate(broken, rule("grade", "floor", 4.95), reruns=None).verdict == "fail"


def test_a_case_that_the_judge_failed_on_is_run_again():
    candidate = run(grade={3: "unjudged"})
    assert gate(candidate, reruns=Steady(HEALTHY)).verdict == "pass"
    assert gate(candidate, reruns=Steady(run(grade={3: 1}))).verdict == "fail"
    assert outline(gate(candidate)) == [("undecided", "judge_failed", "grade")]
    assert gate(candidate, reruns=Steady(candidate, candidate)).verdict == "pass"


def test_a_judge_that_is_down_never_passes():
    down = run(grade=every(ALL, "unjudged"))
    decision = gate(down, reruns=Steady(down, down), cases_only=True)
    assert outline(decision) == [("undecided", "judge_failed", "grade")]


def test_one_broken_case_fails_among_many_noisy_metrics_and_segments():
    size, metrics = 120, [MetricInfo(f"m{n}", "") for n in range(40)]
    empty = empty_matrix(metrics, range(size), [f"s{n % 40}" for n in range(size)], [1] * size)
    random = np.random.default_rng(0)

    def answers(positions, runs, *, new):
        values = (random.random((runs, len(metrics), size)) < 0.7) * 1.0
        values[:, 9, 77] = not new
        trials = replace(empty, values=values, statuses=np.full(values.shape, SCORED, np.int8))
        return trials.with_completion(trials).take(positions)

    class Noisy:
        has_baseline = True

        async def candidate(self, positions):
            return answers(positions, 1, new=True)

        async def both(self, positions, repeats):
            return answers(positions, repeats, new=False), answers(positions, repeats, new=True)

    everything = np.arange(size)
    for seed in range(25):
        sides = answers(everything, 3, new=False), answers(everything, 1, new=True)
        decision = asyncio.run(decide(*sides, [], Noisy(), Policy(seed=seed)))
        assert ("m9", 77) in [(each.metric, each.cases[0]) for each in decision.findings], seed
