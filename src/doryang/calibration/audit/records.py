"""What an audit finds out about judges."""

from typing import Literal

from msgspec import Struct

from doryang.records.runs import Note, Usage
from doryang.records.scores import Summary

Bias = Literal["position", "length", "self_preference", "style", "repeatability"]
Probe = Literal[
    "order", "padding", "repetition", "slope", "own_family", "confident", "markdown", "repeat"
]
Finding = Literal["biased", "cleared", "unclear", "not_measured"]

BIAS_OF: dict[Probe, Bias] = {
    "order": "position",
    "padding": "length",
    "repetition": "length",
    "slope": "length",
    "own_family": "self_preference",
    "confident": "style",
    "markdown": "style",
    "repeat": "repeatability",
}


class Example(Struct, frozen=True, omit_defaults=True):
    """A case that shows an effect."""

    case: str
    effect: float
    run: str | None = None
    answer: str | None = None
    """The reworded answer that the judge saw."""


class Measurement(Struct, frozen=True, kw_only=True):
    """One probe of one judge, with a 95% interval."""

    judge: str
    metric: str | None
    """`None` for position, which concerns the comparing of two answers."""
    bias: Bias
    probe: Probe
    finding: Finding
    message: str
    effect: float | None = None
    low: float | None = None
    high: float | None = None
    tolerance: float | None = None
    measured: int = 0
    total: int = 0
    judge_failed: int = 0
    more_cases: int | None = None
    """About how many more would settle an unclear finding, if more can."""
    consistency: Summary | None = None
    """The share of verdicts that stayed the same in the other order, or when asked again."""
    examples: tuple[Example, ...] = ()


class AdjustedCase(Struct, frozen=True):
    id: str
    length: int
    score: float
    adjusted: float


class LengthAdjusted(Struct, frozen=True, kw_only=True):
    """A run's scores as they would be if every answer had `reference_length` characters."""

    run: str
    judge: str
    metric: str
    slope: float
    reference_length: float
    unadjusted: float
    adjusted: Summary
    cases: tuple[AdjustedCase, ...]


class AuditResult(Struct, frozen=True, kw_only=True):
    runs: tuple[str, ...] = ()
    measurements: tuple[Measurement, ...]
    length_adjusted: tuple[LengthAdjusted, ...] = ()
    usage: tuple[Usage, ...] = ()
    notes: tuple[Note, ...] = ()

    @property
    def biases(self) -> list[Measurement]:
        return [each for each in self.measurements if each.finding == "biased"]

    @property
    def verdict(self) -> Literal["biased", "no_bias_found", "undecided"]:
        if self.biases:
            return "biased"
        failed = any(each.judge_failed for each in self.measurements)
        measured = any(each.finding != "not_measured" for each in self.measurements)
        return "no_bias_found" if measured and not failed else "undecided"

    @property
    def exit_status(self) -> int:
        return {"no_bias_found": 0, "biased": 1, "undecided": 3}[self.verdict]
