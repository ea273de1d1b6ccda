"""Count the gate's false alarms and find the smallest drop it detects, beside two usual gates.

The application is synthetic: see tests/support/simulation.py. The gate runs whole, with the rules
that it proposes. Tuned floors are told each metric's true noise, which no real gate knows.

False alarms are counted in 500 to 1,000 trials in which 3% of calls fail, and power in 200 trials.
Each cell has the share of healthy runs not passed, then the drop found with 80% power. A star marks
one broken case, the smallest drop there is. Rows that name no size have 100 cases. The last column
has Doryang's extra runs on a healthy change.

    Scenario                      Doryang         Tuned floors    Paired t        Extra runs
    Fractional metric             1.7%, 0.010*    4.7%, 0.054      0.2%, 0.129    1.4
    Continuous metric             1.7%, 0.010*    4.7%, 0.027      0.2%, 0.095    1.4
    Uniform continuous shift      1.7%, 0.008     4.7%, 0.027      0.2%, 0.028    1.4
    One segment (its own drop)    1.7%, 0.050*    4.7%, 0.383      0.2%, 0.476    1.4
    All cases flaky               0.8%, 0.025     5.0%, 0.167      1.8%, 0.217    3.0
    Run-wide shock                1.2%, 0.010*    7.0%, 0.108     13.6%, 0.160    2.5
    One stored run                5.0%, 0.010*    7.2%, 0.095      0.6%, 0.182    1.5
    No old version, 30 cases      2.0%, 0.098     6.6%, 0.152      0.4%, 0.361    1.3

In the rows of docs/benchmarks.md, the extra runs are 1.3 at 30 cases, 1.4 at 100, 1.2 at 500, and
1.2 without an old version, or 2.0 with run-wide noise. Confirming an intermittent or uniform drop
costs about 6.5 runs.
"""

import os
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache

# The matrices are small, so threads only burn time.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from scipy.special import stdtr
from support.simulation import CONTINUOUS, FRACTIONAL, QUALITY, SEGMENTS, Scenario, World

ALPHA = 0.05
POWER = 0.8
FAILURES = 0.03
POWER_WORLDS = 200
TUNING_SEEDS = range(100_000, 100_400)

# Name, scenario, healthy worlds, and the largest detectable drop that is acceptable.
ROWS = [
    ("30 cases", Scenario(cases=30), 1000, 0.075),
    ("100 cases", Scenario(), 1000, 0.035),
    ("500 cases", Scenario(cases=500), 1000, 0.015),
    ("Intermittent damage", Scenario(damage="intermittent"), 1000, 0.090),
    ("Fractional metric", Scenario(metric=FRACTIONAL), 1000, None),
    ("Continuous metric", Scenario(metric=CONTINUOUS), 1000, None),
    ("Uniform continuous shift", Scenario(metric=CONTINUOUS, damage="uniform"), 1000, None),
    ("One segment (its own drop)", Scenario(damage="segment"), 1000, None),
    ("All cases flaky", Scenario(flaky=1), 500, None),
    ("Run-wide shock", Scenario(shock=0.3), 500, None),
    ("One stored run", Scenario(stored_runs=1), 500, None),
    ("No old version, 30 cases", Scenario(cases=30, has_baseline=False), 500, None),
    ("No old version, 100 cases", Scenario(has_baseline=False), 500, None),
    ("No old version, run-wide shock", Scenario(has_baseline=False, shock=0.3), 500, None),
]

Gate = Callable[[Scenario, int], bool]
"""Whether the candidate in the world of this seed is not passed."""


def healthy(scenario: Scenario) -> Scenario:
    return replace(scenario, drop=0, metric=Scenario.metric, damage=Scenario.damage)


@cache
def outcome(scenario: Scenario, seed: int) -> tuple[bool, float]:
    decision = World(scenario, seed).gate()
    return decision.verdict != "pass", decision.reruns / scenario.cases


def doryang(scenario: Scenario, seed: int) -> bool:
    return outcome(scenario, seed)[0]


def extra_runs(scenario: Scenario, worlds: int) -> float:
    return float(np.mean([outcome(scenario, seed)[1] for seed in range(worlds)]))


