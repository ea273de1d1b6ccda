"""How far each metric moved between two versions, case by case."""

import numpy as np

from doryang.experiments.percentile_changes import notable_moves, percentile_change
from doryang.experiments.score_matrix import ScoreMatrix
from doryang.experiments.tallies import ROUNDING
from doryang.records.scores import Change
from doryang.stats import Floats, cluster_means, difference_intervals

"""A smaller difference comes from arithmetic, not from the application."""


def paired_changes(before: ScoreMatrix, after: ScoreMatrix) -> dict[str, Change]:
    """The change of each metric that both sides have. They hold the same cases in the same order.

    A case counts where both sides scored it, with its mean over the runs that did.
    """
    metrics = [metric for metric in after.metrics if metric.name in before.rows]
    names = [metric.name for metric in metrics]
    earlier, later = case_means(before, names), case_means(after, names)
    differences = later - earlier
    paired = ~np.isnan(differences)
    differences[~(np.abs(differences) > ROUNDING)] = 0.0
    weights = paired * after.weights

    measured = np.flatnonzero(weights.any(axis=1))
    weights = weights[measured]
    spans = np.array([metric.bounds[1] - metric.bounds[0] for metric in metrics])[measured]
    sides = np.where(paired, [earlier, later], 0.0)[:, measured]
    means = (sides * weights).sum(axis=2) / weights.sum(axis=1)
    shares = differences[measured] / spans[:, None]
    shares, weights = cluster_means(shares, weights, after.clusters)
    intervals = difference_intervals(shares, weights) * spans if len(shares) else np.empty((3, 0))
    figures = dict(zip(measured.tolist(), np.vstack([means, intervals]).T.tolist(), strict=True))

    changes = {}
    for row, metric in enumerate(metrics):
        was, now, difference, low, high = figures.get(row, [None] * 5)
        gains = differences[row] if metric.higher_is_better else -differences[row]
        if metric.percentile:
            was, now, difference, low, high = percentile_change(metric, before, after, paired[row])
            gains = -notable_moves(metric, earlier[row], later[row])
        changes[metric.name] = Change(
            before=was,
            after=now,
            difference=difference,
            low=low,
            high=high,
            paired=int(paired[row].sum()),
            total=len(after.ids),
            worse=_furthest_first(after, -gains),
            better=_furthest_first(after, gains),
        )
    return changes


def case_means(trials: ScoreMatrix, metrics: list[str]) -> Floats:
    """By metric and case, the mean over the runs that scored it; NaN where none did."""
    values = trials.values[:, [trials.rows[name] for name in metrics]]
    scored = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        means: Floats = np.where(scored, values, 0.0).sum(axis=0) / scored.sum(axis=0)
    return means


def _furthest_first(trials: ScoreMatrix, moves: Floats) -> tuple[str, ...]:
    moved = np.flatnonzero(moves > 0)
    return tuple(trials.ids[moved[np.argsort(-moves[moved], kind="stable")]].tolist())
