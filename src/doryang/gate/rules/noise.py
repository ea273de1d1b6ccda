"""How far a gated mean moves between healthy runs.

Each case's scores are taken about that case's median. These residuals are pooled and resampled into
2,000 seeded runs. If whole runs differ by more than independent cases explain, the excess is added
as run-wide noise.

For example, one score of 0.67 among three otherwise perfect runs of 30 cases makes a floor of 0.99
trip about 28% of the time.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from doryang.experiments import ScoreMatrix
from doryang.stats import Floats

TINY = 1e-9
"""Differences below this share of a metric's range are rounding error."""

_SIMULATED_RUNS = 2000
_NORMAL_FROM = 20
"""With this many moving cases a run, their sum is as good as normal."""
_SAFE_DEVIATIONS = 3.4
_UNSEEN_MOVERS = 2


@dataclass(frozen=True)
class Noise:
    """Noise of single cases, which averages out, and of whole runs, which does not."""

    moves: Floats
    """The residuals about each case's median that are not zero."""
    move_chance: float
    """The share of case-runs with such a residual."""
    movers: float
    """The effective number of cases whose scores moved."""
    shares: Floats
    """Each case's part in the mean."""
    case_variance: float
    """The variance of a run's mean that independent cases explain."""
    run_variance: float
    """The variance that the runs' means showed."""
    repeats: int
    """Runs beyond each version's first: the degrees of freedom of `run_variance`."""

    @property
    def _shared_variance(self) -> float:
        excess = self.run_variance - self.case_variance
        return excess if excess > TINY * self.case_variance else 0.0

    def simulate(self) -> Floats:
        """How far each of many further healthy runs lands from the healthy mean."""
        random = np.random.default_rng(0)
        shifts = random.standard_normal(_SIMULATED_RUNS)
        if not 0 < self.move_chance * len(self.shares) < _NORMAL_FROM:
            return shifts * math.sqrt(self.case_variance + self._shared_variance)
        counts = random.binomial(len(self.shares), self.move_chance, _SIMULATED_RUNS)
        moved = random.choice(self.moves, counts.sum()) * random.choice(self.shares, counts.sum())
        runs = np.repeat(np.arange(_SIMULATED_RUNS), counts)
        sums = np.bincount(runs, moved, _SIMULATED_RUNS) - self.move_chance * self.moves.mean()
        return np.asarray(sums + shifts * math.sqrt(self._shared_variance))

    def plain_margin(self, runs: int) -> float:
        """`safe_margin` as it would be if the noise were known exactly."""
        variance = self.case_variance + self._shared_variance
        return _SAFE_DEVIATIONS * math.sqrt(variance * (1 + 1 / runs))

    def safe_margin(self, runs: int) -> float:
        """A distance from the mean of `runs` runs that hardly any healthy run goes beyond.

        It allows for the error of that mean, and for the error of the noise estimate itself.
        """
        if not self.movers:
            return 0.0
        from scipy.special import chdtri, stdtrit

        cases = self.case_variance * (1 + (_UNSEEN_MOVERS + 2 / self.repeats) / self.movers)
        # Among few runs, run-wide noise a few times as large as that of the cases can go unseen.
        cases += self.case_variance * min(len(self.shares) / 50, 4) / self.repeats
        shared_deviations = _SAFE_DEVIATIONS
        if self.run_variance * self.repeats > self.case_variance * chdtri(self.repeats, 0.1):
            # Runs move as a whole, so only their few means tell how far.
            shared_deviations = max(shared_deviations, stdtrit(max(self.repeats, 2), 0.995))
        squared = _SAFE_DEVIATIONS**2 * cases + shared_deviations**2 * self._shared_variance
        return math.sqrt(squared * (1 + 1 / runs))


def measure_noise(
    metric: str, segments: Sequence[str], healthy: ScoreMatrix, earlier: Sequence[ScoreMatrix] = ()
) -> Noise | None:
    """`None` where no case was scored twice by the same version."""
    residuals, squares = [], []
    freedom, run_squares, repeats = 0, 0.0, 0
    for version in (healthy, *earlier):
        if metric not in version.rows or version.runs < 2:
            continue
        values, _ = scored_cases(version, metric, segments)
        values = np.sort(values[:, (~np.isnan(values)).sum(axis=0) > 1], axis=0)
        if not values.size:
            continue
        about_median, sums_of_squares = _residuals(values)
        residuals.append(about_median)
        squares.append(sums_of_squares)
        freedom += len(about_median) - len(sums_of_squares)
        means = run_means(version, metric, segments)
        run_squares += float(((means - means.mean()) ** 2).sum())
        repeats += len(means) - 1
    values, weights = scored_cases(healthy, metric, segments)
    if not repeats or not values.size:
        return None

    if healthy.info(metric).percentile:
        # A percentile is no sum over cases, and a busy machine slows them all: only runs tell.
        variance = run_squares / repeats if run_squares > TINY**2 else 0.0
        shares = weights / weights.sum()
        return Noise(np.empty(0), 0.0, float(variance > 0), shares, 0.0, variance, repeats)

    pooled, by_case = np.concatenate(residuals), np.concatenate(squares)
    low, high = healthy.info(metric).bounds
    moves = pooled[np.abs(pooled) > TINY * (high - low)]
    shares = weights / weights.sum()
    if not len(moves):
        return Noise(moves, 0.0, 0.0, shares, 0.0, 0.0, repeats)
    # A median of two or three runs leans towards them, which shrinks the residuals.
    seen = float((pooled**2).mean())
    variance = max(seen, float(by_case.sum()) / freedom)
    return Noise(
        moves=moves * math.sqrt(variance / seen),
        move_chance=len(moves) / len(pooled),
        movers=float(by_case.sum() ** 2 / (by_case**2).sum()),
        shares=shares,
        case_variance=variance * float((shares**2).sum()),
        run_variance=run_squares / repeats,
        repeats=repeats,
    )


def scored_cases(
    matrix: ScoreMatrix, metric: str, segments: Sequence[str]
) -> tuple[Floats, Floats]:
    """The values, by run, and the weights of the cases that count in some run's mean."""
    values = matrix.values[:, matrix.rows[metric]]
    counted = matrix.within(segments) & (matrix.weights > 0) & ~np.isnan(values).all(axis=0)
    return values[:, counted], matrix.weights[counted]


def run_means(matrix: ScoreMatrix, metric: str, segments: Sequence[str]) -> Floats:
    """The gated quantity in each run that has it."""
    means = matrix.means(metric, segments) if metric in matrix.rows else np.empty(0)
    return means[~np.isnan(means)]


def _residuals(ordered: Floats) -> tuple[Floats, Floats]:
    """Every residual about its case's median, and each case's sum of squares about its mean."""
    present = ~np.isnan(ordered)
    counts, cases = present.sum(axis=0), np.arange(ordered.shape[1])
    medians = (ordered[(counts - 1) // 2, cases] + ordered[counts // 2, cases]) / 2
    residuals = np.where(present, ordered - medians, 0.0)
    return residuals[present], (residuals**2).sum(axis=0) - residuals.sum(axis=0) ** 2 / counts
