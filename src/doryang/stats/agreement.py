"""Measures of agreement between two scorings of the same items, each item with a weight."""

import math

import numpy as np

from doryang.stats.arrays import Flags, Floats, Indices
from doryang.stats.intervals import wilson_interval

Z_90 = 1.6448536269514722

_FOLDS = 10
_REPEATS = 5


def midranks(values: Floats, weights: Floats) -> Floats:
    """The share of the weight below each value, with half of the weight that ties with it."""
    level_of = np.unique(values, return_inverse=True)[1]
    mass = np.bincount(level_of, weights)
    ranks: Floats = ((np.cumsum(mass) - mass / 2) / mass.sum())[level_of]
    return ranks


def spearman(first: Floats, second: Floats, weights: Floats) -> float | None:
    """Spearman's rank correlation. `None` if a side is constant."""
    if not len(first) or np.ptp(first) == 0 or np.ptp(second) == 0:
        return None
    x, y = midranks(first, weights) - 0.5, midranks(second, weights) - 0.5
    spread = math.sqrt((weights * x**2).sum() * (weights * y**2).sum())
    return min(max(float((weights * x * y).sum()) / spread, -1.0), 1.0)


def spearman_interval(rho: float, count: float) -> tuple[float, float]:
    """The 90% interval, by Fisher's transform with Bonett and Wright's variance."""
    if count <= 3:
        return -1.0, 1.0
    # A perfect order would get no width, so it is treated as if two neighbours were swapped.
    most = 1 - max(12 / (count * (count**2 - 1)), 1e-12)
    centre = math.atanh(min(max(rho, -most), most))
    margin = Z_90 * math.sqrt((1 + rho**2 / 2) / (count - 3))
    return min(math.tanh(centre - margin), rho), max(math.tanh(centre + margin), rho)


def auroc(positive: Flags, scores: Floats, weights: Floats) -> float | None:
    """The chance that a positive item outscores a negative one; a tie counts half."""
    if positive.all() or not positive.any():
        return None
    ranks = midranks(scores, weights)
    lead = np.average(ranks, weights=weights * positive) - np.average(
        ranks, weights=weights * ~positive
    )
    return min(max(0.5 + float(lead), 0.0), 1.0)


def kappa(sensitivity: float, specificity: float, bad_share: float) -> float:
    """Cohen's kappa, where `bad_share` lies strictly between 0 and 1."""
    good_share = 1 - bad_share
    called_bad = bad_share * sensitivity + good_share * (1 - specificity)
    differ_by_chance = bad_share * (1 - called_bad) + good_share * called_bad
    differ = bad_share * (1 - sensitivity) + good_share * (1 - specificity)
    return 1 - differ / differ_by_chance


def balanced_interval(
    rates: tuple[float, float], counts: tuple[float, float]
) -> tuple[float, float]:
    """The 90% interval of the mean of two independent rates, from their Wilson margins."""
    ends = [wilson_interval(rate, count, Z_90) for rate, count in zip(rates, counts, strict=True)]
    below, above = (math.dist(rates, end) / 2 for end in zip(*ends, strict=True))
    mean = sum(rates) / 2
    return max(mean - below, 0.0), min(mean + above, 1.0)


def best_threshold(good: Flags, scores: Floats, weights: Floats) -> float:
    """The score from which to call items good, for the highest balanced accuracy.

    It needs both classes and two distinct scores.
    """
    levels, level_of = np.unique(scores, return_inverse=True)
    return _best_cut(levels, level_of, good, weights)


def held_out_predictions(good: Flags, scores: Floats, weights: Floats) -> Floats:
    """How often each item is called good by thresholds that were chosen without its label.

    This is repeated, stratified cross-validation. The folds are seeded and start from a sorted
    order, so the order of the rows does not matter. It needs two items of each class.
    """
    order = np.lexsort((weights, scores, good))
    good, scores, weights = good[order], scores[order], weights[order]
    levels, level_of = np.unique(scores, return_inverse=True)
    bad_count = int((~good).sum())
    random = np.random.default_rng(0)
    calls = np.zeros(len(order))
    for _ in range(_REPEATS):
        places = random.permutation(bad_count), bad_count + random.permutation(int(good.sum()))
        fold_of = np.concatenate(places) % _FOLDS
        cuts = np.array(
            [
                _best_cut(levels, level_of, good, weights * (fold_of != fold))
                for fold in range(_FOLDS)
            ]
        )
        calls[order] += scores >= cuts[fold_of]
    return calls / _REPEATS


def _best_cut(levels: Floats, level_of: Indices, good: Flags, weights: Floats) -> float:
    """Halfway between the two scores, among those with any weight, that best split the classes."""
    good_mass, bad_mass = (np.bincount(level_of, weights * side) for side in (good, ~good))
    seen = np.flatnonzero(good_mass + bad_mass)
    if len(seen) == 1:
        return float(levels[seen[0]])
    gain = np.cumsum(bad_mass / bad_mass.sum() - good_mass / good_mass.sum())[seen[:-1]]
    # The middle one of equally good cuts, so that rounding does not choose among them.
    best = np.flatnonzero(gain >= gain.max() - 1e-9)
    place = best[len(best) // 2]
    under, over = levels[seen[place]], levels[seen[place + 1]]
    return float(max((under + over) / 2, np.nextafter(under, over)))
