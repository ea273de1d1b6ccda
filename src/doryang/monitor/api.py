"""Look for drops in each segment, and read and close alerts."""

import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import polars as pl

from doryang.actions import (
    Alert,
    Monitoring,
    RuleReplay,
    all_events,
    check_conditions,
    event_of,
    replay_rules,
)
from doryang.files import Rows, describe, plain
from doryang.metrics import percentile_metric, refuse_percentiles
from doryang.monitor import store as alerts
from doryang.monitor.alerts import changes
from doryang.monitor.columns import Columns, dimension_column
from doryang.monitor.history import read_history
from doryang.monitor.live import check_now, watched
from doryang.monitor.live_drops import stray_notes
from doryang.monitor.replay import replay
from doryang.project import Location, Project
from doryang.records.errors import InputError
from doryang.runs import Names, imported_metrics, listed_names
from doryang.samples import SEGMENT


def replay_monitor(
    rows: Rows,
    *,
    by: str | Sequence[str] | None = None,
    metrics: Names = None,
    lower_is_better: Names = None,
    since: datetime | None = None,
    columns: Mapping[str, str] | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> Monitoring:
    """The alerts that these scored cases would have raised, as `doryang monitor FILE` gives them.

    Columns named after Doryang's metrics are read, and those in the two lists besides. Each column
    in `by` splits the cases by itself: by default, `segment` and those of `[production]`.
    Cases before `since` are left out, so the baseline starts there. Nothing is stored or sent.
    """
    project, source = Project.open(config, store), describe(rows)
    asked = [by] if isinstance(by, str) else list(by or ())
    wanted = asked or [SEGMENT, *project.settings.production.segments]
    own = imported_metrics(listed_names(metrics), listed_names(lower_is_better))
    reading = Columns(
        project.columns(columns),
        list({plain(name): name for name in wanted}.values()),
        [*own, *project.extra_metrics],
    )
    named = (percentile_metric(each.name.casefold()) for each in own)
    refuse_percentiles((each.info for each in named if each), "monitor")
    cases = read_history(rows, reading)
    dimensions = [name for name in reading.dimensions if dimension_column(name) in cases.columns]
    absent = [name for name in reading.dimensions if asked and name not in dimensions]
    absent += [
        each.name for each in own if reading.metric(each.name) not in reading.metrics.values()
    ]
    if absent and cases.height:
        raise InputError(f"{source} has no column '{absent[0]}'. Check its spelling.")
    if not asked and len(dimensions) > 1:
        # In an export, `segment` repeats the first of the settings' dimensions.
        segment, first = (cases[dimension_column(name)] for name in dimensions[:2])
        dimensions = dimensions[1:] if segment.equals(first) else dimensions
    if since:
        start = since.replace(tzinfo=since.tzinfo or UTC)
        cases = cases.filter(pl.col("time") >= start.timestamp())
    return replay(cases, list(reading.metrics.values()), dimensions, project.settings.monitor)


def check_monitor(*, config: Location | None = None, store: Location | None = None) -> Monitoring:
    """Check the stored traffic now and give the open alerts, as `doryang monitor` does."""
    project = Project.open(config, store)
    if not project.open_database(create=False).exists:
        note = "No traffic is stored. Run `doryang serve`, or give a file of scores."
        return Monitoring(alerts=(), series=0, ready=0, notes=(note,))
    alerts, series = check_now(project), watched(project).series
    ready = sum(each.ready for each in series)
    notes = tuple(stray_notes(project.database, time.time()))
    return Monitoring(alerts=tuple(alerts), series=len(series), ready=ready, notes=notes)


def try_actions(
    history: Location | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> RuleReplay:
    """What the rules would do on a file of scored history, or on the stored events.

    Nothing is sent, run or stored, and no secret is needed.
    """
    project = Project.open(config, store)
    check_conditions(project)
    if history is None:
        return replay_rules(project.settings, all_events(project.open_database(create=False)))

    alerts = replay_monitor(history, columns=columns, config=config).alerts
    events = [event_of(alert, "opened", alert.at) for alert in alerts]
    events += [event_of(alert, "resolved", alert.resolved) for alert in alerts if alert.resolved]
    return replay_rules(project.settings, events)


def list_alerts(
    *, all: bool = False, config: Location | None = None, store: Location | None = None
) -> list[Alert]:
    """The open alerts, or all, newest first."""
    database = Project.open(config, store).open_database(create=False)
    return alerts.stored_alerts(database, resolved=None if all else False)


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
