"""Alerts for when scores stop coming: no traffic, a growing backlog, a failing judge."""

from collections import Counter
from collections.abc import Mapping
from statistics import median_low

from msgspec import Struct
from sqlalchemy import Connection

from doryang.actions import Alert, AlertKind
from doryang.ingest import traffic_counts
from doryang.monitor.alerts.changes import close_alert, open_alert
from doryang.monitor.store import (
    first_traffic,
    last_arrival,
    longest_due,
    read_alerts,
    read_state,
    save_state,
)
from doryang.project import Project
from doryang.records.hashes import value_hash
from doryang.samples import ALL, DAY, HOUR, backlog, hourly_totals, moment, scoring_trouble
from doryang.store import Database

_WEEK = 7 * DAY
_WEEKS_COMPARED = 3
_FEWEST_MISSED = 20
_SMALLEST_BACKLOG = 100
_FEWEST_HELD_UP = 3
"""One sample that the judge cannot take is no outage."""
_FEWEST_JUDGEMENTS = 20
_FAILING_SHARE, _RECOVERED_SHARE = 0.5, 0.25


class _Finding(Struct, frozen=True):
    since: float
    message: str


class _Memory(Struct):
    raised: set[AlertKind] = set()
    """Until its cause ends, even if a person has resolved its alert."""
    backlogs: list[tuple[float, int]] = []
    """Times and sizes, a minute apart."""
    last_arrival: float = 0
    """Before the latest silence."""
    failing: _Finding | None = None
    """The judge's failed judgements, until later ones succeed."""


def check_silence(project: Project, now: float) -> None:
    database, settings = project.database, project.settings.monitor
    with database.transaction() as connection:
        memory = read_state(connection, "silence", _Memory) or _Memory()
    waiting = backlog(database)
    found: dict[AlertKind, _Finding | None] = {
        "no_traffic": _no_traffic(database, now, settings.no_traffic_minutes * 60, memory),
        "backlog": _backlog(database, now, settings.backlog_minutes * 60, waiting, memory),
        "judge_failing": _stopped_scoring(database, settings.judge_minutes * 60, waiting, memory)
        or _failed_judgements(database, now, memory),
    }
    with database.exclusive("alerts") as connection:
        for alert in read_alerts(connection):
            if alert.kind in found and not found[alert.kind]:
                close_alert(connection, project.settings, alert.id, moment(now), "recovered")
        for kind, finding in found.items():
            if finding and kind not in memory.raised:
                _open(connection, project, kind, finding, now)
        memory.raised = {kind for kind, finding in found.items() if finding}
        save_state(connection, "silence", memory)


def _open(
    connection: Connection, project: Project, kind: AlertKind, finding: _Finding, now: float
) -> None:
    id, since = value_hash([kind, now]), moment(finding.since)
    alert = Alert(id=id, kind=kind, message=finding.message, at=moment(now), since=since)
    open_alert(connection, project.settings, alert)


def _no_traffic(
    database: Database, now: float, patience: float, memory: _Memory
) -> _Finding | None:
    last = last_arrival(database)
    # One query with a time years ago must not pass for weeks of known traffic.
    first = first_traffic(database, (last or 0) - (_WEEKS_COMPARED + 1) * _WEEK)
    said = f"No traffic has come in since {moment(last or 0):%Y-%m-%d %H:%M} UTC"
    # What was usual is deleted in time, but only traffic ends a silence.
    if "no_traffic" in memory.raised and (last or 0) <= memory.last_arrival:
        return _Finding(memory.last_arrival, said)
    if last is None or first is None or now - last < patience:
        return None
    # Where a week is known, a Sunday is compared with Sundays.
    step, most = (_WEEK, _WEEKS_COMPARED) if last - first >= _WEEK else (DAY, 7)
    shifts = [step * back for back in range(1, most + 1) if last - step * back >= first]
    if not shifts:
        return None
    counts = {c.hour: c.exchanges for c in traffic_counts(database, last - shifts[-1] - HOUR, ALL)}
    end = min(now, last + step)
    missed = median_low(_surely_within(counts, last - shift, end - shift) for shift in shifts)
    if missed < _FEWEST_MISSED:
        return None
    memory.last_arrival = last
    return _Finding(last, f"{said}. At these hours, {missed:,.0f} queries or more are usual.")


def _surely_within(counts: Mapping[float, int], since: float, until: float) -> float:
    """An hour counts for no more than its neighbours, since a day may start or end within it."""
    return sum(
        min(counts.get(hour + step, 0) for step in (-HOUR, 0, HOUR))
        * (min(hour + HOUR, until) - max(hour, since))
        / HOUR
        for hour in range(int(since // HOUR * HOUR), int(until), HOUR)
    )


def _backlog(
    database: Database, now: float, patience: float, waiting: int, memory: _Memory
) -> _Finding | None:
    older = [mark for mark in memory.backlogs if mark[0] <= now - patience][-1:]
    memory.backlogs = older + [mark for mark in memory.backlogs if mark[0] > now - patience]
    if not memory.backlogs or now - memory.backlogs[-1][0] >= 60:
        memory.backlogs.append((now, waiting))
    due = longest_due(database)
    if due is None:
        return None
    if "backlog" in memory.raised:
        behind = now - due >= patience / 2
    else:
        # An import that is being worked off is large and old, but it shrinks.
        growing = any(waiting >= max(size, _SMALLEST_BACKLOG) for _, size in older)
        behind = growing and now - due >= patience
    message = (
        f"Scoring does not keep up: {waiting:,} samples wait, the oldest for "
        f"{(now - due) / 60:,.0f} minutes. Sample less, raise the daily budget or add workers."
    )
    return _Finding(due, message) if behind else None


def _stopped_scoring(
    database: Database, patience: float, waiting: int, memory: _Memory
) -> _Finding | None:
    trouble = scoring_trouble(database)
    if trouble is None or trouble.budget_spent:
        return None
    lasting = (trouble.last - trouble.since).total_seconds() >= patience
    if "judge_failing" in memory.raised or (lasting and waiting >= _FEWEST_HELD_UP):
        message = f"Samples are not being scored: {trouble.message[:500]}"
        return _Finding(trouble.since.timestamp(), message)
    return None


def _failed_judgements(database: Database, now: float, memory: _Memory) -> _Finding | None:
    failed, tried = Counter[str](), Counter[str]()
    totals = hourly_totals(database, moment(now - HOUR), until=moment(now), dimension=ALL)
    for total in totals:
        failed[total.metric] += total.judge_failed
        tried[total.metric] += total.judge_failed + total.scored + total.not_applicable
    if not any(tried.values()):  # A quiet hour does not show that the judge works again.
        return memory.failing
    memory.failing, raised = None, "judge_failing" in memory.raised
    fewest, share = (1, _RECOVERED_SHARE) if raised else (_FEWEST_JUDGEMENTS, _FAILING_SHARE)
    for metric, count in failed.most_common():
        if tried[metric] >= fewest and count >= share * tried[metric]:
            message = f"The judge failed on {metric} for {count:,} of {tried[metric]:,} samples."
            memory.failing = _Finding(totals[0].start, message)
            break
    return memory.failing
