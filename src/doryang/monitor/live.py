"""The monitor on stored traffic: one check opens, updates and resolves the stored alerts.

A check replays the hourly totals from a checkpoint that ends before yesterday, and a score older
than that makes it replay them all. So the alarms depend on the scores' own times, and not on when
or in what order they came. The alarms are then matched with the stored alerts, of which each metric
has one open in a segment at most. Neither a new judge nor time without scores ends an alert.
"""

import time
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import pairwise

import polars as pl
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection

from doryang.actions import Alert, Resolution
from doryang.metrics import ANSWER_FAILURE_RATE
from doryang.monitor.alarms import Monitor, stray_days, stray_note, totals_frame
from doryang.monitor.alerts import close_alert, open_alert, require_alert, revise_alert
from doryang.monitor.explanation import FOLLOWED_FOR, explain, first_needed, stage_in, with_stage
from doryang.monitor.history import dimension_column
from doryang.monitor.mixes import SCORE, Shift, find_shift
from doryang.monitor.records import Alarm, Series, Span
from doryang.monitor.silence import check_silence
from doryang.monitor.store import (
    earliest_due,
    last_arrival,
    read_alerts,
    read_state,
    save_state,
    stored_alerts,
)
from doryang.project import Project
from doryang.records.hashes import value_hash
from doryang.records.runs import MetricInfo
from doryang.records.settings import Stage
from doryang.samples import (
    ALL,
    DAY,
    HOUR,
    SEGMENT,
    ScoringSetup,
    Total,
    current_setup,
    daily_totals,
    hourly_totals,
    samples_by_id,
    scores_between,
    segments_between,
    utc_time,
)
from doryang.store import Database

_MOST_CASES = 10_000
_MOST_TEXTS = 200
"""Both are the most that are read for each part of an alert's period."""
_WATCHED_WHILE_SILENT_DAYS = 14
_REVISED_AT_GROWTH = 1.1
"""An open alert is explained again when its scores have grown by this factor."""
_IMPORT_PAUSE_SECONDS = 15
_LONGEST_IMPORT_SECONDS = HOUR
_FEWEST_FOR_RECOVERY = 20
_UNCONFIRMED_FOR = timedelta(days=14)


_DAYS_AT_ONCE = 14
_SLOW_SECONDS = 2
_REST_AFTER_SLOW = 20
"""In lengths of the replay, so that a trickle of old scores cannot take up a whole core."""
_FORMAT = 2
"""Raise it when the monitor's state changes its form or meaning. The state is then made anew."""


class _AcceptedLevel(Struct, frozen=True):
    series: Series
    time: float


class _TrackedAlert(Struct, frozen=True):
    series: Series
    scores: int
    """How many the series had since the onset, when its alert was last explained."""
    since: datetime
    """The onset of its alarm."""


class _DropState(Struct):
    seen: str = ""
    """A hash of all inputs of the last check."""
    tracked: dict[str, _TrackedAlert] = {}
    """By the id of each alert that was open then."""
    accepted: list[_AcceptedLevel] = []


class _Checkpoint(Struct, frozen=True):
    until: float = 0
    mark: str = ""
    """A hash of the inputs before `until`. Empty if they have changed since the state was made."""
    monitor: str | None = None
    kept_until: float = 0
    """After a slow replay, a checkpoint is used until this time even if it is out of date."""
    shifts: dict[str, Shift] = {}
    """By a hash of the alarm. They outlast the samples that showed them."""
    format: int = 1


class _Replayed(Struct, frozen=True):
    monitor: Monitor
    ended: list[Alarm]
    """Since the checkpoint that it started from."""
    checkpoint: _Checkpoint


def check_stored_traffic(project: Project, now: datetime | None = None) -> list[Alert]:
    """Open and resolve what is due, unless another process is doing so. Returns the open alerts."""
    database, seconds = project.database, now.timestamp() if now else time.time()
    with database.try_lock("monitor") as held:
        if held:
            check_silence(project, seconds)
            _check_drops(project, seconds)
            with database.transaction() as connection:
                save_state(connection, "checked", datetime.fromtimestamp(seconds, UTC))
    return stored_alerts(database)


def stray_notes(database: Database, now: float) -> list[str]:
    """A note on the scores that are left out because their dates cannot be right."""
    counts: dict[float, int] = Counter()
    for total in _days(database, now)[1]:
        counts[total.start] += total.scored
    named = [(f"{count:,}", day) for day, count in counts.items() if count]
    return [stray_note("score", sum(counts.values()), named)] if named else []


