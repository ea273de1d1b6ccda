"""One judge's scores beside people's, on any group of cases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import asdict, replace
from numpy.typing import NDArray

from doryang.calibration.agreement import assess
from doryang.calibration.estimates import estimate_means
from doryang.calibration.labelled import Labelled
from doryang.records.calibrations import Agreement, Calibrated
from doryang.runs.summaries import ScoreColumn
from doryang.stats.intervals import Floats


@dataclass(frozen=True)
class CaseGroup:
    """`among` are the positions of the group's cases, labelled or not."""

    column: ScoreColumn
    weights: Floats
    labelled: Mapping[int, Labelled]
    binary: bool
    among: NDArray[np.intp]

    @cached_property
    def positions(self) -> list[int]:
        """The cases that have both a score and a label."""
        return [position for position in self._scored.tolist() if position in self.labelled]

    @property
    def judge(self) -> Floats:
        return self.column.values[self.positions]

    @cached_property
    def people(self) -> Floats:
        return np.array([self.labelled[position].value for position in self.positions])

    @cached_property
    def probabilities(self) -> Floats | None:
        """Among items drawn at random, one that was picked by hand stands for itself alone."""
        chances = [self.labelled[position].probability for position in self.positions]
        return np.array([chance or 1.0 for chance in chances]) if any(chances) else None

    def oriented(self, values: Floats) -> Floats:
        """So that higher is better."""
        return values if self.column.metric.higher_is_better else 1 - values

    def part(self, positions: Sequence[int] | NDArray[np.intp]) -> "CaseGroup":
        among = np.asarray(positions, dtype=np.intp)
        return CaseGroup(self.column, self.weights, self.labelled, self.binary, among)

    def agreement(self) -> Agreement:
        found = assess(
            self.oriented(self.people),
            self.oriented(self.judge),
            binary=self.binary,
            probabilities=self.probabilities,
        )
        if found.threshold is None or self.column.metric.higher_is_better:
            return found
        return replace(found, threshold=1 - found.threshold)

    def calibrated(self) -> Calibrated:
        drawn = self.part([at for at in self.positions if self.labelled[at].probability])
        labels_only = corrected = None
        if drawn.probabilities is not None:
            others = np.setdiff1d(self._scored, drawn.positions)
            clusters = self.column.clusters
            labels_only, corrected = estimate_means(
                drawn.people,
                drawn.judge,
                drawn.probabilities,
                self.weights[drawn.positions],
                self.column.values[others],
                self.weights[others],
                None if clusters is None else clusters[[*drawn.positions, *others]],
            )
        return Calibrated(
            **asdict(self.agreement()),
            judge_mean=self.column.summary(self.among),
            drawn=len(drawn.positions),
            labels_only=labels_only,
            corrected=corrected,
        )

    @property
    def _scored(self) -> NDArray[np.intp]:
        return self.among[~np.isnan(self.column.values[self.among])]
