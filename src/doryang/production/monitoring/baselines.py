"""What is usual for each series, and how much evidence an alarm needs."""

from typing import NamedTuple

import numpy as np

from doryang.stats.cusum import Array, evidence, moments, peaks, steadied

LAG_DAYS = 7
"""The newest days stay out of the baseline, so that a drop cannot hide in it."""
HISTORY_DAYS = 56 + LAG_DAYS
ANCHOR_DAYS = 28
LEAST_SCORES = 30
LOWEST_MEAN = 0.05
"""Under this there is no room to fall."""

_SLACK = 0.02
_DECLINE = 0.02
_LEAST_DISPERSION = 0.25
"""Where scores hardly vary, one odd score must not be enough."""
_REPLAYED_BUDGETS = 30
_SHARE_OF_BUDGET = 0.6
"""The rest is for what a replay of shuffled days lacks: drift, hourly looks and collapses."""
_LEAST_THRESHOLD = 3.5
_SERIES_AT_ONCE = 128


class Baseline(NamedTuple):
    """One value for each series."""

    known: Array
    level: Array
    usual: Array
    """The lowest mean that counts as healthy."""
    fallen: Array
    """The mean that it is tested against."""
    dispersion: Array
    shared: Array
    """What each further score of a day adds to the dispersion, as they share the day's noise."""

    def evidence(self, count: Array, total: Array) -> Array:
        """For a drop, from the scores of one day."""
        ratio = evidence(count, total, self.usual, self.fallen)
        weighed: Array = self.known * ratio / (self.dispersion + count * self.shared)
        return weighed


def lagged(history: Array, age: Array) -> Array:
    """The days that a baseline may rest on. A young series cannot spare a whole week."""
    days_ago = np.arange(HISTORY_DAYS, 0, -1)[:, None]
    kept: Array = history * (days_ago > np.minimum(age // 4, LAG_DAYS))
    return kept


def find_baseline(history: Array, anchor: Array, age: Array, noise: Array) -> Baseline:
    """`history` holds counts, sums and squares by day; `anchor` holds them for the first weeks."""
    window = lagged(history, age)
    sums = window.sum(1)
    sums = np.where(sums[0] >= LEAST_SCORES, sums, np.maximum(sums, anchor))
    mean, dispersion = moments(*sums)
    dispersion = np.maximum(dispersion, _LEAST_DISPERSION)
    spread, days = mean * (1 - mean), np.maximum((window[0] > 0).sum(0), 1)
    error = np.sqrt(dispersion * spread / (sums[0] + 2) + noise * spread**2 / days)

    first, first_dispersion = moments(*anchor)
    first_error = np.sqrt(first_dispersion * first * (1 - first) / (anchor[0] + 2))
    floor = np.where(age >= ANCHOR_DAYS, first - first_error - _DECLINE, 0)
    level = np.maximum(mean, floor * (anchor[0] >= LEAST_SCORES))

    youth = np.maximum(1 - age / ANCHOR_DAYS, 0)
    usual = np.maximum(level - _SLACK - 2 * youth * error, 0.001)
    # A thin series cannot show a small drop soon, so it looks for a larger one.
    shift = np.clip(0.5 / np.sqrt(sums[0] / days + 1), 0.1, 0.16)
    room = (sums[1] > LOWEST_MEAN * sums[0]) | (floor > LOWEST_MEAN) & (anchor[1] > 2)
    known = (age >= 2) & (sums[0] >= LEAST_SCORES) & room
    fallen = np.maximum(usual - shift, usual / 2)
    return Baseline(known, level, usual, fallen, dispersion, noise * spread)


def tune_threshold(history: Array, age: Array, baseline: Baseline, budget_days: float) -> float:
    """The threshold that all series together pass within the budget, on resampled quiet days."""
    count, total, _ = lagged(history, age)
    mean = total.sum(0) / np.maximum(count.sum(0), 1)
    variance = count * mean * (1 - mean) * (baseline.dispersion + count * baseline.shared)
    # A series under its anchor is replayed as if it were healthy.
    lift = count * np.maximum(baseline.level - mean, 0)
    steps = baseline.evidence(count, steadied(count, total, variance) + lift)

    watched = np.flatnonzero(baseline.known)
    oldest = int(min(age[watched].max(), HISTORY_DAYS))
    newest = int(min(age[watched].max() // 4, LAG_DAYS))
    draws = int(_REPLAYED_BUDGETS * budget_days)
    days = HISTORY_DAYS - np.random.default_rng(0).integers(newest + 1, oldest + 1, draws)
    parts = np.array_split(watched, len(watched) // _SERIES_AT_ONCE + 1)
    heights = np.concatenate([peaks(steps[:, part][days]) for part in parts])
    allowed = round(_REPLAYED_BUDGETS * _SHARE_OF_BUDGET)
    replayed = np.sort(heights[heights > _LEAST_THRESHOLD])[::-1][allowed : allowed + 1]
    # A few days show too little of what chance can do, so theory has its say at first.
    untuned = np.log(len(watched) * budget_days) - 2 * oldest / ANCHOR_DAYS
    return float(max(*replayed, untuned, _LEAST_THRESHOLD))
