"""How far a percentile moved between two versions, and which cases moved beyond timing noise."""

from dataclasses import replace

import numpy as np

from doryang.experiments.score_matrix import Flags, ScoreMatrix
from doryang.metrics import SECONDS
from doryang.records.runs import MetricInfo
from doryang.stats import Floats, percentile_interval

_NOTABLE_RATIO = 1.5
_NOTABLE_SECONDS = 0.05


def notable_moves(metric: MetricInfo, before: Floats, after: Floats) -> Floats:
    """Each case's rise in the metric's unit; 0 where it is missing, or of the size of jitter."""
    moves = after - before
    notable = np.maximum(before, after) > _NOTABLE_RATIO * np.minimum(before, after)
    if metric.unit == SECONDS:
        notable &= np.abs(moves) > _NOTABLE_SECONDS
    return np.where(notable, moves, 0.0)


def percentile_change(
    metric: MetricInfo, before: ScoreMatrix, after: ScoreMatrix, paired: Flags
) -> list[float | None]:
    """Before, after, their difference, and the ends of its interval if the cases allow one.

    The interval spans both sides' own, so it is wider than one that used the pairing.
    """
    counted = paired & (after.weights > 0)
    if not counted.any():
        return [None] * 5
    weights = after.weights * counted
    sides = (replace(side, weights=weights, clusters=after.clusters) for side in (before, after))
    (was, was_low, was_high), (now, now_low, now_high) = (_level(metric, side) for side in sides)
    if np.isnan(was_high + now_high):
        return [was, now, now - was, None, None]
    return [was, now, now - was, now_low - was_high, now_high - was_low]


def _level(metric: MetricInfo, trials: ScoreMatrix) -> list[float]:
    """The percentile and its interval, each averaged over the runs."""
    assert metric.percentile
    levels = []
    for values in trials.values[:, trials.rows[metric.name]]:
        if (scored := ~np.isnan(values) & (trials.weights > 0)).any():
            clusters = None if trials.clusters is None else trials.clusters[scored]
            weights = trials.weights[scored]
            levels.append(percentile_interval(values[scored], weights, metric.percentile, clusters))
    return list(np.array(levels, dtype=np.float64).mean(axis=0).tolist())
