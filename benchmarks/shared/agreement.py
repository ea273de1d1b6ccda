"""Agreement between scores and binary labels, with intervals that respect shared sources."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from doryang.stats import agreement


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} [{self.low:.3f}, {self.high:.3f}]"


def auroc(labels: Sequence[int], scores: Sequence[float]) -> float:
    """The chance that a positive row outscores a negative one; a tie counts half."""
    area = agreement.auroc(np.asarray(labels, dtype=bool), np.asarray(scores), np.ones(len(labels)))
    if area is None:
        raise ValueError("AUROC needs both labels")
    return area


def auroc_interval(
    labels: Sequence[int],
    scores: Sequence[float],
    sources: Sequence[str],
    *,
    minus: Sequence[float] | None = None,
) -> Estimate:
    """AUROC with a 95% interval from resampling whole sources.

    With `minus`, another judge's scores on the same rows, it is the paired difference.
    """
    truth, ours = np.asarray(labels), np.asarray(scores)
    theirs = None if minus is None else np.asarray(minus)

    def measure(rows: np.ndarray) -> float:
        value = auroc(truth[rows], ours[rows])
        return value if theirs is None else value - auroc(truth[rows], theirs[rows])

    _, source_of = np.unique(sources, return_inverse=True)
    count, everything = source_of.max() + 1, np.arange(len(truth))
    random = np.random.default_rng(0)
    draws = []
    for _ in range(1000):
        times = np.bincount(random.integers(count, size=count), minlength=count)
        rows = np.repeat(everything, times[source_of])
        if truth[rows].min() != truth[rows].max():
            draws.append(measure(rows))
    return Estimate(measure(everything), *map(float, np.quantile(draws, [0.025, 0.975])))


def estimate(measure: Callable[[np.ndarray], float], sources: Sequence) -> Estimate:
    """A measure of some rows, with a 95% interval from resampling whole sources."""
    _, source_of = np.unique(sources, return_inverse=True)
    groups = [np.flatnonzero(source_of == source) for source in range(source_of.max() + 1)]
    picks = np.random.default_rng(0).integers(len(groups), size=(1000, len(groups)))
    draws = [measure(np.concatenate([groups[at] for at in picked])) for picked in picks]
    return Estimate(measure(np.arange(len(sources))), *np.quantile(draws, [0.025, 0.975]))
