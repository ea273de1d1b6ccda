"""The statistics of an audit: the size of each effect, and which effects count as a bias.

Conversations are ignored, so intervals are too narrow if many answers share one.
"""

import math
from collections.abc import Iterable, Sequence
from statistics import NormalDist

import numpy as np
from msgspec import Struct
from scipy.special import bdtrc, ndtri, stdtr, stdtrit

from doryang.calibration.audit.records import BIAS_OF, Example, Finding, Measurement, Probe
from doryang.records.scores import Summary
from doryang.stats import Floats, difference_intervals, sample_size, wilson_interval

FALSE_FINDING_RATE = 0.05
"""The chance, at most, that an audit finds any bias in a fair judge."""
ROUNDING = 1e-9
"""Smaller differences come from floating point alone."""
_MOST_EXAMPLES = 5
_MOST_GROWTH = 100
"""If it would take this many times the cases to settle a probe, no number is given."""
_MOST_LEVELS = 7
"""Labels with more distinct values are held equal by a quadratic, not level by level."""
_FEWEST_DEGREES = 4


class Effect(Struct, frozen=True):
    """A size with its 95% interval, and the chance of seeing it in a fair judge."""

    size: float
    low: float
    high: float
    p_value: float
    disputed: bool = False
    """Whether a second way to hold quality equal fails to show it."""


class ProbeEvidence(Struct, frozen=True, kw_only=True):
    """What one probe saw of one judge, before it is corrected for the audit's other tests."""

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


def decide(evidence: Sequence[ProbeEvidence], tolerance: float) -> tuple[Measurement, ...]:
    """A finding for each piece of evidence, ordered by judge, metric and probe."""
    p_values = sorted(each.effect.p_value for each in evidence if each.effect)
    # Holm's procedure: each test that succeeds leaves a larger share for the rest.
    levels = [FALSE_FINDING_RATE / (len(p_values) - rank) for rank in range(len(p_values))]
    failing = (level for p, level in zip(p_values, levels, strict=True) if p > level)
    level = next(failing, FALSE_FINDING_RATE)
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
    """The finding, a sentence to explain it, and how many more cases would settle it."""
    effect = evidence.effect
    if effect is None:
        return "not_measured", "", None
    beyond = abs(effect.size) > tolerance + ROUNDING
    if beyond and effect.p_value <= level and effect.low * effect.high > 0:
        return "biased", "", None
    # The cases without a score may be the very ones that would have moved.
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


def clearest_examples(examples: Iterable[Example], direction: float) -> tuple[Example, ...]:
    """The cases that went furthest in this direction, or in either if it is 0."""
    moved = (e for e in examples if abs(e.effect) > ROUNDING and e.effect * direction >= 0)
    return tuple(sorted(moved, key=lambda each: -abs(each.effect))[:_MOST_EXAMPLES])


def paired_effect(differences: Sequence[float], scale: float = 1.0) -> Effect:
    """The mean of differences from -1 to 1, times `scale`. The test is McNemar's, generalised."""
    values = np.array(differences)
    values[np.abs(values) <= ROUNDING] = 0.0
    found = difference_intervals(values[None], np.ones((1, len(values))))
    size, low, high = (float(each[0]) * scale for each in found)
    z = abs(values.sum()) / math.sqrt(values @ values) if values.any() else 0.0
    return Effect(size, low, high, 2 * NormalDist().cdf(-z))


def share_summary(events: Sequence[bool], total: int) -> Summary:
    """How often something happened, with a Wilson interval."""
    mean = sum(events) / len(events)
    low, high = wilson_interval(mean, len(events))
    return Summary(mean, min(low, mean), max(high, mean), len(events), total)


def rate_effect(events: Sequence[bool], allowed: float) -> Effect:
    """How often something happens, tested against the rate that is `allowed`."""
    rate = sum(events) / len(events)
    tail = float(bdtrc(sum(events) - 1, len(events), allowed))
    return Effect(rate, *wilson_interval(rate, len(events)), min(2 * tail, 1.0))


def effect_at_equal_quality(
    scores: Floats, cause: Floats, quality: Floats, groups: Sequence[str]
) -> Effect | None:
    """How far the score moves with `cause`. `None` where too few answers of one quality differ.

    There are two regressions, and both must show the effect. One holds the label equal, but coarse
    labels miss some real quality, which can pass for bias. The other subtracts the label from the
    score, but mistakes a judge's narrower scale for bias. Answers in one of `groups` are a cluster.
    """
    levels = np.unique(quality)
    if len(levels) <= _MOST_LEVELS:
        controls = (quality[:, None] == levels).astype(float)
    else:
        controls = np.vander(quality, 3)
    held = _coefficient(scores, cause, controls, groups)
    gap = _coefficient(scores - quality, cause, np.ones((len(scores), 1)), groups)
    if held is None or gap is None:
        return None
    agreed = held.size * gap.size > 0
    p_value = max(held.p_value, gap.p_value) if agreed else 1.0
    disputed = held.low * held.high > 0 and (not agreed or abs(gap.size) < abs(held.size) / 2)
    return Effect(held.size, held.low, held.high, p_value, disputed)


def _coefficient(
    outcome: Floats, cause: Floats, controls: Floats, groups: Sequence[str]
) -> Effect | None:
    """The least-squares coefficient of `cause`, with cluster-robust errors."""
    basis = np.linalg.qr(controls)[0]
    free = cause - basis @ (basis.T @ cause)
    spread = float(free @ free)
    if spread < ROUNDING:
        return None
    pulls = free / spread
    group = np.unique(groups, return_inverse=True)[1]
    carried = np.bincount(group, free * pulls)
    # A few answers of one family among many others carry few degrees of freedom.
    degrees = min(1 / float(carried @ carried), len(outcome) - basis.shape[1]) - 1
    if degrees < _FEWEST_DEGREES:
        return None
    size = float(pulls @ outcome)
    residuals = outcome - basis @ (basis.T @ outcome) - size * free
    leverage = (basis**2).sum(axis=1) + free * pulls
    parts = np.bincount(group, pulls * residuals / np.maximum(1 - leverage, ROUNDING))
    # As in the other intervals, one unseen case is taken to be off by the whole scale.
    error = math.sqrt(float(parts @ parts) + float((pulls**2).mean()))
    margin = float(stdtrit(degrees, 0.975)) * error
    return Effect(size, size - margin, size + margin, 2 * float(stdtr(degrees, -abs(size) / error)))
