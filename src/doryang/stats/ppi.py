"""Prediction-powered inference: the mean of few labels, sharpened by a judge's many scores."""

import numpy as np
from scipy.special import stdtrit

from doryang.stats.grouped import Clusters, cluster_sums
from doryang.stats.intervals import Floats, weighted_mean, wilson_interval

FEWEST_LABELS = 3


def powered_interval(
    labels: Floats,
    label_weights: Floats,
    scores: Floats,
    weights: Floats,
    clusters: Clusters | None = None,
) -> tuple[float, float, float]:
    """The population's mean label, on a scale of 0 to 1, with the ends of its 95% interval.

    `scores` and `weights` cover all cases, the labelled ones first and in the order of `labels`.
    `label_weights` are the labelled cases' weights over their probabilities of selection.
    `clusters` cover all cases too; the labels must come from at least `FEWEST_LABELS` of them.

    This is PPI++ with the judge's mean taken over all cases, since the unlabelled ones alone are
    a biased remainder unless the draw was uniform. Few labels often show no error of the judge at
    all, so the variance counts one unseen error, and the interval is Wilson's.
    """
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

    label_pulls = shares * (label_gaps - slope * score_gaps)
    score_pulls = slope * (scores - overall_mean) * weights / weights.sum()
    if clusters is not None:
        unlabelled = (0, len(scores) - count)
        label_pulls = cluster_sums(np.pad(label_pulls, unlabelled), clusters)
        score_pulls = cluster_sums(score_pulls, clusters)
        shares = cluster_sums(shares, clusters[:count])
        count = len(shares)
    from_labels = ((label_pulls**2).sum() + (shares**2).sum() ** 2) * count / (count - 2)
    # The labelled cases are in both means, so their two pulls are not independent.
    shared = max(2 * float((label_pulls * score_pulls[: len(label_pulls)]).sum()), 0.0)
    variance = float(from_labels + (score_pulls**2).sum() + shared)

    smoothed = (count * mean + 1) / (count + 2)
    quantile = float(stdtrit(count - 2, 0.975))
    low, high = wilson_interval(mean, smoothed * (1 - smoothed) / variance, quantile)
    return mean, min(low, mean), max(high, mean)


def _slope(label_gaps: Floats, score_gaps: Floats, shares: Floats) -> float:
    """How far to lean on the judge: not at all where it is constant or runs against the labels."""
    spread = float(np.sum(shares * score_gaps**2))
    together = float(np.sum(shares * label_gaps * score_gaps))
    return min(max(together, 0.0), spread) / spread if spread else 0.0
