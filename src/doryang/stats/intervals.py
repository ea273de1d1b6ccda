"""Intervals for the mean of bounded scores."""

import math

import numpy as np
from numpy.typing import NDArray

from doryang.stats.grouped import Clusters, cluster_means

Floats = NDArray[np.float64]

Z_95 = 1.959963984540054


def weighted_mean(values: Floats, weights: Floats) -> float:
    """Exact where all values are equal, so that a perfect run meets a floor of 1."""
    mean = float((values * weights).sum() / weights.sum())
    return min(max(mean, float(values.min())), float(values.max()))


def mean_interval(
    values: Floats,
    weights: Floats,
    bounds: tuple[float, float] = (0.0, 1.0),
    clusters: Clusters | None = None,
) -> tuple[float, float, float]:
    """The weighted mean with the ends of its 95% interval.

    Thirty perfect scores show no spread, yet do not rule out one failure in ten. So the variance
    counts one unseen case at the far end of the scale, and the interval is Wilson's, which leans
    away from the nearer bound, at the sample size that this variance implies. A cluster
    counts as one case.
    """
    mean = weighted_mean(values, weights)
    values, weights = cluster_means(values, weights, clusters)
    squared_weights = (weights / weights.mean()) ** 2
    seen = float((squared_weights * ((values - mean) / (bounds[1] - bounds[0])) ** 2).sum())
    return interval_around(mean, len(values), seen, float(squared_weights.mean()), bounds)


def interval_around(
    mean: float, count: int, seen: float, unevenness: float, bounds: tuple[float, float]
) -> tuple[float, float, float]:
    """`mean_interval` from sums, with the weights scaled to a mean of 1.

    `seen` sums the squares of the weighted deviations, as shares of the scale. `unevenness` is the
    mean of the squared weights.
    """
    floor, span = bounds[0], bounds[1] - bounds[0]
    share = (mean - floor) / span
    unseen = (unevenness * max(share, 1 - share)) ** 2
    variance = (seen + unseen) / (count * max(count - 1, 1))
    smoothed = (count * share + 1) / (count + 2)
    low, high = wilson_interval(share, smoothed * (1 - smoothed) / variance)
    return mean, min(floor + low * span, mean), max(floor + high * span, mean)


def wilson_interval(share: float, count: float, z: float = Z_95) -> tuple[float, float]:
    pull = z * z / count
    centre = (share + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
    return max(centre - margin, 0.0), min(centre + margin, 1.0)
