"""Random samples in which every item's chance is known."""

import numpy as np
from numpy.typing import NDArray

from doryang.stats.intervals import Floats


def effective_count(weights: Floats) -> float:
    """How many items of equal weight would be as informative (Kish)."""
    if not weights.any():
        return 0.0
    scaled = weights / weights.max()
    return float(scaled.sum() ** 2 / (scaled**2).sum())


def systematic_hits(ends: Floats, start: float) -> Floats:
    """How many points, one apart and shifted by `start`, fall on each of items laid end to end."""
    return np.diff(np.floor(ends + start), prepend=0)


def inclusion_probabilities(sizes: Floats, count: int) -> Floats:
    """Chances in proportion to `sizes` that add up to `count`, none above 1."""
    certain = np.zeros(len(sizes), dtype=bool)
    while not certain.all():
        chances = np.where(certain, 1.0, sizes * (count - certain.sum()) / sizes[~certain].sum())
        if (chances <= 1).all():
            return chances
        certain |= chances >= 1
    return np.ones(len(sizes))


def systematic_sample(
    chances: Floats, strata: NDArray[np.intp], rng: np.random.Generator
) -> NDArray[np.intp]:
    """Indices in random order. Each item has exactly its chance, and each stratum its share."""
    order = np.lexsort((rng.random(len(chances)), strata))
    hits = systematic_hits(np.cumsum(chances[order]), rng.random())
    return rng.permutation(order[hits > 0])
