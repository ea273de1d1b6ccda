"""Intervals for the mean of paired differences on a bounded scale."""

import numpy as np

from doryang.stats.intervals import Z_95, Floats

_MOST_STEPS = 60


def difference_intervals(differences: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Each row's weighted mean with the ends of its 95% interval.

    Differences are shares of the scale, from -1 to 1. A weight of 0 leaves a case out, and each
    row needs one above 0.

    A t interval shrinks to nothing when few cases moved, although thirty unmoved cases do not rule
    out that one in ten breaks. This is the score interval instead: each end is judged by the spread
    of the likeliest distribution that has it as its mean, which may hold cases that fell or rose by
    the whole scale though none was seen. For pass-or-fail scores it is Tango's interval.
    """
    shares = weights / weights.sum(axis=1, keepdims=True)
    mean = (shares * differences).sum(axis=1)
    counts = (weights > 0).sum(axis=1)
    deviations = shares * counts[:, None] * (differences - mean[:, None])
    pull = Z_95**2 * (shares**2).sum(axis=1)
    unseen = pull / (1 + pull) * np.stack([1 + mean, 1 - mean])
    below, above = _margins(np.stack([deviations, -deviations]), counts, unseen)
    return mean, np.maximum(mean - below, -1.0), np.minimum(mean + above, 1.0)


def _margins(deviations: Floats, counts: Floats, least: Floats) -> Floats:
    """How far below the mean the seen cases alone put the interval's end; at least `least`.

    With c = z²/n the margin is c/tilt, where the mean of 1/(1 + c + tilt × deviation) is 1. That
    mean is convex in the tilt, so Newton's steps from above never overshoot.
    """
    pull = Z_95**2 / counts
    left_out = deviations.shape[-1] - counts
    tiny = np.finfo(np.float64).eps
    near_pole = (1 + pull - 1 / counts) / np.maximum(-deviations.min(axis=-1), tiny)
    tilt = np.minimum(pull / np.maximum(least, tiny), near_pole)
    for _ in range(_MOST_STEPS):
        terms = 1 / (1 + pull[:, None] + tilt[..., None] * deviations)
        excess = terms.sum(axis=-1) - left_out / (1 + pull) - counts
        slope = -(deviations * terms * terms).sum(axis=-1)
        step = np.maximum(excess, 0) / np.maximum(slope, tiny)
        tilt = tilt - step
        if (step <= 1e-6 * tilt).all():
            break
    margins: Floats = pull / tilt
    return margins
