"""The detector, on arrays. Scores run from 0 to 1, higher is better, and weights are ignored.

A drop is found by a cumulative sum (CUSUM) of the evidence that the mean lies 0.1 under the usual
level less 0.02, or up to 0.17 in a series with few scores. A second cumulative sum ends the alarm
when it shows the old level again. A lasting drop under about 0.07 is usually not found, and a drop
in a series' first days can become its usual level.

The series that different scorers give for one metric and segment have one *subject*. Each has its
own usual level, but an alarm covers them all, so it outlasts a change of judge.

A day comes as an array of counts, sums and squares, by hour, by series. Times are in hours since
the epoch. The newest day may be shown again and again while it fills.
"""

from collections.abc import Callable, Mapping
from math import log
from typing import Any, NamedTuple, Self

import numpy as np
from msgspec import Struct, field
from msgspec.structs import asdict, fields

from doryang.monitor.falls import ENOUGH_SCORES, Fall, find_collapses, find_further_fall
from doryang.monitor.levels import (
    ANCHOR_DAYS,
    HISTORY_DAYS,
    LAG_DAYS,
    LEAST_SCORES,
    UsualLevels,
    find_usual_levels,
    tune_threshold,
)
from doryang.stats import (
    USUAL_NOISE,
    Array,
    cusum_path,
    daily_noise,
    dispersion_within,
    log_likelihood_ratio,
)

READY_DAYS = 14

_ANCHOR_SCORES = 100
_RECOVERED = 6.0
_RECOVERY_SLACK = 0.015
"""A false alarm often rests on too high a usual level, and must not stay open for that."""
_STILL_SCORING_HOURS = 6
_LEAST_RISE = 0.2
"""However strict a new judge seems, a recovery must rise by this much, or to the old level."""
_FALLEN = 0.12
"""How far under its borrowed level a new judge's scores must be, to count as a further fall."""


class DetectorState(Struct, kw_only=True):
    """The last axis of each array is the series. "Sums" are a count, a sum and a sum of squares."""

    history: Array
    """Sums by day up to yesterday, without the days of alarms."""
    yesterday: Array
    """Counts and sums by hour, unless an alarm was open."""
    under_alarm: Array
    """Sums by day of the scores that followed the open alarm."""
    yesterday_under_alarm: Array
    """The same by hour."""
    anchor: Array
    """Sums of the first weeks."""
    group: Array
    """Equal for the series of one metric and scorer, which share an estimate of `noise`."""
    subject: Array
    dimension: Array
    noise: Array
    """How much the mean varies from day to day."""
    age: Array
    """Days since the first score."""
    silent_days: Array = field(name="silent")
    last_hour: Array = field(name="last")
    """The last hour with a score, up to yesterday."""
    first_hour: Array = field(name="mark")
    """The first hour that counts. Earlier ones were used for an alarm, recovery or acceptance."""
    alarmed: Array
    lead: Array
    """The series whose fall raised the open alarm."""
    borrows: Array
    """Whether it had no usual level before the open alarm, and uses the lead's."""
    cusum: Array = field(name="sum")
    """The evidence for a drop, or during an alarm for recovery."""
    onset: Array
    since_onset: Array = field(name="run")
    """The count and sum of the scores since `onset`."""
    before: Array
    """The level before the open alarm."""

    @classmethod
    def zeros(cls, series: int) -> Self:
        shapes = dict.fromkeys(cls.__struct_fields__, ()) | {
            "history": (3, HISTORY_DAYS),
            "yesterday": (2, 24),
            "under_alarm": (3, HISTORY_DAYS),
            "yesterday_under_alarm": (3, 24),
            "anchor": (3,),
            "since_onset": (2,),
        }
        return cls(**{name: np.zeros((*shape, series)) for name, shape in shapes.items()})

    @classmethod
    def from_lists(cls, saved: Mapping[str, Any]) -> Self:
        return cls(**{f.name: np.array(saved[f.encode_name], float) for f in fields(cls)})

    def as_lists(self) -> dict[str, Any]:
        return {f.encode_name: getattr(self, f.name).tolist() for f in fields(self)}

    def extend(self, other: Self) -> None:
        for name, added in asdict(other).items():
            setattr(self, name, np.concatenate([getattr(self, name), added], axis=-1))

    def forget(self, series: Array) -> None:
        """Keep only what the series are, and their noise."""
        for name, values in asdict(self).items():
            if name not in ("group", "subject", "dimension", "noise"):
                values[..., series] = 0


