"""Weighted means and percentiles, with their 95% intervals.

Cases that depend on one another, such as the turns of a conversation, form a cluster. A cluster
counts as one observation.
"""

import math
from collections.abc import Sequence

import numpy as np

from doryang.stats.arrays import Clusters, Floats

Z_95 = 1.959963984540054
FEWEST_LABELS = 3
"""That `ppi_interval` needs."""
_TAIL = 0.025
_ROUNDING = 1e-12
_MOST_STEPS = 60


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
    return mean_interval_from_sums(mean, len(values), seen, float(squared_weights.mean()), bounds)


def mean_interval_from_sums(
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
    """Wilson's score interval for a share of `count` observations."""
    shrink = z * z / count
    centre = (share + shrink / 2) / (1 + shrink)
    margin = math.sqrt(shrink * share * (1 - share) + shrink * shrink / 4) / (1 + shrink)
    return max(centre - margin, 0.0), min(centre + margin, 1.0)


def difference_intervals(differences: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Each row's weighted mean with the ends of its 95% interval.

    Differences are shares of the scale, from -1 to 1. A weight of 0 leaves a case out, and each
    row needs one above 0.

    A t interval shrinks to nothing when few cases moved, although thirty unmoved cases do not rule
    out that one in ten breaks. This is the score interval instead: each end uses the variance of
    the likeliest distribution with that mean. That distribution may include cases that moved by the
    whole scale, although none was seen. For pass-or-fail scores it is Tango's interval.
    """
    shares = weights / weights.sum(axis=1, keepdims=True)
    mean = (shares * differences).sum(axis=1)
    counts = (weights > 0).sum(axis=1)
    deviations = shares * counts[:, None] * (differences - mean[:, None])
    shrink = Z_95**2 * (shares**2).sum(axis=1)
    unseen = shrink / (1 + shrink) * np.stack([1 + mean, 1 - mean])
    below, above = _margins(np.stack([deviations, -deviations]), counts, unseen)
    return mean, np.maximum(mean - below, -1.0), np.minimum(mean + above, 1.0)


def _margins(deviations: Floats, counts: Floats, least: Floats) -> Floats:
    """How far below the mean the seen cases alone put the interval's end; at least `least`.

    With c = z²/n the margin is c/tilt, where the mean of 1/(1 + c + tilt × deviation) is 1. That
    mean is convex in the tilt, so Newton's steps from above never overshoot.
    """
    shrink = Z_95**2 / counts
    left_out = deviations.shape[-1] - counts
    tiny = np.finfo(np.float64).eps
    near_pole = (1 + shrink - 1 / counts) / np.maximum(-deviations.min(axis=-1), tiny)
    tilt = np.minimum(shrink / np.maximum(least, tiny), near_pole)
    for _ in range(_MOST_STEPS):
        terms = 1 / (1 + shrink[:, None] + tilt[..., None] * deviations)
        excess = terms.sum(axis=-1) - left_out / (1 + shrink) - counts
        slope = -(deviations * terms * terms).sum(axis=-1)
        step = np.maximum(excess, 0) / np.maximum(slope, tiny)
        tilt = tilt - step
        if (step <= 1e-6 * tilt).all():
            break
    margins: Floats = shrink / tilt
    return margins


def ppi_interval(
    labels: Floats,
    label_weights: Floats,
    scores: Floats,
    weights: Floats,
    clusters: Clusters | None = None,
) -> tuple[float, float, float]:
    """Prediction-powered inference: the mean label of all cases, from 0 to 1, and its interval.

    `scores` and `weights` cover all cases, the labelled ones first and in the order of `labels`.
    `label_weights` are the labelled cases' weights over their probabilities of selection.
    `clusters` cover all cases too; the labels must come from at least `FEWEST_LABELS` of them.

    This is PPI++ with the judge's mean taken over all cases, since the unlabelled ones alone are
    a biased remainder unless the draw was uniform. Few labels often show no error of the judge at
    all, so the variance counts one unseen error, and the interval is Wilson's.

    The estimate leans on the judge by λ = cov(labels, scores) / var(scores), kept within 0 to 1.
    So a judge that uses a narrow part of the scale saves fewer labels than its correlation allows.
    With a useless judge, the interval is slightly wider than that of the labels alone.
    """
    from scipy.special import stdtrit  # Late: a plain mean needs no scipy.

    count = len(labels)
    shares = label_weights / label_weights.sum()
    label_mean = weighted_mean(labels, shares)
    sampled_mean, overall_mean = (
        weighted_mean(scores[:count], shares),
        weighted_mean(scores, weights),
    )
    label_gaps, score_gaps = labels - label_mean, scores[:count] - sampled_mean
    slope = _slope(label_gaps, score_gaps, shares)
    mean = min(max(label_mean + slope * (overall_mean - sampled_mean), 0.0), 1.0)

    label_errors = shares * (label_gaps - slope * score_gaps)
    score_errors = slope * (scores - overall_mean) * weights / weights.sum()
    if clusters is not None:
        unlabelled = (0, len(scores) - count)
        label_errors = _cluster_sums(np.pad(label_errors, unlabelled), clusters)
        score_errors = _cluster_sums(score_errors, clusters)
        shares = _cluster_sums(shares, clusters[:count])
        count = len(shares)
    from_labels = ((label_errors**2).sum() + (shares**2).sum() ** 2) * count / (count - 2)
    # The labelled cases are in both means, so their two errors are not independent.
    shared = max(2 * float((label_errors * score_errors[: len(label_errors)]).sum()), 0.0)
    variance = float(from_labels + (score_errors**2).sum() + shared)

    smoothed = (count * mean + 1) / (count + 2)
    quantile = float(stdtrit(count - 2, 0.975))
    low, high = wilson_interval(mean, smoothed * (1 - smoothed) / variance, quantile)
    return mean, min(low, mean), max(high, mean)


def _slope(label_gaps: Floats, score_gaps: Floats, shares: Floats) -> float:
    """The weight of the judge's scores: 0 if they are constant or contradict the labels."""
    spread = float(np.sum(shares * score_gaps**2))
    together = float(np.sum(shares * label_gaps * score_gaps))
    return min(max(together, 0.0), spread) / spread if spread else 0.0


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

    count = max(int(effective_count(_cluster_sums(weights, clusters)) + 1e-6), 1)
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


def effective_count(weights: Floats) -> float:
    """How many items of equal weight would be as informative (Kish)."""
    if not weights.any():
        return 0.0
    scaled = weights / weights.max()
    return float(scaled.sum() ** 2 / (scaled**2).sum())


def number_clusters(names: Sequence[str | None]) -> Clusters | None:
    """A cluster for each name, and one for each case without a name. `None` if none is shared."""
    first: dict[str, int] = {}
    numbers = [at if name is None else first.setdefault(name, at) for at, name in enumerate(names)]
    return None if len(set(numbers)) == len(numbers) else np.array(numbers, dtype=np.intp)


def cluster_means(
    values: Floats, weights: Floats, clusters: Clusters | None
) -> tuple[Floats, Floats]:
    """Each cluster's weighted mean and total weight. The overall mean stays the same."""
    if clusters is None:
        return values, weights
    totals = _cluster_sums(weights, clusters)
    return _cluster_sums(values * weights, clusters) / np.where(totals > 0, totals, 1), totals


def _cluster_sums(values: Floats, clusters: Clusters | None) -> Floats:
    """The last axis, summed within each cluster."""
    if clusters is None:
        return values
    order = np.argsort(clusters, kind="stable")
    starts = np.unique(clusters[order], return_index=True)[1]
    return np.add.reduceat(values[..., order], starts, axis=-1)