def case_drops(scenario: Scenario, seed: int) -> np.ma.MaskedArray:
    world = World(scenario, seed)
    stored = np.ma.masked_invalid(world.baseline.values).mean(axis=0)
    return np.ma.masked_invalid(stored - world.first_run().values[0])[:QUALITY]


@cache
def true_noise(scenario: Scenario, seed: int) -> np.ndarray:
    world = World(scenario, seed)
    runs = world.answer(world.everything, world.shocks(80))
    return np.nanmean(runs.values[:, :QUALITY], axis=2).std(axis=0) + 1e-3


def largest_fall(scenario: Scenario, seed: int) -> float:
    noise = true_noise(replace(healthy(scenario), has_baseline=True), seed)
    return float((case_drops(scenario, seed).mean(axis=1) / noise).max())


@cache
def tuned_margin(scenario: Scenario) -> float:
    return float(np.quantile([largest_fall(scenario, seed) for seed in TUNING_SEEDS], 1 - ALPHA))


def tuned_floors(scenario: Scenario, seed: int) -> bool:
    margin = tuned_margin(replace(healthy(scenario), has_baseline=True))
    return largest_fall(scenario, seed) > margin


def paired_t(scenario: Scenario, seed: int) -> bool:
    """One-sided, for each metric overall and in each segment, with Bonferroni's correction."""
    drops = case_drops(scenario, seed).filled(np.nan)
    groups = [drops, *(drops[:, segment::SEGMENTS] for segment in range(SEGMENTS))]
    for group in groups:
        count = (~np.isnan(group)).sum(axis=1)
        error = np.nanstd(group, axis=1, ddof=1) / np.sqrt(count) + 1e-12
        p_values = stdtr(count - 1, -np.nanmean(group, axis=1) / error)
        if p_values.min() < ALPHA / (QUALITY * len(groups)):
            return True
    return False


@cache
def false_alarms(gate: Gate, scenario: Scenario, worlds: int) -> float:
    return float(np.mean([gate(scenario, seed) for seed in range(worlds)]))


def detects(gate: Gate, scenario: Scenario) -> bool:
    misses = 0
    for seed in range(POWER_WORLDS):
        misses += not gate(scenario, seed)
        if misses > round((1 - POWER) * POWER_WORLDS):
            return False
    return True


def detectable_drop(gate: Gate, scenario: Scenario) -> float:
    """Rounded up by at most 5%. Permanent damage is never less than one case's worth."""
    one_case = {"permanent": 1, "segment": SEGMENTS}.get(scenario.damage, 0.2) / scenario.cases
    low = high = one_case
    while not detects(gate, replace(scenario, drop=high)):
        if high >= 1:
            return np.nan
        low, high = high, min(2 * high, 1)
    while high > 1.05 * low:
        middle = (low * high) ** 0.5
        low, high = (
            (low, middle) if detects(gate, replace(scenario, drop=middle)) else (middle, high)
        )
    return high


def main() -> int:
    gates = doryang, tuned_floors, paired_t
    print(f"Healthy runs not passed ({FAILURES:.0%} of calls fail), and drop found with 80% power.")
    print("Extra runs are Doryang's: on a healthy change, and on a change with that drop.\n")
    print("| Scenario | Doryang | Tuned floors | Paired t | Extra runs |\n|-|-|-|-|-|")
    missed = []
    for name, scenario, worlds, target in ROWS:
        null = replace(healthy(scenario), failures=FAILURES)
        alarms = [false_alarms(gate, null, worlds) for gate in gates]
        drops = [detectable_drop(gate, scenario) for gate in gates]
        cost = extra_runs(null, worlds)
        cost_of_failing = extra_runs(replace(scenario, drop=drops[0]), POWER_WORLDS)
        cells = [f"{alarm:.1%}, {drop:.3f}" for alarm, drop in zip(alarms, drops, strict=True)]
        print(f"| {name} | {' | '.join(cells)} | {cost:.1f}, {cost_of_failing:.1f} |", flush=True)
        if target and not (alarms[0] <= 0.06 and drops[0] <= target and cost <= 2):
            missed.append(name)
    print(f"\nTargets missed: {', '.join(missed) or 'none'}. CPU: {time.process_time():.0f} s.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
