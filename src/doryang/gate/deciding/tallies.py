"""Sums of scores over several runs, from which the gate tests whether single cases got worse.

Scores are first put on one scale, from 0 (worst) to 1 (best). A "drop" is the fall of a case's
mean score on that scale.
"""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from doryang.experiments import JUDGE_FAILED, ROUNDING, ScoreMatrix, ratio_or_zero
from doryang.stats import Flags, Floats, Indices

NOTABLE_DROP = 0.1 + ROUNDING
"""A case that drops by less is not suspected of being broken."""

_MOST_SEGMENTS = 50


@dataclass(frozen=True)
class Tally:
    """The count, sum, sum of squares, least and greatest of each case's scores over the runs.

    Every array is indexed by metric and case. `low` and `high` are NaN without a score.
    """

    count: Floats
    total: Floats
    squares: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, matrix: ScoreMatrix) -> "Tally":
        scores = scaled_scores(matrix)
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
        return ratio_or_zero(self.total, self.count)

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
        """The reverse of `take`: these cases at `positions`, among `size` cases without scores."""
        shape = len(self.count), size
        wide = Tally(*(np.full(shape, empty) for empty in (0.0, 0.0, 0.0, np.nan, np.nan)))
        for name, array in vars(self).items():
            getattr(wide, name)[:, positions] = array
        return wide


def mean_drops(before: Tally, after: Tally) -> Floats:
    """How far each case's mean fell, or 0 where either side has no score."""
    drop = np.where(before.count * after.count > 0, before.mean - after.mean, 0)
    return np.where(np.abs(drop) > ROUNDING, drop, 0)


def drop_variances(before: Tally, after: Tally) -> Floats:
    """The variance that each drop would have if nothing had changed."""
    pooled = before + after
    return pooled.variance * ratio_or_zero(pooled.count, before.count * after.count)


def standardised_drops(before: Tally, after: Tally) -> Floats:
    """Each drop divided by its standard error."""
    return ratio_or_zero(mean_drops(before, after), np.sqrt(drop_variances(before, after)))


def stability_weights(tally: Tally) -> Floats:
    """A weight for each case, which is higher the less its scores vary between runs."""
    variance = tally.variance
    usual = variance.mean(axis=1, keepdims=True)
    relative = ratio_or_zero(variance, usual).sum(axis=0) / max(np.count_nonzero(usual), 1)
    return np.asarray(1 / (0.5 + relative))


def worst_and_best(matrix: ScoreMatrix) -> tuple[Floats, Floats]:
    """Each metric's worst and best possible score, as columns."""
    bounds = np.array([m.bounds if m.higher_is_better else m.bounds[::-1] for m in matrix.metrics])
    return bounds[:, :1], bounds[:, 1:]


def scaled_scores(matrix: ScoreMatrix) -> Floats:
    """The scores, scaled from 0 (worst) to 1 (best)."""
    worst, best = worst_and_best(matrix)
    return np.asarray((matrix.values - worst) / (best - worst))


def missing_judgements(matrix: ScoreMatrix) -> Flags:
    """By metric and case, whether a judge failed on it and no run scored it."""
    failed = (matrix.statuses == JUDGE_FAILED).any(axis=0)
    return np.asarray(failed & np.isnan(matrix.values).all(axis=0))


def at_extremes(matrix: ScoreMatrix) -> tuple[ScoreMatrix, ScoreMatrix]:
    """Two copies: one gives each missing judgement the worst score, and one the best."""
    missing = missing_judgements(matrix)
    if not missing.any():
        return matrix, matrix
    worst, best = (
        replace(matrix, values=np.where(missing, e, matrix.values)) for e in worst_and_best(matrix)
    )
    return worst, best


def latest_runs(matrix: ScoreMatrix, runs: int) -> ScoreMatrix:
    return replace(matrix, values=matrix.values[-runs:], statuses=matrix.statuses[-runs:])


def segment_codes(matrix: ScoreMatrix) -> Indices:
    """Each case's segment as a number, or -1 if the case is in none of the largest segments."""
    sizes = Counter(segment for segment in matrix.segments if segment is not None)
    codes = {name: code for code, (name, _) in enumerate(sizes.most_common(_MOST_SEGMENTS))}
    return np.array([codes.get(segment, -1) for segment in matrix.segments], dtype=np.intp)
