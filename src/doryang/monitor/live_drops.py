"""Keep the stored alerts in step with the monitor's alarms: one open alert for each subject."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise

import polars as pl
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection

from doryang.actions import Alert, Resolution
from doryang.metrics import ANSWER_FAILURE_RATE
from doryang.monitor.alerts import changes
from doryang.monitor.alerts.stages import stage_in, with_stage
from doryang.monitor.explaining import FOLLOWED_FOR, explain, first_wanted
from doryang.monitor.live_replay import AcceptedLevel, Checkpoint, Replay, replay
from doryang.monitor.monitor import Alarm, Series, Watched
from doryang.monitor.store import (
    last_arrival,
    longest_due,
    read_alerts,
    read_state,
    save_state,
    stored_alerts,
)
from doryang.monitor.stray_times import stray_days, stray_note
from doryang.project import Project
from doryang.records.hashes import value_hash
from doryang.records.settings import Stage
from doryang.samples import (
    ALL,
    HOUR,
    Setup,
    Total,
    current_setup,
    daily_totals,
    hourly_totals,
    moment,
    samples_by_id,
    scores_between,
)
from doryang.store import Database

_MOST_CASES = 10_000
_MOST_TEXTS = 200
"""Both for each part of an alert's period."""
_VANISHED_DAYS = 14
_REVISED_AT_GROWTH = 1.1
_IMPORT_PAUSE_SECONDS = 15
_LONGEST_IMPORT_SECONDS = HOUR
_FEWEST_FOR_RECOVERY = 20
_UNCONFIRMED_FOR = timedelta(days=14)


class _Tracked(Struct, frozen=True):
    series: Series
    scores: int
    """How many the series had since the onset, when its alert was last explained."""
    since: datetime
    """The onset of its alarm."""


class _Memory(Struct):
    seen: str = ""
    """A mark of all that the last check rested on."""
    tracked: dict[str, _Tracked] = {}
    """By the id of each alert that was open then."""
    accepted: list[AcceptedLevel] = []


class _Changes(Struct):
    opened: list[Alert] = []
    revised: list[Alert] = []
    closed: list[tuple[str, datetime, Resolution]] = []


def watched_series(connection: Connection) -> list[Watched]:
    return read_state(connection, "watched", list[Watched]) or []


def stray_notes(database: Database, now: float) -> list[str]:
    """What the monitor leaves out for its time."""
    counts: dict[float, int] = Counter()
    for total in _days(database, now)[1]:
        counts[total.start] += total.scored
    named = [(f"{count:,}", day) for day, count in counts.items() if count]
    return [stray_note("score", sum(counts.values()), named)] if named else []


def _days(database: Database, now: float) -> tuple[list[Total], list[Total]]:
    """The daily totals of all traffic: those that count, and the strays."""
    days = daily_totals(database, until=moment(now), dimension=ALL)
    strays = stray_days((day.start for day in days), now, live=True)
    return [d for d in days if d.start not in strays], [d for d in days if d.start in strays]


