"""Groups and neighbours among unit vectors, dense or sparse, by their cosine."""

import numpy as np
from scipy import sparse

from doryang.stats.arrays import Dense, Floats, Indices, Vectors

_ROUNDS = 20
_CONVERGED = 0.003
"""The share of rows that may still change cluster in the last round."""
_BLOCK = 256


def unit_rows(matrix: Dense) -> Dense:
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    return np.asarray(matrix / np.maximum(lengths, 1e-12), dtype=np.float32)


def sums_by_label(vectors: Vectors, weights: Floats, labels: Indices, count: int) -> Dense:
    membership = sparse.csr_array(
        (weights.astype(np.float32), (labels, np.arange(len(labels)))), shape=(count, len(labels))
    )
    return to_dense(membership @ vectors)


def cluster(vectors: Vectors, weights: Floats, count: int, rng: np.random.Generator) -> Indices:
    """Spherical k-means. Labels run from 0, heaviest first; there may be fewer than `count`."""
    centres = _spread_seeds(vectors, weights, count, rng)
    labels = np.full(len(weights), -1, dtype=np.intp)
    for _ in range(_ROUNDS):
        before, labels = labels, np.argmax(vectors @ centres.T, axis=1)
        if np.mean(before != labels) <= _CONVERGED:
            break
        centres = unit_rows(sums_by_label(vectors, weights, labels, len(centres)))
    heaviest_first = np.argsort(-np.bincount(labels, weights), kind="stable")
    return np.argsort(heaviest_first)[labels]


def nearest(vectors: Vectors, centres: Vectors, count: int) -> tuple[Indices, Dense]:
    """For each centre, its `count` closest rows and their cosines, closest first."""
    count = min(count, vectors.shape[0])
    columns = vectors.T.tocsr() if isinstance(vectors, sparse.csr_array) else vectors.T
    rows, cosines = [], []
    for start in range(0, centres.shape[0], _BLOCK):
        distance = -to_dense(centres[start : start + _BLOCK] @ columns)
        closest = np.argpartition(distance, count - 1, axis=1)[:, :count]
        distance = np.take_along_axis(distance, closest, axis=1)
        order = np.argsort(distance, axis=1)
        rows.append(np.take_along_axis(closest, order, axis=1))
        cosines.append(-np.take_along_axis(distance, order, axis=1))
    return np.concatenate(rows), np.concatenate(cosines)


def _spread_seeds(vectors: Vectors, weights: Floats, count: int, rng: np.random.Generator) -> Dense:
    """Greedy k-means++: of a few distant rows, the one that brings the others closest."""
    distance = np.ones(len(weights))
    seeds = []
    for _ in range(count):
        chances = weights * np.where(distance > 1e-4, distance, 0)
        if not chances.any():
            break
        tried = to_dense(vectors[rng.choice(len(chances), 4, p=chances / chances.sum())])
        left = np.minimum(distance[:, None], 1 - vectors @ tried.T)
        best = np.argmin(weights @ left)
        seeds.append(tried[best])
        distance = left[:, best]
    return np.stack(seeds)


def to_dense(matrix: Vectors) -> Dense:
    dense: Dense = matrix.toarray() if isinstance(matrix, sparse.sparray) else matrix
    return dense
