"""The list of alerts, and one in full."""

import math
import time

from fastapi import APIRouter, HTTPException, Request, Response

from doryang.actions import Alert
from doryang.ingest import one_series
from doryang.monitor import wording as alert_wording
from doryang.monitor.alerts import changes
from doryang.monitor.alerts.details import alert_details
from doryang.monitor.html_trends import Frame, TimeAxis
from doryang.monitor.live import watched
from doryang.monitor.store import stored_alerts
from doryang.records.errors import InputError
from doryang.samples import ALL, DAY, HOUR, Period, current_setup
from doryang.store import Database
from doryang.web.access import Administering, Reading
from doryang.web.pages import Served, page

_MOST_RESOLVED = 50
_STEPS_BEFORE, _STEPS_AFTER, _MOST_STEPS = 21, 7, 120

router = APIRouter()


@router.get("/alerts")
def alerts(request: Request, caller: Reading, served: Served) -> Response:
    return page(
        request,
        "served/alerts.html",
        open=stored_alerts(served.database),
        resolved=stored_alerts(served.database, resolved=True, limit=_MOST_RESOLVED),
        watched=watched(served.project),
        words=alert_wording,
    )


@router.get("/alerts/{id}")
def alert(request: Request, id: str, caller: Reading, served: Served) -> Response:
    found = _known(served.database, id)
    return page(
        request,
        "served/alert.html",
        alert=found,
        details=alert_details(served.database, found),
        chart=_chart(served.database, found),
        words=alert_wording,
    )


@router.post("/alerts/{id}/acknowledge")
def acknowledge(id: str, caller: Administering, served: Served) -> dict[str, str]:
    changes.acknowledge(served.project, _known(served.database, id).id)
    return {"message": "Acknowledged."}


def _known(database: Database, id: str) -> Alert:
    try:
        with database.transaction() as connection:
            return changes.known_alert(connection, id)
    except InputError as error:
        raise HTTPException(404, str(error)) from None


def _chart(database: Database, alert: Alert) -> dict[str, object] | None:
    setup = current_setup(database)
    metric = next((m for m in (setup.metrics if setup else ()) if m.name == alert.metric), None)
    if metric is None:
        return None
    period = _around(alert)
    own = one_series(database, metric, alert.dimension or ALL, alert.segment or ALL, period)
    if not own.points:
        return None
    whole = one_series(database, metric, ALL, ALL, period)
    axis = TimeAxis(period)
    frame = Frame(axis, [own, whole])
    onset = 100 * (alert.since.timestamp() - period.since) / (period.until - period.since)
    return {"axis": axis, "frame": frame, "own": own, "whole": whole, "onset": round(onset, 2)}


def _around(alert: Alert) -> Period:
    """By the hour where the drop is young and its hours are full enough to read."""
    onset, end = (
        alert.since.timestamp(),
        alert.resolved.timestamp() if alert.resolved else time.time(),
    )
    hours = max((alert.at - alert.since).total_seconds() / HOUR, 1)
    step = HOUR if end - onset < DAY and alert.scores >= 10 * hours else DAY
    since = (onset // step - _STEPS_BEFORE) * step
    until = min(end + _STEPS_AFTER * step, max(time.time(), onset + 1))
    return Period("", since, step, min(math.ceil((until - since) / step), _MOST_STEPS))
