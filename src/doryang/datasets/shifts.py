"""Where queries appeared or vanished between two samples of traffic.

A refresh uses this to name new topics and retire cases, and reweighting to find traffic that no
case covers. `find_shifts` compares strata and topics. `vanished_around` and `unfamiliar` look at
each query's nearest neighbours, which shows changes that are too small for a topic.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, betaln, chdtri

from doryang.datasets.traffic import Traffic
from doryang.stats import (
    Flags,
    Floats,
    Indices,
    Vectors,
    critical_z,
    thin_counts,
    to_dense,
    wilson_interval,
)

_NEW_FACTOR = 4
_GONE_FACTOR = 10
"""Clusters are never pure, so one that is gone still catches a few other queries."""
_LEVEL = 0.05

_NEIGHBOURS = 20
_WIDEST = 0.02
"""The share of traffic that one neighbourhood may hold."""
_LEAST_FALL, _NEIGHBOURHOOD_LEVEL = 3, 0.01
_LEAST_COSINE, _SAME_COSINE = 0.1, 0.999
_MOST_COMPARED = 2000
_MOST_CHANCE = 0.03
_FALSE_DISCOVERIES = 0.5
"""The share of the queries called unfamiliar that may be so by chance."""
_BATCH = 256


@dataclass(frozen=True)
class GroupedQueries:
    """A sample of traffic, with each query's stratum, shared topic and count."""

    strata: Indices
    topics: Indices
    masses: Floats
    size: float
    """The effective number of independent queries."""

    @classmethod
    def unstratified(cls, traffic: Traffic, topics: Indices) -> "GroupedQueries":
        return cls(np.zeros_like(topics), topics, traffic.counts, traffic.size)


_Side = tuple[GroupedQueries, Vectors]


@dataclass(frozen=True)
class Shifts:
    """How traffic changed. The tables have a row for each stratum and a column for each topic."""

    before: Floats
    after: Floats
    """Both are shares of traffic."""
    moved: bool
    """Whether the mix of topics within the strata changed by more than chance."""
    new: list[int]
    """The topics that next to nobody asked before."""
    size: float
    """Of the later sample."""

    def stratum_is_gone(self, stratum: int) -> bool:
        return not self.after[stratum].any() and self.upper_bound(0) < self.before[stratum].sum()

    def topic_is_gone(self, topic: int) -> bool:
        before, after = self.before[:, topic].sum(), self.after[:, topic].sum()
        return bool(_GONE_FACTOR * after < before and 2 * self.upper_bound(after) < before)

    def upper_bound(self, share: float) -> float:
        """The largest true share of traffic that could show as `share` in the later sample."""
        z = critical_z(_LEVEL, sum(self.after.shape))
        return wilson_interval(min(share, 1), self.size, z)[1]


def find_shifts(
    before: GroupedQueries, after: GroupedQueries, shape: tuple[int, int], *, tested: bool
) -> Shifts:
    """With `tested`, a change must be beyond chance. Without, every gap in `before` is new.

    The test is left out where `before` is a set of cases, not a sample of traffic.
    """
    was, now = np.zeros((2, *shape))
    for table, side in ((was, before), (now, after)):
        np.add.at(table, (side.strata, side.topics), side.masses / (side.masses.sum() or 1))
    all_was, all_now = (side.sum(axis=0, keepdims=True) for side in (was, now))
    new, moved = all_now > _NEW_FACTOR * all_was, True
    if tested:
        new &= _differences(all_was * before.size, all_now * after.size)[0]
        cells, whole = _differences(was * before.size, now * after.size)
        moved = whole or bool(cells.any())
    return Shifts(was, now, moved, np.flatnonzero(new).tolist(), after.size)


def _differences(before: Floats, after: Floats) -> tuple[Flags, bool]:
    """The counts whose share of their row differs beyond chance, and whether the table does."""
    n, m = (np.maximum(side.sum(axis=1, keepdims=True), 1e-9) for side in (before, after))
    on_both_sides = before.any(axis=1, keepdims=True) & after.any(axis=1, keepdims=True)
    pooled = (before + after) / (n + m) * on_both_sides
    noise, gap = pooled * (1 / n + 1 / m), np.abs(after / m - before / n) * (pooled > 0)
    z = critical_z(_LEVEL / 4, int(np.count_nonzero(pooled)))
    cells = gap - (1 / n + 1 / m) / 2 > z * np.sqrt(noise * np.maximum(1 - pooled, 0))
    pearson = (gap**2 / np.where(noise > 0, noise, 1)).sum()
    freedom = np.maximum(np.count_nonzero(pooled, axis=1) - 1, 0).sum()
    return cells, bool(pearson > chdtri(max(freedom, 1), _LEVEL / 2))


