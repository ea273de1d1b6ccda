"""Compares each group with the other groups, within strata of similar items."""

from statistics import NormalDist

import numpy as np
from msgspec import Struct

from doryang.stats.arrays import Floats, Indices

_MOST_LEVELS = 8


class Contrasts(Struct, frozen=True):
    """One entry a group. Both are 0 for a group that shares no stratum with another."""

    difference: Floats
    z: Floats


def contrasts(values: Floats, groups: Indices, strata: Indices, weights: Floats) -> Contrasts:
    """How far each group's values lie above the others' in the same strata.

    `z` comes from the first three moments of shuffling the groups within each stratum. The third
    matters: errors are rare, and a normal curve would overrate two of them in a small group.
    """
    # Only weights within a group count, or a thinly sampled group would look extreme.
    weights = weights / (np.bincount(groups, weights)[groups] / np.bincount(groups)[groups])
    strata = np.unique(strata, return_inverse=True)[1]
    centres = np.bincount(strata, weights * values) / np.bincount(strata, weights)
    deviations = weights * (values - centres[strata])
    sizes = np.bincount(strata)
    second = np.bincount(strata, deviations**2) / np.maximum(sizes - 1, 1)
    third = np.bincount(strata, deviations**3) * sizes / np.maximum((sizes - 1) * (sizes - 2), 1)

    cells, counts = np.unique(groups * len(sizes) + strata, return_counts=True)
    group, stratum = np.divmod(cells, len(sizes))
    share = counts / sizes[stratum]
    overlap = counts * (1 - share)
    variance = np.bincount(group, overlap * second[stratum])
    varies = variance > 1e-12
    spread = np.sqrt(np.where(varies, variance, 1))
    excess = np.bincount(groups, deviations) * varies
    skew = np.bincount(group, overlap * (1 - 2 * share) * third[stratum]) / spread**3
    z = excess / spread
    return Contrasts(excess / np.maximum(np.bincount(group, overlap), 1e-12), _unskewed(z, skew))


def _unskewed(z: Floats, skew: Floats) -> Floats:
    """Wilson and Hilferty's cube root, used only where it makes a result less surprising."""
    toward = np.maximum(skew * np.sign(z), 1e-6)
    size = 6 / toward * (np.cbrt(1 + toward * np.abs(z) / 2) - 1) + toward / 6
    corrected: Floats = np.sign(z) * np.minimum(size, np.abs(z))
    return corrected


def critical_z(alpha: float, tests: int) -> float:
    """The one-sided threshold for a family of `tests`, by Bonferroni's correction of `alpha`."""
    return -NormalDist().inv_cdf(alpha / max(tests, 1))


def value_strata(values: Floats) -> Indices:
    """Strata of equal or similar values. Ties stay together."""
    edges = np.unique(values)
    if len(edges) > _MOST_LEVELS:
        count = min(_MOST_LEVELS, max(len(values) // 15, 2))
        edges = np.unique(np.quantile(values, np.arange(count) / count))
    return np.searchsorted(edges, values, side="right") - 1
