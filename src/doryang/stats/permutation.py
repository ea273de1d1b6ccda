"""Paired permutation tests. Many metrics and groups get Westfall and Young's correction."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations

import numpy as np

from doryang.stats.arrays import Floats, Indices

_PERMUTATIONS = 2000
"""How many assignments of runs to "before" and "after" are tried. The first is the real one."""

_MOST_BUNDLES = 1000
_MOST_CELLS = 1_000_000
_LEAST_VARIANCE = 1e-4


def adjusted_p_values(
    before: Floats,
    after: Floats,
    weights: Floats,
    groups: Indices,
    random: np.random.Generator,
    *,
    each_case: bool = False,
) -> Floats:
    """For each metric, the family-wise p-value of "scores fell, overall or in some group".

    Scores are indexed by run, metric and case, lie in [0, 1], and are NaN where missing. `weights`
    are indexed by metric and case; 0 leaves a pair out. They must not depend on which of these
    scores came before and which after. A group of -1 counts only overall. With `each_case`,
    every pair is also tested alone.

    Every split of the runs in two is tabulated, so keep the runs to about sixteen.
    """
    scores = np.concatenate([before, after])
    # Pairs that never vary are the same under every permutation.
    varying = (weights > 0) & (np.fmax.reduce(scores) > np.fmin.reduce(scores))
    p_values = np.ones(len(weights))
    cases = np.flatnonzero(varying.any(axis=0))
    if not len(cases):
        return p_values
    cases = cases[np.argsort(groups[cases], kind="stable")]
    bundles = _bundles(groups[cases])
    splits = _splits(len(before), len(after))
    picks = random.integers(len(splits), size=(bundles[-1] + 1, _PERMUTATIONS), dtype=np.int32)
    picks[:, 0] = 0

    least = np.full(_PERMUTATIONS, np.inf)
    observed = np.full(len(weights), np.inf)
    for metric in np.flatnonzero(varying.any(axis=1)):
        own = varying[metric, cases]
        members = cases[own]
        present, starts = np.unique(bundles[own], return_index=True)
        table = _tabulate(scores[:, metric, members], weights[metric, members], starts, splits)
        drawn = np.take_along_axis(table, picks[present], axis=1)
        ranks = _ranks(_sums(drawn, groups[members[starts]], each_case))
        observed[metric] = ranks[:, 0].min()
        least = np.minimum(least, ranks.min(axis=0))
    return np.asarray((least <= observed[:, None]).mean(axis=1))


def whole_run_p_value(before: Floats, after: Floats) -> float:
    """The p-value of "some cases fell", from scores by run and case of which some vary.

    Whole runs are shuffled, so it allows for noise that hits all cases of a run. It is never below
    one over the number of ways to split the runs. Cases that rose offset nothing.
    """
    scores = np.concatenate([before, after])
    varying = scores[:, np.fmax.reduce(scores) > np.fmin.reduce(scores)]
    drops = _drops(varying, _splits(len(before), len(after)))
    sums = np.concatenate([np.maximum(part, 0).sum(axis=1) for part in drops]).round(6)
    return float((sums >= sums[0]).mean())


@cache
def _splits(before: int, after: int) -> Floats:
    """Each way to call `before` of the runs the earlier ones. The true way comes first."""
    chosen = np.array(list(combinations(range(before + after), before)))
    splits = np.zeros((len(chosen), before + after))
    np.put_along_axis(splits, chosen, 1, axis=1)
    return splits


def _bundles(groups: Indices) -> Indices:
    """Bundles of a group's cases to shuffle together. This bounds the cost, and stays exact."""
    size = -(-len(groups) // _MOST_BUNDLES)
    starts = (np.arange(len(groups)) % size == 0) | (np.diff(groups, prepend=groups[0]) != 0)
    return np.cumsum(starts, dtype=np.intp) - 1


def _tabulate(scores: Floats, weights: Floats, starts: Indices, splits: Floats) -> Floats:
    """Each bundle's statistic under each split."""
    parts = [np.add.reduceat(weights * part, starts, axis=1) for part in _drops(scores, splits)]
    # Whole numbers add up exactly, so that ties stay ties.
    return np.ascontiguousarray(np.rint(np.concatenate(parts).T * 1e6))


def _drops(scores: Floats, splits: Floats) -> Iterator[Floats]:
    """By split and case, the drop, weighted by how steady each side is. A few splits at a time."""
    seen = (~np.isnan(scores)).astype(np.float64)
    count = seen.sum(axis=0)
    centred = np.nan_to_num(scores - np.nansum(scores, axis=0) / count)
    squares = (centred**2).sum(axis=0)
    damping = float((squares / (count - 1)).mean()) + _LEAST_VARIANCE
    for part in np.array_split(
        splits, min(len(splits), len(splits) * len(count) // _MOST_CELLS + 1)
    ):
        earlier, total = part @ seen, part @ centred
        drop = total * count / np.maximum(earlier * (count - earlier), 1)
        within = np.maximum(squares - drop * total, 0) / np.maximum(count - 2, 1)
        yield drop / (within + damping)


def _sums(drawn: Floats, groups: Indices, each_case: bool) -> Floats:
    """One row for each distinct hypothesis, one column for each permutation."""
    names, starts = np.unique(groups, return_index=True)
    parts = np.array([part.sum(axis=0) for part in np.split(drawn, starts[1:])])
    sums = [parts.sum(axis=0, keepdims=True)]
    if len(names) > 1:
        sums.append(parts[names >= 0])
    if each_case and len(drawn) > 1:
        sums.append(drawn)
    return np.concatenate(sums)


def _ranks(sums: Floats) -> Floats:
    """How many permutations reach each sum, less a fraction that grows with its standard score.

    Without the fraction, each of many hypotheses would put some permutation in a tie for first.
    """
    order = np.argsort(sums, axis=1)
    ordered = np.take_along_axis(sums, order, axis=1)
    rises = np.diff(ordered, axis=1, prepend=-np.inf) > 0
    below = np.maximum.accumulate(rises * np.arange(_PERMUTATIONS), axis=1)
    ranks = np.empty_like(sums)
    np.put_along_axis(ranks, order, _PERMUTATIONS - below, axis=1)
    deviation = sums - sums.mean(axis=1, keepdims=True)
    spread = sums.std(axis=1, keepdims=True) + 1
    return np.asarray(ranks - deviation / (spread + np.abs(deviation)) / 2)
