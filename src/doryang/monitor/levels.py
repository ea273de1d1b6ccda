"""The usual level of each series, and how much evidence an alarm needs.

The usual level is the mean of 56 days that end a week ago, without the days of alarms. It may sink
at most 0.02 and one standard error under the *anchor*, the mean of the first 28 days, so a slow
decline is found too. The test starts on the third day, with a margin that shrinks until the 28th.

All series share one budget, `[monitor] false_alert_days`. The quiet days so far are resampled into
30 such periods, with the level's error and some drift added, and the threshold is set to spend half
the budget on them. Changes of level are taken out first, so an earlier drop does not raise it.
"""

from typing import NamedTuple

import numpy as np

from doryang.stats import (
    Array,
    cusum_peaks,
    log_likelihood_ratio,
    mean_and_dispersion,
    totals_without_changes,
)

LAG_DAYS = 7
"""The newest days stay out of the usual level, so that a drop cannot hide in it."""
HISTORY_DAYS = 56 + LAG_DAYS
ANCHOR_DAYS = 28
LEAST_SCORES = 30
LOWEST_MEAN = 0.05
"""Under this there is no room to fall."""

_SLACK = 0.02
"""How far a healthy mean may drift from its usual level."""
_DECLINE = 0.02
_LEAST_DISPERSION = 0.25
"""Where scores hardly vary, one odd score must not be enough."""
_REPLAYED_BUDGETS = 30
_SHARE_OF_BUDGET = 0.5
"""The rest is for what resampled days lack: hourly tests and collapses."""
_OFFSETS = np.array([-1.75, -1.0, -0.53, -0.17, 0.17, 0.53, 1.0, 1.75])
"""Eight equally likely values that stand for a normal distribution."""
_LEAST_THRESHOLD = 4.5
_SERIES_AT_ONCE = 128


class UsualLevels(NamedTuple):
    """One value for each series."""

    known: Array
    """Whether the series has enough scores, and room to fall, to be tested."""
    level: Array
    error: Array
    """The standard error of the level."""
    daily: Array
    """Scores on a usual day."""
    healthy: Array
    """The lowest mean that counts as healthy."""
    fallen: Array
    """The mean that it is tested against."""
    dispersion: Array
    shared: Array
    """What each further score of a day adds to the dispersion, as they share the day's noise."""

    def evidence(self, count: Array, total: Array) -> Array:
        """The evidence for a drop in one day's scores, discounted for the noise between days."""
        ratio = log_likelihood_ratio(count, total, self.healthy, self.fallen)
        weighed: Array = self.known * ratio / (self.dispersion + count * self.shared)
        return weighed

    def evidence_by_hour(self, count: Array, total: Array) -> Array:
        """From a day's running sums. Its rest counts as healthy, to limit false alarms."""
        hours_left = np.arange(23, -1, -1)[:, None]
        rest = np.clip(self.daily - count, 0, self.daily * hours_left / 24)
        return self.evidence(count + rest, total + rest * self.level)


def find_usual_levels(history: Array, anchor: Array, age: Array, noise: Array) -> UsualLevels:
    """`history` holds counts, sums and squares by day; `anchor` holds them for the first weeks."""
    window = _lagged(history, age)
    sums = window.sum(1)
    sums = np.where(sums[0] >= LEAST_SCORES, sums, np.maximum(sums, anchor))
    mean, dispersion = mean_and_dispersion(*sums)
    dispersion = np.maximum(dispersion, _LEAST_DISPERSION)
    spread, days = mean * (1 - mean), np.maximum((window[0] > 0).sum(0), 1)
    error = np.sqrt(dispersion * spread / (sums[0] + 2) + noise * spread**2 / days)

    first, first_dispersion = mean_and_dispersion(*anchor)
    first_error = np.sqrt(first_dispersion * first * (1 - first) / (anchor[0] + 2))
    floor = np.where(age >= ANCHOR_DAYS, first - first_error - _DECLINE, 0)
    level = np.maximum(mean, floor * (anchor[0] >= LEAST_SCORES))

    healthy = np.maximum(level - _SLACK - 2 * _youth(age) * error, 0.001)
    # A series with few scores cannot show a small drop soon, so it looks for a larger one.
    daily = window[0].sum(0) / days
    shift = np.clip(0.6 / np.sqrt(daily + 1), 0.1, 0.17)
    room = (sums[1] > LOWEST_MEAN * sums[0]) | (floor > LOWEST_MEAN) & (anchor[1] > 2)
    known = (age >= 2) & (sums[0] >= LEAST_SCORES) & room
    fallen = np.maximum(healthy - shift, healthy / 2)
    return UsualLevels(known, level, error, daily, healthy, fallen, dispersion, noise * spread)


def tune_threshold(history: Array, age: Array, levels: UsualLevels, budget_days: float) -> float:
    """The threshold that all series together pass within the budget, on resampled quiet days."""
    count, total, _ = _lagged(history, age)
    mean = total.sum(0) / np.maximum(count.sum(0), 1)
    variance = count * mean * (1 - mean) * (levels.dispersion + count * levels.shared)
    # A series under its anchor is replayed as if it were healthy.
    lift = count * np.maximum(levels.level - mean, 0)
    steps = levels.evidence(count, totals_without_changes(count, total, variance) + lift)

    watched = np.flatnonzero(levels.known)
    oldest = int(min(age[watched].max(), HISTORY_DAYS))
    newest = int(min(age[watched].max() // 4, LAG_DAYS))
    draws = int(_REPLAYED_BUDGETS * budget_days)
    rng = np.random.default_rng(0)
    days = HISTORY_DAYS - rng.integers(newest + 1, oldest + 1, draws)
    # The true level is never quite the estimated one, and stays off it for weeks.
    offsets = np.resize(_OFFSETS, draws // ANCHOR_DAYS + 1).repeat(ANCHOR_DAYS)[:draws, None]
    offset = count * np.hypot(levels.error * np.sqrt(1 - _youth(age)), _SLACK)
    slopes = levels.evidence(count, offset) - levels.evidence(count, 0 * offset)
    parts = np.array_split(watched, len(watched) // _SERIES_AT_ONCE + 1)
    heights = np.concatenate(
        [cusum_peaks(steps[:, part][days] + offsets * slopes[:, part][days]) for part in parts]
    )
    allowed = round(_REPLAYED_BUDGETS * _SHARE_OF_BUDGET)
    replayed = np.sort(heights[heights > _LEAST_THRESHOLD])[::-1][allowed : allowed + 1]
    # A few days show too little of what chance can do, so a theoretical bound holds at first.
    untuned = np.log(len(watched) * budget_days) - 2 * oldest / ANCHOR_DAYS
    return float(max(*replayed, untuned, _LEAST_THRESHOLD))


def _lagged(history: Array, age: Array) -> Array:
    """The days that a usual level may rest on. A young series cannot spare a whole week."""
    days_ago = np.arange(HISTORY_DAYS, 0, -1)[:, None]
    kept: Array = history * (days_ago > np.minimum(age // 4, LAG_DAYS))
    return kept


def _youth(age: Array) -> Array:
    """From 1 on a series' first day to 0 once it has its anchor."""
    share: Array = np.maximum(1 - age / ANCHOR_DAYS, 0)
    return share
