"""Whether two samples share one mix: re-split their pooled counts, then ask for a real effect."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import erfc, sqrt

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import xlogy

from doryang.stats.clustering import Indices
from doryang.stats.intervals import Floats
from doryang.stats.sampling import systematic_hits

LEVEL = 0.025
"""The chance of a false alarm, for broad drift and again for growth, over all groupings."""
LEAST_EXCESS_KL = 0.05
LEAST_FACTOR = 2.0
LEAST_RISE = 0.01
"""Of the groups that doubled, together: several small new topics count as one does."""
_SPLITS = 399
_MOST_QUERIES = 1e8
"""The sampler takes a billion at most, and long before that only the floors matter."""
_TIE = 1e-6
_LEAST_G = 3.84
"""What one group alone needs. Re-splitting a handful of queries can give no spread at all."""


@dataclass(frozen=True)
class Grouping:
    """Counts in cells, and groups of cells that were formed without looking at the sides."""

    reference: Floats
    window: Floats
    parts: Indices
    """Each cell's place in the mix."""
    candidates: sparse.csr_array | None = None
    """Further groups, which may overlap, to search for growth: groups × cells."""


@dataclass(frozen=True)
class Move:
    cells: Indices
    reference: float
    window: float
    p_value: float


@dataclass(frozen=True)
class Outcome:
    kl: float
    chance_kl: float
    excess_kl: float
    p_value: float
    growing: list[Move]
    shrinking: list[Move]
    detectable: float

    @property
    def broad(self) -> bool:
        return self.p_value <= LEVEL and self.excess_kl >= LEAST_EXCESS_KL

    @property
    def drifted(self) -> bool:
        return self.broad or bool(self.growing)


def compare_mixes(groupings: Sequence[Grouping], rng: np.random.Generator) -> list[Outcome]:
    """Each statistic is held to the largest that chance gives in any of the groupings."""
    nulls = [_Null(grouping, rng) for grouping in groupings]
    broad = np.max([null.standardised(null.g) for null in nulls], axis=0)
    rise = np.max([null.largest_rise for null in nulls], axis=0)
    fall = np.max([null.largest_fall for null in nulls], axis=0)
    return [null.outcome(broad, rise, fall) for null in nulls]


def thinned(counts: Floats, total: float, rng: np.random.Generator) -> Floats:
    """Whole counts that add up to about `total`, each in expectation its share of it."""
    order = rng.permutation(len(counts))
    ends = np.cumsum(counts[order]) * (total / counts.sum())
    whole = np.empty(len(counts))
    whole[order] = systematic_hits(ends, rng.uniform(0.01, 0.99))
    return whole


def membership(groups: Sequence[Indices], cells: int) -> sparse.csr_array:
    starts = np.cumsum([0, *map(len, groups)])
    ones = np.ones(starts[-1], dtype=np.float32)
    return sparse.csr_array((ones, np.concatenate(groups), starts), shape=(len(groups), cells))


