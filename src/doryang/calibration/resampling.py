"""Several judges' agreement with the same labels, under one paired bootstrap."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, stdtrit

from doryang.calibration.improve_records import Measure
from doryang.records.calibrations import Estimate
from doryang.stats import Floats

Rows = NDArray[np.intp]
Block = tuple[Rows, Floats]
"""Some items, with a column of scores for each judge. Items are ranked within a block only."""

_FEWEST_LABELS, _FEWEST_CLUSTERS, _FEWEST_OF_A_CLASS = 20, 10, 5
_DRAWS, _DRAWS_AT_ONCE = 2000, 100


@dataclass(frozen=True)
class LabelledItems:
    """Labelled items. For AUROC, `people` is 0 or 1."""

    measure: Measure
    people: Floats
    weights: Floats
    clusters: Rows

    def take(self, rows: Rows) -> "LabelledItems":
        return LabelledItems(
            self.measure, self.people[rows], self.weights[rows], self.clusters[rows]
        )

    def shortage(self) -> str | None:
        """Why a bootstrap of these labels would mean little."""
        if len(self.people) < _FEWEST_LABELS:
            return f"{len(self.people)} labelled answers are too few; it takes {_FEWEST_LABELS}."
        if (clusters := len(np.unique(self.clusters))) < _FEWEST_CLUSTERS:
            return f"The labels come from {clusters} clusters; it takes {_FEWEST_CLUSTERS}."
        _, counts = np.unique(self.people, return_counts=True)
        if (others := len(self.people) - counts.max()) < _FEWEST_OF_A_CLASS:
            return f"Only {others} labels differ from the rest; it takes {_FEWEST_OF_A_CLASS}."
        return None

    def agreement(self, scores: Floats) -> Floats:
        """The measure of each column of scores."""
        whole = (np.arange(len(scores)), scores)
        measured: Floats = _agreement(self, [whole], self.weights[None])[:, 0]
        return measured


class Bootstrap:
    """Draws whole clusters, the same ones for every judge."""

    def __init__(self, sample: LabelledItems, blocks: Sequence[Block]) -> None:
        _, cluster_of = np.unique(sample.clusters, return_inverse=True)
        sizes = np.bincount(cluster_of, sample.weights)
        random, chances = np.random.default_rng(0), np.full(len(sizes), 1 / len(sizes))
        weights = (
            random.multinomial(len(sizes), chances, _DRAWS_AT_ONCE)[:, cluster_of] * sample.weights
            for _ in range(_DRAWS // _DRAWS_AT_ONCE)
        )
        self._draws = np.hstack([_agreement(sample, blocks, each) for each in weights])
        self._observed = _agreement(sample, blocks, sample.weights[None])[:, 0]
        # Plain percentiles are too narrow for few clusters, so they are widened as t widens z.
        count = max(sizes.sum() ** 2 / (sizes**2).sum(), 2)
        self._tail = float(ndtr(np.sqrt(count / (count - 1)) * stdtrit(count - 1, 0.025)))

    def level(self, judge: int) -> Estimate:
        return self._estimate(self._observed[judge], self._draws[judge])

    def gain(self, judge: int, over: int) -> Estimate:
        observed = self._observed[judge] - self._observed[over]
        return self._estimate(observed, self._draws[judge] - self._draws[over])

    def _estimate(self, observed: float, draws: Floats) -> Estimate:
        low, high = np.quantile(draws, [self._tail, 1 - self._tail])
        # Rounded, so that the last bit of a sum never passes for a gain.
        return Estimate(*(round(float(value), 9) + 0.0 for value in (observed, low, high)))


def centred_ranks(values: Floats, weights: Floats) -> Floats:
    """Mid-ranks from -0.5 to 0.5, for each row of weights."""
    order = np.argsort(values, kind="stable")
    _, level_of, counts = np.unique(values, return_inverse=True, return_counts=True)
    tied = np.add.reduceat(weights[:, order], np.cumsum(counts) - counts, axis=1)
    below = np.cumsum(tied, axis=1)
    ranks: Floats = (_ratio(below - tied / 2, below[:, -1:]) - 0.5)[:, level_of]
    return ranks


def _agreement(sample: LabelledItems, blocks: Sequence[Block], weights: Floats) -> Floats:
    """Judges by rows of weights. Where nothing varies, it is the level of chance."""
    joint, of_judge = np.zeros((2, blocks[0][1].shape[1], len(weights)))
    of_people = np.zeros(len(weights))
    for rows, scores in blocks:
        own = weights[:, rows]
        people = centred_ranks(sample.people[rows], own)
        of_people += (own * people**2).sum(axis=1)
        for judge, column in enumerate(scores.T):
            # Means that differ by rounding alone are ties.
            ranks = centred_ranks(column.round(12), own)
            weighted = own * ranks
            joint[judge] += np.einsum("ij,ij->i", weighted, people)
            of_judge[judge] += np.einsum("ij,ij->i", weighted, ranks)
    if sample.measure == "auroc":  # The slope of ranks on two classes' ranks is 2 AUROC - 1.
        return 0.5 + _ratio(joint, of_people) / 2
    return _ratio(joint, np.sqrt(of_judge * of_people))


def _ratio(above: Floats, below: Floats) -> Floats:
    ratio: Floats = np.divide(above, below, out=np.zeros_like(above), where=below > 0)
    return ratio