def vanished_around(vectors: Vectors, earlier: _Side, today: _Side) -> Flags:
    """For each vector, whether the queries around it fell to under a tenth, beyond chance."""
    (then, old_vectors), (now, new_vectors) = earlier, today
    old_shares, shares = (side.masses / side.masses.sum() for side in (then, now))
    odds, found = now.size / then.size / _LEAST_FALL, []
    for batch in _batches(vectors.shape[0]):
        cosines = _cosines(vectors[batch], old_vectors)
        radii = _radii(cosines, old_shares, min(_NEIGHBOURS / then.size, _WIDEST))
        before = ((cosines >= radii) & (cosines < _SAME_COSINE)) @ old_shares
        after = (_cosines(vectors[batch], new_vectors) >= radii) @ shares
        # The binomial chance of so few of both sides' queries being today's.
        chance = betainc(before * then.size + 1e-9, after * now.size + 1, 1 / (1 + odds))
        found.append((chance < _NEIGHBOURHOOD_LEVEL) & (_GONE_FACTOR * after < before))
    return np.concatenate(found)


def unfamiliar(earlier: _Side, today: _Side) -> Flags:
    """For each of today's queries, whether it is further from all earlier ones than by chance.

    Distance is the share of today's traffic that is closer to it than the closest earlier query.
    """
    (then, old_vectors), (now, new_vectors) = earlier, today
    shares = compared = now.masses / now.masses.sum()
    if len(shares) > _MOST_COMPARED:
        compared = thin_counts(shares, _MOST_COMPARED, np.random.default_rng(0)) / _MOST_COMPARED
    rows, between = np.flatnonzero(compared), np.zeros(len(shares))
    for batch in _batches(len(shares)):
        best = _cosines(new_vectors[batch], old_vectors).max(axis=1, keepdims=True)
        closer = _cosines(new_vectors[batch], new_vectors[rows]) > best + 1e-4
        between[batch] = closer @ compared[rows]
    sizes = then.size, min(now.size, _MOST_COMPARED)
    # A topic that has merely grown is crowded too, by as much as its familiar part has grown.
    count = max(then.topics.max(), now.topics.max()) + 1
    was = np.bincount(then.topics, then.masses, count) / (then.masses.sum() or 1)
    familiar = np.bincount(now.topics, shares * ~_beyond_chance(between, shares, *sizes), count)
    growth = np.maximum(familiar / np.maximum(was, 1 / max(then.size, 1)), 1)
    return _beyond_chance(between / growth[now.topics], shares, *sizes)


def _beyond_chance(between: Floats, shares: Floats, earlier: float, queries: float) -> Flags:
    # The chance that so many of today's other queries all come before the first earlier one.
    rest = queries - np.clip(between * queries - 1, 0, queries) + 1
    chances = np.exp(betaln(queries + 1, earlier + rest) - betaln(rest, earlier + queries + 1))
    # Benjamini and Hochberg's rule, by share of traffic.
    order = np.argsort(chances)
    limits = np.minimum(_FALSE_DISCOVERIES * np.cumsum(shares[order]), _MOST_CHANCE)
    found: Flags = chances <= chances[order][chances[order] <= limits].max(initial=-1)
    return found


def _batches(count: int) -> list[Indices]:
    return np.split(np.arange(count), range(_BATCH, count, _BATCH))


def _cosines(some: Vectors, others: Vectors) -> Floats:
    return to_dense(some @ others.T).astype(float)


def _radii(cosines: Floats, shares: Floats, width: float) -> Floats:
    """A column with the least cosine of each row's neighbours. The query itself does not count."""
    order = np.argsort(-cosines, axis=1)
    ranked = np.take_along_axis(cosines, order, axis=1)
    reached = np.cumsum(shares[order] * (ranked < _SAME_COSINE), axis=1)
    last = (reached < width).sum(axis=1, keepdims=True)
    radii = np.take_along_axis(ranked, np.minimum(last, len(shares) - 1), axis=1)
    return np.clip(radii, _LEAST_COSINE, _SAME_COSINE)
