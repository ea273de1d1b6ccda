"""One judge's scores beside people's, on any group of cases."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import asdict, replace
from numpy.typing import NDArray

from doryang.calibration.agreement import assess
from doryang.calibration.estimates import estimate_means
from doryang.calibration.labelled import Labelled
from doryang.records.calibrations import Agreement, Calibrated, Estimate
from doryang.runs import ScoreColumn
from doryang.stats import Floats


@dataclass(frozen=True)
class CaseGroup:
    """`among` are the positions of the group's cases, labelled or not."""

    column: ScoreColumn
    weights: Floats
    labelled: Mapping[int, Labelled]
    binary: bool
    among: NDArray[np.intp]
    flagged: Mapping[int, float]
    """The probability of each drawn case that was flagged and not rated."""

    @cached_property
    def positions(self) -> list[int]:
        """The cases that have both a score and a label."""
        return [position for position in self._scored.tolist() if position in self.labelled]

    @cached_property
    def flagged_positions(self) -> list[int]:
        return [position for position in self._scored.tolist() if position in self.flagged]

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
        return dataclasses.replace(self, among=np.asarray(positions, dtype=np.intp))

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
        worst, best = self.oriented(np.array([0.0, 1.0]))
        labels_only, corrected = self._means(drawn, worst)
        if self.flagged_positions:
            # A flag marks a failure, but perhaps not on this metric. The interval allows for both.
            at_best = self._means(drawn, best)
            labels_only, corrected = map(_widened, (labels_only, corrected), at_best)
        return Calibrated(
            **asdict(self.agreement()),
            judge_mean=self.column.summary(self.among),
            drawn=len(drawn.positions),
            labels_only=labels_only,
            corrected=corrected,
        )

    def _means(self, drawn: "CaseGroup", flag: float) -> tuple[Estimate | None, Estimate | None]:
        """From the drawn labels, with `flag` as the label of each case that was only flagged."""
        flagged, clusters = self.flagged_positions, self.column.clusters
        sample = [*drawn.positions, *flagged]
        if not sample:
            return None, None
        chances = [self.labelled[at].probability for at in drawn.positions]
        others = np.setdiff1d(self._scored, sample)
        return estimate_means(
            np.append(drawn.people, [flag] * len(flagged)),
            self.column.values[sample],
            np.array([*chances, *(self.flagged[at] for at in flagged)]),
            self.weights[sample],
            self.column.values[others],
            self.weights[others],
            None if clusters is None else clusters[[*sample, *others]],
        )

    @property
    def _scored(self) -> NDArray[np.intp]:
        return self.among[~np.isnan(self.column.values[self.among])]


def _widened(estimate: Estimate | None, other: Estimate | None) -> Estimate | None:
    if estimate is None or other is None:
        return estimate
    return Estimate(estimate.mean, min(estimate.low, other.low), max(estimate.high, other.high))