class _Null:
    """One grouping, and what its statistics come to when the sides are dealt out at random."""

    def __init__(self, grouping: Grouping, rng: np.random.Generator) -> None:
        self.reference, self.window = (
            side * min(1, _MOST_QUERIES / side.sum())
            for side in (grouping.reference, grouping.window)
        )
        self.n, self.m = float(self.reference.sum()), float(self.window.sum())
        cells = np.arange(len(grouping.parts))
        self.parts = sparse.csr_array((np.ones(len(cells)), (grouping.parts, cells)))
        self.groups = self.parts
        if grouping.candidates is not None:
            self.groups = sparse.vstack([self.parts, grouping.candidates], format="csr")

        n, m = max(round(self.n), 1), max(round(self.m), 1)
        pooled = thinned(self.reference + self.window, n + m, rng).astype(np.int64)
        dealt = rng.multivariate_hypergeometric(
            pooled, n, _SPLITS, method="count" if n + m < 8 * len(pooled) else "marginals"
        )
        reference = self.groups @ dealt.T
        window = (self.groups @ pooled)[:, None] - reference
        mixes = reference[: self.parts.shape[0]], window[: self.parts.shape[0]]
        self.g = _g_terms(*mixes, n, m).sum(axis=0)
        self.chance_kl = float(smoothed_kl(*mixes).mean())
        rises = _rise(reference, window, n, m)
        self.largest_rise, self.largest_fall = rises.max(axis=0), (-rises).max(axis=0)

    def standardised(self, g: Floats) -> Floats:
        # The cube root makes chi-squared variables of any degree nearly normal, and so comparable.
        roots = np.cbrt(self.g)
        return np.asarray((np.cbrt(g) - roots.mean()) / max(roots.std(), 1e-3))

    def outcome(self, broad: Floats, rise: Floats, fall: Floats) -> Outcome:
        reference, window = self.parts @ self.reference, self.parts @ self.window
        g = _g_terms(reference, window, self.n, self.m).sum()
        shares = np.geomspace(LEAST_RISE, 1, 200)
        found = _rise(0 * shares, shares * self.m, self.n, self.m) > _critical(rise)
        return Outcome(
            kl=float(smoothed_kl(reference, window)),
            chance_kl=self.chance_kl,
            excess_kl=max(float(g - self.g.mean()), 0) * (1 / self.n + 1 / self.m) / 2,
            # No mix makes G rarer than two topics do.
            p_value=max(_p_value(float(self.standardised(g)), broad), erfc(sqrt(g / 2))),
            growing=self._moves(self.reference, self.window, rise),
            shrinking=self._moves(self.window, self.reference, fall),
            detectable=float(shares[found][0]) if found.any() else 1.0,
        )

    def _moves(self, before: Floats, after: Floats, null: Floats) -> list[Move]:
        """The clearest group first; each further one must stand without the cells already taken."""
        n, m, critical = before.sum(), after.sum(), _critical(null)
        free = np.ones(len(before), dtype=bool)
        open_groups = np.ones(self.groups.shape[0], dtype=bool)
        cores, p_values = [], []
        while True:
            was, now = self.groups @ (before * free), self.groups @ (after * free)
            strength = _rise(was, now, n, m)
            # Only groups that passed whole stay open, as only those were chosen blind.
            open_groups &= (strength > critical) & (now / m >= LEAST_FACTOR * was / n - 1e-12)
            if not open_groups.any():
                break
            rise = now / m - was / n
            large = open_groups & (rise >= LEAST_RISE - 1e-12)
            best = int(np.argmax(strength * (large if large.any() else open_groups)))
            cells = self.groups.indices[self.groups.indptr[best] : self.groups.indptr[best + 1]]
            cells = cells[free[cells]]
            free[cells] = False
            cores.append(cells)
            p_values.append(_p_value(strength[best], null))
        before, after = before / n, after / m
        if np.sum((after - before)[~free]) < LEAST_RISE - 1e-12:
            cores = [self._widened(cells, before, after, free) for cells in cores]
            if np.sum((after - before)[~free]) < LEAST_RISE - 1e-12:
                return []
        return [
            Move(
                c, float(self.reference[c].sum() / self.n), float(self.window[c].sum() / self.m), p
            )
            for c, p in zip(cores, p_values, strict=True)
        ]

    def _widened(
        self, core: Indices, before: Floats, after: Floats, free: NDArray[np.bool_]
    ) -> Indices:
        """The clearest part of a change understates it, so add the rest of a group around it.

        The whole must still have doubled. What is added is no longer `free`.
        """
        around = self.groups[:, core] @ after[core] >= after[core].sum() / 2
        was, now = (self.groups @ (side * free) for side in (before, after))
        doubled = now + after[core].sum() >= LEAST_FACTOR * (was + before[core].sum())
        gain = (now - was) * (around & doubled)
        if gain.max() <= 0:
            return core
        added = self.groups[[np.argmax(gain)]].indices
        added = added[free[added]]
        free[added] = False
        return np.concatenate([core, added])


def smoothed_kl(reference: Floats, window: Floats) -> Floats:
    p, q = ((side + 0.5) / (side + 0.5).sum(axis=0) for side in (window, reference))
    return np.asarray(np.maximum((p * np.log(p / q)).sum(axis=0), 0))


def _g_terms(reference: Floats, window: Floats, n: float, m: float) -> Floats:
    """Each row's part of the G statistic."""
    share = np.maximum(reference + window, 1e-300) / (n + m)
    terms = xlogy(reference, reference / (n * share)) + xlogy(window, window / (m * share))
    return np.asarray(np.maximum(2 * terms, 0))


def _rise(before: Floats, after: Floats, n: float, m: float) -> Floats:
    """G of each group against the rest; negative where its share fell."""
    rest = _g_terms(np.maximum(n - before, 0), np.maximum(m - after, 0), n, m)
    return np.asarray(np.sign(after / m - before / n) * (_g_terms(before, after, n, m) + rest))


def _critical(null: Floats) -> float:
    """What a statistic must exceed for a p-value of `LEVEL` or less."""
    return max(float(np.sort(null)[-round(LEVEL * (len(null) + 1))]), _LEAST_G) + _TIE


def _p_value(observed: float, null: Floats) -> float:
    return float(1 + np.sum(null >= observed - _TIE)) / (1 + len(null))
