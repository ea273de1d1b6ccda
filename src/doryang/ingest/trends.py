"""Each metric over time, in all traffic and by segment, from the stored totals."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct

from doryang.project import Project
from doryang.records.runs import Fingerprint, MetricInfo
from doryang.records.scores import Summary
from doryang.runs import scorer_differences
from doryang.samples import (
    DAY,
    SEGMENT,
    Period,
    Setup,
    Total,
    daily_totals,
    hourly_totals,
    scored_dimensions,
    weighted_moments,
)
from doryang.stats import interval_around
from doryang.store import Database


class TrendPoint(Struct, frozen=True):
    start: float
    ruler: int
    mean: float
    summary: Summary


class Break(Struct, frozen=True):
    start: float
    differences: list[str]


class Trend(Struct, frozen=True):
    metric: MetricInfo
    segment: str
    """Empty for all traffic."""
    ruler: int
    summary: Summary
    """Of the whole period, by `ruler` alone."""
    points: list[TrendPoint]

    def counts(self) -> Counter[float]:
        counts = Counter[float]()
        for point in self.points:
            counts[point.start] += point.summary.scored
        return counts

    def gap_to(self, whole: "Trend") -> float | None:
        """The difference of the means, where this interval is wholly worse than the other."""
        own, other = self.summary, whole.summary
        below, above = (own, other) if self.metric.higher_is_better else (other, own)
        if below.high is None or above.low is None or below.high >= above.low:
            return None
        return (own.mean or 0) - (other.mean or 0)


def dimensions(project: Project) -> list[str]:
    """Those in which something is scored, in the order of the settings."""
    scored, named = scored_dimensions(project.database), project.settings.production.segments
    ordered = dict.fromkeys([*named, *(name for name in scored if name != SEGMENT), SEGMENT])
    return [name for name in ordered if name in scored]


def overall_series(database: Database, setup: Setup | None, period: Period) -> list[Trend]:
    """Of each metric that is scored today and has scores in the period, by its newest ruler."""
    if setup is None:
        return []
    totals, found = _totals(database, period, None, ""), []
    for metric in setup.metrics:
        if own := [total for total in totals if total.metric == metric.name]:
            today = setup.rulers[metric.name]
            newest = max(own, key=lambda t: (t.scored > 0, t.ruler == today, t.start, t.ruler))
            found.append(_series(metric, "", newest.ruler, own))
    return found


def segment_series(
    database: Database, whole: Trend, dimension: str, period: Period, shown: slice
) -> tuple[list[Trend], int]:
    """Some of the segments, worst first, and how many there are."""
    metric, by_segment = whole.metric, defaultdict(list)
    for total in _totals(database, period, metric.name, dimension):
        by_segment[total.segment].append(total)

    def rank(segment: str) -> tuple[bool, float, str]:
        own = [total for total in by_segment[segment] if total.ruler == whole.ruler]
        mean = summary_of(metric, own).mean
        return mean is None, (mean or 0) * (1 if metric.higher_is_better else -1), segment

    names = sorted(by_segment, key=rank)[shown]
    return [_series(metric, name, whole.ruler, by_segment[name]) for name in names], len(by_segment)


def one_series(
    database: Database, metric: MetricInfo, dimension: str, segment: str, period: Period
) -> Trend:
    """Its summary is by the newest ruler."""
    totals = _totals(database, period, metric.name, dimension, segment)
    return _series(metric, segment, totals[-1].ruler if totals else 0, totals)


def scorer_changes(series: Trend, rulers: Mapping[int, Fingerprint]) -> list[Break]:
    """Wherever a ruler scores that did not in the hour or day before."""
    in_use = defaultdict(list)
    for point in series.points:
        in_use[point.start].append(point.ruler)
    breaks, before = [], [point.ruler for point in series.points[:1]]
    for start, now in in_use.items():
        if new := [ruler for ruler in now if ruler not in before]:
            breaks.append(Break(start, scorer_differences(rulers[before[-1]], rulers[new[-1]])))
        before = [ruler for ruler in before if ruler in now] + new
    return breaks


def summary_of(metric: MetricInfo, totals: Sequence[Total]) -> Summary:
    """As a run's summary, but taking it that scores spread alike whatever their weight."""
    scored = skipped = app_failed = judge_failed = 0
    weight = squared_weights = 0.0
    for total in totals:
        scored += total.scored
        skipped += total.not_applicable
        app_failed += total.app_failed
        judge_failed += total.judge_failed
        weight += total.weight
        squared_weights += total.squared_weights
    counts = scored, scored + skipped + app_failed + judge_failed, skipped, app_failed, judge_failed
    if not scored:
        return Summary(None, None, None, *counts)
    low, high = metric.bounds
    mean, variance = weighted_moments(totals)
    mean = min(max(mean, low), high)
    spread = variance / (high - low) ** 2
    unevenness = scored * squared_weights / weight**2
    seen = scored * unevenness * spread
    return Summary(*interval_around(mean, scored, seen, unevenness, metric.bounds), *counts)


def _series(metric: MetricInfo, segment: str, ruler: int, totals: Sequence[Total]) -> Trend:
    points = [
        TrendPoint(total.start, total.ruler, summary.mean, summary)
        for total in totals
        if (summary := summary_of(metric, [total])).mean is not None
    ]
    whole = summary_of(metric, [total for total in totals if total.ruler == ruler])
    return Trend(metric, segment, ruler, whole, points)


def _totals(
    database: Database,
    period: Period,
    metric: str | None,
    dimension: str,
    segment: str | None = None,
) -> list[Total]:
    since, until = period.bounds()
    read = daily_totals if period.step == DAY else hourly_totals
    return read(database, since, until=until, metric=metric, dimension=dimension, segment=segment)
