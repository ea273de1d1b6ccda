"""Alerts on live traffic."""

from doryang.actions.records import Alert
from doryang.production.alerts import changes
from doryang.project import Location, Project
from doryang.store import alerts


def list_alerts(
    *, all: bool = False, config: Location | None = None, store: Location | None = None
) -> list[Alert]:
    """The open alerts, or all, newest first."""
    database = Project.open(config, store).open_database(create=False)
    return alerts.list_alerts(database, resolved=None if all else False)


def load_alert(id: str, *, config: Location | None = None, store: Location | None = None) -> Alert:
    """One alert, open or resolved."""
    with Project.open(config, store).open_database(create=False).transaction() as connection:
        return changes.known_alert(connection, id)


def acknowledge_alert(
    id: str, *, config: Location | None = None, store: Location | None = None
) -> Alert:
    """Say that someone is on it. It stays open until its cause ends."""
    return changes.acknowledge(Project.open(config, store), id)


def resolve_alert(
    id: str, *, config: Location | None = None, store: Location | None = None
) -> Alert:
    """Close an alert by hand. For a drop, the new level becomes the baseline."""
    return changes.accept(Project.open(config, store), id)
