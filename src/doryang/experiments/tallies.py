"""Scores on one scale, from 0 (worst) to 1 (best), summed over runs for each metric and case."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from doryang.experiments.score_matrix import JUDGE_FAILED, Flags, Indices, ScoreMatrix
from doryang.stats import Floats

ROUNDING = 1e-9
NOTABLE_DROP = 0.1 + ROUNDING
"""The least drop that makes a single case a suspect."""

_MOST_SEGMENTS = 50


def ends(trials: ScoreMatrix) -> tuple[Floats, Floats]:
    """Each metric's worst and best possible score, as columns."""
    bounds = np.array([m.bounds if m.higher_is_better else m.bounds[::-1] for m in trials.metrics])
    return bounds[:, :1], bounds[:, 1:]


def merit(trials: ScoreMatrix) -> Floats:
    worst, best = ends(trials)
    return np.asarray((trials.values - worst) / (best - worst))


def unjudged(trials: ScoreMatrix) -> Flags:
    """The pairs of metric and case that a judge failed on, and that no run scored."""
    failed = (trials.statuses == JUDGE_FAILED).any(axis=0)
    return np.asarray(failed & np.isnan(trials.values).all(axis=0))


def at_extremes(trials: ScoreMatrix) -> tuple[ScoreMatrix, ScoreMatrix]:
    """With the worst, and with the best, possible score in place of each missing judgement."""
    missing = unjudged(trials)
    if not missing.any():
        return trials, trials
    worst, best = (
        replace(trials, values=np.where(missing, e, trials.values)) for e in ends(trials)
    )
    return worst, best


def segment_codes(trials: ScoreMatrix) -> Indices:
    """A number for each of the largest segments; -1 for all other cases."""
    sizes = Counter(segment for segment in trials.segments if segment is not None)
    codes = {name: code for code, (name, _) in enumerate(sizes.most_common(_MOST_SEGMENTS))}
    return np.array([codes.get(segment, -1) for segment in trials.segments], dtype=np.intp)


def ratio(top: Floats, bottom: Floats) -> Floats:
    """0 where there is nothing to divide by."""
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom > ROUNDING**2)


@dataclass(frozen=True)
class Tally:
    """Every array is indexed by metric and case. `low` and `high` are NaN without a score."""

    count: Floats
    total: Floats
    squares: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, trials: ScoreMatrix) -> "Tally":
        scores = merit(trials)
        seen = ~np.isnan(scores)
        known = np.where(seen, scores, 0)
        return cls(
            seen.sum(axis=0, dtype=np.float64),
            known.sum(axis=0),
            (known**2).sum(axis=0),
            np.fmin.reduce(scores),
            np.fmax.reduce(scores),
        )

    @property
    def mean(self) -> Floats:
        return ratio(self.total, self.count)

    @property
    def scatter(self) -> Floats:
        """The sum of squared deviations from the mean."""
        return np.where(self.high > self.low, np.abs(self.squares - self.total * self.mean), 0)

    @property
    def variance(self) -> Floats:
        return self.scatter / np.maximum(self.count - 1, 1)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.count + other.count,
            self.total + other.total,
            self.squares + other.squares,
            np.fmin(self.low, other.low),
            np.fmax(self.high, other.high),
        )

    def take(self, positions: Indices) -> "Tally":
        return Tally(*(array[:, positions] for array in vars(self).values()))

    def placed(self, positions: Indices, size: int) -> "Tally":
        """Among `size` cases, of which the others have no score."""
        shape = len(self.count), size
        wide = Tally(*(np.full(shape, empty) for empty in (0.0, 0.0, 0.0, np.nan, np.nan)))
        for name, array in vars(self).items():
            getattr(wide, name)[:, positions] = array
        return wide


def drops(before: Tally, after: Tally) -> Floats:
    """0 where either side has no score."""
    drop = np.where(before.count * after.count > 0, before.mean - after.mean, 0)
    return np.where(np.abs(drop) > ROUNDING, drop, 0)


def drop_variances(before: Tally, after: Tally) -> Floats:
    """The variance of each drop, were the two sides alike."""
    both = before + after
    return both.variance * ratio(both.count, before.count * after.count)


def standard_drops(before: Tally, after: Tally) -> Floats:
    return ratio(drops(before, after), np.sqrt(drop_variances(before, after)))


def steadiness(tally: Tally) -> Floats:
    """A weight for each case: high if, over all metrics, it varies less than the others."""
    variance = tally.variance
    usual = variance.mean(axis=1, keepdims=True)
    relative = ratio(variance, usual).sum(axis=0) / max(np.count_nonzero(usual), 1)
    return np.asarray(1 / (0.5 + relative))