class Transition(NamedTuple):
    """A series fell or recovered."""

    series: int
    fell: bool
    hour: int
    onset: int
    before: float
    after: float
    scores: int
    fell_from: float | None = None
    """The level during the open alarm that this one replaces, if there is one."""


class Detector:
    def __init__(self, budget_days: float) -> None:
        self.budget_days = budget_days
        self.day: int | None = None
        self.threshold = 0.0
        self.tuned = (0, 0)
        """On which day, and for how many series."""
        self.state = DetectorState.zeros(0)
        self._today = np.zeros((3, 24, 0))
        self._levels: UsualLevels | None = None

    def saved(self) -> dict[str, Any]:
        state = self.state.as_lists()
        return {"day": self.day, "threshold": self.threshold, "tuned": self.tuned, "state": state}

    def restore(self, saved: dict[str, Any]) -> None:
        self.day, self.threshold, self.tuned = saved["day"], saved["threshold"], saved["tuned"]
        self.state = DetectorState.from_lists(saved["state"])

    def add_series(
        self,
        groups: list[int],
        subjects: list[int] | None = None,
        dimensions: list[int] | None = None,
    ) -> None:
        """Equal numbers mark the series of one metric and scorer, subject, or dimension."""
        state, first = self.state, len(self.state.age)
        added, new = DetectorState.zeros(len(groups)), range(first, first + len(groups))
        added.group[:], added.noise[:] = groups, USUAL_NOISE
        added.subject[:], added.dimension[:] = subjects or new, dimensions or 0
        state.extend(added)
        for series in new:
            oldest = self._of_subject(series)[0]
            for values in (state.alarmed, state.lead, state.first_hour):
                values[series] = values[oldest]
        state.borrows[first:] = state.alarmed[first:]
        self._levels = None

    def forget(self, series: int, hour: int) -> None:
        """Forget the past of the series' subject, and learn it anew from this hour."""
        own = self._of_subject(series)
        self.state.forget(own)
        self.state.first_hour[own] = hour
        self._levels = None

    def end_alarm(self, series: int, hour: int) -> None:
        state, own = self.state, self._of_subject(series)
        state.alarmed[own] = state.cusum[own] = state.since_onset[:, own] = 0
        state.under_alarm[..., own] = state.yesterday_under_alarm[..., own] = 0
        state.first_hour[own] = hour

    def rescale(self, series: int, factor: float) -> None:
        """Make the series' past what it would have been at a level this many times its own."""
        for sums in (self.state.history, self.state.anchor):
            sums[1:, ..., series] *= factor
        self.state.before[series] *= factor
        self._levels = None

    @property
    def ready(self) -> Array:
        """Which series have enough history to show a moderate drop."""
        scores = np.maximum(self.state.history[0].sum(0), self.state.anchor[0])
        ready: Array = (self.state.age >= READY_DAYS) & (scores >= LEAST_SCORES)
        return ready

    def look(
        self,
        day: int,
        sums: Array,
        review: Callable[[Transition], Transition | None] = lambda transition: transition,
    ) -> list[Transition]:
        """Take a day's sums so far. A later day closes the one before, as it was last shown.

        `review` may change a transition, or take it back, before the rest of the day is looked at.
        """
        if self.day is not None and day > self.day:
            self._close_day(self.day)
            self._pass_days(day - self.day - 1)
        self.day, self._today = day, sums
        transitions: list[Transition] = []
        while found := self._transitions(day):
            transitions += filter(None, map(review, found))
        return sorted(transitions, key=lambda transition: transition.hour)

    def _padded(self) -> Array:
        """The day's sums, with zeros for the series that were added since."""
        missing = len(self.state.age) - self._today.shape[-1]
        return np.pad(self._today, ((0, 0), (0, 0), (0, missing))) if missing else self._today

    def _counted(self, day: int) -> Array:
        """The day's sums, without the hours before each series' `first_hour`."""
        counted: Array = self._padded() * (
            day * 24 + np.arange(24)[:, None] >= self.state.first_hour
        )
        return counted

    def _current_levels(self, day: int) -> UsualLevels:
        """The threshold is tuned again each week, each day at first, and when series are added."""
        if self._levels is None:
            state = self.state
            history, age = state.history, state.age
            levels = find_usual_levels(history, state.anchor, age, state.noise)
            watched = int(levels.known.sum())
            interval = LAG_DAYS if age.max() > READY_DAYS else 1
            if day >= self.tuned[0] + interval or watched > 1.2 * self.tuned[1]:
                count, total, squares = history
                state.noise = daily_noise(count, total, squares, state.group.astype(int))
                levels = find_usual_levels(history, state.anchor, age, state.noise)
                if watched:
                    self.threshold = tune_threshold(history, age, levels, self.budget_days)
                self.tuned = (day, watched)
            self._levels = levels
        return self._levels

    def _transitions(self, day: int) -> list[Transition]:
        """Apply and return the next fall or recovery of each subject today."""
        state, levels, today = self.state, self._current_levels(day), self._counted(day)
        count, total = today[:2].cumsum(1)
        alarmed, scored = state.alarmed > 0, today[0] > 0
        so_far = state.cusum + levels.evidence_by_hour(count, total)
        turning = levels.known & (so_far > self.threshold)
        needed = log(len(state.age) * self.budget_days * 24)
        collapses = find_collapses(self._quiet_past(), state.yesterday, today, state.noise, needed)
        for hour, series in collapses:
            turning[hour, series] = True
        falls: dict[int, Fall] = {}
        if alarmed.any():
            healthy = self._healthy_levels(today)
            turning = np.where(alarmed, self._recovered(day, today, levels, healthy), turning)
            falls = self._further_falls(day, today, levels, healthy)
        turning &= scored
        turned: list[int] = np.flatnonzero(turning.any(0)).tolist()
        found = [(int(turning[:, series].argmax()), False, series) for series in turned]
        found += [(fall.hour, True, series) for series, fall in falls.items()]
        # A subject takes its earliest transition. The rest of its day is then looked at again.
        earliest = {state.subject[each[2]]: each for each in sorted(found, reverse=True)}
        transitions = []
        for hour, further, series in sorted(earliest.values()):
            now = day * 24 + hour
            if further:
                fall = falls[series]
                onset, before = day * 24 + fall.onset, healthy[hour, series]
                transition = self._open_alarm(series, now, onset, before, fall.since_onset)
                transitions.append(transition._replace(fell_from=fall.level))
            elif alarmed[series]:
                transitions.append(self._transition(int(state.lead[series]), now, fell=False))
                self.end_alarm(series, now + 1)
            else:
                drop = collapses.get((hour, series)) or Fall(
                    hour,
                    int(state.onset[series]) - day * 24 if state.cusum[series] else 0,
                    levels.level[series],
                    state.since_onset[:, series] + (count[hour, series], total[hour, series]),
                )
                transitions.append(self._first_alarm(series, day, drop, levels))
        return transitions

    def _first_alarm(self, series: int, day: int, drop: Fall, levels: UsualLevels) -> Transition:
        """Open an alarm where none is open, and take the days of the drop out of the history."""
        state, own, onset = self.state, self._of_subject(series), day * 24 + drop.onset
        state.history[:, max(HISTORY_DAYS - (day - onset // 24), 0) :, own] = 0
        state.yesterday[..., own] = 0
        # A judge that started at about the time of the drop may have learnt it as usual.
        state.borrows[own] = ~self.ready[own]
        state.before[own] = levels.level[own]
        onset = max(onset, int(state.first_hour[series]))
        return self._open_alarm(series, day * 24 + drop.hour, onset, drop.level, drop.since_onset)

    def _open_alarm(
        self, series: int, hour: int, onset: int, before: float, sums: Array
    ) -> Transition:
        state, own = self.state, self._of_subject(series)
        self.end_alarm(series, hour + 1)
        state.alarmed[own], state.lead[own], state.onset[own] = 1, series, onset
        state.since_onset[:, series], state.before[series], state.borrows[series] = sums, before, 0
        return self._transition(series, hour, fell=True)

    def _of_subject(self, series: int) -> Array:
        return np.flatnonzero(self.state.subject == self.state.subject[series])

    def _further_falls(
        self, day: int, today: Array, levels: UsualLevels, healthy: Array
    ) -> dict[int, Fall]:
        state, falls = self.state, {}
        for series in np.flatnonzero(state.alarmed * today[0].any(0)).tolist():
            days, borrows = state.under_alarm[..., series], state.borrows[series]
            fall = find_further_fall(
                days[:, :-1],
                np.hstack([state.yesterday_under_alarm[..., series], today[..., series]]),
                state.since_onset[:, series] - days[:2].sum(1),
                alarm_hour=int(state.first_hour[series]) - day * 24,
                before=healthy[-1, series],
                dispersion=levels.dispersion[int(state.lead[series]) if borrows else series],
                noise=state.noise[series],
            )
            # Coming down from a lucky spell is no drop.
            fallen = healthy[-1, series] - _FALLEN if borrows else levels.fallen[series]
            if fall and fall.since_onset[1] < fall.since_onset[0] * fallen:
                falls[series] = fall
        return falls

    def _transition(self, series: int, hour: int, *, fell: bool) -> Transition:
        count, total = self.state.since_onset[:, series].tolist()
        onset, before = int(self.state.onset[series]), float(self.state.before[series])
        return Transition(series, fell, hour, onset, before, total / count, round(count))

    def _quiet_past(self) -> Array:
        """Each series' sums over its history, or its anchor if the history has too few scores."""
        sums = self.state.history.sum(1)
        past: Array = np.where(sums[0] >= LEAST_SCORES, sums, np.maximum(sums, self.state.anchor))
        return past

    def _healthy_levels(self, today: Array) -> Array:
        """By hour, the level that each series under an alarm must return to.

        A new judge has none of its own. It takes the old judge's, moved by as much as the two
        clearly differ on the healthy segments of the same dimension. Without such a segment, a much
        stricter judge may never reach it, and a much milder one can pass for a recovery.
        """
        state = self.state
        healthy = np.tile(state.before, (24, 1))
        borrowing = np.flatnonzero(state.alarmed * state.borrows)
        if not len(borrowing):
            return healthy
        sums = self._quiet_past()[:2, None] + today[:2].cumsum(1)
        mean = (sums[1] + 0.5) / (sums[0] + 1)
        variance = mean * (1 - mean) / (sums[0] + 1)
        for series in borrowing.tolist():
            lead = int(state.lead[series])
            quiet = (state.alarmed == 0) & (state.dimension == state.dimension[series])
            old, new = (
                np.flatnonzero(quiet & (state.group == state.group[each]))
                for each in (lead, series)
            )
            _, in_old, in_new = np.intersect1d(
                state.subject[old], state.subject[new], return_indices=True
            )
            old, new = old[in_old], new[in_new]
            enough = np.minimum(sums[0][:, old], sums[0][:, new]) >= LEAST_SCORES
            weights = enough / (variance[:, old] + variance[:, new])
            weight = weights.sum(1) + 1e-9
            offset = (weights * (mean[:, new] - mean[:, old])).sum(1) / weight
            offset = np.sign(offset) * np.maximum(np.abs(offset) - 1 / np.sqrt(weight), 0)
            before, (count, total) = state.before[lead], state.since_onset[:, [lead, series]]
            measured = count >= (1, ENOUGH_SCORES)
            lowest = min(before, (total[measured] / count[measured]).min() + _LEAST_RISE)
            healthy[:, series] = np.clip(before + offset, lowest, 1)
        return healthy

    def _recovery(self, today: Array, levels: UsualLevels, healthy: Array) -> Array:
        """Evidence, by hour, that a series is back at its level and no longer near its low."""
        state = self.state
        before = np.maximum(healthy - _RECOVERY_SLACK, 0.01)
        drop = self._drops() - _RECOVERY_SLACK
        # The scores that raise an alarm overstate the drop.
        low = np.maximum(before - np.clip(drop / 2, 0.08, 0.14), before / 2)
        own = dispersion_within(state.under_alarm[:, -1:] + today.cumsum(1))
        borrowed = np.maximum(levels.dispersion[state.lead.astype(int)], own)
        dispersion = np.where(state.borrows, borrowed, levels.dispersion)
        dispersion += levels.shared * today[0].cumsum(0)
        return cusum_path(
            log_likelihood_ratio(today[0], today[1], low, before) / dispersion, state.cusum
        )

    def _drops(self) -> Array:
        """The size of each series' open alarm."""
        count, total = self.state.since_onset
        drops = self.state.before - total / np.maximum(count, 1)
        of_lead: Array = drops[self.state.lead.astype(int)]
        return of_lead

    def _recovered(self, day: int, today: Array, levels: UsualLevels, healthy: Array) -> Array:
        """By hour, whether all the judges that still score a series' subject show a recovery."""
        state, drop = self.state, self._drops()
        # A small drop that many scores confirm has good weeks by drift alone, so it needs more.
        count = state.since_onset[0, state.lead.astype(int)]
        needed = _RECOVERED + (drop > 0.06) * (drop < 0.16) * np.minimum(count / 100, 14)
        recovered = self._recovery(today, levels, healthy) > needed
        hours = day * 24 + np.arange(24)[:, None]
        doubting = ~recovered & (hours - self._last_scored(day) < _STILL_SCORING_HOURS)
        doubts = np.zeros((int(state.subject.max()) + 1, 24), bool)
        alarmed, subjects = state.alarmed > 0, state.subject.astype(int)
        np.logical_or.at(doubts, subjects[alarmed], doubting.T[alarmed])
        agreed: Array = recovered & ~doubts[subjects].T
        return agreed

    def _last_scored(self, day: int) -> Array:
        """By hour of the day, the last hour with a score."""
        hours = (self._padded()[0] > 0) * (day * 24 + np.arange(24)[:, None])
        last: Array = np.maximum(np.maximum.accumulate(hours), self.state.last_hour)
        return last

    def _close_day(self, day: int) -> None:
        state, levels, today = self.state, self._current_levels(day), self._counted(day)
        sums, alarmed = today.sum(1), state.alarmed > 0
        evidence_so_far = np.maximum(state.cusum + levels.evidence(sums[0], sums[1]), 0)
        if alarmed.any():
            recovery = self._recovery(today, levels, self._healthy_levels(today))
            evidence_so_far[alarmed] = recovery[-1, alarmed]
        state.onset[~alarmed & (state.cusum == 0)] = day * 24
        state.since_onset = (state.since_onset + sums[:2]) * (alarmed | (evidence_so_far > 0))
        state.cusum = evidence_so_far

        self._pass_days(1)
        state.history[:, -1], state.yesterday = sums * ~alarmed, today[:2] * ~alarmed
        state.under_alarm[:, -1] = sums * alarmed
        state.yesterday_under_alarm = today * alarmed
        state.last_hour = self._last_scored(day)[-1]
        state.silent_days[state.last_hour >= day * 24] = 0
        state.age[(state.age == 0) & (sums[0] > 0) & ~alarmed] = 1
        growing = (state.age <= ANCHOR_DAYS) | (state.anchor[0] < _ANCHOR_SCORES)
        quiet = state.history.sum(1)
        growing &= (state.age <= ANCHOR_DAYS) | (quiet[0] > state.anchor[0])
        state.anchor = np.where(growing, quiet, state.anchor)

    def _pass_days(self, days: int) -> None:
        if days:
            state = self.state
            for by_day in (state.history, state.under_alarm):
                by_day[:] = np.roll(by_day, -days, axis=1)
                by_day[:, -days:] = 0
            state.yesterday[:] = state.yesterday_under_alarm[:] = 0
            # Weeks without any score teach nothing, so they do not end the warm-up.
            state.age += days * (state.age > 0) * (days < READY_DAYS)
            state.silent_days += days
            self._levels = None
