"""An alert's opening, acknowledgement and resolution, each stored together with its event."""

from datetime import UTC, datetime

from msgspec.structs import replace
from sqlalchemy import Connection

from doryang.actions import Alert, Change, Resolution, event_of, raise_events, revise_open_events
from doryang.monitor.store import find_alert, save_alert
from doryang.project import Project
from doryang.records.errors import InputError
from doryang.records.settings import Settings


def open_alert(connection: Connection, settings: Settings, alert: Alert) -> None:
    _record(connection, settings, alert, "opened", alert.at)


def revise_alert(connection: Connection, settings: Settings, newer: Alert) -> None:
    """Further scores may show a larger drop, for which another rule is declared."""
    stored = known_alert(connection, newer.id)
    if not stored.resolved:
        alert = replace(newer, at=stored.at, acknowledged=stored.acknowledged)
        save_alert(connection, alert)
        revise_open_events(connection, settings, [event_of(alert, "opened", newer.at)])


def close_alert(
    connection: Connection, settings: Settings, id: str, time: datetime, why: Resolution
) -> Alert:
    """One that is resolved already stays as it is."""
    alert = known_alert(connection, id)
    if not alert.resolved:
        time = max(time, alert.at)
        alert = replace(alert, resolved=time, resolution=why)
        _record(connection, settings, alert, "resolved", time)
    return alert


def acknowledge(project: Project, id: str) -> Alert:
    """Nothing changes for one that is acknowledged or resolved already."""
    with project.open_database(create=False).exclusive("alerts") as connection:
        alert = known_alert(connection, id)
        if not (alert.acknowledged or alert.resolved):
            now = datetime.now(UTC)
            alert = replace(alert, acknowledged=now)
            _record(connection, project.settings, alert, "acknowledged", now)
    return alert


def accept(project: Project, id: str) -> Alert:
    """Resolve by hand. The monitor reads from the alert that its level is the new normal."""
    with project.open_database(create=False).exclusive("alerts") as connection:
        return close_alert(connection, project.settings, id, datetime.now(UTC), "accepted")


def known_alert(connection: Connection, id: str) -> Alert:
    alert = find_alert(connection, id) if id.isprintable() else None
    if alert is None:
        raise InputError(f"There is no alert {id[:80]!r}. `doryang alerts list --all` lists them.")
    return alert


def _record(
    connection: Connection, settings: Settings, alert: Alert, change: Change, time: datetime
) -> None:
    save_alert(connection, alert)
    raise_events(connection, settings, [event_of(alert, change, time)])
