"""The drift test: whether two samples of queries come from the same mix.

A fixed threshold on KL fails both ways: small samples exceed it by chance, and a new topic can
stay under it. So the pooled counts are split again at random to show what chance gives, and a
finding also needs a real effect:

- Broad drift: the mix's G statistic has p ≤ 0.025, and the excess KL,
  (G − mean chance G)(1/n + 1/m)/2, is at least 0.05.
- Growth: a group's G against the rest has p ≤ 0.025, its share at least doubled, and all such
  groups together rose by one percentage point. Shrinking is its mirror image, but is not drift.

Each p-value is taken against the largest statistic that chance gives in any group of any mix. One
check therefore raises a false alarm about 5% of the time at most, however many mixes it covers.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import erfc, sqrt

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from doryang.stats.arrays import Flags, Floats, Indices, Vectors
from doryang.stats.clustering import nearest
from doryang.stats.sampling import thin_counts

LEVEL = 0.025
"""The chance of a false alarm, for broad drift and again for growth, over all groupings."""
LEAST_EXCESS_KL = 0.05
LEAST_FACTOR = 2.0
LEAST_RISE = 0.01
"""Of the groups that doubled, together: several small new topics count as one does."""
_SPLITS = 399
_MOST_QUERIES = 1e8
"""numpy's sampler takes a billion at most. Long before that, only the effect's size matters."""
_TIE = 1e-6
_LEAST_G = 3.84
"""The critical G of a single test. Splitting a handful of queries may give no spread at all."""

_CLUMP = 20
"""The most queries that one visit is taken to produce. A larger count is real traffic."""
_LEAST_DISTINCT = 500
"""Among fewer queries, a clump cannot be told from a topic."""
_PROBES = 600
_LEAST_LEFT = 100
"""Clumps never reduce a side to fewer independent queries than this."""


@dataclass(frozen=True)
class Grouping:
    """Counts in cells, and groups of cells that were formed without looking at the sides."""

    reference: Floats
    window: Floats
    parts: Indices
    """The part of the mix that each cell belongs to."""
    candidates: sparse.csr_array | None = None
    """Further groups, which may overlap, to search for growth: groups × cells."""


@dataclass(frozen=True)
class GroupChange:
    cells: Indices
    reference: float
    window: float
    """Both are shares of that side's queries."""
    p_value: float


@dataclass(frozen=True)
class MixComparison:
    kl: float
    chance_kl: float
    excess_kl: float
    p_value: float
    growing: list[GroupChange]
    shrinking: list[GroupChange]
    detectable: float
    """The smallest share at which a new group would have been found."""

    @property
    def broad(self) -> bool:
        return self.p_value <= LEVEL and self.excess_kl >= LEAST_EXCESS_KL

    @property
    def drifted(self) -> bool:
        return self.broad or bool(self.growing)


def compare_mixes(groupings: Sequence[Grouping], rng: np.random.Generator) -> list[MixComparison]:
    """Test each grouping, against the largest statistics that chance gives in any of them."""
    nulls = [_NullDistribution(grouping, rng) for grouping in groupings]
    broad = np.max([null.standardised(null.g) for null in nulls], axis=0)
    rise = np.max([null.largest_rise for null in nulls], axis=0)
    fall = np.max([null.largest_fall for null in nulls], axis=0)
    return [null.compare(broad, rise, fall) for null in nulls]


def membership(groups: Sequence[Indices], cells: int) -> sparse.csr_array:
    """The matrix of groups × cells, from the cells of each group."""
    starts = np.cumsum([0, *map(len, groups)])
    ones = np.ones(starts[-1], dtype=np.float32)
    return sparse.csr_array((ones, np.concatenate(groups), starts), shape=(len(groups), cells))


