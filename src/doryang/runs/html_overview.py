"""The figures at the top of a run's page: distributions and segments."""

from collections import Counter
from itertools import pairwise

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from doryang.records.runs import MetricInfo
from doryang.records.scores import Status, Summary
from doryang.runs.results import Results
from doryang.runs.summaries import ScoreColumn

BINS = 10
TONES = (("bad", 0.5), ("warn", 0.2))
"""The colour of a score that is further than this from the best, as a share of the scale."""
MOST_SEGMENTS = 10_000
"""Above this, a column is an id rather than a grouping, and is not summarised."""

_SHADE_STEPS = (0.03, 0.1, 0.2)
"""Gaps to the overall mean, as shares of the scale, at which a cell's shade deepens."""


class Bar(Struct, frozen=True):
    low: float
    high: float
    count: int
    tone: str


class Unscored(Struct, frozen=True):
    status: Status
    count: int
    reasons: list[tuple[str | None, int]]
    """The commonest, with their counts."""


class MetricFigure(Struct, frozen=True):
    info: MetricInfo
    summary: Summary
    bars: list[Bar]
    unscored: list[Unscored]


class SegmentCell(Struct, frozen=True):
    metric: MetricInfo
    summary: Summary
    behind: float
    """How much worse than the overall mean, as a share of the scale."""
    worst: bool

    @property
    def shade(self) -> int:
        return sum(self.behind >= step for step in _SHADE_STEPS)


class SegmentRow(Struct, frozen=True):
    label: str
    size: int
    cells: list[SegmentCell]


class SegmentTable(Struct, frozen=True):
    labels: list[str]
    """Every segment, worst first. Links name a segment by its place here."""
    rows: list[SegmentRow]
    """The first of `labels`."""
    ranked: bool
    """False where all are level."""


def bins_of(column: ScoreColumn) -> NDArray[np.intp]:
    """The bar that each case falls in, or -1 where it has no score."""
    low, high = column.metric.bounds
    # Rounded, so that 0.3 stays in its bar when it was summed as 0.29999999999999993.
    places = np.round((column.values - low) / (high - low) * BINS, 9).clip(0, BINS - 1)
    return np.where(np.isnan(places), -1, places).astype(np.intp)


def metric_figures(run: Results) -> list[MetricFigure]:
    return [
        MetricFigure(column.metric, run.metrics[name], _bars(column), _unscored(run, name))
        for name, column in run.columns.items()
    ]


def segment_table(run: Results, limit: int) -> SegmentTable:
    sizes = Counter(run.labels)
    if len(sizes) > MOST_SEGMENTS:
        return SegmentTable(list(sizes), [], ranked=False)
    ranked = run.worst_segments()
    labels = list(dict.fromkeys([*ranked, *run.segments]))
    worst_means = {
        name: run.segments[order[0]][name].mean
        for name in run.columns
        if (order := run.worst_segments(name))
    }

    def cell(column: ScoreColumn, summary: Summary) -> SegmentCell:
        name = column.metric.name
        overall = run.metrics[name].mean
        if summary.mean is None or overall is None:
            return SegmentCell(column.metric, summary, 0.0, worst=False)
        behind = column.shortfall(summary.mean) - column.shortfall(overall)
        return SegmentCell(column.metric, summary, behind, summary.mean == worst_means.get(name))

    rows = [
        SegmentRow(
            label,
            sizes[label],
            [cell(column, run.segments[label][name]) for name, column in run.columns.items()],
        )
        for label in labels[:limit]
    ]
    return SegmentTable(labels, rows, bool(ranked))


def _bars(column: ScoreColumn) -> list[Bar]:
    bins = bins_of(column)
    counts = np.bincount(bins[bins >= 0], minlength=BINS).tolist()
    edges = np.linspace(*column.metric.bounds, BINS + 1).tolist()
    return [
        Bar(
            low,
            high,
            count,
            "" if column.metric.percentile else tone(column.shortfall((low + high) / 2)),
        )
        for (low, high), count in zip(pairwise(edges), counts, strict=True)
    ]


def tone(shortfall: float) -> str:
    return next((name for name, above in TONES if shortfall > above), "")


def _unscored(run: Results, name: str) -> list[Unscored]:
    reasons: dict[Status, Counter[str | None]] = {}
    for score in run.scores[name]:
        if score.status != "scored":
            reasons.setdefault(score.status, Counter())[score.reason] += 1
    return [
        Unscored(status, counts.total(), counts.most_common(3))
        for status, counts in sorted(reasons.items())
    ]
