"""What the pages show of production: each metric over time, and the day's activity."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct

from doryang.ingest.store import traffic_counts
from doryang.project import Project
from doryang.records.runs import Fingerprint, MetricInfo
from doryang.records.scores import Summary
from doryang.runs import scorer_differences
from doryang.samples import (
    ALL,
    DAY,
    SEGMENT,
    ReportPeriod,
    ScoringFailure,
    ScoringSetup,
    Spending,
    Total,
    backlog,
    count_samples_between,
    daily_totals,
    hourly_totals,
    oldest_sample_time,
    scored_dimensions,
    scoring_failure,
    spending_on,
    weighted_moments,
)
from doryang.stats import mean_interval_from_sums
from doryang.store import Database


class TrendPoint(Struct, frozen=True):
    """One hour or day, by one scorer."""

    start: float
    scorer: int
    mean: float
    summary: Summary


class Trend(Struct, frozen=True):
    """One metric in one segment over a period, from the stored totals."""

    metric: MetricInfo
    segment: str
    """Empty for all traffic."""
    scorer: int
    """The key of the scorer that `summary` is for."""
    summary: Summary
    """Of the whole period. Scores of other scorers are left out."""
    points: list[TrendPoint]

    def counts(self) -> Counter[float]:
        """The number of scores in each hour or day, by its start."""
        counts = Counter[float]()
        for point in self.points:
            counts[point.start] += point.summary.scored
        return counts

    def gap_to(self, whole: "Trend") -> float | None:
        """The difference of the means, if this trend's whole interval is worse than the other's."""
        own, other = self.summary, whole.summary
        below, above = (own, other) if self.metric.higher_is_better else (other, own)
        if below.high is None or above.low is None or below.high >= above.low:
            return None
        return (own.mean or 0) - (other.mean or 0)


class ScorerChange(Struct, frozen=True):
    start: float
    differences: list[str]


class Activity(Struct, frozen=True, kw_only=True):
    """What came in on one day, and how scoring keeps up with it."""

    started: bool
    """Whether any traffic has ever come in."""
    by_day: Counter[float]
    """The number of exchanges of each day, by its start."""
    seen: int
    kept: int
    waiting: int
    spent: Spending
    judge_failed: int
    failure: ScoringFailure | None


def overall_trends(
    database: Database, setup: ScoringSetup | None, period: ReportPeriod
) -> list[Trend]:
    """The trend in all traffic of each current metric that has scores, by its newest scorer."""
    if setup is None:
        return []
    totals, found = _totals(database, period, None, ""), []
    for metric in setup.metrics:
        if own := [total for total in totals if total.metric == metric.name]:
            current = setup.scorers[metric.name]
            newest = max(own, key=lambda t: (t.scored > 0, t.scorer == current, t.start, t.scorer))
            found.append(_trend(metric, "", newest.scorer, own))
    return found


def segment_series(
    database: Database, whole: Trend, dimension: str, period: ReportPeriod, shown: slice
) -> tuple[list[Trend], int]:
    """The trends of the `shown` segments, worst first, and the number of all segments."""
    metric, by_segment = whole.metric, defaultdict(list)
    for total in _totals(database, period, metric.name, dimension):
        by_segment[total.segment].append(total)

    def rank(segment: str) -> tuple[bool, float, str]:
        own = [total for total in by_segment[segment] if total.scorer == whole.scorer]
        mean = summary_of(metric, own).mean
        return mean is None, (mean or 0) * (1 if metric.higher_is_better else -1), segment

    names = sorted(by_segment, key=rank)[shown]
    return [_trend(metric, name, whole.scorer, by_segment[name]) for name in names], len(by_segment)


def segment_trend(
    database: Database, metric: MetricInfo, dimension: str, segment: str, period: ReportPeriod
) -> Trend:
    """The trend of one metric in one segment. Its summary is by the newest scorer."""
    totals = _totals(database, period, metric.name, dimension, segment)
    return _trend(metric, segment, totals[-1].scorer if totals else 0, totals)


def scorer_changes(series: Trend, scorers: Mapping[int, Fingerprint]) -> list[ScorerChange]:
    """Each hour or day with a scorer that the one before did not have, and what differs."""
    in_use = defaultdict(list)
    for point in series.points:
        in_use[point.start].append(point.scorer)
    changes, before = [], [point.scorer for point in series.points[:1]]
    for start, now in in_use.items():
        if new := [key for key in now if key not in before]:
            changes.append(
                ScorerChange(start, scorer_differences(scorers[before[-1]], scorers[new[-1]]))
            )
        before = [key for key in before if key in now] + new
    return changes


def dimensions(project: Project) -> list[str]:
    """The dimensions in which something is scored, in the order of the settings."""
    scored, named = scored_dimensions(project.database), project.settings.production.segments
    ordered = dict.fromkeys([*named, *(name for name in scored if name != SEGMENT), SEGMENT])
    return [name for name in ordered if name in scored]


def summary_of(metric: MetricInfo, totals: Sequence[Total]) -> Summary:
    """Like a run's summary. The interval assumes that scores vary alike at every weight."""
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
    return Summary(*mean_interval_from_sums(mean, scored, seen, unevenness, metric.bounds), *counts)


def activity_on(database: Database, day: ReportPeriod, since: float) -> Activity:
    """The activity on `day`, with the traffic of each day from `since` on."""
    by_day = Counter[float]()
    for count in traffic_counts(database, since, ALL):
        by_day[count.hour // DAY * DAY] += count.exchanges
    start, end = day.bounds()
    totals = daily_totals(database, start, until=end, dimension=ALL)
    return Activity(
        started=bool(by_day) or oldest_sample_time(database) is not None,
        by_day=by_day,
        seen=by_day[day.since],
        kept=count_samples_between(database, day.since, day.until),
        waiting=backlog(database),
        spent=spending_on(database, start),
        judge_failed=sum(total.judge_failed for total in totals),
        failure=scoring_failure(database),
    )


def _trend(metric: MetricInfo, segment: str, scorer: int, totals: Sequence[Total]) -> Trend:
    points = [
        TrendPoint(total.start, total.scorer, summary.mean, summary)
        for total in totals
        if (summary := summary_of(metric, [total])).mean is not None
    ]
    whole = summary_of(metric, [total for total in totals if total.scorer == scorer])
    return Trend(metric, segment, scorer, whole, points)


def _totals(
    database: Database,
    period: ReportPeriod,
    metric: str | None,
    dimension: str,
    segment: str | None = None,
) -> list[Total]:
    since, until = period.bounds()
    read = daily_totals if period.step == DAY else hourly_totals
    return read(database, since, until=until, metric=metric, dimension=dimension, segment=segment)
