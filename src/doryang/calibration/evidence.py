"""The labelled items in which causes of lost agreement are sought."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from doryang.records.calibrations import Agreement, PeopleAgreement
from doryang.stats import Codes, Floats, coded, weighted_mean

Mask = NDArray[np.bool_]

ALPHA = 0.006
"""For each kind of cause, over all its segments or reviewers."""
LEAST_GAP = 0.05
"""Smaller gaps are not worth acting on, however sure."""
FEWEST_LABELS = 10


@dataclass(frozen=True)
class CauseEvidence:
    """One entry a labelled item. Scores run from 0 to 1, and higher is better."""

    ids: list[str]
    segments: list[str]
    judge: Floats
    people: Floats
    probabilities: Floats | None
    times: list[datetime]
    all_segments: list[str]
    """The segment of every scored case in the run."""
    reviewers: PeopleAgreement | None
    by_reviewer: Mapping[str, Mapping[int, float]]
    """Each reviewer's values, by the item's index."""
    overall: Agreement

    @cached_property
    def weights(self) -> Floats:
        return np.ones(len(self.ids)) if self.probabilities is None else 1 / self.probabilities

    @cached_property
    def errors(self) -> Floats:
        return np.abs(self.judge - self.people)

    @cached_property
    def segment_codes(self) -> tuple[list[str], Codes]:
        return coded(self.segments)

    def mean(self, values: Floats | Mask, among: Mask) -> float:
        return weighted_mean(values[among].astype(float), self.weights[among])

    def cases(self, gaps: Floats, among: Mask) -> tuple[str, ...]:
        """The cases that show a gap, widest first."""
        shown = np.flatnonzero(among & (gaps > LEAST_GAP))
        return tuple(self.ids[at] for at in shown[np.argsort(-gaps[shown], kind="stable")])
