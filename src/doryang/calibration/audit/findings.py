"""From effects to findings, with false ones kept rare over a whole audit."""

import math
from collections.abc import Iterable, Sequence

from msgspec import Struct

from doryang.calibration.audit.effects import ROUNDING, Effect
from doryang.calibration.audit.records import BIAS_OF, Example, Finding, Measurement, Probe
from doryang.records.errors import InputError
from doryang.records.scores import Summary
from doryang.stats import sample_size

FALSE_FINDINGS = 0.05
"""The most that a fair judge risks of any finding of bias in one audit."""
_MOST_EXAMPLES = 5
_MOST_GROWTH = 100


class ProbeEvidence(Struct, frozen=True, kw_only=True):
    judge: str
    metric: str | None
    probe: Probe
    effect: Effect | None = None
    description: str
    """What the effect is; without one, what is needed to measure it."""
    tolerance: float | None = None
    """In place of the audit's."""
    measured: int = 0
    total: int = 0
    judge_failed: int = 0
    lost: int = 0
    """Cases to which the metric applied only until they were reworded."""
    consistency: Summary | None = None
    examples: tuple[Example, ...] = ()


def check_tolerance(tolerance: float) -> None:
    if not 0 < tolerance < 0.5:
        raise InputError(f"The tolerance must lie between 0 and 0.5, not at {tolerance:g}.")


def clearest(examples: Iterable[Example], direction: float) -> tuple[Example, ...]:
    """The cases that went furthest in this direction, or in either if it is 0."""
    moved = (e for e in examples if abs(e.effect) > ROUNDING and e.effect * direction >= 0)
    return tuple(sorted(moved, key=lambda each: -abs(each.effect))[:_MOST_EXAMPLES])


def decide(evidence: Sequence[ProbeEvidence], tolerance: float) -> tuple[Measurement, ...]:
    """Each judge's measurements together, by metric and then by probe."""
    p_values = sorted(each.effect.p_value for each in evidence if each.effect)
    # Holm's procedure: each test that succeeds leaves a larger share for the rest.
    levels = [FALSE_FINDINGS / (len(p_values) - rank) for rank in range(len(p_values))]
    failing = (level for p, level in zip(p_values, levels, strict=True) if p > level)
    level = next(failing, FALSE_FINDINGS)
    judges = list(dict.fromkeys(each.judge for each in evidence))
    metrics = list(dict.fromkeys([None, *(each.metric for each in evidence)]))
    ordered = sorted(
        evidence,
        key=lambda e: (judges.index(e.judge), metrics.index(e.metric), [*BIAS_OF].index(e.probe)),
    )
    return tuple(_measurement(each, each.tolerance or tolerance, level) for each in ordered)


def _measurement(evidence: ProbeEvidence, tolerance: float, level: float) -> Measurement:
    finding, advice, more = _finding(evidence, tolerance, level)
    effect = evidence.effect
    return Measurement(
        judge=evidence.judge,
        metric=evidence.metric,
        bias=BIAS_OF[evidence.probe],
        probe=evidence.probe,
        finding=finding,
        message=f"{evidence.description} {advice}".strip(),
        effect=effect.size if effect else None,
        low=effect.low if effect else None,
        high=effect.high if effect else None,
        tolerance=tolerance,
        measured=evidence.measured,
        total=evidence.total,
        judge_failed=evidence.judge_failed,
        more_cases=more,
        consistency=evidence.consistency,
        examples=evidence.examples,
    )


def _finding(
    evidence: ProbeEvidence, tolerance: float, level: float
) -> tuple[Finding, str, int | None]:
    effect = evidence.effect
    if effect is None:
        return "not_measured", "", None
    beyond = abs(effect.size) > tolerance + ROUNDING
    if beyond and effect.p_value <= level and effect.low * effect.high > 0:
        return "biased", "", None
    # The cases without a number may be the very ones that would have moved.
    missing = evidence.judge_failed + evidence.lost
    if missing > tolerance * (evidence.measured + missing):
        return "unclear", f"{missing:,} more got no score, too many to clear the judge.", None
    if -tolerance <= effect.low and effect.high <= tolerance:
        return "cleared", "", None
    if beyond and effect.disputed:
        return "unclear", "Real quality that coarse labels miss would look the same.", None
    growth = _growth(effect, evidence.probe, tolerance, level)
    if growth > _MOST_GROWTH:
        return "unclear", "That is too near the tolerance for more cases to settle.", None
    more = max(10, 10 * math.ceil(evidence.measured * (growth - 1) / 10))
    return "unclear", f"About {more:,} more cases would tell.", more


def _growth(effect: Effect, probe: Probe, tolerance: float, level: float) -> float:
    """How many times the cases would settle it, if the effect stayed as it is."""
    from scipy.special import ndtri

    if abs(effect.size) <= tolerance:
        return max(
            sample_size(effect.high - effect.size, max(tolerance - effect.size, ROUNDING)),
            sample_size(effect.size - effect.low, max(tolerance + effect.size, ROUNDING)),
        )
    needed = -float(ndtri(level / 2))
    seen = -float(ndtri(effect.p_value / 2))
    inner = min(effect.low, effect.high, key=lambda end: end * effect.size)
    clear_of = abs(effect.size) - (tolerance if probe == "repeat" else 0)
    return max(
        sample_size(needed, max(seen, ROUNDING)), sample_size(abs(effect.size - inner), clear_of)
    )
