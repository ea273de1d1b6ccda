"""How well a judge agrees with people."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from doryang.records.runs import Fingerprint, Note
from doryang.records.scores import Summary

Trust = Literal["trusted", "untrusted", "need_labels"]

MOST_LABELS_ASKED = 1000
"""As `more_labels`, it means that even so many may not decide."""


class Estimate(Struct, frozen=True):
    mean: float
    low: float
    high: float


class Agreement(Struct, frozen=True, kw_only=True):
    """One judge against people, on one group of items. `None` marks what cannot be computed."""

    verdict: Trust
    reason: str
    """The verdict's grounds, in one sentence with the figures."""
    labels: int
    """How many items have both a label and a score."""
    more_labels: int | None = None
    """For `need_labels`, about how many more would decide."""

    basis: Literal["spearman", "balanced_accuracy"]
    bar: float
    statistic: Estimate | None = None
    """The basis with its 90% interval, whose place against `bar` is the verdict."""

    spearman: float | None = None
    spearman_interval: tuple[float, float] | None = None
    sensitivity: float | None = None
    """The share of the items that people call bad which the judge calls bad too."""
    specificity: float | None = None
    kappa: float | None = None
    auroc: float | None = None
    threshold: float | None = None
    """The judge's score that best parts good from bad, where its scores are continuous."""

    @property
    def shortfall(self) -> float | None:
        under = self.bar - self.statistic.mean if self.statistic else 0
        return under if under > 0 else None


class Calibrated(Agreement, frozen=True, kw_only=True):
    judge_mean: Summary
    drawn: int = 0
    """How many of the labels were drawn at random."""
    labels_only: Estimate | None = None
    corrected: Estimate | None = None
    """What people would score on all cases. Both need labels that were drawn at random."""

    @property
    def hand_picked(self) -> bool:
        """Whether the labels are neither a random draw nor all the answers."""
        return not self.drawn and self.labels < self.judge_mean.scored


class PeopleAgreement(Struct, frozen=True, kw_only=True):
    """Reviewers against each other: the ceiling for any judge."""

    items: int
    reviewers: int
    agreement: Agreement
    """Each label against the other reviewers' labels of the same item."""


class Disagreement(Struct, frozen=True, kw_only=True):
    case: str
    judge: float
    people: float
    reasoning: str
    """The judge's."""
    notes: tuple[str, ...] = ()
    """The reviewers'."""


class Point(Struct, frozen=True, gc=False):
    case: str
    segment: str
    judge: float
    people: float


class Period(Struct, frozen=True, kw_only=True):
    start: datetime
    end: datetime
    agreement: Agreement


class MetricCalibration(Calibrated, frozen=True, kw_only=True):
    """The run's own score of one metric against people, then each part of it."""

    judges: dict[str, Calibrated] = {}
    """The members of a panel."""
    segments: dict[str, Calibrated] = {}
    people: PeopleAgreement | None = None
    causes: tuple[Note, ...] = ()
    """Why agreement is lost, likeliest first."""
    disagreements: tuple[Disagreement, ...] = ()
    """Sharpest first."""
    points: tuple[Point, ...] = ()
    periods: tuple[Period, ...] = ()
    """Agreement over time, by when the labels were given."""
    as_of: datetime
    """The time from which this calibration ages."""


class CalibrationStatus(Struct, frozen=True, kw_only=True):
    """Whether a judged metric's scores can be trusted today."""

    state: Literal["uncalibrated", "current", "due", "void"]
    verdict: Trust | None = None
    """`None` where it is uncalibrated or void."""
    reason: str
    shortfall: float | None = None
    """How far the estimate of agreement lies under its bar, if it does."""

    @property
    def trusted(self) -> bool:
        return self.verdict == "trusted"


class Calibration(Struct, frozen=True, kw_only=True):
    run: str
    judges: tuple[str, ...]
    by: str
    """The column that the segments come from."""
    verdict: Trust
    """The worst of the metrics' verdicts. Labels that are void cannot make it `trusted`."""
    metrics: dict[str, MetricCalibration]
    standings: dict[str, CalibrationStatus] = {}
    notes: tuple[Note, ...] = ()

    @property
    def exit_status(self) -> int:
        return {"trusted": 0, "untrusted": 1, "need_labels": 3}[self.verdict]

    def __repr__(self) -> str:
        lines = [f"Calibration of {', '.join(self.judges)} on run {self.run}: {self.verdict}"]
        lines += [f"{name}: {each.verdict}. {each.reason}" for name, each in self.metrics.items()]
        return "\n".join(lines + [f"Note: {note.message}" for note in self.notes])


class CalibrationRecord(Struct, frozen=True, kw_only=True):
    """What is kept of one metric's calibration. It holds no case text."""

    metric: str
    ruler: Fingerprint
    verdict: Trust
    labels: int
    as_of: datetime
    issued: datetime
    run: str | None = None
    shortfall: float | None = None
    """How far the estimate of agreement lies under its bar, if it does."""
