"""Random samples in which every item's probability is known, and how large they must be."""

from math import ceil, sqrt
from statistics import NormalDist

import numpy as np

from doryang.stats.arrays import Floats, Indices

FALSE_ALARMS = 0.05
POWER = 0.8
"""How often a sample of the planned size shows the drop that it was planned for."""
FEWEST_SCORES = 30
"""The fewest scores for which the normal approximation is trusted."""

_Z = NormalDist().inv_cdf


def sample_size(margin: float, effect: float, step: float = 0.0) -> float:
    """How many observations it takes for a margin of error to shrink to the size of `effect`.

    Solves effect = margin / √n + step / 2n for n. `margin` is that of one observation; given that
    of a whole sample, the result is a multiple of that sample's size. `step` is the continuity
    correction for scores that move in whole steps.
    """
    ratio = margin / effect
    return ((ratio + sqrt(ratio * ratio + 2 * step / effect)) / 2) ** 2


def scores_needed(mean: float, variance: float, drop: float) -> int:
    """How many scores from 0 to 1 a one-sided test needs to see a drop from a known mean.

    The drop is taken to come from answers that fall to 0, which is the noisiest way to lose it.
    """
    lower = mean - drop
    variance_after = max((variance + mean**2) * lower / mean - lower**2, 0)
    margin = _Z(1 - FALSE_ALARMS) * sqrt(variance) + _Z(POWER) * sqrt(variance_after)
    return max(ceil(sample_size(margin, drop, step=1)), FEWEST_SCORES)


def cases_needed(variance: float, drop: float) -> int:
    """How many equally weighted cases it takes for a 95% interval to show a drop in their mean.

    That is 7.85 × variance / drop², on a scale of 0 to 1. The variance counts as at least
    drop × (1 − drop), which is what cases that fall to 0 cause by themselves.
    """
    margin = (_Z(0.975) + _Z(POWER)) * sqrt(max(variance, drop * (1 - drop)))
    return ceil(sample_size(margin, drop))


def inclusion_probabilities(sizes: Floats, count: int) -> Floats:
    """Chances in proportion to `sizes` that add up to `count`, none above 1."""
    certain = np.zeros(len(sizes), dtype=bool)
    while not certain.all():
        chances = np.where(certain, 1.0, sizes * (count - certain.sum()) / sizes[~certain].sum())
        if (chances <= 1).all():
            return chances
        certain |= chances >= 1
    return np.ones(len(sizes))


def systematic_sample(chances: Floats, strata: Indices, rng: np.random.Generator) -> Indices:
    """Indices in random order. Each item has exactly its chance, and each stratum its share."""
    order = np.lexsort((rng.random(len(chances)), strata))
    hits = _systematic_hits(np.cumsum(chances[order]), rng.random())
    return rng.permutation(order[hits > 0])


def thin_counts(counts: Floats, total: float, rng: np.random.Generator) -> Floats:
    """Whole counts that add up to about `total`. Each keeps its share in expectation."""
    order = rng.permutation(len(counts))
    ends = np.cumsum(counts[order]) * (total / counts.sum())
    whole = np.empty(len(counts))
    whole[order] = _systematic_hits(ends, rng.uniform(0.01, 0.99))
    return whole


def _systematic_hits(ends: Floats, start: float) -> Floats:
    """Lay the items end to end, mark every unit of length from `start`, and count their marks."""
    return np.diff(np.floor(ends + start), prepend=0)
