"""Where queries have ceased or appeared, seen more finely than topics can show."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import betainc, betaln

from doryang.datasets.drift.shifts import TrafficMix
from doryang.stats import Floats, Indices, Vectors, thin_counts

_WIDEST = 0.02
"""The share of traffic that one neighbourhood may hold."""
_WITNESSES = 20
_LEAST_FALL, _LEVEL = 3, 0.01
_LEAST_COSINE, _SAME_COSINE = 0.1, 0.999
_BATCH = 256
_MOST_WITNESSES = 2000
_MOST_CHANCE = 0.03
_BY_CHANCE = 0.5
"""At most this part of the queries that are called unfamiliar should be so by chance."""

Side = tuple[TrafficMix, Vectors]


def deserted(vectors: Vectors, earlier: Side, today: Side) -> NDArray[np.bool_]:
    """The cases around which queries have all but ceased, by more than chance explains."""
    (then, known), (now, asked) = earlier, today
    held, shares = (side.masses / side.masses.sum() for side in (then, now))
    odds, found = now.size / then.size / _LEAST_FALL, []
    for batch in _batches(np.arange(vectors.shape[0])):
        cosines = _cosines(vectors[batch], known)
        radii = _radii(cosines, held, min(_WITNESSES / then.size, _WIDEST))
        before = ((cosines >= radii) & (cosines < _SAME_COSINE)) @ held
        after = (_cosines(vectors[batch], asked) >= radii) @ shares
        # The binomial chance of so few of both sides' queries being today's.
        chance = betainc(before * then.size + 1e-9, after * now.size + 1, 1 / (1 + odds))
        found.append((chance < _LEVEL) & (10 * after < before))
    return np.concatenate(found)


def unfamiliar(earlier: Side, today: Side) -> NDArray[np.bool_]:
    """Today's queries with more traffic between them and any earlier one than chance explains."""
    (then, known), (now, asked) = earlier, today
    shares = witnesses = now.masses / now.masses.sum()
    if len(shares) > _MOST_WITNESSES:
        witnesses = thin_counts(shares, _MOST_WITNESSES, np.random.default_rng(0)) / _MOST_WITNESSES
    rows, between = np.flatnonzero(witnesses), np.zeros(len(shares))
    for batch in _batches(np.arange(len(shares))):
        best = _cosines(asked[batch], known).max(axis=1, keepdims=True)
        between[batch] = (_cosines(asked[batch], asked[rows]) > best + 1e-4) @ witnesses[rows]
    sizes = then.size, min(now.size, _MOST_WITNESSES)
    # A subject that has merely grown is crowded too, by as much as its familiar part has grown.
    count = max(then.subjects.max(), now.subjects.max()) + 1
    was = np.bincount(then.subjects, then.masses, count) / (then.masses.sum() or 1)
    familiar = np.bincount(now.subjects, shares * ~_beyond_chance(between, shares, *sizes), count)
    growth = np.maximum(familiar / np.maximum(was, 1 / max(then.size, 1)), 1)
    return _beyond_chance(between / growth[now.subjects], shares, *sizes)


def _beyond_chance(
    between: Floats, shares: Floats, earlier: float, queries: float
) -> NDArray[np.bool_]:
    # The chance that so many of today's other queries all come before the first earlier one.
    rest = queries - np.clip(between * queries - 1, 0, queries) + 1
    chances = np.exp(betaln(queries + 1, earlier + rest) - betaln(rest, earlier + queries + 1))
    # Benjamini and Hochberg's rule, by share of traffic.
    order = np.argsort(chances)
    passing = chances[order] <= np.minimum(_BY_CHANCE * np.cumsum(shares[order]), _MOST_CHANCE)
    found: NDArray[np.bool_] = chances <= chances[order][passing].max(initial=-1)
    return found


def _batches(rows: Indices) -> Iterator[Indices]:
    return (rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH))


def _cosines(some: Vectors, others: Vectors) -> Floats:
    product = some @ others.T
    return np.asarray(product.toarray() if isinstance(product, sparse.sparray) else product, float)


def _radii(cosines: Floats, shares: Floats, width: float) -> Floats:
    """A column with the least cosine of each row's neighbours. The query itself does not count."""
    order = np.argsort(-cosines, axis=1)
    ranked = np.take_along_axis(cosines, order, axis=1)
    held = np.cumsum(shares[order] * (ranked < _SAME_COSINE), axis=1)
    last = (held < width).sum(axis=1, keepdims=True)
    radii = np.take_along_axis(ranked, np.minimum(last, len(shares) - 1), axis=1)
    return np.clip(radii, _LEAST_COSINE, _SAME_COSINE)