class _NullDistribution:
    """One grouping, and its statistics when the queries are split between the sides at random."""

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
        pooled = thin_counts(self.reference + self.window, n + m, rng).astype(np.int64)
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

    def compare(self, broad: Floats, rise: Floats, fall: Floats) -> MixComparison:
        reference, window = self.parts @ self.reference, self.parts @ self.window
        g = _g_terms(reference, window, self.n, self.m).sum()
        shares = np.geomspace(LEAST_RISE, 1, 200)
        found = _rise(0 * shares, shares * self.m, self.n, self.m) > _critical(rise)
        return MixComparison(
            kl=float(smoothed_kl(reference, window)),
            chance_kl=self.chance_kl,
            excess_kl=max(float(g - self.g.mean()), 0) * (1 / self.n + 1 / self.m) / 2,
            # G has at least one degree of freedom, which gives a lower bound.
            p_value=max(_p_value(float(self.standardised(g)), broad), erfc(sqrt(g / 2))),
            growing=self._growth(self.reference, self.window, rise),
            shrinking=self._growth(self.window, self.reference, fall),
            detectable=float(shares[found][0]) if found.any() else 1.0,
        )

    def _growth(self, before: Floats, after: Floats, null: Floats) -> list[GroupChange]:
        """The groups that grew, clearest first. Each must pass without earlier groups' cells."""
        n, m, critical = before.sum(), after.sum(), _critical(null)
        free = np.ones(len(before), dtype=bool)
        open_groups = np.ones(self.groups.shape[0], dtype=bool)
        cores, p_values = [], []
        while True:
            was, now = self.groups @ (before * free), self.groups @ (after * free)
            strength = _rise(was, now, n, m)
            # A group that failed once stays out: its remainder was not formed blind to the sides.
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
            GroupChange(
                c, float(self.reference[c].sum() / self.n), float(self.window[c].sum() / self.m), p
            )
            for c, p in zip(cores, p_values, strict=True)
        ]

    def _widened(self, core: Indices, before: Floats, after: Floats, free: Flags) -> Indices:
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
    """KL(window ‖ reference) in nats, with half a query added to every count."""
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


def clump_size(
    reference: Floats, window: Floats, vectors: Vectors, rng: np.random.Generator
) -> float:
    """How many queries make one independent observation.

    People retry and rephrase, so queries come in clumps that fall on one side together. If they
    counted as independent, every clump would look like a small new topic.
    """
    pooled = reference + window
    rare = pooled <= _CLUMP
    if rare.sum() < _LEAST_DISTINCT or not (reference[rare].any() and window[rare].any()):
        return 1.0
    # Of the rare queries alone, or one burst would unbalance all of them.
    share = window[rare].sum() / pooled[rare].sum()
    imbalance = np.where(rare, window - share * pooled, 0)
    repeats = np.square(imbalance).sum() / (pooled[rare].sum() * share * (1 - share))
    smaller_side = np.flatnonzero(imbalance > 0 if share < 0.5 else imbalance < 0)
    factor = max(repeats, 1) * _paraphrases(
        imbalance, rng.permutation(smaller_side)[:_PROBES], vectors
    )
    most = max(min(reference.sum(), window.sum()) / _LEAST_LEFT, 1)
    return float(min(factor, most)) if factor > 1.2 else 1.0


def _paraphrases(imbalance: Floats, probes: Indices, vectors: Vectors) -> float:
    """How many more of a query's closest neighbours are on its side than of the next closest.

    A topic that moved tilts both rings alike; a clump tilts only the inner one.
    """
    if len(probes) < 50:
        return 1.0
    rows, _ = nearest(vectors, vectors[probes], 2 * _CLUMP + 1)
    # Among equal vectors, the probe itself can turn up at any rank.
    around = np.where(rows == probes[:, None], 0, imbalance[rows])
    excess = around[:, : _CLUMP + 1].sum(axis=1) - around[:, _CLUMP + 1 :].sum(axis=1)
    excess *= np.sign(imbalance[probes]) / np.abs(imbalance[probes]).mean()
    typical = float(np.clip(excess, *np.quantile(excess, [0.1, 0.9])).mean())
    return 1 + typical if typical > 4 * excess.std() / np.sqrt(len(probes)) else 1.0
