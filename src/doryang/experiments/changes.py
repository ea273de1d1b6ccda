"""How far each metric moved between two versions, case by case, and why cases got worse.

The 95% interval of a change says how far it would hold for other cases like these. It is a score
interval for a bounded mean, so it does not shrink to nothing when few cases move: 30 unmoved
cases still give ±0.11, and 500 give ±0.008. A small drop in every case can therefore stay inside
it, and shows only in the counts of worse and better cases. Intervals are not adjusted for the
number of metrics and segments, so among many a few leave out 0 by chance.
"""

from dataclasses import replace

import numpy as np

from doryang.experiments.score_matrix import APP_FAILED, ROUNDING, ScoreMatrix
from doryang.metrics import SECONDS
from doryang.records.runs import MetricInfo
from doryang.records.scores import Change
from doryang.runs import CaseDiagnosis, Results, Symptoms, diagnose_changes
from doryang.stats import Flags, Floats, cluster_means, difference_intervals, percentile_interval

_NOTABLE_RATIO = 1.5
_NOTABLE_SECONDS = 0.05
"""A case's latency has moved only if it changed by both that factor and this much."""


def paired_changes(before: ScoreMatrix, after: ScoreMatrix) -> dict[str, Change]:
    """The change of each metric that both sides have. They hold the same cases in the same order.

    A case counts if both sides scored it. On each side, its score is its mean over the runs.
    """
    metrics = [metric for metric in after.metrics if metric.name in before.rows]
    names = [metric.name for metric in metrics]
    earlier, later = _case_means(before, names), _case_means(after, names)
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
            was, now, difference, low, high = _percentile_change(metric, before, after, paired[row])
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


def causes_since(earlier: ScoreMatrix, run: Results) -> dict[str, CaseDiagnosis]:
    """By id, why a case scores clearly worse in `run` than on average in the `earlier` runs.

    `run` must have every case of `earlier`.
    """
    places = {id: at for at, id in enumerate(run.ids)}
    ids = earlier.ids.tolist()
    positions = np.array([places[id] for id in ids], dtype=np.intp)
    metrics = [m for m in earlier.metrics if m.name in run.columns and not m.percentile]
    means, symptoms = earlier.averaged().values[0], run.findings.symptoms
    nowhere = np.zeros(len(ids), dtype=bool)
    was = Symptoms(
        metrics,
        {metric.name: means[earlier.rows[metric.name]] for metric in metrics},
        failed=np.asarray((earlier.statuses == APP_FAILED).any(axis=1).all(axis=0)),
        no_context=nowhere,
        unanswerable=nowhere,
    )
    now = Symptoms(
        metrics,
        {metric.name: symptoms.values[metric.name][positions] for metric in metrics},
        failed=symptoms.failed[positions],
        no_context=symptoms.no_context[positions],
        unanswerable=symptoms.rightly_refused[positions],
    )
    return diagnose_changes(ids, metrics, was, now)


def notable_moves(metric: MetricInfo, before: Floats, after: Floats) -> Floats:
    """Each case's rise in latency or cost, or 0 where it is missing or too small to matter."""
    moves = after - before
    notable = np.maximum(before, after) > _NOTABLE_RATIO * np.minimum(before, after)
    if metric.unit == SECONDS:
        notable &= np.abs(moves) > _NOTABLE_SECONDS
    return np.where(notable, moves, 0.0)


def _percentile_change(
    metric: MetricInfo, before: ScoreMatrix, after: ScoreMatrix, paired: Flags
) -> list[float | None]:
    """Before, after, their difference, and the ends of its interval if there are enough cases.

    The interval is made from the two sides' own intervals, so it is wider than a paired one.
    """
    counted = paired & (after.weights > 0)
    if not counted.any():
        return [None] * 5
    weights = after.weights * counted
    sides = (replace(side, weights=weights, clusters=after.clusters) for side in (before, after))
    (was, was_low, was_high), (now, now_low, now_high) = (
        _percentile(metric, side) for side in sides
    )
    if np.isnan(was_high + now_high):
        return [was, now, now - was, None, None]
    return [was, now, now - was, now_low - was_high, now_high - was_low]


def _percentile(metric: MetricInfo, matrix: ScoreMatrix) -> list[float]:
    """The percentile and its interval, each averaged over the runs."""
    assert metric.percentile
    levels = []
    for values in matrix.values[:, matrix.rows[metric.name]]:
        if (scored := ~np.isnan(values) & (matrix.weights > 0)).any():
            clusters = None if matrix.clusters is None else matrix.clusters[scored]
            weights = matrix.weights[scored]
            levels.append(percentile_interval(values[scored], weights, metric.percentile, clusters))
    return list(np.array(levels, dtype=np.float64).mean(axis=0).tolist())


def _case_means(matrix: ScoreMatrix, metrics: list[str]) -> Floats:
    """By metric and case, the mean over the runs that scored it, or NaN if none did."""
    values = matrix.values[:, [matrix.rows[name] for name in metrics]]
    scored = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        means: Floats = np.where(scored, values, 0.0).sum(axis=0) / scored.sum(axis=0)
    return means


def _furthest_first(matrix: ScoreMatrix, moves: Floats) -> tuple[str, ...]:
    """The ids of the cases with a positive move, largest first."""
    moved = np.flatnonzero(moves > 0)
    return tuple(matrix.ids[moved[np.argsort(-moves[moved], kind="stable")]].tolist())
