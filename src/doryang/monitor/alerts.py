"""The life of a stored alert, and what is shown with it.

Its opening, acknowledgement and resolution are each stored in one transaction with their event, so
each happens once, whatever restarts and however many servers share the store.
"""

from datetime import UTC, datetime

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection

from doryang.actions import (
    ActionTask,
    Alert,
    Change,
    Resolution,
    event_of,
    raise_events,
    revise_open_events,
    tasks_about,
)
from doryang.monitor.store import find_alert, save_alert
from doryang.project import Project
from doryang.records.errors import InputError
from doryang.records.settings import Settings
from doryang.samples import find_sample
from doryang.store import Database


def open_alert(connection: Connection, settings: Settings, alert: Alert) -> None:
    _record(connection, settings, alert, "opened", alert.at)


def revise_alert(connection: Connection, settings: Settings, newer: Alert) -> None:
    """Update an open alert. More scores may show a larger drop, which another rule answers."""
    stored = require_alert(connection, newer.id)
    if not stored.resolved:
        alert = replace(newer, at=stored.at, acknowledged=stored.acknowledged)
        save_alert(connection, alert)
        revise_open_events(connection, settings, [event_of(alert, "opened", newer.at)])


def close_alert(
    connection: Connection, settings: Settings, id: str, time: datetime, why: Resolution
) -> Alert:
    """An alert that is resolved already stays as it is."""
    alert = require_alert(connection, id)
    if not alert.resolved:
        time = max(time, alert.at)
        alert = replace(alert, resolved=time, resolution=why)
        _record(connection, settings, alert, "resolved", time)
    return alert


def acknowledge(project: Project, id: str) -> Alert:
    """An alert that is acknowledged or resolved already stays as it is."""
    with project.open_database(create=False).exclusive("alerts") as connection:
        alert = require_alert(connection, id)
        if not (alert.acknowledged or alert.resolved):
            now = datetime.now(UTC)
            alert = replace(alert, acknowledged=now)
            _record(connection, project.settings, alert, "acknowledged", now)
    return alert


def accept(project: Project, id: str) -> Alert:
    """Resolve it by hand. At its next check, the monitor starts to learn a new usual level."""
    with project.open_database(create=False).exclusive("alerts") as connection:
        return close_alert(connection, project.settings, id, datetime.now(UTC), "accepted")


def require_alert(connection: Connection, id: str) -> Alert:
    alert = find_alert(connection, id) if id.isprintable() else None
    if alert is None:
        raise InputError(f"There is no alert {id[:80]!r}. `doryang alerts list --all` lists them.")
    return alert


def _record(
    connection: Connection, settings: Settings, alert: Alert, change: Change, time: datetime
) -> None:
    save_alert(connection, alert)
    raise_events(connection, settings, [event_of(alert, change, time)])


class WorstQuery(Struct, frozen=True):
    id: str
    question: str | None
    answer: str | None
    score: float | None


class AlertDetails(Struct, frozen=True):
    alert: Alert
    queries: list[WorstQuery]
    """Without those that have been deleted."""
    actions: list[ActionTask]


def alert_details(database: Database, alert: Alert) -> AlertDetails:
    queries = []
    for id in alert.cases:
        if found := find_sample(database, id):
            case, score = found.sample.case, found.scores.get(alert.metric or "")
            queries.append(
                WorstQuery(id, case.question, case.answer, score.value if score else None)
            )
    with database.transaction() as connection:
        return AlertDetails(alert, queries, tasks_about(connection, alert.id))
