"""Alerts for when scores stop coming: no traffic, a growing backlog, or a failing judge.

How long each must last is set under `[monitor]`. A spent budget does not count as a failing judge,
but it may cause a backlog.
"""

from collections import Counter
from collections.abc import Mapping
from statistics import median_low

from msgspec import Struct

from doryang.actions import Alert, AlertKind
from doryang.ingest import traffic_counts
from doryang.monitor.alerts import close_alert, open_alert
from doryang.monitor.store import (
    earliest_due,
    first_traffic,
    last_arrival,
    read_alerts,
    read_state,
    save_state,
)
from doryang.project import Project
from doryang.records.hashes import value_hash
from doryang.samples import ALL, DAY, HOUR, backlog, hourly_totals, scoring_failure, utc_time
from doryang.store import Database

_WEEK = 7 * DAY
_WEEKS_COMPARED = 3
_FEWEST_MISSED = 20
_SMALLEST_BACKLOG = 100
_FEWEST_WAITING = 3
"""One sample that the judge cannot take is no outage."""
_FEWEST_JUDGEMENTS = 20
_FAILING_SHARE, _RECOVERED_SHARE = 0.5, 0.25


class _Silence(Struct, frozen=True):
    since: float
    message: str


class _SilenceState(Struct):
    raised: set[AlertKind] = set()
    """A kind stays here until its cause ends, even if a person has resolved its alert."""
    backlogs: list[tuple[float, int]] = []
    """Times and sizes, a minute apart."""
    last_arrival: float = 0
    """Before the latest silence."""
    failing: _Silence | None = None
    """The judge's failed judgements, until later ones succeed."""


def check_silence(project: Project, now: float) -> None:
    database, settings = project.database, project.settings.monitor
    with database.transaction() as connection:
        state = read_state(connection, "silence", _SilenceState) or _SilenceState()
    waiting = backlog(database)
    found: dict[AlertKind, _Silence | None] = {
        "no_traffic": _no_traffic(database, now, settings.no_traffic_minutes * 60, state),
        "backlog": _backlog(database, now, settings.backlog_minutes * 60, waiting, state),
        "judge_failing": _stopped_scoring(database, settings.judge_minutes * 60, waiting, state)
        or _failed_judgements(database, now, state),
    }
    with database.exclusive("alerts") as connection:
        for alert in read_alerts(connection):
            if alert.kind in found and not found[alert.kind]:
                close_alert(connection, project.settings, alert.id, utc_time(now), "recovered")
        for kind, silence in found.items():
            if silence and kind not in state.raised:
                alert = Alert(
                    id=value_hash([kind, now]),
                    kind=kind,
                    message=silence.message,
                    at=utc_time(now),
                    since=utc_time(silence.since),
                )
                open_alert(connection, project.settings, alert)
        state.raised = {kind for kind, silence in found.items() if silence}
        save_state(connection, "silence", state)


def _no_traffic(
    database: Database, now: float, wait: float, state: _SilenceState
) -> _Silence | None:
    """Nothing has come in, at hours when `_FEWEST_MISSED` queries or more are usual.

    "Usual" is what came at those hours on the same weekday, so quiet nights and weekends raise
    nothing. In the first week it is what came on the days before. A holiday does raise an alert.
    """
    last = last_arrival(database)
    # One query with a time years ago must not count as weeks of known traffic.
    first = first_traffic(database, (last or 0) - (_WEEKS_COMPARED + 1) * _WEEK)
    message = f"No traffic has come in since {utc_time(last or 0):%Y-%m-%d %H:%M} UTC"
    # Retention deletes the counts of usual traffic, but only new traffic may end a silence.
    if "no_traffic" in state.raised and (last or 0) <= state.last_arrival:
        return _Silence(state.last_arrival, message)
    if last is None or first is None or now - last < wait:
        return None
    # Where a week is known, a Sunday is compared with Sundays.
    step, most = (_WEEK, _WEEKS_COMPARED) if last - first >= _WEEK else (DAY, 7)
    shifts = [step * back for back in range(1, most + 1) if last - step * back >= first]
    if not shifts:
        return None
    counts = {c.hour: c.exchanges for c in traffic_counts(database, last - shifts[-1] - HOUR, ALL)}
    end = min(now, last + step)
    missed = median_low(_least_count_within(counts, last - shift, end - shift) for shift in shifts)
    if missed < _FEWEST_MISSED:
        return None
    state.last_arrival = last
    return _Silence(last, f"{message}. At these hours, {missed:,.0f} queries or more are usual.")


def _least_count_within(counts: Mapping[float, int], since: float, until: float) -> float:
    """An hour counts for no more than its neighbours, since a day may start or end within it."""
    return sum(
        min(counts.get(hour + step, 0) for step in (-HOUR, 0, HOUR))
        * (min(hour + HOUR, until) - max(hour, since))
        / HOUR
        for hour in range(int(since // HOUR * HOUR), int(until), HOUR)
    )


def _backlog(
    database: Database, now: float, wait: float, waiting: int, state: _SilenceState
) -> _Silence | None:
    """Many samples wait, one of them for `wait` seconds, and they are no fewer than back then."""
    older = [mark for mark in state.backlogs if mark[0] <= now - wait][-1:]
    state.backlogs = older + [mark for mark in state.backlogs if mark[0] > now - wait]
    if not state.backlogs or now - state.backlogs[-1][0] >= 60:
        state.backlogs.append((now, waiting))
    due = earliest_due(database)
    if due is None:
        return None
    if "backlog" in state.raised:
        behind = now - due >= wait / 2
    else:
        # An import that is being worked off is large and old, but it shrinks.
        growing = any(waiting >= max(size, _SMALLEST_BACKLOG) for _, size in older)
        behind = growing and now - due >= wait
    message = (
        f"Scoring does not keep up: {waiting:,} samples wait, the oldest for "
        f"{(now - due) / 60:,.0f} minutes. Sample less, raise the daily budget or add workers."
    )
    return _Silence(due, message) if behind else None


def _stopped_scoring(
    database: Database, wait: float, waiting: int, state: _SilenceState
) -> _Silence | None:
    """Every attempt to score has failed for `wait` seconds, while samples are waiting."""
    failure = scoring_failure(database)
    if failure is None or failure.budget_spent:
        return None
    lasting = (failure.last - failure.since).total_seconds() >= wait
    if "judge_failing" in state.raised or (lasting and waiting >= _FEWEST_WAITING):
        message = f"Samples are not being scored: {failure.message[:500]}"
        return _Silence(failure.since.timestamp(), message)
    return None


def _failed_judgements(database: Database, now: float, state: _SilenceState) -> _Silence | None:
    """The judge failed on a large share of one metric's samples, in this hour and the last."""
    failed, tried = Counter[str](), Counter[str]()
    totals = hourly_totals(database, utc_time(now - HOUR), until=utc_time(now), dimension=ALL)
    for total in totals:
        failed[total.metric] += total.judge_failed
        tried[total.metric] += total.judge_failed + total.scored + total.not_applicable
    if not any(tried.values()):  # A quiet hour does not show that the judge works again.
        return state.failing
    state.failing, raised = None, "judge_failing" in state.raised
    fewest, share = (1, _RECOVERED_SHARE) if raised else (_FEWEST_JUDGEMENTS, _FAILING_SHARE)
    for metric, count in failed.most_common():
        if tried[metric] >= fewest and count >= share * tried[metric]:
            message = f"The judge failed on {metric} for {count:,} of {tried[metric]:,} samples."
            state.failing = _Silence(totals[0].start, message)
            break
    return state.failing
