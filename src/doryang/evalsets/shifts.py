"""Which subjects came, went or moved between two samples of traffic."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri

from doryang.evalsets.strata import Indices
from doryang.stats.contrasts import critical_z
from doryang.stats.intervals import Floats, wilson_interval

_NEW_FACTOR = 4
_GONE_FACTOR = 10
"""Clusters are never pure, so one that is gone still catches a few other queries."""
_LEVEL = 0.05


@dataclass(frozen=True)
class Sample:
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
    growth: Floats
    """Today's share over the earlier one: the stratum's, where its mix moved only by chance."""
    fresh: NDArray[np.bool_]
    """Where earlier cases are too few to speak for today's queries."""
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


def find_shifts(before: Sample, after: Sample, shape: tuple[int, int], *, tested: bool) -> Shifts:
    """Unless `tested`, `before` is the cases themselves, whose every gap needs filling."""
    was, now = np.zeros((2, *shape))
    for table, side in ((was, before), (now, after)):
        np.add.at(table, (side.strata, side.subjects), side.masses / (side.masses.sum() or 1))
    all_was, all_now = (side.sum(axis=0, keepdims=True) for side in (was, now))
    new, moved = all_now > _NEW_FACTOR * all_was, np.ones((len(was), 1), bool)
    if tested:
        new &= _differences(all_was * before.size, all_now * after.size)[0]
        cells, rows = _differences(was * before.size, now * after.size)
        moved = (cells.any(axis=1) | rows)[:, None]
    usual = _ratio(now.sum(axis=1, keepdims=True), was.sum(axis=1, keepdims=True))
    growth = np.where(moved, _ratio(now, was), usual)
    fresh = new | (moved & (now > _NEW_FACTOR * usual * was))
    return Shifts(was, now, growth, fresh, np.flatnonzero(new).tolist(), after.size)


def _ratio(later: Floats, earlier: Floats) -> Floats:
    return np.where(earlier > 0, later / np.where(earlier > 0, earlier, 1), 1.0)


def _differences(before: Floats, after: Floats) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """The counts whose share of their row differs beyond chance, and the rows whose mix does."""
    n, m = (np.maximum(side.sum(axis=1, keepdims=True), 1e-9) for side in (before, after))
    pooled = (before + after) / (n + m)
    noise, gap = pooled * (1 / n + 1 / m), np.abs(after / m - before / n)
    z = critical_z(_LEVEL / 2, int(np.count_nonzero(pooled)))
    cells = gap - (1 / n + 1 / m) / 2 > z * np.sqrt(noise * np.maximum(1 - pooled, 0))
    pearson = (gap**2 / np.where(noise > 0, noise, 1)).sum(axis=1)
    freedom = np.maximum(np.count_nonzero(pooled, axis=1) - 1, 1)
    return cells, pearson > chdtri(freedom, _LEVEL / len(before))
