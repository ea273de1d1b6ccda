from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays
from support.healthy_runs import flaky_runs, trials_of

from doryang.gate.records import Rule
from doryang.gate.rules.measuring import measure_rule, tripping, trips
from doryang.gate.rules.proposals import propose_rules
from doryang.records.runs import MetricInfo


def limits(healthy, earlier=()):
    return {(rule.metric, rule.kind): rule.limit for rule in propose_rules(healthy, earlier)}


@pytest.mark.parametrize(
    ("kind", "limit", "at_limit", "worse", "higher_is_better"),
    [
        ("floor", 0.3, 0.7 - 0.4, -1, True),
        ("ceiling", 0.3, 0.1 + 0.2, 1, False),
        ("max_drop", 0.05, 0.5 - 0.05, -1, True),
        ("max_drop", 0.05, 0.5 + 0.05, 1, False),
    ],
)
def test_exactly_at_the_limit_passes(kind, limit, at_limit, worse, higher_is_better):
    rule, info = Rule(metric="m", kind=kind, limit=limit), MetricInfo("m", "", higher_is_better)
    assert not trips(rule, at_limit, 0.5, info)
    assert trips(rule, at_limit + worse * 1e-6, 0.5, info)
    assert not trips(rule, at_limit - worse * 0.2, 0.5, info)


def test_earlier_versions_show_noise_but_not_level():
    rule, steady = Rule(metric="m", kind="floor", limit=0.95), trials_of({"m": np.ones((1, 30))})
    assert measure_rule(rule, steady).red_chance is None
    lower = measure_rule(rule, steady, [trials_of({"m": np.full((3, 30), 0.2)})])
    assert (lower.values, lower.red_chance, lower.verdict) == ((1.0,), 0.0, "unproven")
    noisy = trials_of({"m": np.random.default_rng(0).random((4, 30)) < 0.5})
    assert measure_rule(rule, steady, [noisy]).verdict == "too_tight"


@pytest.mark.parametrize("shared", [0.0, 0.02])
def test_red_chance_matches_the_true_chance(shared):
    random = np.random.default_rng(0)
    values = 0.5 + random.normal(0, 0.1, (200, 100)) + random.normal(0, shared, (200, 1))
    one_deviation = Rule(metric="m", kind="max_drop", limit=np.hypot(0.01, shared))
    measured = measure_rule(one_deviation, trials_of({"m": values}))
    assert measured.red_chance == pytest.approx(0.16, abs=0.04)


def test_a_rule_without_scores_stays_unproven():
    healthy = trials_of({"m": np.ones((2, 4))}, segments=["a"] * 4)
    for metric, segments in ("m", ("b",)), ("absent", ()):
        rule = measure_rule(Rule(metric=metric, kind="floor", limit=1, segments=segments), healthy)
        assert (rule.verdict, rule.values, rule.mean) == ("unproven", (), None)


def test_a_model_judged_metric_gets_only_a_catastrophe_floor_even_without_spread():
    ones = np.ones((3, 500))
    assert limits(trials_of({"judged": ones, "counted": ones}, by_model=["judged"])) == {
        ("judged", "floor"): 0.85,
        ("counted", "floor"): 0.95,
        ("counted", "max_drop"): 0.01,
    }


def test_one_run_supports_no_narrow_floor():
    assert limits(trials_of({"m": np.ones((1, 500))})) == {("m", "floor"): 0.85}


def test_five_cases_leave_room_for_one():
    healthy = trials_of({"m": np.ones((3, 5)), "abstention_rate": [[1, 1, 1, 0, 0]] * 3})
    found = limits(healthy.with_completion(healthy))
    assert found["m", "floor"] == 0.75
    assert 0.8 <= found["abstention_rate", "ceiling"] < 1
    assert 0 < found["completed_cases", "floor"] <= 0.8


def test_a_mean_near_zero_gets_a_floor_above_zero_or_none():
    rare = np.tile(np.arange(300_000) < 3000, (3, 1))
    assert limits(trials_of({"rare": rare, "none": 0 * rare})) == {("rare", "floor"): 0.005}


def test_limits_follow_the_range_and_the_heaviest_case():
    assert limits(trials_of({"m": np.full((3, 30), 5)}, bounds=(1, 5))) == {("m", "floor"): 4.8}
    heavy = trials_of({"m": np.ones((3, 30))}, weights=[10] + [1] * 29)
    assert limits(heavy)["m", "floor"] < 1 - 10 / 39


@given(
    arrays(
        float,
        st.tuples(st.integers(1, 4), st.integers(1, 40)),
        elements=st.sampled_from([0, 0.25, 0.9, 1, np.nan]),
    )
)
def test_no_proposal_is_at_or_inside_a_healthy_run(values):
    healthy = trials_of({"m": values, "own_rate": values})
    for rule in propose_rules(healthy):
        measured = measure_rule(rule, healthy)
        assert 0 < rule.limit < 1
        assert (measured.worst - rule.limit) * (1 if rule.kind == "floor" else -1) > 0
        assert measured.verdict == "unproven"


@pytest.mark.parametrize("cases", [30, 100, 500])
def test_all_proposals_together_rarely_turn_a_healthy_run_red(cases):
    random, red = np.random.default_rng(cases), []
    for _ in range(18_000 // cases):
        runs = flaky_runs(random, cases, 33)
        healthy = replace(runs, values=runs.values[:3], statuses=runs.statuses[:3])
        means = np.nanmean(runs.values, axis=2).T
        tripped = [
            tripping(rule, each[3:], each[:3].mean(), runs.info(rule.metric))
            for rule in propose_rules(healthy)
            for each in [means[runs.rows[rule.metric]]]
        ]
        assert len(tripped) >= 10
        red.append(np.any(tripped, axis=0).mean())
    assert np.mean(red) <= 0.01
