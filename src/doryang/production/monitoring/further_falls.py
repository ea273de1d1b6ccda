"""Whether a series under an alarm has fallen again."""

from typing import NamedTuple

import numpy as np

from doryang.stats.cusum import Array, evidence

_LEAST_FALL = 0.1
_LEAST_EARLIER = 20
_LEAST_RECENT = 3
_LEAST_DISPERSION = 0.5
_SLACK = 0.02
_AFTER_DOUBTFUL_DROP, _AFTER_CLEAR_DROP = 3.5, 5.5
"""The evidence needed. A repeat costs less than a drop that hides under a false alarm."""
_WITHIN_A_DAY = 3.0
"""Added for a fall that began today, as a few hours of scores are looked at again and again."""


class Fall(NamedTuple):
    hour: int
    days_ago: int
    """When it began."""
    level: float
    """The mean from the alarm until then."""
    run: Array
    """The count and sum of the scores since."""


def find_further_fall(
    days: Array, today: Array, *, open_days: int, before: float, dispersion: float, noise: float
) -> Fall | None:
    """The first hour at which the days since some midnight lie clearly under those before it.

    Both arrays hold counts and sums, by day and by hour, of the scores that followed the alarm.
    Those that raised it are no measure of its level: they are picked for being low, and may
    include healthy ones.
    """
    running = days.cumsum(1)
    splits = np.flatnonzero((running[0] >= _LEAST_EARLIER) & (days[0] > 0))
    earlier, earlier_total = running[:, splits, None]
    count, total = (running[:, -1:] - running[:, splits])[..., None] + today.cumsum(1)[:, None]
    level, recent = earlier_total / earlier, total / np.maximum(count, 1)
    far = (recent < level - _LEAST_FALL) & (count >= _LEAST_RECENT) & (today[0] > 0)
    if not far.any():
        return None

    usual, recent = (np.clip(mean, 1e-9, 1 - 1e-9) for mean in (level - _SLACK, recent))
    common = (earlier * usual + total) / (earlier + count)
    ratio = evidence(count, total, common, recent)
    ratio += evidence(earlier, earlier * usual, common, usual)
    scored_days = (days[0] > 0).cumsum()
    earlier_days = scored_days[splits, None]
    recent_days = scored_days[-1] - earlier_days + 1
    shared = noise * common * (1 - common) * (1 / earlier_days + 1 / recent_days)
    dispersion = max(dispersion, _LEAST_DISPERSION)
    strength = far * ratio / (dispersion + shared * count * earlier / (count + earlier))
    error = np.sqrt(dispersion * level * (1 - level).clip(0) / earlier)
    clear = before - level > np.minimum(_SLACK + 1.5 * error, _LEAST_FALL)
    needed = np.where(clear, _AFTER_CLEAR_DROP, _AFTER_DOUBTFUL_DROP)
    # Each day under the alarm is one more try, so a later fall needs more.
    days_ago = days.shape[1] - 1 - splits
    needed += (np.log(np.maximum(open_days - days_ago, 1)) + _WITHIN_A_DAY * (days_ago == 0))[
        :, None
    ]
    hours = np.flatnonzero((strength > needed).any(0))
    if not len(hours):
        return None
    hour = int(hours[0])
    best = strength[:, hour].argmax()
    run = np.array([count[best, hour], total[best, hour]])
    return Fall(hour, int(days_ago[best]), float(level[best, 0]), run)
