"""The pages of alerts, and of scores by segment over time."""

import math
import time

from fastapi import APIRouter, HTTPException, Request, Response
from msgspec import Struct
from msgspec.structs import asdict

from doryang.actions import Alert
from doryang.ingest import segment_trend, trends
from doryang.monitor import alerts, views
from doryang.monitor.charts import TimeAxis, ValueAxis, with_value_axes
from doryang.monitor.store import read_monitor_status, stored_alerts
from doryang.records.errors import InputError
from doryang.render import links
from doryang.samples import (
    ALL,
    DAY,
    HOUR,
    RECENT_PERIODS,
    ReportPeriod,
    current_setup,
    oldest_sample_time,
    read_period,
    stored_scorers,
)
from doryang.store import Database
from doryang.web.access import Administering, Reading
from doryang.web.pages import Context, PageNumber, Served, check_known, page, read_query

_MOST_RESOLVED = 50
_STEPS_BEFORE, _STEPS_AFTER, _MOST_STEPS = 21, 7, 120


_SEGMENTS_A_PAGE = 25

router = APIRouter()


@router.get("/alerts")
def alerts_page(request: Request, caller: Reading, served: Served) -> Response:
    return page(
        request,
        "served/alerts.html",
        open=stored_alerts(served.database),
        resolved=stored_alerts(served.database, resolved=True, limit=_MOST_RESOLVED),
        watched=read_monitor_status(served.project),
        words=views,
    )


@router.get("/alerts/{id}")
def alert_page(request: Request, id: str, caller: Reading, served: Served) -> Response:
    found = _alert_or_404(served.database, id)
    return page(
        request,
        "served/alert.html",
        alert=found,
        details=alerts.alert_details(served.database, found),
        chart=_chart(served.database, found),
        words=views,
    )


@router.post("/alerts/{id}/acknowledge")
def acknowledge(id: str, caller: Administering, served: Served) -> dict[str, str]:
    alerts.acknowledge(served.project, _alert_or_404(served.database, id).id)
    return {"message": "Acknowledged."}


def _alert_or_404(database: Database, id: str) -> Alert:
    try:
        with database.transaction() as connection:
            return alerts.require_alert(connection, id)
    except InputError as error:
        raise HTTPException(404, str(error)) from None


def _chart(database: Database, alert: Alert) -> dict[str, object] | None:
    setup = current_setup(database)
    metric = next((m for m in (setup.metrics if setup else ()) if m.name == alert.metric), None)
    if metric is None:
        return None
    period = _period_around(alert)
    own = segment_trend(database, metric, alert.dimension or ALL, alert.segment or ALL, period)
    if not own.points:
        return None
    whole = segment_trend(database, metric, ALL, ALL, period)
    axis = TimeAxis(period)
    frame = ValueAxis(axis, [own, whole])
    onset = 100 * (alert.since.timestamp() - period.since) / (period.until - period.since)
    return {"axis": axis, "frame": frame, "own": own, "whole": whole, "onset": round(onset, 2)}


def _period_around(alert: Alert) -> ReportPeriod:
    """The period of an alert's chart: by the hour if the drop is recent and has many scores."""
    onset, end = (
        alert.since.timestamp(),
        alert.resolved.timestamp() if alert.resolved else time.time(),
    )
    hours = max((alert.at - alert.since).total_seconds() / HOUR, 1)
    step = HOUR if end - onset < DAY and alert.scores >= 10 * hours else DAY
    since = (onset // step - _STEPS_BEFORE) * step
    until = min(end + _STEPS_AFTER * step, max(time.time(), onset + 1))
    return ReportPeriod("", since, step, min(math.ceil((until - since) / step), _MOST_STEPS))


class _ScoresQuery(Struct, frozen=True):
    period: str | None = None
    metric: str | None = None
    dimension: str | None = None
    page: PageNumber = 1


@router.get("/scores")
def scores_page(request: Request, caller: Reading, served: Served) -> Response:
    query, database = read_query(request, _ScoresQuery), served.database
    setup, dimensions = current_setup(database), trends.dimensions(served.project)
    check_known("metric", query.metric, list(setup.scorers) if setup else [])
    check_known("dimension", query.dimension, dimensions)
    period = read_period(query.period, time.time()) if query.period else _fitting_period(served)
    axis, overall = TimeAxis(period), trends.overall_trends(database, setup, period)
    dimension = query.dimension or next(iter(dimensions), None)
    context: dict[str, object] = {
        "axis": axis,
        "periods": list(dict.fromkeys([*RECENT_PERIODS, period.name])),
        "asked_metric": query.metric,
        "dimensions": dimensions,
        "dimension": dimension,
        "cards": with_value_axes(axis, overall),
    }
    if overall:
        whole = min(overall, key=lambda each: (each.metric.name != query.metric, not each.points))
        context |= {
            "whole": whole,
            "whole_frame": ValueAxis(axis, [whole]),
            "breaks": trends.scorer_changes(whole, stored_scorers(database)),
        }
        if dimension:
            context |= _by_segment(served, query, axis, whole, dimension)
    return page(request, "served/scores.html", **context)


def _fitting_period(served: Context) -> ReportPeriod:
    """The shortest period that holds every sample, up to a month."""
    now = time.time()
    oldest = oldest_sample_time(served.database) or now
    periods = [read_period(name, now) for name in ("24h", "7d", "30d")]
    return next((period for period in periods if period.since <= oldest), periods[-1])


def _by_segment(
    served: Context, query: _ScoresQuery, axis: TimeAxis, whole: trends.Trend, dimension: str
) -> dict[str, object]:
    end = query.page * _SEGMENTS_A_PAGE
    segments, count = trends.segment_series(
        served.database, whole, dimension, axis.period, slice(end - _SEGMENTS_A_PAGE, end)
    )

    def link_to_page(by: int) -> str:
        return links.to("/scores", **asdict(query) | {"page": query.page + by}) + "#segments"

    return {
        "segments": segments,
        "frame": ValueAxis(axis, [whole, *segments]),
        "back": query.page > 1 and link_to_page(-1),
        "onward": end < count and link_to_page(1),
    }
