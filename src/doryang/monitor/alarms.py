"""Turns hourly totals into alarms, for files and for live traffic alike.

`Monitor` names the detector's series, converts each metric to and from the detector's scale, allows
for a harder mix of cases, and saves its state as JSON.
"""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

import msgspec
import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from doryang.monitor.detector import READY_DAYS, Detector, Transition
from doryang.monitor.levels import HISTORY_DAYS
from doryang.monitor.mixes import Shift
from doryang.monitor.records import (
    Alarm,
    Ending,
    Series,
    Subject,
    Watched,
)
from doryang.records.hashes import short_hash
from doryang.records.runs import MetricInfo
from doryang.records.settings import MonitorSettings
from doryang.samples import ALL, DAY, HOUR, Total
from doryang.stats import Array

_SERIES = ["metric", "dimension", "segment", "scorer"]
_ONE_HOUR = timedelta(hours=1)
_SUMS = ["scored", "sum", "squares"]


_SHOWN_STRAYS = 5


ShiftFinder = Callable[[Alarm, Shift | None, float], Shift | None]
"""`find_shift` on the cases of an alarm's series."""


class _SavedMonitor(Struct):
    series: list[Series]
    alarms: list[Alarm]
    """The newest of each subject, open or ended."""
    detector: dict[str, Any]
    shifts: dict[int, Shift] = {}


