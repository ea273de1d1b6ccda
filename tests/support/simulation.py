"""A synthetic application with flaky cases, on which the gate's error rates can be counted."""

import asyncio
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from doryang.experiments import APP_FAILED, SCORED, empty_matrix
from doryang.gate.deciding.decision import Policy, decide
from doryang.gate.rules.measuring import measure_rule
from doryang.gate.rules.proposals import propose_rules
from doryang.records.runs import MetricInfo

BINARY, FRACTIONAL, CONTINUOUS = 0, 4, 7
"""The first metric of each kind."""
QUALITY = 10
SEGMENTS = 5
METRICS = (
    *(MetricInfo(f"binary_{n}", "") for n in range(4)),
    *(MetricInfo(f"fractional_{n}", "") for n in range(3)),
    *(MetricInfo(f"continuous_{n}", "") for n in range(3)),
    MetricInfo("answer_failure_rate", "", higher_is_better=False),
)


@dataclass(frozen=True)
class Scenario:
    cases: int = 100
    flaky: float = 0.2
    failures: float = 0.0
    """The chance that any one call to the application fails."""
    shock: float = 0.0
    """The spread of a shift that hits all cases of a run, and both versions when interleaved."""
    stored_runs: int = 3
    has_baseline: bool = True

    # What the candidate damages, and how.
    drop: float = 0.0
    metric: int = BINARY
    damage: str = "permanent"
    """Or "intermittent", "uniform", or "segment", where `drop` is that segment's own."""


class World:
    """One draw of cases with an old and a new version. Serves as the gate's `Reruns`."""

    def __init__(self, scenario, seed):
        self.scenario, self.has_baseline = scenario, scenario.has_baseline
        self.random = random = np.random.default_rng(seed)
        size = scenario.cases
        self.flaky = flaky = random.random(size) < scenario.flaky
        steady = np.where(random.random((CONTINUOUS, size)) < 1 / 16, 0.005, 0.995)
        chances = np.where(flaky, random.uniform(0.5, 0.95, (CONTINUOUS, size)), steady)
        self.bars = ndtri(chances)
        self.levels = random.uniform(0.6, 0.95, (QUALITY - CONTINUOUS, size))
        self.spreads = np.where(flaky, 0.15, 0.02)
        self.expected = np.concatenate([chances, self.levels])
        segments = [f"segment_{n % SEGMENTS}" for n in range(size)]
        self.empty = empty_matrix(
            METRICS, [f"case_{n}" for n in range(size)], segments, [1.0] * size
        )
        self.everything = np.arange(size)
        self.broken = self._break_cases()
        healthy = self.answer(self.everything, self.shocks(scenario.stored_runs))
        self.baseline = healthy.with_completion(healthy)

    def _break_cases(self):
        """As many cases as give the drop on average; the last is broken only sometimes."""
        scenario, expected = self.scenario, self.expected[self.scenario.metric]
        broken = np.zeros(scenario.cases, dtype=bool)
        if scenario.damage in ("permanent", "segment"):
            within = self.everything[:: SEGMENTS if scenario.damage == "segment" else 1]
            order = self.random.permutation(within[expected[within] > 0.01])
            lost = expected[order].cumsum() - expected[order] * self.random.random()
            broken[order[lost < scenario.drop * len(within)]] = True
        return broken

    def shocks(self, runs):
        return self.random.normal(0, self.scenario.shock, runs)

    def answer(self, positions, shocks, *, new=False):
        scenario, random, shape = self.scenario, self.random, (len(shocks), len(positions))
        shared = random.standard_normal(shape)

        def noise(*draws):
            own = random.standard_normal((*draws, *shape))
            return (own + shared) * 0.5**0.5 + shocks[:, None]

        bars = self.bars[:, None, positions]
        levels = self.levels[:, None, positions]
        quality = np.concatenate(
            [
                noise(4) < bars[:FRACTIONAL],
                (noise(4, 3) < bars[FRACTIONAL:]).mean(axis=0),
                (levels - self.spreads[positions] * noise(3)).clip(0, 1),
            ]
        )
        if new:
            target = quality[scenario.metric]
            target[:, self.broken[positions]] = 0
            if scenario.damage == "intermittent":
                chance = scenario.drop / self.expected[scenario.metric].mean()
                target[random.random(shape) < chance] = 0
            elif scenario.damage == "uniform":
                target[:] = (target - scenario.drop).clip(0)
        failed = random.random(shape) < scenario.failures
        quality[:, failed] = np.nan
        values = np.concatenate([quality, failed[None]]).swapaxes(0, 1)
        statuses = np.where(np.isnan(values), APP_FAILED, SCORED).astype(np.int8)
        return replace(self.empty.take(positions), values=values, statuses=statuses)

    def run(self, positions, shocks, *, new):
        answers = self.answer(positions, shocks, new=new)
        return answers.with_completion(self.baseline.take(positions))

    def first_run(self):
        return self.run(self.everything, self.shocks(1), new=True)

    async def candidate(self, positions):
        return self.run(positions, self.shocks(1), new=True)

    async def both(self, positions, repeats):
        shocks = self.shocks(repeats)
        return self.run(positions, shocks, new=False), self.run(positions, shocks, new=True)

    def gate(self, candidate=None):
        """The product's decision, with all the rules that it proposes."""
        rules = [measure_rule(rule, self.baseline) for rule in propose_rules(self.baseline)]
        policy = Policy(seed=int(self.random.integers(2**32)))
        return asyncio.run(
            decide(self.baseline, candidate or self.first_run(), rules, self, policy)
        )
