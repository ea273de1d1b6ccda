"""What the parts of one decision share: the runs at hand, further runs, and the notes."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np

from doryang.experiments import ScoreMatrix
from doryang.gate.deciding.tallies import Tally, segment_codes
from doryang.metrics import ANSWER_FAILURE_RATE, COMPLETED_CASES
from doryang.records.runs import Note
from doryang.stats import Indices


class Reruns(Protocol):
    """Answers and scores cases anew, uncached. Results have the baseline's metrics, in order."""

    @property
    def has_baseline(self) -> bool:
        """Whether the old version can be run too."""
        ...

    async def candidate(self, positions: Indices) -> ScoreMatrix:
        """One more run of the new version on these cases."""
        ...

    async def both(self, positions: Indices, repeats: int) -> tuple[ScoreMatrix, ScoreMatrix]:
        """`repeats` runs of the old version and of the new one, interleaved."""
        ...


OUTAGE_METRICS = (ANSWER_FAILURE_RATE.name, COMPLETED_CASES)
"""A brief outage elsewhere moves these metrics, so one bad run does not fail a change."""


@dataclass
class GateContext:
    healthy: ScoreMatrix
    candidate: ScoreMatrix
    reruns: Reruns | None
    random: np.random.Generator
    notes: list[Note] = field(default_factory=list)
    calls: int = 0
    _second_run: ScoreMatrix | None = None

    @property
    def size(self) -> int:
        return len(self.healthy.ids)

    @cached_property
    def healthy_tally(self) -> Tally:
        return Tally.of(self.healthy)

    @cached_property
    def groups(self) -> Indices:
        return segment_codes(self.healthy)

    @property
    def has_second_run(self) -> bool:
        return self._second_run is not None

    async def second_run(self) -> ScoreMatrix:
        """A fresh run of the candidate on every case, paid for once."""
        return self._second_run or await self.run_candidate(np.arange(self.size))

    async def run_candidate(self, positions: Indices) -> ScoreMatrix:
        """`positions` are in ascending order."""
        assert self.reruns is not None
        self.calls += len(positions)
        fresh = await self.reruns.candidate(positions)
        if len(positions) == self.size:
            self._second_run = fresh
        return fresh

    async def run_both(self, positions: Indices, repeats: int) -> tuple[ScoreMatrix, ScoreMatrix]:
        assert self.reruns is not None
        self.calls += 2 * repeats * len(positions)
        return await self.reruns.both(positions, repeats)
