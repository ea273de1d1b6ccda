"""Weighted percentiles, with intervals that assume nothing about the distribution."""

import numpy as np

from doryang.stats.grouped import Clusters
from doryang.stats.intervals import Floats

_TAIL = 0.025
_ROUNDING = 1e-12


def weighted_percentile(values: Floats, weights: Floats, percentile: float) -> float:
    """The least value that this percentage of the weight does not exceed."""
    return _quantiles(values, weights, [percentile / 100])[0]


def percentile_interval(
    values: Floats, weights: Floats, percentile: float, clusters: Clusters | None = None
) -> tuple[float, float, float | None]:
    """The percentile of values from 0 up, with the order statistics that enclose it at 95%.

    The number of values under the true percentile is binomial; under unequal weights, at their
    effective count. A cluster counts as one value, as if its members were all alike. The upper
    end is `None` where even the largest value is too likely to fall short.
    """
    from scipy.special import bdtr

    draws = weights if clusters is None else np.bincount(clusters, weights)
    draws = draws / draws.max()
    count = max(int(draws.sum() ** 2 / (draws**2).sum() + 1e-6), 1)
    at_most = bdtr(np.arange(count + 1), count, percentile / 100)
    first, last = int((at_most <= _TAIL).sum()), int((at_most < 1 - _TAIL).sum()) + 1
    shares = [percentile / 100, (first - 1) / count + 2 * _ROUNDING, last / count]
    value, low, high = _quantiles(values, weights, shares)
    return value, min(low, value) if first else 0.0, high if last <= count else None


def _quantiles(values: Floats, weights: Floats, shares: list[float]) -> list[float]:
    order = np.argsort(values)
    reached = np.cumsum(weights[order]) / weights.sum()
    places = np.searchsorted(reached, np.array(shares) - _ROUNDING)
    return list(values[order[np.minimum(places, len(order) - 1)]].tolist())
