"""The result of an audit. Its fields are the keys of `--json`."""

from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from doryang.files import write_rows
from doryang.project import Location
from doryang.records.errors import InputError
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
    """`None` for position, which is about comparing two answers."""
    bias: Bias
    probe: Probe
    finding: Finding
    """`biased` if the effect is significant and exceeds the tolerance, `cleared` if its interval
    lies within the tolerance, otherwise `unclear`. For `not_measured`, `message` says why."""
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


class Audit(Struct, frozen=True, kw_only=True):
    """Each probe's finding for each judge and metric."""

    runs: tuple[str, ...] = ()
    measurements: tuple[Measurement, ...]
    length_adjusted: tuple[LengthAdjusted, ...] = ()
    usage: tuple[Usage, ...] = ()
    notes: tuple[Note, ...] = ()

    @property
    def biases(self) -> list[Measurement]:
        """The measurements that found a bias."""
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

    def to_dict(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        return {"verdict": self.verdict, **msgspec.to_builtins(self)}

    def export_adjusted(self, path: Location) -> Path:
        """Write the length-adjusted scores to a file.

        The columns are `run`, `judge`, `metric`, `id`, `length`, `score` and `adjusted`.
        """
        if not self.length_adjusted:
            raise InputError(
                f"{path} is not written: adjusting for length takes human labels on the runs' "
                "answers. Store some with `doryang calibrate`."
            )
        rows = (
            {"run": each.run, "judge": each.judge, "metric": each.metric}
            | msgspec.structs.asdict(case)
            for each in self.length_adjusted
            for case in each.cases
        )
        write_rows(rows, Path(path))
        return Path(path)

    def __repr__(self) -> str:
        from doryang.calibration.audit.views import audit_view
        from doryang.render.terminal import plain_text

        return plain_text(audit_view(self))
