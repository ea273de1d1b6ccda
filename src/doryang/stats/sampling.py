"""Random samples in which every item's chance is known."""

import numpy as np
from numpy.typing import NDArray

from doryang.stats.intervals import Floats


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
    passed = np.floor(np.concatenate([[0], np.cumsum(chances[order])]) + rng.random())
    return rng.permutation(order[np.diff(passed) > 0])
