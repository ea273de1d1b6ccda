"""Cases that stand or fall together, as the turns of a conversation do, count as one."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Clusters = NDArray[np.intp]
"""For each case, a number that it shares with the cases on which it depends."""


def number_clusters(names: Sequence[str | None]) -> Clusters | None:
    """A case without a name stands alone. `None` where all do."""
    first: dict[str, int] = {}
    numbers = [at if name is None else first.setdefault(name, at) for at, name in enumerate(names)]
    return None if len(set(numbers)) == len(numbers) else np.array(numbers, dtype=np.intp)


def cluster_sums(values: NDArray[np.float64], clusters: Clusters | None) -> NDArray[np.float64]:
    """The last axis, summed within each cluster."""
    if clusters is None:
        return values
    order = np.argsort(clusters, kind="stable")
    starts = np.unique(clusters[order], return_index=True)[1]
    return np.add.reduceat(values[..., order], starts, axis=-1)


def cluster_means(
    values: NDArray[np.float64], weights: NDArray[np.float64], clusters: Clusters | None
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each cluster's weighted mean and whole weight, which leave the overall mean as it is."""
    if clusters is None:
        return values, weights
    totals = cluster_sums(weights, clusters)
    return cluster_sums(values * weights, clusters) / np.where(totals > 0, totals, 1), totals
