"""What people would score on all cases, from the cases that they labelled."""

import numpy as np

from doryang.records.calibrations import Estimate
from doryang.stats import FEWEST_LABELS, Clusters, Floats, mean_interval, powered_interval


def estimate_means(
    people: Floats,
    judge: Floats,
    probabilities: Floats,
    weights: Floats,
    other_judge: Floats,
    other_weights: Floats,
    clusters: Clusters | None = None,
) -> tuple[Estimate | None, Estimate | None]:
    """The mean from the labels alone, then corrected with the judge, each with its 95% interval.

    The first four arrays describe the labelled cases, the next two the rest, and `clusters` both.
    Scores run from 0 to 1. The first estimate needs one label, and the second three.
    """
    counted = weights > 0
    people, judge, weights = people[counted], judge[counted], weights[counted]
    if not len(people):
        return None, None
    # Once every case has a label, how each came to be drawn no longer matters.
    complete = not other_weights.any()
    label_weights = weights if complete else weights / probabilities[counted]
    own = None
    if clusters is not None:
        clusters = np.delete(clusters, np.flatnonzero(~counted))
        own = clusters[: len(people)]
    labels_only = Estimate(*mean_interval(people, label_weights, clusters=own))
    if len(people if own is None else np.unique(own)) < FEWEST_LABELS:
        return labels_only, None
    if complete:
        return labels_only, labels_only
    scores = np.concatenate([judge, other_judge])
    all_weights = np.concatenate([weights, other_weights])
    return labels_only, Estimate(
        *powered_interval(people, label_weights, scores, all_weights, clusters)
    )