def _check_drops(project: Project, now: float) -> None:
    """The caller holds the monitor's lock. All that a check changes is stored at once."""
    database = project.database
    setup, days = current_setup(database), _days(database, now)[0]
    if setup is None or not days or _awaits_import(database, now):
        return
    with database.transaction() as connection:
        state = read_state(connection, "drops", _DropState) or _DropState()
        _note_acceptances(connection, state)
        seen = value_hash([days, setup, state.accepted, project.settings.monitor, now // HOUR])
        if seen == state.seen:
            return
        start = read_state(connection, "checkpoint", _Checkpoint) or _Checkpoint()
        if start.format == 1:
            state.accepted += _closed_unrecovered(connection)
    result = _replay(project, setup.metrics, days, state.accepted, start, now)
    found = _AlertChanges(database, setup, state.tracked, utc_time(now))
    found.match(result)
    state.seen = seen if result.checkpoint.mark else ""
    watched = [
        each
        for each in result.monitor.watched
        if each.series.scorer in setup.scorers.values()
        and each.silent_days < _WATCHED_WHILE_SILENT_DAYS
    ]
    with database.exclusive("alerts") as connection:
        for alert in found.opened:
            open_alert(connection, project.settings, alert)
        for alert in found.revised:
            revise_alert(connection, project.settings, alert)
        for id, at, why in found.closed:
            close_alert(connection, project.settings, id, at, why)
        save_state(connection, "drops", state)
        save_state(connection, "watched", watched)
        if result.checkpoint != start:
            save_state(connection, "checkpoint", result.checkpoint)


def _days(database: Database, now: float) -> tuple[list[Total], list[Total]]:
    """The daily totals of all traffic: those that count, and the strays."""
    days = daily_totals(database, until=utc_time(now), dimension=ALL)
    strays = stray_days((day.start for day in days), now, live=True)
    return [d for d in days if d.start not in strays], [d for d in days if d.start in strays]


def _awaits_import(database: Database, now: float) -> bool:
    """Until old traffic is scored up to the present, a drop that ended long ago looks current."""
    arriving = now - (last_arrival(database) or 0) < _IMPORT_PAUSE_SECONDS
    busy = arriving or (earliest_due(database) or now) < now
    importing = busy and not hourly_totals(
        database, utc_time(now - HOUR), until=utc_time(now), dimension=ALL
    )
    with database.transaction() as connection:
        known = read_state(connection, "import", float)
        since = (known or now) if importing else 0.0
        if since != known:
            save_state(connection, "import", since)
    # Traffic that always comes late must be checked too.
    return now - since < _LONGEST_IMPORT_SECONDS


def _note_acceptances(connection: Connection, state: _DropState) -> None:
    for id in list(state.tracked):
        if (alert := require_alert(connection, id)).resolved:
            series = state.tracked.pop(id).series
            if alert.resolution == "accepted":
                state.accepted.append(_AcceptedLevel(series, alert.resolved.timestamp()))


def _closed_unrecovered(connection: Connection) -> list[_AcceptedLevel]:
    """Earlier versions closed alerts at a new judge or a silence. These must not open again."""
    return [
        _AcceptedLevel(
            Series(alert.metric or "", alert.dimension or ALL, alert.segment or ALL, 0),
            alert.resolved.timestamp(),
        )
        for alert in read_alerts(connection, resolved=True)
        if alert.resolved and alert.resolution in ("ruler changed", "no more scores")
    ]


def _replay(
    project: Project,
    metrics: Sequence[MetricInfo],
    days: Sequence[Total],
    accepted: Sequence[_AcceptedLevel],
    start: _Checkpoint,
    now: float,
) -> _Replayed:
    """`days` are the daily totals of all traffic, read before this call. Others are left out."""
    settings, began = project.settings.monitor, time.monotonic()

    def mark(until: float) -> str:
        scores = [(d.metric, d.scorer, d.start, d.scored, d.sum) for d in days if d.start < until]
        earlier = [each for each in accepted if each.time < until]
        return value_hash([settings.false_alert_days, metrics, scores, earlier])

    shifts = dict(start.shifts)

    def shift_in(alarm: Alarm, last_shift: Shift | None, span: float) -> Shift | None:
        key = value_hash([alarm.id, alarm.period, alarm.scores, last_shift])
        cases = partial(_scores_with_segments, project, alarm.series)
        shift = shifts.get(key) or find_shift(cases, alarm.period, last_shift, span)
        if shift and alarm.at.timestamp() <= now:
            shifts[key] = shift
        return shift

    # Yesterday is read again each time, as its last scores come after midnight.
    settled = (now // DAY - 1) * DAY
    valid = start.mark == mark(start.until)
    if start.format != _FORMAT or start.until > settled or not (valid or now < start.kept_until):
        start, valid = _Checkpoint(), True
    monitor, changes = Monitor(settings, start.monitor, shift_in), list[Alarm]()
    acceptances = [each for each in accepted if start.until <= each.time <= now]
    starts = sorted({day.start for day in days if day.start >= start.until})
    pauses = starts[_DAYS_AT_ONCE::_DAYS_AT_ONCE]
    saved, kept = start.monitor, {day.start for day in days}
    for until in sorted({*pauses, *(each.time for each in acceptances), settled, now}):
        if until > start.until:
            totals = hourly_totals(project.database, monitor.reads_from, until=utc_time(until))
            totals = [total for total in totals if total.start // DAY * DAY in kept]
            changes += monitor.advance(
                totals_frame(_without_copied_segments(project, totals)), metrics
            )
        if until == settled > start.until:
            saved = monitor.saved()
        if due := {each.series for each in acceptances if each.time == until}:
            monitor.accept(due, utc_time(until))
    took, kept_until = time.monotonic() - began, start.kept_until
    if start.monitor is None and took > _SLOW_SECONDS:
        kept_until = now + _REST_AFTER_SLOW * took
    checkpoint = _Checkpoint(
        settled, mark(settled) if valid else "", saved, kept_until, shifts, _FORMAT
    )
    return _Replayed(monitor, [alarm for alarm in changes if alarm.ended], checkpoint)


def _scores_with_segments(project: Project, series: Series, period: Span) -> pl.DataFrame:
    group = series.dimension, series.segment
    rows = segments_between(project.database, group, period, series.scorer, _MOST_CASES)
    dimensions = {series.dimension, *(name for _, segments in rows for name in segments)}
    columns = [
        pl.Series(dimension_column(name), [each.get(name) for _, each in rows], pl.String)
        for name in sorted(dimensions)
    ]
    return pl.DataFrame([pl.Series(SCORE, [value for value, _ in rows], pl.Float64), *columns])


def _without_copied_segments(project: Project, totals: Sequence[Total]) -> list[Total]:
    """The first dimension is also stored as `segment`, which would double its alerts."""
    first = {*project.settings.production.segments[:1]} - {SEGMENT}
    copied = {(SEGMENT, total.segment) for total in totals if total.dimension in first}
    return [total for total in totals if (total.dimension, total.segment) not in copied]


class _AlertChanges:
    """Which alerts to open, revise and close, so that they agree with the alarms.

    Alarms may move when late scores come, so they are matched by subject and time, not by id.
    """

    def __init__(
        self,
        database: Database,
        setup: ScoringSetup,
        tracked: dict[str, _TrackedAlert],
        now: datetime,
    ) -> None:
        self._database, self._setup, self._tracked, self._now = database, setup, tracked, now
        self._alerts = {alert.id: alert for alert in stored_alerts(database, resolved=None)}
        self.opened: list[Alert] = []
        self.revised: list[Alert] = []
        self.closed: list[tuple[str, datetime, Resolution]] = []

    def match(self, result: _Replayed) -> None:
        alarms = {alarm.series.subject: alarm for alarm in result.monitor.open_alarms}
        for id, tracked in list(self._tracked.items()):
            alert = self._alerts[id]
            if alarm := alarms.get(tracked.series.subject):
                if not self._replace(alert, alarm, result.ended):
                    del alarms[tracked.series.subject]
            elif ending := self._ending(alert, tracked.series, result.ended):
                self.closed.append((id, *ending))
        for alarm in result.ended:
            self._record_past(alarm)
        for alarm in alarms.values():
            alert = self._open(alarm)
            self._tracked[alert.id] = _TrackedAlert(alarm.series, self._scored(alarm), alarm.since)

    def _replace(self, alert: Alert, alarm: Alarm, ended: Sequence[Alarm]) -> bool:
        """Close the alert if the open alarm is a later drop, or else keep it up to date."""
        since = self._tracked[alert.id].since
        earlier = [
            (each.ended, each.ending or "recovered")
            for each in ended
            if each.series.subject == alarm.series.subject and each.ended and each.at > since
        ]
        if not earlier or alarm.since <= since:
            self._revise(alert, alarm)
            return False
        time, why = earlier[0]
        # The rest of a running hour could undo a recovery. A further fall must not wait for that.
        if time > self._now and why == "recovered":
            return False
        self._alerts[alert.id] = replace(alert, resolved=time)
        self.closed.append((alert.id, min(time, self._now), why))
        return True

    def _open(self, alarm: Alarm) -> Alert:
        id = value_hash([alarm.id, self._now]) if alarm.id in self._alerts else alarm.id
        alert = self._explained(replace(alarm, id=id))
        self._alerts[id] = alert
        self.opened.append(alert)
        return alert

    def _record_past(self, alarm: Alarm) -> None:
        """One that began and ended between two checks, as in imported history."""
        if not alarm.ended or alarm.ended > self._now or alarm.ending in (None, "accepted"):
            return
        for alert in self._alerts_of(alarm.series):
            if alert.since < alarm.ended and (alert.resolved or self._now) > alarm.since:
                return
        alert = self._open(alarm)
        self._alerts[alert.id] = replace(alert, resolved=alarm.ended)
        self.closed.append((alert.id, alarm.ended, alarm.ending or "recovered"))

    def _revise(self, alert: Alert, alarm: Alarm) -> None:
        """Only more of the same drop changes an alert. What follows the drop never does."""
        tracked = self._tracked[alert.id]
        if self._now - alert.at > FOLLOWED_FOR or alarm.at <= tracked.since:
            return
        scores = self._scored(alarm)
        if scores > _REVISED_AT_GROWTH * tracked.scores:
            self._tracked[alert.id] = replace(tracked, scores=scores)
            newer = self._explained(replace(alarm, id=alert.id))
            if newer.scores > alert.scores or (newer.drop or 0) > (alert.drop or 0):
                self.revised.append(with_stage(newer, None if newer.stage else alert.stage))

    def _ending(
        self, alert: Alert, series: Series, ended: Sequence[Alarm]
    ) -> tuple[datetime, Resolution] | None:
        for alarm in reversed([each for each in ended if each.ending != "fell further"]):
            if alarm.series.subject == series.subject and alarm.ended and alarm.ended > alert.since:
                # The rest of a running hour could undo a recovery, and the alert would repeat.
                return (
                    (alarm.ended, alarm.ending or "recovered") if alarm.ended <= self._now else None
                )
        # Further scores have taken the alarm back. It may well return, so the alert awaits proof.
        totals = self._totals(series, alert.at + timedelta(hours=1))
        if (count := sum(total.scored for total in totals)) < _FEWEST_FOR_RECOVERY:
            return None
        mean, before = sum(total.sum for total in totals) / count, alert.before or 0
        left = (before - mean) / (before - (alert.after or 0) or 1)
        if left < 1 / 3:
            return self._now, "recovered"
        doubtful = left < 2 / 3 and self._now - alert.at > _UNCONFIRMED_FOR
        return (self._now, "unconfirmed") if doubtful else None

    def _explained(self, alarm: Alarm) -> Alert:
        series, until = alarm.series, alarm.ended or self._now
        scorers = self._setup.scorers | {series.metric: series.scorer}
        group = series.dimension, series.segment
        # Each period is drawn by itself, so that a long recovery cannot crowd out a short drop.
        times = first_needed(alarm), alarm.since, alarm.at, max(alarm.at, until)
        rows = [
            row
            for period in pairwise(time.timestamp() for time in times)
            for row in scores_between(self._database, group, period, scorers, _MOST_CASES)
        ]
        schema = {"id": pl.String, "time": pl.Float64, "version": pl.String}
        cases = pl.DataFrame(rows, schema | dict.fromkeys(scorers, pl.Float64), orient="row")
        alert = explain(alarm, cases, self._setup.metrics, times[-1], self._stage_in_texts)
        return alert if alarm.ended else replace(alert, at=self._now)

    def _stage_in_texts(self, alert: Alert, cases: pl.DataFrame) -> Stage | None:
        early, cases = pl.col("time") < alert.since.timestamp(), cases.sort("time", "id")
        sides = [cases.filter(side)["id"] for side in (early, ~early)]
        drawn = [side.sample(min(len(side), _MOST_TEXTS), seed=0).to_list() for side in sides]
        with self._database.transaction() as connection:
            before, after, worst = (
                [sample.case for sample in samples_by_id(connection, ids).values()]
                for ids in (*drawn, list(alert.cases))
            )
        stage = stage_in(before, after, worst)
        # An application can fail anywhere, so good chunks do not put the blame on generation.
        return None if (alert.metric, stage) == (ANSWER_FAILURE_RATE.name, "generation") else stage

    def _alerts_of(self, series: Series) -> list[Alert]:
        name = series.metric, series.dimension or None, series.segment or None
        return [a for a in self._alerts.values() if (a.metric, a.dimension, a.segment) == name]

    def _scored(self, alarm: Alarm) -> int:
        return sum(total.scored for total in self._totals(alarm.series, alarm.since))

    def _totals(self, series: Series, since: datetime) -> list[Total]:
        """By any judge."""
        return hourly_totals(
            self._database,
            since,
            until=self._now,
            metric=series.metric,
            dimension=series.dimension,
            segment=series.segment,
        )
