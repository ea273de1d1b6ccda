"""The results of `calibrate`, `improve` and `weights`. Their fields are the keys of `--json`."""

from datetime import datetime
from typing import Literal

from msgspec import Struct, field

from doryang.records.calibrations import CalibrationStatus, Trust
from doryang.records.runs import Note, Usage
from doryang.records.scores import Summary

MOST_LABELS_ASKED = 1000
"""The highest `more_labels`. It means that even so many may not decide: the judge lies too near
the bar, or bad answers are too rare in the sample."""


class Estimate(Struct, frozen=True):
    """A value with its interval."""

    mean: float
    low: float
    high: float


class Agreement(Struct, frozen=True, kw_only=True):
    """One judge against people, on one group of items. `None` marks what cannot be computed."""

    verdict: Trust
    reason: str
    """Why it has this status, in one sentence with the figures."""
    labels: int
    """How many items have both a label and a score."""
    more_labels: int | None = None
    """For `need_labels`, about how many more would decide."""

    basis: Literal["spearman", "balanced_accuracy"]
    bar: float
    statistic: Estimate | None = None
    """The value of `basis`, with the 90% interval that is compared with `bar`."""

    spearman: float | None = None
    spearman_interval: tuple[float, float] | None = None
    sensitivity: float | None = None
    """The share of the items that people call bad which the judge calls bad too."""
    specificity: float | None = None
    """The share of the items that people call good which the judge calls good too."""
    kappa: float | None = None
    auroc: float | None = None
    threshold: float | None = None
    """The judge's score that best separates good from bad, where its scores are continuous."""

    @property
    def shortfall(self) -> float | None:
        """How far the statistic lies under the bar, if it does."""
        under = self.bar - self.statistic.mean if self.statistic else 0
        return under if under > 0 else None


class Calibrated(Agreement, frozen=True, kw_only=True):
    """The agreement on a group of cases, with three estimates of the group's mean score."""

    judge_mean: Summary
    drawn: int = 0
    """How many of the labels were drawn at random."""
    labels_only: Estimate | None = None
    """The mean of the labels that were drawn at random."""
    corrected: Estimate | None = None
    """What people would score on all the cases that the judge scored. It needs drawn labels."""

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
    """An answer on which the judge and people are far apart."""

    case: str
    judge: float
    people: float
    reasoning: str
    """The judge's."""
    notes: tuple[str, ...] = ()
    """The reviewers'."""


class Point(Struct, frozen=True, gc=False):
    """One labelled answer."""

    case: str
    segment: str
    judge: float
    people: float


class AgreementPeriod(Struct, frozen=True, kw_only=True):
    start: datetime
    end: datetime
    agreement: Agreement


class MetricCalibration(Calibrated, frozen=True, kw_only=True):
    """The calibration of one metric: over the whole run, then by panel member and by segment."""

    judges: dict[str, Calibrated] = {}
    """The members of a panel."""
    segments: dict[str, Calibrated] = {}
    people: PeopleAgreement | None = None
    causes: tuple[Note, ...] = ()
    """Why agreement is lost, likeliest first."""
    disagreements: tuple[Disagreement, ...] = ()
    """The widest gap first."""
    points: tuple[Point, ...] = ()
    periods: tuple[AgreementPeriod, ...] = ()
    """Agreement over time, by when the labels were given."""
    as_of: datetime
    """The time from which this calibration ages."""


class Calibration(Struct, frozen=True, kw_only=True):
    """The result of `calibrate`."""

    run: str
    judges: tuple[str, ...]
    by: str
    """The column that the segments come from."""
    verdict: Trust
    """The worst of the metrics' statuses. On labels that have expired, at best `need_labels`."""
    metrics: dict[str, MetricCalibration]
    calibration_statuses: dict[str, CalibrationStatus] = field(default={}, name="standings")
    """By metric, the calibration status that reports and the gate now go by."""
    notes: tuple[Note, ...] = ()

    @property
    def exit_status(self) -> int:
        return {"trusted": 0, "untrusted": 1, "need_labels": 3}[self.verdict]

    def __repr__(self) -> str:
        lines = [f"Calibration of {', '.join(self.judges)} on run {self.run}: {self.verdict}"]
        lines += [f"{name}: {each.verdict}. {each.reason}" for name, each in self.metrics.items()]
        return "\n".join(lines + [f"Note: {note.message}" for note in self.notes])


CandidateOutcome = Literal["better", "worse", "unclear"]
Measure = Literal["spearman", "auroc"]


class ChangedCase(Struct, frozen=True, kw_only=True):
    """An answer that the candidate judge fixes or breaks."""

    case: str
    people: float
    present: float
    candidate: float
    present_reasoning: str
    candidate_reasoning: str


class LeftOut(Struct, frozen=True, kw_only=True):
    """A labelled answer that a judge gave no score."""

    case: str
    judge: str
    status: str
    reason: str | None


class MetricImprovement(Struct, frozen=True, kw_only=True):
    """A candidate judge against the present one, on one metric."""

    verdict: CandidateOutcome
    """`better` if the interval of `difference` lies above 0, and `worse` if it lies below."""
    reason: str
    labels: int
    """How many answers are labelled."""
    paired: int
    """How many of them both sides scored. The figures come from these."""
    present: Agreement
    candidate: Agreement
    measure: Measure
    difference: Estimate | None
    """The candidate's measure less the present judge's, with its 95% interval."""
    fixes: tuple[ChangedCase, ...]
    breaks: tuple[ChangedCase, ...]
    left_out: tuple[LeftOut, ...]


class Improvement(Struct, frozen=True, kw_only=True):
    """The result of `compare_judges`."""

    run: str
    present: tuple[str, ...]
    candidate: tuple[str, ...]
    verdict: CandidateOutcome
    """`worse` if any metric is, `better` if all are."""
    metrics: dict[str, MetricImprovement]
    usage: tuple[Usage, ...]
    """What judging the labelled answers cost."""
    notes: tuple[Note, ...]

    @property
    def exit_status(self) -> int:
        return {"better": 0, "worse": 1, "unclear": 3}[self.verdict]


Advice = Literal["use", "keep_equal", "use_single", "need_labels"]


class HeldOut(Struct, frozen=True, kw_only=True):
    """Agreement with labels that took no part in the fit, with 95% intervals."""

    measure: Measure
    fitted: Estimate
    equal: Estimate
    best_single: Estimate
    """Of the judge that each fold's training labels favoured."""
    over_equal: Estimate
    over_best_single: Estimate


class MetricWeights(Struct, frozen=True, kw_only=True):
    """A panel's fitted weights on one metric."""

    advice: Advice
    """`use` if the weights clearly beat equal ones on held-out labels, `use_single` if the best
    single judge clearly beats them, `keep_equal` if neither is clear, or `need_labels`."""
    reason: str
    labels: int
    """How many labelled answers every member scored."""
    weights: dict[str, float] = {}
    """Fitted on all those labels. Empty where they are too few."""
    best_judge: str | None = None
    held_out: HeldOut | None = None
    left_out: tuple[LeftOut, ...] = ()


class PanelWeights(Struct, frozen=True, kw_only=True):
    """The result of `fit_panel_weights`."""

    runs: tuple[str, ...]
    metrics: dict[str, MetricWeights]
    settings: str
    """Lines for `doryang.toml`, for the metrics whose weights are advised."""
    notes: tuple[Note, ...]

    @property
    def exit_status(self) -> int:
        return 3 if any(each.advice == "need_labels" for each in self.metrics.values()) else 0
