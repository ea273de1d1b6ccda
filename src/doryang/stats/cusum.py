"""Sequential tests on scores from 0 to 1. Time runs along the first axis, series along the last."""

import numpy as np

from doryang.stats.arrays import Array

USUAL_NOISE = 0.04
"""The variance of a day's true mean, on the logit scale, until history says otherwise."""
_USUAL_NOISE_WEIGHT = 600.0
_OUTLIER = 10.0
"""In variances. A larger step from one day to the next is a change, not noise."""
_TINY = 1e-9


def log_likelihood_ratio(count: Array, total: Array, usual: Array, other: Array) -> Array:
    """The log-likelihood ratio of the mean `other` to the mean `usual`, for these scores."""
    good, bad = np.log(other / usual), np.log((1 - other) / (1 - usual))
    ratio: Array = total * good + (count - total) * bad
    return ratio


def two_sample_log_ratio(
    earlier: Array, usual: Array, count: Array, recent: Array
) -> tuple[Array, Array]:
    """The log-likelihood ratio of two separate means to one common mean, and that common mean.

    One sample has the count `earlier` and the mean `usual`; the other, `count` and `recent`.
    """
    usual, recent = (np.clip(mean, _TINY, 1 - _TINY) for mean in (usual, recent))
    common = (earlier * usual + count * recent) / (earlier + count)
    ratio = log_likelihood_ratio(count, count * recent, common, recent)
    return ratio + log_likelihood_ratio(earlier, earlier * usual, common, usual), common


def cusum_path(steps: Array, start: Array | float = 0.0) -> Array:
    """Page's cumulative sum, which never falls below zero, after each step."""
    sums = start + steps.cumsum(0)
    path: Array = sums - np.minimum(np.minimum.accumulate(sums, 0), 0)
    return path


def mean_and_dispersion(count: Array, total: Array, squares: Array) -> tuple[Array, Array]:
    """The mean, and the dispersion: the variance as a share of that of all-or-nothing scores.

    One score of 0 and one of 1 are added, so that a perfect record is not taken as certainty.
    """
    mean = (total + 1) / (count + 2)
    return mean, ((squares + 1) / (count + 2) - mean**2) / (mean * (1 - mean))


def dispersion_within(sums: Array) -> Array:
    """As in `mean_and_dispersion`, without its two added scores. 0 where there are no scores."""
    count, total, squares = sums
    spread = total * (1 - total / np.maximum(count, 1))
    # All-or-nothing scores have 1, also where they all happen to be alike.
    share: Array = (count > 0) * np.clip(1 - (total - squares) / np.maximum(spread, _TINY), 0, 1)
    return share


def daily_noise(count: Array, total: Array, squares: Array, groups: Array) -> Array:
    """How much each series' true mean varies by day, as a variance on the logit scale.

    It is read from steps between days, so a lasting drop counts once. A series takes the
    estimate of its group, unless it is clearly noisier.
    """
    mean, dispersion = mean_and_dispersion(count.sum(0), total.sum(0), squares.sum(0))
    spread, sizes = mean * (1 - mean), np.maximum(count, 1)
    steps = np.diff(total / sizes, axis=0) ** 2 / (2 * spread**2)
    chance = dispersion / spread * (1 / sizes[1:] + 1 / sizes[:-1]) / 2
    paired = (count[1:] > 0) & (count[:-1] > 0)
    noise = np.full(len(groups), USUAL_NOISE)
    for _ in range(4):
        expected = chance + np.maximum(noise, USUAL_NOISE / 4)
        weights = paired / expected**2
        excess = (weights * (np.minimum(steps, _OUTLIER * expected) - chance)).sum(0)
        weight = weights.sum(0) + _TINY
        shared = (np.bincount(groups, excess) + USUAL_NOISE * _USUAL_NOISE_WEIGHT) / (
            np.bincount(groups, weight) + _USUAL_NOISE_WEIGHT
        )
        own = excess / weight - 4 / np.sqrt(weight)
        noise = np.maximum(np.maximum(shared[groups], own), 0)
    return noise


def totals_without_changes(count: Array, total: Array, variance: Array) -> Array:
    """Daily totals as they would be without real changes. `variance` is that of each total."""
    mean = total.sum(0) / np.maximum(count.sum(0), 1)
    scale = np.sqrt(variance) + _TINY
    residuals = (total - count * mean) / scale
    # A change of level widens the spread of days, but hardly that of the steps between them.
    paired = (count[1:] > 0) & (count[:-1] > 0)
    of_steps = ((np.diff(residuals, axis=0) ** 2 * paired).sum(0) + 2) / (2 * paired.sum(0) + 2)
    of_days = ((residuals**2).sum(0) + 1) / ((count > 0).sum(0) + 1)
    # Days that raised an alarm are missing, so the rest look calmer than chance is.
    wanted = np.maximum(np.minimum(of_days, 1.2 * of_steps), 1)
    residuals = np.clip(residuals * np.sqrt(wanted / of_days), -3.5, 3.5)
    deviations = residuals * scale
    deviations -= count * deviations.sum(0) / np.maximum(count.sum(0), 1)
    steady: Array = count * mean + deviations
    return steady


def cusum_peaks(steps: Array) -> Array:
    """The height of every excursion of the cumulative sums. Each is one alert at most."""
    path = cusum_path(steps).T.ravel()
    starts = path == 0
    starts[:: len(steps)] = True
    return np.maximum.reduceat(path, np.flatnonzero(starts))
