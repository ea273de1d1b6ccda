"""How many scores it takes to see a drop in their mean."""

from math import ceil, sqrt
from statistics import NormalDist

FALSE_ALARMS = 0.05
POWER = 0.8
FEWEST = 30

_ALARM, _POWER = (NormalDist().inv_cdf(share) for share in (1 - FALSE_ALARMS, POWER))


def sample_size(margin: float, effect: float, step: float = 0.0) -> float:
    """How many observations it takes for a margin of error to shrink to the size of `effect`.

    Solves effect = margin / √n + step / 2n for n. `margin` is that of one observation; given that
    of a whole sample, the result is a multiple of that sample's size. `step` is the continuity
    correction for scores that move in whole steps.
    """
    ratio = margin / effect
    return ((ratio + sqrt(ratio * ratio + 2 * step / effect)) / 2) ** 2


def scores_needed(mean: float, variance: float, drop: float) -> int:
    """For a one-sided test against a known mean, of scores from 0 to 1.

    The drop is taken to come from answers that fall to 0, which is the noisiest way to lose it.
    """
    lower = mean - drop
    variance_after = max((variance + mean**2) * lower / mean - lower**2, 0)
    margin = _ALARM * sqrt(variance) + _POWER * sqrt(variance_after)
    return max(ceil(sample_size(margin, drop, step=1)), FEWEST)
