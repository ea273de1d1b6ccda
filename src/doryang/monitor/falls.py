"""Two tests for sudden falls, which the detector uses beside its cumulative sum.

A *collapse*: the last 1, 3, 8 or 24 hours lie 0.2 or more under all earlier scores. It needs only
20 earlier scores, so it guards a busy series from its second hour.

A *further fall*, during an open alarm: the scores since the alarm are split at each hour of today
and yesterday, and at each midnight before. The later part must lie 0.1 or more under the earlier,
beyond chance. One within three hours of the alarm, or after few scores, can pass for the same drop.
"""

from typing import NamedTuple

import numpy as np

from doryang.monitor.levels import LOWEST_MEAN
from doryang.stats import Array, mean_and_dispersion, two_sample_log_ratio

_COLLAPSE = 0.2
_COLLAPSE_SLACK = 0.04
_COLLAPSE_HOURS = np.array([1, 3, 8, 24])
_LEAST_FALL = 0.1
_LEAST_SCORES = 3
ENOUGH_SCORES = 20
_SETTLING_HOURS = 3
_SLACK = 0.02
_AFTER_DOUBTFUL_DROP, _AFTER_CLEAR_DROP = 3.5, 5.5
"""The evidence needed. A repeated alert costs less than a drop hidden by a false alarm."""
_HOURLY_CAUTION, _HOURLY_NOISE = 1.4, 0.5
"""Hours are many and are tested again and again, and traffic changes within a day."""


class Fall(NamedTuple):
    hour: int
    onset: int
    """Both hours count from the start of today."""
    level: float
    """The mean before the onset."""
    since_onset: Array
    """The count and sum of the scores since."""


def find_collapses(
    past: Array, yesterday: Array, today: Array, noise: Array, needed: float
) -> dict[tuple[int, int], Fall]:
    """By hour and series, the strongest collapse whose evidence exceeds `needed`.

    `past` holds each series' count, sum and squares before today.
    """
    running = np.concatenate([yesterday, today[:2]], axis=1).cumsum(1)
    hours = np.flatnonzero(today[0].any(1))
    starts = running[:, 24 + hours - _COLLAPSE_HOURS[:, None]]
    count, total = running[:, None, 24 + hours] - starts
    earlier, earlier_total = starts + (past[:2] - running[:, 23])[:, None, None]
    level = earlier_total / np.maximum(earlier, 1)
    far = total < count * (level - np.clip(level / 2, LOWEST_MEAN, _COLLAPSE))
    at = np.nonzero(far & (earlier >= ENOUGH_SCORES) & (count >= _LEAST_SCORES))
    lengths, hours, series = _COLLAPSE_HOURS[at[0]], hours[at[1]], at[2]
    count, total, earlier, level = count[at], total[at], earlier[at], level[at]

    # Two samples against their common mean, after the earlier one has given up some slack.
    healthy = level - _COLLAPSE_SLACK
    ratio, _ = two_sample_log_ratio(earlier, healthy, count, total / count)
    dispersion = np.maximum(mean_and_dispersion(*past)[1], 0.5)[series]
    shared = noise[series] * healthy * (1 - healthy)
    strength = ratio / (dispersion + shared * count * earlier / (count + earlier))
    found = {}
    for i in sorted(np.flatnonzero(strength > needed), key=lambda each: strength[each]):
        hour, sums = int(hours[i]), np.array([count[i], total[i]])
        found[hour, int(series[i])] = Fall(hour, hour + 1 - int(lengths[i]), float(level[i]), sums)
    return found


def find_further_fall(
    days: Array,
    hours: Array,
    raising: Array,
    *,
    alarm_hour: int,
    before: float,
    dispersion: float,
    noise: float,
) -> Fall | None:
    """The first hour of today at which the scores since some moment lie clearly under the earlier.

    The counts, sums and squares that followed the alarm come in `hours` for yesterday and today,
    and in `days` for the days before. `raising` is the count and sum of the scores that raised it.
    `alarm_hour` counts from the start of today.
    """
    periods = np.concatenate([days, hours], axis=1)
    starts = np.append(np.arange(-days.shape[1] - 1, -1) * 24, np.arange(-24, 24))
    periods, starts = periods[:, periods[0] > 0], starts[periods[0] > 0]
    running = periods.cumsum(1)
    # Each row below is a possible onset, and each column an hour of today.
    followed = (running - periods)[:, :, None]
    recent = running[:, None, starts >= 0] - followed
    ends, starts = starts[starts >= 0], starts[:, None]

    # The raising scores may include healthy ones from before the drop. So they never lift the
    # level, and count only once the drop has had time to settle.
    settled = starts >= alarm_hour + _SETTLING_HOURS
    # Those of a false alarm lie far under what follows, and would hide a real drop.
    settled = settled & (
        (followed[0] < ENOUGH_SCORES) | (_mean(followed) < _mean(raising) + _LEAST_FALL)
    )
    count, total = followed[:2] + raising[:, None, None] * settled
    level = np.minimum(total / np.maximum(count, 1), np.where(followed[0], _mean(followed), 1))
    far = (_mean(recent) < level - _LEAST_FALL) & (recent[0] >= _LEAST_SCORES)
    far &= count >= np.where(settled, _LEAST_SCORES, ENOUGH_SCORES)
    if not far.any():
        return None

    day = starts // 24
    opens_day = np.diff(day, axis=0, prepend=day[:1] - 1) > 0
    hourly = ~opens_day | (day == 0)
    earlier_days = np.maximum(opens_day.cumsum(0) - opens_day, 1)
    recent_days = opens_day.sum() - opens_day.cumsum(0) + 1
    # Two parts of one day share that day's luck.
    days_noise = np.where(opens_day, 1 / earlier_days + 1 / recent_days, 1 / recent_days)
    ratio, common = two_sample_log_ratio(
        count, level - _SLACK, np.maximum(recent[0], 1), _mean(recent)
    )
    within = sum(part[2] - part[1] * _mean(part) for part in (followed, recent))
    variance = within / np.maximum(followed[0] + recent[0] - 2, 1)
    spread = np.clip(variance / (common * (1 - common)), dispersion, 1)
    shared = noise * common * (1 - common) * np.maximum(days_noise, _HOURLY_NOISE * hourly)
    size = recent[0].clip(0) * count / np.maximum(recent[0] + count, 1)
    strength = far * ratio / (spread * np.where(hourly, _HOURLY_CAUTION, 1) + shared * size)

    error = np.sqrt(spread * level * (1 - level).clip(0) / np.maximum(count, 1))
    clear = before - level > np.minimum(_SLACK + 1.5 * error, _LEAST_FALL)
    needed = np.where(clear | hourly, _AFTER_CLEAR_DROP, _AFTER_DOUBTFUL_DROP)
    # Each day under the alarm is one more try, so a later fall needs more.
    needed += np.log(np.maximum(day - alarm_hour // 24, 1))
    found = np.flatnonzero((strength > needed).any(0))
    if not len(found):
        return None
    end = found[0]
    best = (ratio * far)[:, end].argmax()
    return Fall(int(ends[end]), int(starts[best, 0]), float(level[best, 0]), recent[:2, best, end])


def _mean(sums: Array) -> Array:
    mean: Array = sums[1] / np.maximum(sums[0], 1)
    return mean
