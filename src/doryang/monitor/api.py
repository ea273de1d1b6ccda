"""Look for drops in a file or in stored traffic, and list, acknowledge and resolve alerts."""

import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import polars as pl

from doryang.actions import Alert, RuleReplay, all_events, check_conditions, event_of, replay_rules
from doryang.files import Rows, header_key, input_name
from doryang.metrics import percentile_metric, refuse_percentiles
from doryang.monitor import alerts
from doryang.monitor.history import HistoryColumns, dimension_column, read_history
from doryang.monitor.live import check_stored_traffic, stray_notes
from doryang.monitor.records import Monitoring
from doryang.monitor.replay import replay
from doryang.monitor.store import read_monitor_status, stored_alerts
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

    Each row needs a `time` (or `timestamp`, `date`, `created_at`), in UTC unless it names a zone.
    Columns named after metrics are read as scores, and so are those in `metrics` and
    `lower_is_better`. Optional columns: `id` names the worst cases, `version` is the application's,
    and each value of `judge` (or `judged_by`) has its own usual levels. `columns` maps these fields
    to other headers.

    Each column in `by` splits the cases by itself. The default is `segment` and the `segments` of
    `[production]`. Cases before `since` are left out, so the usual level is learnt from there.
    Nothing is stored or sent. No texts are read, so an alert's `stage` needs a retrieval metric.
    """
    project = Project.open(config, store)
    asked = [by] if isinstance(by, str) else list(by or ())
    wanted = asked or [SEGMENT, *project.settings.production.segments]
    own = imported_metrics(listed_names(metrics), listed_names(lower_is_better))
    reading = HistoryColumns(
        project.columns(columns),
        list({header_key(name): name for name in wanted}.values()),
        [*own, *project.extra_metrics],
    )
    named = (percentile_metric(each.name.casefold()) for each in own)
    refuse_percentiles((each.info for each in named if each), "monitor")
    cases = read_history(rows, reading)
    dimensions = [name for name in reading.dimensions if dimension_column(name) in cases.columns]
    absent = [name for name in reading.dimensions if asked and name not in dimensions]
    found = reading.metrics.values()
    absent += [each.name for each in own if reading.metric(each.name) not in found]
    if absent and cases.height:
        raise InputError(f"{input_name(rows)} has no column '{absent[0]}'. Check its spelling.")
    if not asked and len(dimensions) > 1:
        # In an export, `segment` repeats the first of the settings' dimensions.
        segment, first = (cases[dimension_column(name)] for name in dimensions[:2])
        dimensions = dimensions[1:] if segment.equals(first) else dimensions
    if since:
        start = since.replace(tzinfo=since.tzinfo or UTC)
        cases = cases.filter(pl.col("time") >= start.timestamp())
    return replay(cases, list(found), dimensions, project.settings.monitor)


def check_monitor(*, config: Location | None = None, store: Location | None = None) -> Monitoring:
    """Check the stored traffic now and give the open alerts, as `doryang monitor` does."""
    project = Project.open(config, store)
    if not project.open_database(create=False).exists:
        note = "No traffic is stored. Run `doryang serve`, or give a file of scores."
        return Monitoring(alerts=(), series=0, ready=0, notes=(note,))
    found, series = check_stored_traffic(project), read_monitor_status(project).series
    ready = sum(each.ready for each in series)
    notes = tuple(stray_notes(project.database, time.time()))
    return Monitoring(alerts=tuple(found), series=len(series), ready=ready, notes=notes)


def try_actions(
    history: Location | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> RuleReplay:
    """What the action rules would do on a file of scored history, or on the stored events.

    The result has the `firings`, the `unmatched` events and the `unused` rules. Nothing is sent,
    run or stored, and no secret is needed.
    """
    project = Project.open(config, store)
    check_conditions(project)
    if history is None:
        return replay_rules(project.settings, all_events(project.open_database(create=False)))

    found = replay_monitor(history, columns=columns, config=config).alerts
    events = [event_of(alert, "opened", alert.at) for alert in found]
    events += [event_of(alert, "resolved", alert.resolved) for alert in found if alert.resolved]
    return replay_rules(project.settings, events)


def list_alerts(
    *, all: bool = False, config: Location | None = None, store: Location | None = None
) -> list[Alert]:
    """The open alerts, or all, newest first."""
    database = Project.open(config, store).open_database(create=False)
    return stored_alerts(database, resolved=None if all else False)


def load_alert(id: str, *, config: Location | None = None, store: Location | None = None) -> Alert:
    """One alert, open or resolved."""
    with Project.open(config, store).open_database(create=False).transaction() as connection:
        return alerts.require_alert(connection, id)


def acknowledge_alert(
    id: str, *, config: Location | None = None, store: Location | None = None
) -> Alert:
    """Say that someone is on it. It stays open until its cause ends."""
    return alerts.acknowledge(Project.open(config, store), id)


def resolve_alert(
    id: str, *, config: Location | None = None, store: Location | None = None
) -> Alert:
    """Close an alert by hand.

    After a drop, the series forgets its usual level and learns the new one, so at first only a
    collapse shows. A silence does not open again until its cause has ended and returned.
    """
    return alerts.accept(Project.open(config, store), id)
