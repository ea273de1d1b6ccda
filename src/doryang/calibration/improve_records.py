"""Whether another judge, or other panel weights, would agree better with people."""

from typing import Literal

from msgspec import Struct

from doryang.records.calibrations import Agreement, Estimate
from doryang.records.runs import Note, Usage

Outcome = Literal["better", "worse", "unclear"]
Advice = Literal["use", "keep_equal", "use_single", "need_labels"]
Measure = Literal["spearman", "auroc"]


class ChangedCase(Struct, frozen=True, kw_only=True):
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
    verdict: Outcome
    reason: str
    labels: int
    """How many answers are labelled."""
    paired: int
    """How many of them both sides scored. The figures rest on these."""
    present: Agreement
    candidate: Agreement
    measure: Measure
    difference: Estimate | None
    """The candidate's measure less the present judge's, with its 95% interval."""
    fixes: tuple[ChangedCase, ...]
    breaks: tuple[ChangedCase, ...]
    left_out: tuple[LeftOut, ...]


class Improvement(Struct, frozen=True, kw_only=True):
    run: str
    present: tuple[str, ...]
    candidate: tuple[str, ...]
    verdict: Outcome
    """`worse` if any metric is, `better` if all are."""
    metrics: dict[str, MetricImprovement]
    usage: tuple[Usage, ...]
    """What judging the labelled answers cost."""
    notes: tuple[Note, ...]

    @property
    def exit_status(self) -> int:
        return {"better": 0, "worse": 1, "unclear": 3}[self.verdict]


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
    advice: Advice
    reason: str
    labels: int
    """How many labelled answers every member scored."""
    weights: dict[str, float] = {}
    """Fitted on all those labels. Empty where they are too few."""
    best_judge: str | None = None
    held_out: HeldOut | None = None
    left_out: tuple[LeftOut, ...] = ()


class PanelWeights(Struct, frozen=True, kw_only=True):
    runs: tuple[str, ...]
    metrics: dict[str, MetricWeights]
    settings: str
    """Lines for `doryang.toml`, for the metrics whose weights are advised."""
    notes: tuple[Note, ...]

    @property
    def exit_status(self) -> int:
        return 3 if any(each.advice == "need_labels" for each in self.metrics.values()) else 0