class Monitor:
    def __init__(
        self,
        settings: MonitorSettings,
        saved: str | None = None,
        shift_in: ShiftFinder | None = None,
    ) -> None:
        self._shift_in = shift_in
        self._shifts: dict[int, Shift] = {}
        self._detector = Detector(settings.false_alert_days)
        self._numbers: dict[Series, int] = {}
        self._alarms: dict[Subject, Alarm] = {}
        if saved:
            state = msgspec.json.decode(saved, type=_SavedMonitor)
            self._numbers = {series: number for number, series in enumerate(state.series)}
            self._alarms = {alarm.series.subject: alarm for alarm in state.alarms}
            self._shifts = state.shifts
            self._detector.restore(state.detector)

    def saved(self) -> str:
        """The whole state, as JSON."""
        state = _SavedMonitor(
            [*self._numbers], [*self._alarms.values()], self._detector.saved(), self._shifts
        )
        return msgspec.json.encode(state).decode()

    @property
    def reads_from(self) -> datetime | None:
        """`advance` needs all totals from here on, also those it has seen, and ignores others."""
        day = self._detector.day
        return None if day is None else _time(day * 24)

    @property
    def open_alarms(self) -> list[Alarm]:
        return [alarm for alarm in self._alarms.values() if not alarm.ended]

    @property
    def watched(self) -> list[Watched]:
        ready, silent = self._detector.ready, self._detector.state.silent_days
        return [Watched(s, bool(ready[i]), int(silent[i])) for s, i in self._numbers.items()]

    def advance(self, totals: pl.DataFrame, metrics: Sequence[MetricInfo]) -> list[Alarm]:
        """The alarms that opened and those that ended, in order. One may do both.

        `totals` has metric, dimension, segment, scorer, start, scored, sum and squares, by hour.
        The running hour may be among them.
        """
        infos = {info.name: info for info in metrics}
        totals = totals.filter(pl.col("scored") > 0, pl.col("metric").is_in(list(infos)))
        if self._detector.day is not None:
            totals = totals.filter(pl.col("start") >= self._detector.day * DAY)
        changes: list[Alarm] = []
        days = totals.with_columns(day=pl.col("start") // DAY).sort("day", *_SERIES)
        for (day,), rows in days.group_by("day", maintain_order=True):
            sums = self._sums(rows, infos)
            named = list(self._numbers)
            review = partial(self._allow_for_mix, named, infos)
            for transition in self._detector.look(int(day), sums, review):
                changes += self._record(transition, named[transition.series], infos)
        return changes

    def accept(self, series: Iterable[Series], now: datetime) -> list[Alarm]:
        """Accept whatever level their subjects have from now on. Gives the alarms that end."""
        subjects = dict.fromkeys(each.subject for each in series)
        for each, number in self._numbers.items():
            if each.subject in subjects:
                self._shifts.pop(number, None)
                self._detector.forget(number, int(now.timestamp() // HOUR) + 1)
        alarmed = [alarm.series.subject for alarm in self.open_alarms]
        return [self._end(subject, now, "accepted") for subject in alarmed if subject in subjects]

    def _sums(self, rows: pl.DataFrame, infos: dict[str, MetricInfo]) -> Array:
        names = [Series(*name) for name in rows.select(_SERIES).iter_rows()]
        if new := [name for name in dict.fromkeys(names) if name not in self._numbers]:
            self._numbers |= {name: i for i, name in enumerate(new, len(self._numbers))}
            self._detector.add_series(
                self._first_alike(new, lambda series: (series.metric, series.scorer)),
                self._first_alike(new, lambda series: series.subject),
                self._first_alike(new, lambda series: series.dimension),
            )
        scales = {name: _scale(info) for name, info in infos.items()}
        worst, span = np.array([scales[name.metric] for name in names]).T
        start, count, total, squares = rows.select("start", *_SUMS).cast(pl.Float64).to_numpy().T
        unit = (
            count,
            np.clip((total - count * worst) / span, 0, count),
            np.clip((squares - 2 * worst * total + count * worst**2) / span**2, 0, count),
        )
        sums = np.zeros((3, 24, len(self._numbers)))
        hours = (start % DAY // HOUR).astype(int)
        sums[:, hours, [self._numbers[name] for name in names]] = unit
        return sums

    def _first_alike(self, new: list[Series], key: Callable[[Series], object]) -> list[int]:
        first = {key(series): number for series, number in reversed(self._numbers.items())}
        return [first[key(series)] for series in new]

    def _record(
        self, transition: Transition, series: Series, infos: dict[str, MetricInfo]
    ) -> list[Alarm]:
        subject, time = series.subject, _time(transition.hour + 1)
        if not transition.fell:
            return [self._end(subject, time, "recovered")]
        last, ended = self._alarms.get(subject), []
        earliest = last.ended if last else None
        if last and not last.ended:
            ended, earliest = [self._end(subject, time, "fell further")], last.at - _ONE_HOUR
        alarm = _alarm(transition, series, infos[series.metric])
        self._alarms[subject] = replace(alarm, earliest=earliest)
        return [*ended, self._alarms[subject]]

    def _allow_for_mix(
        self, named: list[Series], infos: dict[str, MetricInfo], transition: Transition
    ) -> Transition | None:
        """Move the usual level by what a harder mix costs, so that only a further drop counts."""
        number, series = transition.series, named[transition.series]
        if (
            not transition.fell
            or not self._shift_in
            or len({s.dimension for s in named} - {ALL}) < 2
        ):
            return transition
        info = infos[series.metric]
        alarm, span = _alarm(transition, series, info), _scale(info)[1]
        shift = self._shift_in(alarm, self._shifts.get(number), span)
        if shift is None:
            return transition
        self._shifts[number] = shift
        before = max(transition.before + shift.effect / span, 0)
        self._detector.rescale(number, before / transition.before)
        if shift.explains:
            if transition.fell_from is None:
                self._detector.end_alarm(number, transition.hour + 1)
            return None
        return transition._replace(before=before)

    def _end(self, subject: Subject, time: datetime, ending: Ending) -> Alarm:
        self._alarms[subject] = replace(self._alarms[subject], ended=time, ending=ending)
        return self._alarms[subject]


def _alarm(transition: Transition, series: Series, info: MetricInfo) -> Alarm:
    worst, span = _scale(info)
    return Alarm(
        id=short_hash(msgspec.json.encode([series, transition.hour])),
        series=series,
        at=_time(transition.hour + 1),
        since=_time(transition.onset),
        before=worst + span * transition.before,
        after=worst + span * transition.after,
        scores=transition.scores,
        fell_from=None if transition.fell_from is None else worst + span * transition.fell_from,
    )


def _scale(info: MetricInfo) -> tuple[float, float]:
    """The worst value, and the signed distance from there to the best."""
    low, high = info.bounds
    return (low, high - low) if info.higher_is_better else (high, low - high)


def _time(hour: int) -> datetime:
    return datetime.fromtimestamp(hour * HOUR, UTC)


def totals_frame(totals: Iterable[Total]) -> pl.DataFrame:
    """Hourly totals from the store. Of all traffic, only what is in no segment is kept."""
    text = dict.fromkeys(_SERIES[:3], pl.String)
    frame = pl.DataFrame(
        [
            (t.metric, t.dimension, t.segment, t.scorer, t.start, t.scored, t.sum, t.squares)
            for t in totals
        ],
        schema=text | {"scorer": pl.Int64} | dict.fromkeys(["start", *_SUMS], pl.Float64),
        orient="row",
    )
    hour, segmented = ["metric", "scorer", "start"], frame.filter(pl.col("dimension") != ALL)
    fullest = (
        segmented.group_by(*hour, "dimension")
        .agg(pl.col(_SUMS).sum())
        .sort("scored", "dimension")
        .unique(hour, keep="last")
    )
    rest = (
        frame.filter(pl.col("dimension") == ALL)
        .join(fullest, on=hour, how="left")
        .with_columns(pl.col(name) - pl.col(f"{name}_right").fill_null(0) for name in _SUMS)
    )
    return pl.concat([segmented, rest.select(frame.columns)])


def stray_days(starts: Iterable[float], now: float, *, live: bool = False) -> set[float]:
    """Of the days that have scores, those whose dates cannot be right.

    These are days after tomorrow, and fewer than 14 days that lie over 63 days from the rest. Live
    traffic may resume after a long pause, so its newest days are always kept.
    """
    days = np.unique(list(starts))
    future = days > now + DAY
    gaps = np.flatnonzero(np.diff(days[~future]) > HISTORY_DAYS * DAY)
    stretches = np.split(days[~future], gaps + 1)
    longest = max(reversed(stretches), key=len)
    doubtful = stretches[:-1] if live else stretches
    apart = [each for each in doubtful if each is not longest and len(each) < READY_DAYS]
    return set(np.concatenate([days[future], *apart]).tolist())


def stray_note(noun: str, count: int, examples: Iterable[tuple[str, float]]) -> str:
    """`examples` are what was left out, each with its time."""
    named = [f"{what} on {np.datetime64(int(time // DAY), 'D')}" for what, time in examples]
    more = ", and more" if named[_SHOWN_STRAYS:] else ""
    return (
        f"Left out {count:,} {noun}{'s' * (count > 1)} dated in the future or months from the "
        f"rest: {', '.join(named[:_SHOWN_STRAYS])}{more}. Check the clock that gave these times."
    )