def check_drops(project: Project, now: float) -> None:
    """The caller holds the monitor's lock. All that a check changes is stored at once."""
    database = project.database
    setup, days = current_setup(database), _days(database, now)[0]
    if setup is None or not days or _awaits_import(database, now):
        return
    with database.transaction() as connection:
        memory = read_state(connection, "drops", _Memory) or _Memory()
        _note_acceptances(connection, memory)
        seen = value_hash([days, setup, memory.accepted, project.settings.monitor, now // HOUR])
        if seen == memory.seen:
            return
        start = read_state(connection, "checkpoint", Checkpoint) or Checkpoint()
        if start.format == 1:
            memory.accepted += _closed_unrecovered(connection)
    result = replay(project, setup.metrics, days, memory.accepted, start, now)
    found = _Comparison(database, setup, memory.tracked, moment(now)).with_alarms(result)
    memory.seen = seen if result.checkpoint.mark else ""
    rulers = setup.rulers.values()
    watched = [
        each
        for each in result.monitor.watched
        if each.series.ruler in rulers and each.silent_days < _VANISHED_DAYS
    ]
    with database.exclusive("alerts") as connection:
        for alert in found.opened:
            changes.open_alert(connection, project.settings, alert)
        for alert in found.revised:
            changes.revise_alert(connection, project.settings, alert)
        for id, time, why in found.closed:
            changes.close_alert(connection, project.settings, id, time, why)
        save_state(connection, "drops", memory)
        save_state(connection, "watched", watched)
        if result.checkpoint != start:
            save_state(connection, "checkpoint", result.checkpoint)


def _awaits_import(database: Database, now: float) -> bool:
    """Until old traffic is scored up to the present, a drop that ended long ago looks current."""
    arriving = now - (last_arrival(database) or 0) < _IMPORT_PAUSE_SECONDS
    busy = arriving or (longest_due(database) or now) < now
    importing = busy and not hourly_totals(
        database, moment(now - HOUR), until=moment(now), dimension=ALL
    )
    with database.transaction() as connection:
        known = read_state(connection, "import", float)
        since = (known or now) if importing else 0.0
        if since != known:
            save_state(connection, "import", since)
    # Traffic that always comes late must be checked too.
    return now - since < _LONGEST_IMPORT_SECONDS


def _note_acceptances(connection: Connection, memory: _Memory) -> None:
    for id in list(memory.tracked):
        if (alert := changes.known_alert(connection, id)).resolved:
            series = memory.tracked.pop(id).series
            if alert.resolution == "accepted":
                memory.accepted.append(AcceptedLevel(series, alert.resolved.timestamp()))


def _closed_unrecovered(connection: Connection) -> list[AcceptedLevel]:
    """A store may hold alerts that a new judge or a silence closed. They must not open again."""
    return [
        AcceptedLevel(
            Series(alert.metric or "", alert.dimension or ALL, alert.segment or ALL, 0),
            alert.resolved.timestamp(),
        )
        for alert in read_alerts(connection, resolved=True)
        if alert.resolved and alert.resolution in ("ruler changed", "no more scores")
    ]


class _Comparison:
    """Alarms may move when late scores come, so they are matched by subject and time, not by id."""

    def __init__(
        self, database: Database, setup: Setup, tracked: dict[str, _Tracked], now: datetime
    ) -> None:
        self._database, self._setup, self._tracked, self._now = database, setup, tracked, now
        self._alerts = {alert.id: alert for alert in stored_alerts(database, resolved=None)}
        self._changes = _Changes()

    def with_alarms(self, result: Replay) -> _Changes:
        alarms = {alarm.series.subject: alarm for alarm in result.monitor.open_alarms}
        for id, tracked in list(self._tracked.items()):
            alert = self._alerts[id]
            if alarm := alarms.get(tracked.series.subject):
                if not self._replace(alert, alarm, result.ended):
                    del alarms[tracked.series.subject]
            elif ending := self._ending(alert, tracked.series, result.ended):
                self._changes.closed.append((id, *ending))
        for alarm in result.ended:
            self._record_past(alarm)
        for alarm in alarms.values():
            alert = self._open(alarm)
            self._tracked[alert.id] = _Tracked(alarm.series, self._scored(alarm), alarm.since)
        return self._changes

    def _replace(self, alert: Alert, alarm: Alarm, ended: Sequence[Alarm]) -> bool:
        """Close the alert if the open alarm is a later drop, or else keep it up to date."""
        since = self._tracked[alert.id].since
        earlier = [
            (each.ended, _resolution(each))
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
        self._changes.closed.append((alert.id, min(time, self._now), why))
        return True

    def _open(self, alarm: Alarm) -> Alert:
        id = value_hash([alarm.id, self._now]) if alarm.id in self._alerts else alarm.id
        alert = self._explained(replace(alarm, id=id))
        self._alerts[id] = alert
        self._changes.opened.append(alert)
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
        self._changes.closed.append((alert.id, alarm.ended, _resolution(alarm)))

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
                self._changes.revised.append(
                    with_stage(newer, None if newer.stage else alert.stage)
                )

    def _ending(
        self, alert: Alert, series: Series, ended: Sequence[Alarm]
    ) -> tuple[datetime, Resolution] | None:
        for alarm in reversed([each for each in ended if each.ending != "fell further"]):
            if alarm.series.subject == series.subject and alarm.ended and alarm.ended > alert.since:
                # The rest of a running hour could undo a recovery, and the alert would repeat.
                return (alarm.ended, _resolution(alarm)) if alarm.ended <= self._now else None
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
        rulers = self._setup.rulers | {series.metric: series.ruler}
        group = series.dimension, series.segment
        # Each period is drawn by itself, so that a long recovery cannot crowd out a short drop.
        times = first_wanted(alarm), alarm.since, alarm.at, max(alarm.at, until)
        rows = [
            row
            for period in pairwise(time.timestamp() for time in times)
            for row in scores_between(self._database, group, period, rulers, _MOST_CASES)
        ]
        schema = {"id": pl.String, "time": pl.Float64, "version": pl.String}
        cases = pl.DataFrame(rows, schema | dict.fromkeys(rulers, pl.Float64), orient="row")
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
        # An application can fail anywhere, so sound chunks do not put the blame on generation.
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


def _resolution(alarm: Alarm) -> Resolution:
    return alarm.ending or "recovered"
