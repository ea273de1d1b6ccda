"""Events, and projects whose rules act on them."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from doryang.actions import Alert, event_of, raise_events
from doryang.actions.store import recent_events
from doryang.project import Project


def project_with(settings):
    Path("doryang.toml").write_text(settings, encoding="utf-8")
    return Project.open()


def fall(id="a", change="opened", *, hours_ago=0, onset_hours=3, **fields):
    at = datetime.now(UTC) - timedelta(hours=hours_ago)
    usual = {
        "message": "faithfulness fell in legal.",
        "metric": "faithfulness",
        "dimension": "segment",
        "segment": "legal",
        "drop": 0.3,
        "before": 0.9,
        "after": 0.6,
    }
    alert = Alert(id=id, at=at, since=at - timedelta(hours=onset_hours), **usual | fields)
    return event_of(alert, change, at)


def happen(project, *events, through=raise_events):
    with project.database.transaction() as connection:
        through(connection, project.settings, events)


def tasks(project):
    """Those of the oldest event first."""
    return [task for each in recent_events(project.database, 100)[::-1] for task in each.tasks]
