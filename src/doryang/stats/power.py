"""How many scores it takes to see a drop in their mean."""

from math import ceil, sqrt
from statistics import NormalDist

FALSE_ALARMS = 0.05
POWER = 0.8
FEWEST = 30

_ALARM, _POWER = (NormalDist().inv_cdf(share) for share in (1 - FALSE_ALARMS, POWER))


def scores_needed(mean: float, variance: float, drop: float) -> int:
    """For a one-sided test against a known mean, of scores from 0 to 1.

    The drop is taken to come from answers that fall to 0, which is the noisiest way to lose it.
    """
    lower = mean - drop
    variance_after = max((variance + mean**2) * lower / mean - lower**2, 0)
    noise = _ALARM * sqrt(variance) + _POWER * sqrt(variance_after)
    # Solves drop = noise / √n + 1 / 2n. The last term allows for scores that move in whole steps.
    root = (noise + sqrt(noise**2 + 2 * drop)) / (2 * drop)
    return max(ceil(root**2), FEWEST)
