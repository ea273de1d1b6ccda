"""Sizes of effects, each with a 95% interval and the chance of seeing it in a fair judge."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np
from msgspec import Struct

from doryang.records.scores import Summary
from doryang.stats import Floats, difference_intervals, wilson_interval

ROUNDING = 1e-9
_MOST_LEVELS = 7
_FEWEST_DEGREES = 4


class Effect(Struct, frozen=True):
    size: float
    low: float
    high: float
    p_value: float
    disputed: bool = False
    """Whether a second way to hold quality equal fails to show it."""


def paired_effect(differences: Sequence[float], scale: float = 1.0) -> Effect:
    """The mean of differences from -1 to 1, times `scale`. The test is McNemar's, generalised."""
    values = np.array(differences)
    values[np.abs(values) <= ROUNDING] = 0.0
    found = difference_intervals(values[None], np.ones((1, len(values))))
    size, low, high = (float(each[0]) * scale for each in found)
    z = abs(values.sum()) / math.sqrt(values @ values) if values.any() else 0.0
    return Effect(size, low, high, 2 * NormalDist().cdf(-z))


def share(events: Sequence[bool], total: int) -> Summary:
    mean = sum(events) / len(events)
    low, high = wilson_interval(mean, len(events))
    return Summary(mean, min(low, mean), max(high, mean), len(events), total)


def rate_effect(events: Sequence[bool], allowed: float) -> Effect:
    """How often something happens, tested against the rate that is `allowed`."""
    from scipy.special import bdtrc

    rate = sum(events) / len(events)
    tail = float(bdtrc(sum(events) - 1, len(events), allowed))
    return Effect(rate, *wilson_interval(rate, len(events)), min(2 * tail, 1.0))


def effect_at_equal_quality(
    scores: Floats, cause: Floats, quality: Floats, groups: Sequence[str]
) -> Effect | None:
    """How far the score moves with `cause`; `None` where too few answers of one quality differ.

    Labels are noisy, so holding them equal leaves some real quality to pass for bias. Subtracting
    them does not, but mistakes a judge's narrower scale for bias. So both must show an effect.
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
    """Least squares, with errors that may differ in size and be shared within a group."""
    from scipy.special import stdtr, stdtrit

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
