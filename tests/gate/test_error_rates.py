"""A small version of benchmarks/gate/simulation.py."""

from dataclasses import replace

import numpy as np
import pytest
from support.simulation import Scenario, World


def decisions(worlds, **scenario):
    return [World(Scenario(**scenario), seed).gate() for seed in range(worlds)]


@pytest.mark.parametrize("cases", [30, 100])
def test_healthy_changes_pass_for_at_most_two_more_runs(cases):
    made = decisions(100, cases=cases, failures=0.03)
    assert sum(each.verdict != "pass" for each in made) <= 6
    assert np.mean([each.reruns for each in made]) <= 2 * cases


def test_noise_that_hits_whole_runs_rarely_fails_an_endpoint():
    made = decisions(100, has_baseline=False, shock=0.3, failures=0.03)
    assert sum(each.verdict != "pass" for each in made) <= 10


@pytest.mark.parametrize("scenario", [{"shock": 0.3}, {"flaky": 1}, {"stored_runs": 1}])
def test_noise_is_not_mistaken_for_a_moved_baseline(scenario):
    assert "undecided" not in {each.verdict for each in decisions(40, **scenario)}


@pytest.mark.parametrize(
    "scenario",
    [
        {"cases": 30, "drop": 0.075},
        {"cases": 100, "drop": 0.035},
        {"cases": 500, "drop": 0.015},
        {"drop": 0.09, "damage": "intermittent"},
        {"drop": 0.055, "has_baseline": False},
        {"drop": 0.055, "has_baseline": False, "shock": 0.3},
        {"drop": 0.15, "has_baseline": False, "damage": "intermittent"},
        {"drop": 0.15, "has_baseline": False, "stored_runs": 1},
    ],
)
def test_small_drops_are_detected(scenario):
    assert sum(each.verdict == "fail" for each in decisions(25, **scenario)) >= 20


@pytest.mark.parametrize(
    ("cases", "flaky", "seeds"), [(30, 0.2, 40), (100, 0.9, 25), (3000, 0.5, 4)]
)
def test_one_broken_case_fails_under_every_seed(cases, flaky, seeds):
    for seed in range(seeds):
        world = World(Scenario(cases=cases, flaky=flaky), seed)
        world.bars[0, 7], world.broken[7] = np.inf, True
        values = world.baseline.values.copy()
        values[:, 0, 7] = 1
        world.baseline = replace(world.baseline, values=values)
        decision = world.gate()
        assert decision.verdict == "fail", seed
        assert any("case_7" in each.cases for each in decision.findings), seed


def test_a_gross_regression_costs_little_and_names_its_cases():
    world = World(Scenario(cases=3000, drop=0.8), 0)
    decision = world.gate()
    assert decision.verdict == "fail"
    assert decision.reruns <= 1.5 * 3000
    blamed = set(decision.findings[0].cases)
    assert len(blamed & set(world.empty.ids[world.broken])) > 0.95 * world.broken.sum()


@pytest.mark.parametrize(("cases", "flaky"), [(30, 0.2), (100, 0.5)])
def test_one_steady_case_that_both_versions_now_miss_is_no_pass(cases, flaky):
    for seed in range(25):
        world = World(Scenario(cases=cases, flaky=flaky, failures=0.03), seed)
        world.bars[0, 7] = -np.inf
        values = world.baseline.values.copy()
        values[:, 0, 7] = 1
        world.baseline = replace(world.baseline, values=values)
        decision = world.gate()
        assert decision.verdict != "pass", seed
