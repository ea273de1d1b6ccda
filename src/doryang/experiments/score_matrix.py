"""Scores of the same cases in one or more runs, as arrays."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from doryang.metrics import COMPLETED_CASES, RIGHT_REFUSAL_RATE
from doryang.records.runs import MetricInfo
from doryang.records.scores import Score
from doryang.runs import STATUS_CODES
from doryang.stats import Clusters, Flags, Floats, Indices, weighted_mean, weighted_percentile

SCORED = STATUS_CODES["scored"]
NOT_APPLICABLE = STATUS_CODES["not_applicable"]
APP_FAILED = STATUS_CODES["app_failed"]
JUDGE_FAILED = STATUS_CODES["judge_failed"]

ROUNDING = 1e-9
"""A smaller difference between scores comes from arithmetic, not from the application."""


_COMPLETED = MetricInfo(
    COMPLETED_CASES, "Share of cases that got every score which they usually get"
)


@dataclass(frozen=True)
class ScoreMatrix:
    """`values` and `statuses` are indexed by run, metric and case. NaN marks "no value"."""

    metrics: tuple[MetricInfo, ...]
    ids: NDArray[np.object_]
    segments: NDArray[np.object_]
    """`None` for a case without one."""
    weights: Floats
    values: Floats
    statuses: NDArray[np.int8]
    clusters: Clusters | None = None

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each metric's index."""
        return {metric.name: row for row, metric in enumerate(self.metrics)}

    @cached_property
    def bounded(self) -> Flags:
        """For each metric, whether it is a mean of bounded scores rather than a percentile."""
        return np.array([not metric.percentile for metric in self.metrics], dtype=bool)

    @property
    def runs(self) -> int:
        return len(self.values)

    def info(self, metric: str) -> MetricInfo:
        return self.metrics[self.rows[metric]]

    def within(self, segments: Sequence[str]) -> Flags:
        """Marks the cases of these segments, or all cases if none is named."""
        return np.isin(self.segments, segments) if segments else np.ones(len(self.ids), dtype=bool)

    def means(self, metric: str, segments: Sequence[str] = ()) -> Floats:
        """Each run's weighted mean, or percentile, over its scored cases. NaN if it has none."""
        percentile = self.info(metric).percentile
        counted = self.within(segments) & (self.weights > 0)
        means = np.full(self.runs, np.nan)
        for run, values in enumerate(self.values[:, self.rows[metric]]):
            if (scored := counted & ~np.isnan(values)).any():
                own = values[scored], self.weights[scored]
                means[run] = (
                    weighted_percentile(*own, percentile) if percentile else weighted_mean(*own)
                )
        return means

    def take(self, positions: Indices) -> "ScoreMatrix":
        """Only the cases at these positions, in that order."""
        return ScoreMatrix(
            self.metrics,
            self.ids[positions],
            self.segments[positions],
            self.weights[positions],
            self.values[:, :, positions],
            self.statuses[:, :, positions],
            None if self.clusters is None else self.clusters[positions],
        )

    def of_cases(self, ids: Collection[str]) -> "ScoreMatrix":
        """Only these cases, in the present order."""
        wanted = set(ids)
        return self.take(np.flatnonzero([id in wanted for id in self.ids]))

    def of_metrics(self, names: Collection[str]) -> "ScoreMatrix":
        rows = [row for name, row in self.rows.items() if name in names]
        metrics = tuple(self.metrics[row] for row in rows)
        return replace(
            self, metrics=metrics, values=self.values[:, rows], statuses=self.statuses[:, rows]
        )

    def joined(self, others: Iterable["ScoreMatrix"]) -> "ScoreMatrix":
        """These runs, followed by further runs of the same cases."""
        every = [self, *others]
        return replace(
            self,
            values=np.concatenate([each.values for each in every]),
            statuses=np.concatenate([each.statuses for each in every]),
        )

    def averaged(self) -> "ScoreMatrix":
        """A single run that holds each case's mean score, for runs that are not independent."""
        counts = (self.statuses == SCORED).sum(axis=0, keepdims=True)
        means = np.nansum(self.values, axis=0, keepdims=True) / np.maximum(counts, 1)
        statuses = np.where(counts, SCORED, self.statuses[:1]).astype(np.int8)
        return replace(self, values=np.where(counts, means, np.nan), statuses=statuses)

    def with_scores(self, runs: Sequence[Mapping[str, Sequence[Score]]]) -> "ScoreMatrix":
        """The same cases and metrics in other runs. A metric that a run lacks is not applicable."""
        shape = len(runs), len(self.metrics), len(self.ids)
        values, statuses = np.full(shape, np.nan), np.full(shape, NOT_APPLICABLE, dtype=np.int8)
        for run, scores in enumerate(runs):
            for name, row in self.rows.items():
                if name in scores:
                    values[run, row] = np.array([s.value for s in scores[name]], dtype=np.float64)
                    statuses[run, row] = [STATUS_CODES[score.status] for score in scores[name]]
        return replace(self, values=values, statuses=statuses)

    def with_completion(self, healthy: "ScoreMatrix") -> "ScoreMatrix":
        """Adds the metric `completed_cases`: 1 where a case has every score that it usually has.

        "Usually" means in most of the `healthy` runs. Without this metric, a case that turns
        `not_applicable` would drop out of the means unnoticed.
        """
        own = [row for name, row in self.rows.items() if name != COMPLETED_CASES]
        usual = healthy.statuses[:, [healthy.rows[self.metrics[row].name] for row in own]]
        expected = (usual == SCORED).sum(axis=0) > (usual == NOT_APPLICABLE).sum(axis=0)
        statuses = self.statuses[:, own]
        lapsed = (statuses == NOT_APPLICABLE) & expected
        if RIGHT_REFUSAL_RATE in self.rows:  # A right refusal has no claims to score.
            row = [self.rows[RIGHT_REFUSAL_RATE]]
            lapsed &= (self.values[:, row] != 1) & (self.statuses[:, row] != JUDGE_FAILED)
        lost = (statuses == APP_FAILED) | lapsed
        completed = ~lost.any(axis=1, keepdims=True)
        return replace(
            self,
            metrics=(*(self.metrics[row] for row in own), _COMPLETED),
            values=np.concatenate([self.values[:, own], completed], axis=1),
            statuses=np.concatenate([statuses, np.full(completed.shape, SCORED, np.int8)], axis=1),
        )


def empty_matrix(
    metrics: Iterable[MetricInfo],
    ids: Sequence[str],
    segments: Sequence[str | None],
    weights: Sequence[float | None],
    clusters: Clusters | None = None,
) -> ScoreMatrix:
    """A matrix of these cases and metrics with no runs. `with_scores` adds runs."""
    infos = tuple(metrics)
    shape = 0, len(infos), len(ids)
    return ScoreMatrix(
        infos,
        np.array(ids, dtype=object),
        np.array(segments, dtype=object),
        np.array([1.0 if weight is None else weight for weight in weights], dtype=np.float64),
        np.empty(shape),
        np.empty(shape, dtype=np.int8),
        clusters,
    )


def ratio_or_zero(top: Floats, bottom: Floats) -> Floats:
    """`top / bottom`, or 0 where there is nothing to divide by."""
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom > ROUNDING**2)
