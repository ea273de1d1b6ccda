"""The state of production as Prometheus gauges, whose names start with `doryang_`.

"The last 24 hours" are the running hour and the 23 before it. All traffic has an empty `dimension`
and `segment`. A server that is down cannot say so: let Prometheus alert on `up == 0`, and on
`time() - doryang_last_check_timestamp_seconds > 600`.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import get_args

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from doryang.actions import AlertKind, pending_deliveries
from doryang.ingest import traffic_counts
from doryang.monitor import last_arrival, read_monitor_status, stored_alerts
from doryang.project import Project
from doryang.samples import (
    Total,
    backlog,
    count_samples_between,
    current_setup,
    hourly_totals,
    read_period,
    scoring_failure,
    spending_on,
    weighted_moments,
)
from doryang.store import Database

_Values = Mapping[tuple[str, ...], float]
_SERIES = ("metric", "dimension", "segment")


class Gauges(Collector):
    """Read from the store at each scrape, so every server on one store gives the same."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def collect(self) -> Iterator[GaugeMetricFamily]:
        database, now = self._project.database, time.time()
        yield from _traffic(database, now)
        yield from _scoring(self._project, now)
        yield from _scores(database, now)
        kinds = Counter(alert.kind for alert in stored_alerts(database))
        by_kind: _Values = {(kind,): kinds[kind] for kind in get_args(AlertKind)}
        yield _labelled("open_alerts", "Alerts that are not resolved.", ["kind"], by_kind)
        pending = pending_deliveries(database)
        yield _gauge("pending_deliveries", "Messages and commands that wait.", pending)
        checked = read_monitor_status(self._project).checked
        yield _gauge(
            "last_check_timestamp_seconds",
            "When the monitor last ran.",
            checked.timestamp() if checked else 0,
        )


def _traffic(database: Database, now: float) -> Iterator[GaugeMetricFamily]:
    day, seen = read_period("24h", now), Counter[tuple[str, ...]]()
    seen["", ""] = 0
    for count in traffic_counts(database, day.since):
        seen[count.dimension, count.segment] += count.exchanges
    yield _labelled("queries", "Seen in the last 24 hours, sampled or not.", _SERIES[1:], seen)
    kept = count_samples_between(database, day.since, day.until)
    yield _gauge("samples", "Kept of the last 24 hours.", kept)
    last = last_arrival(database) or 0
    yield _gauge("last_traffic_timestamp_seconds", "When traffic last came in.", last)


def _scoring(project: Project, now: float) -> Iterator[GaugeMetricFamily]:
    database, budget = project.database, project.settings.production.daily_budget
    spent = spending_on(database, datetime.fromtimestamp(now, UTC))
    yield _gauge("backlog", "Samples that wait to be scored.", backlog(database))
    failing = scoring_failure(database) is not None
    yield _gauge("scoring_trouble", "1 if the last attempt to score failed.", failing)
    yield _gauge("spent_today_dollars", "Spent on judging today (UTC).", spent.dollars)
    yield _gauge("daily_budget_dollars", "The most that may be spent in a day.", budget)
    yield _gauge("passed_over_today", "Samples that the budget did not reach.", spent.passed_over)


def _scores(database: Database, now: float) -> Iterator[GaugeMetricFamily]:
    setup, series = current_setup(database), defaultdict[tuple[str, ...], list[Total]](list)
    since, until = read_period("24h", now).bounds()
    for total in hourly_totals(database, since, until=until):
        if setup and total.scorer == setup.scorers.get(total.metric):
            series[total.metric, total.dimension, total.segment].append(total)
    counts = {name: sum(total.scored for total in own) for name, own in series.items()}
    means = {name: weighted_moments(own)[0] for name, own in series.items() if counts[name]}
    failed = {name: sum(total.judge_failed for total in own) for name, own in series.items()}
    yield _labelled("score_mean", "Weighted, over the last 24 hours.", _SERIES, means)
    yield _labelled("scores", "How many scores the mean is of.", _SERIES, counts)
    yield _labelled("judge_failures", "Missing from the mean.", _SERIES, failed)


def _gauge(name: str, meaning: str, value: float) -> GaugeMetricFamily:
    return _labelled(name, meaning, [], {(): value})


def _labelled(name: str, meaning: str, labels: Sequence[str], values: _Values) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"doryang_{name}", meaning, labels=labels)
    for own, value in values.items():
        family.add_metric(own, value)
    return family
