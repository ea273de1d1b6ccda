"""Which subjects came, went or moved between two samples of traffic."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri

from doryang.stats import Floats, Indices, critical_z, wilson_interval

_NEW_FACTOR = 4
_GONE_FACTOR = 10
"""Clusters are never pure, so one that is gone still catches a few other queries."""
_LEVEL = 0.05


@dataclass(frozen=True)
class TrafficMix:
    strata: Indices
    subjects: Indices
    masses: Floats
    size: float
    """How many independent queries its shares are as certain as."""


@dataclass(frozen=True)
class Shifts:
    """Tables are by stratum and subject."""

    before: Floats
    after: Floats
    """Both are shares of traffic."""
    moved: bool
    """Whether the mix of subjects within the strata changed by more than chance."""
    new: list[int]
    """The subjects that next to nobody asked before."""
    size: float

    def gone_stratum(self, stratum: int) -> bool:
        return not self.after[stratum].any() and self.at_most(0) < self.before[stratum].sum()

    def gone_subject(self, subject: int) -> bool:
        before, after = self.before[:, subject].sum(), self.after[:, subject].sum()
        return bool(_GONE_FACTOR * after < before and 2 * self.at_most(after) < before)

    def at_most(self, share: float) -> float:
        """The most of traffic that can have this share of a log of this size."""
        return wilson_interval(min(share, 1), self.size, critical_z(_LEVEL, sum(self.after.shape)))[
            1
        ]


def find_shifts(
    before: TrafficMix, after: TrafficMix, shape: tuple[int, int], *, tested: bool
) -> Shifts:
    """Unless `tested`, `before` is the cases themselves, whose every gap needs filling."""
    was, now = np.zeros((2, *shape))
    for table, side in ((was, before), (now, after)):
        np.add.at(table, (side.strata, side.subjects), side.masses / (side.masses.sum() or 1))
    all_was, all_now = (side.sum(axis=0, keepdims=True) for side in (was, now))
    new, moved = all_now > _NEW_FACTOR * all_was, True
    if tested:
        new &= _differences(all_was * before.size, all_now * after.size)[0]
        cells, whole = _differences(was * before.size, now * after.size)
        moved = whole or bool(cells.any())
    return Shifts(was, now, moved, np.flatnonzero(new).tolist(), after.size)


def _differences(before: Floats, after: Floats) -> tuple[NDArray[np.bool_], bool]:
    """The counts whose share of their row differs beyond chance, and whether the table does."""
    n, m = (np.maximum(side.sum(axis=1, keepdims=True), 1e-9) for side in (before, after))
    pooled = (
        (before + after)
        / (n + m)
        * (before.any(axis=1, keepdims=True) & after.any(axis=1, keepdims=True))
    )
    noise, gap = pooled * (1 / n + 1 / m), np.abs(after / m - before / n) * (pooled > 0)
    z = critical_z(_LEVEL / 4, int(np.count_nonzero(pooled)))
    cells = gap - (1 / n + 1 / m) / 2 > z * np.sqrt(noise * np.maximum(1 - pooled, 0))
    pearson = (gap**2 / np.where(noise > 0, noise, 1)).sum()
    freedom = np.maximum(np.count_nonzero(pooled, axis=1) - 1, 0).sum()
    return cells, bool(pearson > chdtri(max(freedom, 1), _LEVEL / 2))
