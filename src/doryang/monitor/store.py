"""Queries for alerts, the state that the monitor keeps between checks, and recent traffic."""

from datetime import datetime
from typing import TypeVar

import msgspec
from sqlalchemy import Connection, func, select

from doryang.actions import Alert
from doryang.monitor.records import (
    MonitorStatus,
    Watched,
)
from doryang.project import Project
from doryang.store import Database, insert_rows, to_json
from doryang.store.schema import alerts, monitor_state, scoring_queue, traffic

Saved = TypeVar("Saved")

_decode = msgspec.json.Decoder(Alert).decode


def stored_alerts(
    database: Database, *, resolved: bool | None = False, limit: int | None = None
) -> list[Alert]:
    """Newest first: the open ones, the resolved ones, or with `None` all."""
    with database.transaction() as connection:
        return read_alerts(connection, resolved=resolved, limit=limit)


def read_alerts(
    connection: Connection, *, resolved: bool | None = False, limit: int | None = None
) -> list[Alert]:
    query = select(alerts.c.body).order_by(alerts.c.at.desc(), alerts.c.id).limit(limit)
    if resolved is not None:
        ended = alerts.c.resolved
        query = query.where(ended.is_not(None) if resolved else ended.is_(None))
    return [_decode(body) for body in connection.scalars(query)]


def find_alert(connection: Connection, id: str) -> Alert | None:
    body = connection.scalar(select(alerts.c.body).filter_by(id=id))
    return _decode(body) if body else None


def save_alert(connection: Connection, alert: Alert) -> None:
    resolved = alert.resolved.timestamp() if alert.resolved else None
    insert_rows(connection, alerts, [(alert.id, alert.at.timestamp(), resolved, to_json(alert))])


def read_state(connection: Connection, name: str, shape: type[Saved]) -> Saved | None:
    body = connection.scalar(select(monitor_state.c.body).filter_by(name=name))
    return msgspec.json.decode(body, type=shape) if body else None


def save_state(connection: Connection, name: str, state: object) -> None:
    insert_rows(connection, monitor_state, [(name, to_json(state))])


def read_monitor_status(project: Project) -> MonitorStatus:
    with project.database.transaction() as connection:
        series = read_state(connection, "watched", list[Watched]) or []
        return MonitorStatus(read_state(connection, "checked", datetime), series)


def last_arrival(database: Database) -> float | None:
    """When traffic last came in, whatever time its cases give."""
    with database.transaction() as connection:
        last: float | None = connection.scalar(select(func.max(traffic.c.updated)))
    return last


def first_traffic(database: Database, since: float) -> float | None:
    with database.transaction() as connection:
        query = select(func.min(traffic.c.hour)).where(traffic.c.hour >= since)
        first: float | None = connection.scalar(query)
    return first


def earliest_due(database: Database) -> float | None:
    """Since when the sample that has waited longest could have been scored."""
    query = select(func.min(scoring_queue.c.due))
    with database.transaction() as connection:
        dues = [connection.scalar(query.filter_by(admitted=each)) for each in (True, False)]
    return min((due for due in dues if due is not None), default=None)
