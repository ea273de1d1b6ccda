"""Run the monitor over the stored totals, from a checkpoint that late scores make void.

The result thus depends on the scores' own times, and not on when or in what order they came.
"""

import time
from collections.abc import Sequence
from functools import partial

import polars as pl
from msgspec import Struct

from doryang.monitor.columns import dimension_column
from doryang.monitor.mixes import SCORE, Shift, Span, find_shift
from doryang.monitor.monitor import Alarm, Monitor, Series, totals_frame
from doryang.project import Project
from doryang.records.hashes import value_hash
from doryang.records.runs import MetricInfo
from doryang.samples import DAY, SEGMENT, Total, hourly_totals, moment, segments_between

_DAYS_AT_ONCE = 14
_MOST_CASES = 10_000
_SLOW_SECONDS = 2
_REST_AFTER_SLOW = 20
"""In lengths of the replay, so that a trickle of old scores cannot take up a whole core."""
FORMAT = 2
"""Raise it when the monitor's state changes its form or meaning. The state is then made anew."""


class AcceptedLevel(Struct, frozen=True):
    series: Series
    time: float


class Checkpoint(Struct, frozen=True):
    until: float = 0
    mark: str = ""
    """Of everything before `until` that the monitor's state rests on. Empty if that has changed."""
    monitor: str | None = None
    kept_until: float = 0
    shifts: dict[str, Shift] = {}
    """By a mark of the alarm. They outlast the samples that showed them."""
    format: int = 1


class Replay(Struct, frozen=True):
    monitor: Monitor
    ended: list[Alarm]
    """Since the checkpoint that it started from."""
    checkpoint: Checkpoint


def replay(
    project: Project,
    metrics: Sequence[MetricInfo],
    days: Sequence[Total],
    accepted: Sequence[AcceptedLevel],
    start: Checkpoint,
    now: float,
) -> Replay:
    """`days` are the daily totals of all traffic, read before this call. Others are left out."""
    settings, began = project.settings.monitor, time.monotonic()

    def mark(until: float) -> str:
        scores = [(d.metric, d.ruler, d.start, d.scored, d.sum) for d in days if d.start < until]
        earlier = [each for each in accepted if each.time < until]
        return value_hash([settings.false_alert_days, metrics, scores, earlier])

    shifts = dict(start.shifts)

    def shift_in(alarm: Alarm, last_shift: Shift | None, span: float) -> Shift | None:
        key = value_hash([alarm.id, alarm.period, alarm.scores, last_shift])
        cases = partial(_labelled_scores, project, alarm.series)
        shift = shifts.get(key) or find_shift(cases, alarm.period, last_shift, span)
        if shift and alarm.at.timestamp() <= now:
            shifts[key] = shift
        return shift

    # Yesterday is read again each time, as its last scores come after midnight.
    settled = (now // DAY - 1) * DAY
    valid = start.mark == mark(start.until)
    if start.format != FORMAT or start.until > settled or not (valid or now < start.kept_until):
        start, valid = Checkpoint(), True
    monitor, changes = Monitor(settings, start.monitor, shift_in), list[Alarm]()
    acceptances = [each for each in accepted if start.until <= each.time <= now]
    starts = sorted({day.start for day in days if day.start >= start.until})
    pauses = starts[_DAYS_AT_ONCE::_DAYS_AT_ONCE]
    saved, kept = start.monitor, {day.start for day in days}
    for until in sorted({*pauses, *(each.time for each in acceptances), settled, now}):
        if until > start.until:
            totals = hourly_totals(project.database, monitor.reads_from, until=moment(until))
            totals = [total for total in totals if total.start // DAY * DAY in kept]
            changes += monitor.advance(totals_frame(_once(project, totals)), metrics)
        if until == settled > start.until:
            saved = monitor.saved()
        if due := {each.series for each in acceptances if each.time == until}:
            monitor.accept(due, moment(until))
    took, kept_until = time.monotonic() - began, start.kept_until
    if start.monitor is None and took > _SLOW_SECONDS:
        kept_until = now + _REST_AFTER_SLOW * took
    checkpoint = Checkpoint(
        settled, mark(settled) if valid else "", saved, kept_until, shifts, FORMAT
    )
    return Replay(monitor, [alarm for alarm in changes if alarm.ended], checkpoint)


def _labelled_scores(project: Project, series: Series, period: Span) -> pl.DataFrame:
    group = series.dimension, series.segment
    rows = segments_between(project.database, group, period, series.ruler, _MOST_CASES)
    dimensions = {series.dimension, *(name for _, segments in rows for name in segments)}
    labels = [
        pl.Series(dimension_column(name), [each.get(name) for _, each in rows], pl.String)
        for name in sorted(dimensions)
    ]
    return pl.DataFrame([pl.Series(SCORE, [value for value, _ in rows], pl.Float64), *labels])


def _once(project: Project, totals: Sequence[Total]) -> list[Total]:
    """The first dimension is also stored as `segment`, which would double its alerts."""
    first = {*project.settings.production.segments[:1]} - {SEGMENT}
    copied = {(SEGMENT, total.segment) for total in totals if total.dimension in first}
    return [total for total in totals if (total.dimension, total.segment) not in copied]
