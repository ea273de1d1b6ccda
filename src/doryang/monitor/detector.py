"""The detector, on arrays. Scores run from 0 to 1, and higher is better.

A day comes as an array of counts, sums and squares, by hour, by series. Times are in hours since
the epoch. The newest day may be shown again and again while it fills.

The series that different judges give for one metric and segment have one *subject*. They have
their own baselines, but an alarm covers them all, so it outlasts a change of judge.
"""

from collections.abc import Callable
from math import log
from typing import Any, NamedTuple

import numpy as np

from doryang.monitor.baselines import (
    ANCHOR_DAYS,
    HISTORY_DAYS,
    LAG_DAYS,
    LEAST_SCORES,
    LOWEST_MEAN,
    Baseline,
    find_baseline,
    tune_threshold,
)
from doryang.monitor.further_falls import Fall, find_further_fall
from doryang.stats import (
    USUAL_NOISE,
    Array,
    accumulate,
    daily_noise,
    dispersion_within,
    evidence,
    fall_evidence,
    moments,
)

READY_DAYS = 14

_ANCHOR_SCORES = 100
_COLLAPSE = 0.2
_COLLAPSE_SLACK = 0.04
_COLLAPSE_HOURS = np.array([1, 3, 8, 24])
_COLLAPSE_LEAST_SCORES = 20
_RECOVERED = 6.0
_RECOVERY_SLACK = 0.015
"""A false alarm often rests on a flattering baseline, and must not stay open for that."""
_STILL_SCORING_HOURS = 6
_LEAST_RISE = 0.2
"""However strict a new judge seems, a recovery must rise by this much, or to the old level."""
_FALLEN = 0.12
_LABELS = ("group", "subject", "dimension")
_SHAPES = {
    "history": (3, HISTORY_DAYS),  # quiet days only, up to yesterday
    "yesterday": (2, 24),
    "under_alarm": (3, HISTORY_DAYS),  # the scores that followed the open alarm
    "yesterday_under_alarm": (3, 24),
    "anchor": (3,),
    "group": (),  # series of one group share an estimate of noise
    "subject": (),
    "dimension": (),
    "noise": (),
    "age": (),  # in days since its first score
    "silent": (),  # days without a score
    "last": (),  # the last hour with a score, up to yesterday
    "mark": (),  # earlier hours were spent on an alarm, a recovery or an acceptance
    "alarmed": (),
    "lead": (),  # the series whose fall raised the open alarm
    "borrows": (),  # it had no baseline before the open alarm, and uses the lead's
    "sum": (),  # evidence for a drop, or during an alarm for recovery
    "onset": (),
    "run": (2,),  # the count and sum of the scores since the onset
    "before": (),
}


class Turn(NamedTuple):
    """A series fell or recovered."""

    series: int
    fell: bool
    hour: int
    onset: int
    before: float
    after: float
    scores: int
    fell_from: float | None = None
    """The level under the open alarm that this one replaces, if there is one."""


class Detector:
    def __init__(self, budget_days: float) -> None:
        self.budget_days = budget_days
        self.day: int | None = None
        self.threshold = 0.0
        self.tuned = (0, 0)
        """On which day, and for how many series."""
        self.state = {name: np.zeros((*shape, 0)) for name, shape in _SHAPES.items()}
        self._today = np.zeros((3, 24, 0))
        self._baseline: Baseline | None = None

    def saved(self) -> dict[str, Any]:
        state = {name: values.tolist() for name, values in self.state.items()}
        return {"day": self.day, "threshold": self.threshold, "tuned": self.tuned, "state": state}

    def restore(self, saved: dict[str, Any]) -> None:
        self.day, self.threshold, self.tuned = saved["day"], saved["threshold"], saved["tuned"]
        self.state = {name: np.array(values, float) for name, values in saved["state"].items()}

    def add_series(
        self,
        groups: list[int],
        subjects: list[int] | None = None,
        dimensions: list[int] | None = None,
    ) -> None:
        """Equal numbers mark the series of one metric and judge, subject, or dimension."""
        state, first = self.state, len(self.state["age"])
        new = list(range(first, first + len(groups)))
        starts = dict(zip(_LABELS, (groups, subjects or new, dimensions or 0), strict=True))
        for name, shape in _SHAPES.items():
            start = USUAL_NOISE if name == "noise" else starts.get(name, 0)
            added = np.full((*shape, len(groups)), start, float)
            state[name] = np.concatenate([state[name], added], axis=-1)
        for series in new:
            oldest = self._of_subject(series)[0]
            for name in ("alarmed", "lead", "mark"):
                state[name][series] = state[name][oldest]
        state["borrows"][first:] = state["alarmed"][first:]
        self._baseline = None

    def forget(self, series: int, hour: int) -> None:
        """Forget the past of the series' subject, and learn it anew from this hour."""
        own = self._of_subject(series)
        for name in _SHAPES.keys() - {*_LABELS, "noise"}:
            self.state[name][..., own] = 0
        self.state["mark"][own] = hour
        self._baseline = None

    def end_alarm(self, series: int, hour: int) -> None:
        own = self._of_subject(series)
        for name in ("alarmed", "sum", "run", "under_alarm", "yesterday_under_alarm"):
            self.state[name][..., own] = 0
        self.state["mark"][own] = hour

    def _open_alarm(self, series: int, hour: int, onset: int, before: float, run: Array) -> Turn:
        state, own = self.state, self._of_subject(series)
        self.end_alarm(series, hour + 1)
        state["alarmed"][own], state["lead"][own], state["onset"][own] = 1, series, onset
        state["run"][:, series], state["before"][series], state["borrows"][series] = run, before, 0
        return self._turn(series, hour, fell=True)

    def _of_subject(self, series: int) -> Array:
        return np.flatnonzero(self.state["subject"] == self.state["subject"][series])

    def rescale(self, series: int, factor: float) -> None:
        """Make the series' past what it would have been at a level this many times its own."""
        for name in ("history", "anchor"):
            self.state[name][1:, ..., series] *= factor
        self.state["before"][series] *= factor
        self._baseline = None

    @property
    def ready(self) -> Array:
        """Which series have history enough to show a moderate drop."""
        scores = np.maximum(self.state["history"][0].sum(0), self.state["anchor"][0])
        ready: Array = (self.state["age"] >= READY_DAYS) & (scores >= LEAST_SCORES)
        return ready

    def look(
        self, day: int, sums: Array, review: Callable[[Turn], Turn | None] = lambda turn: turn
    ) -> list[Turn]:
        """Take a day's sums so far. A later day closes the one before, as it was last shown.

        `review` may change a turn, or take it back, before the rest of the day is looked at.
        """
        if self.day is not None and day > self.day:
            self._close_day(self.day)
            self._pass_days(day - self.day - 1)
        self.day, self._today = day, sums
        turns: list[Turn] = []
        while found := self._turns(day):
            turns += filter(None, map(review, found))
        return sorted(turns, key=lambda turn: turn.hour)

    def _padded(self) -> Array:
        """The day's sums, with zeros for the series that were added since."""
        missing = len(self.state["age"]) - self._today.shape[-1]
        return np.pad(self._today, ((0, 0), (0, 0), (0, missing))) if missing else self._today

    def _unspent(self, day: int) -> Array:
        unspent: Array = self._padded() * (day * 24 + np.arange(24)[:, None] >= self.state["mark"])
        return unspent

    def _current_baseline(self, day: int) -> Baseline:
        if self._baseline is None:
            state = self.state
            history, age = state["history"], state["age"]
            baseline = find_baseline(history, state["anchor"], age, state["noise"])
            watched = int(baseline.known.sum())
            interval = LAG_DAYS if age.max() > READY_DAYS else 1
            if day >= self.tuned[0] + interval or watched > 1.2 * self.tuned[1]:
                count, total, squares = history
                state["noise"] = daily_noise(count, total, squares, state["group"].astype(int))
                baseline = find_baseline(history, state["anchor"], age, state["noise"])
                if watched:
                    self.threshold = tune_threshold(history, age, baseline, self.budget_days)
                self.tuned = (day, watched)
            self._baseline = baseline
        return self._baseline

    def _turns(self, day: int) -> list[Turn]:
        state, baseline, today = self.state, self._current_baseline(day), self._unspent(day)
        count, total = today[:2].cumsum(1)
        alarmed, scored = state["alarmed"] > 0, today[0] > 0
        so_far = state["sum"] + baseline.evidence_by_hour(count, total)
        turning = baseline.known & (so_far > self.threshold)
        collapses = self._collapses(today)
        for hour, series in collapses:
            turning[hour, series] = True
        falls: dict[int, Fall] = {}
        if alarmed.any():
            healthy = self._healthy_levels(today)
            turning = np.where(alarmed, self._recovered(day, today, baseline, healthy), turning)
            falls = self._further_falls(day, today, baseline, healthy)
        turning &= scored
        turned: list[int] = np.flatnonzero(turning.any(0)).tolist()
        found = [(int(turning[:, series].argmax()), False, series) for series in turned]
        found += [(fall.hour, True, series) for series, fall in falls.items()]
        # A subject takes its earliest turn. The rest of its day is then looked at again.
        earliest = {state["subject"][each[2]]: each for each in sorted(found, reverse=True)}
        turns = []
        for hour, further, series in sorted(earliest.values()):
            now = day * 24 + hour
            if further:
                fall = falls[series]
                onset, before = day * 24 + fall.onset, healthy[hour, series]
                turn = self._open_alarm(series, now, onset, before, fall.run)
                turns.append(turn._replace(fell_from=fall.level))
            elif alarmed[series]:
                turns.append(self._turn(int(state["lead"][series]), now, fell=False))
                self.end_alarm(series, now + 1)
            else:
                if collapse := collapses.get((hour, series)):
                    onset, before, run = (
                        now + 1 - int(collapse[0]),
                        collapse[1],
                        np.array(collapse[2:]),
                    )
                else:
                    onset = int(state["onset"][series]) if state["sum"][series] else day * 24
                    before = baseline.level[series]
                    run = state["run"][:, series] + (count[hour, series], total[hour, series])
                own = self._of_subject(series)
                state["history"][:, max(HISTORY_DAYS - (day - onset // 24), 0) :, own] = 0
                state["yesterday"][..., own] = 0
                # A judge that came about when the drop did may have learnt it as usual.
                state["borrows"][own] = ~self.ready[own]
                state["before"][own] = baseline.level[own]
                onset = max(onset, int(state["mark"][series]))
                turns.append(self._open_alarm(series, now, onset, before, run))
        return turns

    def _further_falls(
        self, day: int, today: Array, baseline: Baseline, healthy: Array
    ) -> dict[int, Fall]:
        state, falls = self.state, {}
        for series in np.flatnonzero(state["alarmed"] * today[0].any(0)).tolist():
            days, borrows = state["under_alarm"][..., series], state["borrows"][series]
            fall = find_further_fall(
                days[:, :-1],
                np.hstack([state["yesterday_under_alarm"][..., series], today[..., series]]),
                state["run"][:, series] - days[:2].sum(1),
                alarm_hour=int(state["mark"][series]) - day * 24,
                before=healthy[-1, series],
                dispersion=baseline.dispersion[int(state["lead"][series]) if borrows else series],
                noise=state["noise"][series],
            )
            # Coming down from a lucky spell is no drop.
            fallen = healthy[-1, series] - _FALLEN if borrows else baseline.fallen[series]
            if fall and fall.run[1] < fall.run[0] * fallen:
                falls[series] = fall
        return falls

    def _turn(self, series: int, hour: int, *, fell: bool) -> Turn:
        count, total = self.state["run"][:, series].tolist()
        onset, before = int(self.state["onset"][series]), float(self.state["before"][series])
        return Turn(series, fell, hour, onset, before, total / count, round(count))

    def _quiet_past(self) -> Array:
        sums = self.state["history"].sum(1)
        past: Array = np.where(
            sums[0] >= LEAST_SCORES, sums, np.maximum(sums, self.state["anchor"])
        )
        return past

    def _collapses(self, today: Array) -> dict[tuple[int, int], list[float]]:
        """Where the last hours lie far under all before them, which needs no warm-up.

        By hour and series: the window's length, the earlier mean, and the count and sum within.
        """
        state, past = self.state, self._quiet_past()
        running = np.concatenate([state["yesterday"], today[:2]], axis=1).cumsum(1)
        hours = np.flatnonzero(today[0].any(1))
        starts = running[:, 24 + hours - _COLLAPSE_HOURS[:, None]]
        count, total = running[:, None, 24 + hours] - starts
        earlier, earlier_total = starts + (past[:2] - running[:, 23])[:, None, None]
        level = earlier_total / np.maximum(earlier, 1)
        far = total < count * (level - np.clip(level / 2, LOWEST_MEAN, _COLLAPSE))
        at = np.nonzero(far & (earlier >= _COLLAPSE_LEAST_SCORES) & (count >= 3))
        windows, series = at[0], at[2]
        count, total, earlier, level = count[at], total[at], earlier[at], level[at]

        # Two samples against their common mean, after the earlier one has given up some slack.
        usual = level - _COLLAPSE_SLACK
        ratio, _ = fall_evidence(earlier, usual, count, total / count)
        dispersion = np.maximum(moments(*past)[1], 0.5)[series]
        shared = state["noise"][series] * usual * (1 - usual)
        strength = ratio / (dispersion + shared * count * earlier / (count + earlier))
        needed = log(len(state["age"]) * self.budget_days * 24)
        found = np.stack([_COLLAPSE_HOURS[windows], level, count, total], axis=1)
        strong = sorted(np.flatnonzero(strength > needed), key=lambda each: strength[each])
        return {(int(hours[at[1][i]]), int(series[i])): found[i].tolist() for i in strong}

    def _healthy_levels(self, today: Array) -> Array:
        """By hour, the level that each series under an alarm must return to.

        A new judge has none of its own. It takes the old judge's, moved by as much as the two
        clearly differ on the healthy segments of the same dimension.
        """
        state = self.state
        levels = np.tile(state["before"], (24, 1))
        borrowing = np.flatnonzero(state["alarmed"] * state["borrows"])
        if not len(borrowing):
            return levels
        sums = self._quiet_past()[:2, None] + today[:2].cumsum(1)
        mean = (sums[1] + 0.5) / (sums[0] + 1)
        variance = mean * (1 - mean) / (sums[0] + 1)
        for series in borrowing.tolist():
            lead = int(state["lead"][series])
            quiet = (state["alarmed"] == 0) & (state["dimension"] == state["dimension"][series])
            old, new = (
                np.flatnonzero(quiet & (state["group"] == state["group"][each]))
                for each in (lead, series)
            )
            _, in_old, in_new = np.intersect1d(
                state["subject"][old], state["subject"][new], return_indices=True
            )
            old, new = old[in_old], new[in_new]
            enough = np.minimum(sums[0][:, old], sums[0][:, new]) >= LEAST_SCORES
            weights = enough / (variance[:, old] + variance[:, new])
            weight = weights.sum(1) + 1e-9
            offset = (weights * (mean[:, new] - mean[:, old])).sum(1) / weight
            offset = np.sign(offset) * np.maximum(np.abs(offset) - 1 / np.sqrt(weight), 0)
            before, (count, total) = state["before"][lead], state["run"][:, [lead, series]]
            measured = count >= (1, _COLLAPSE_LEAST_SCORES)
            lowest = min(before, (total[measured] / count[measured]).min() + _LEAST_RISE)
            levels[:, series] = np.clip(before + offset, lowest, 1)
        return levels

    def _recovery(self, today: Array, baseline: Baseline, healthy: Array) -> Array:
        """Evidence, by hour, that a series is back at its level and no longer near its low."""
        state = self.state
        before = np.maximum(healthy - _RECOVERY_SLACK, 0.01)
        drop = self._drops() - _RECOVERY_SLACK
        # The scores that raise an alarm overstate the drop.
        low = np.maximum(before - np.clip(drop / 2, 0.08, 0.14), before / 2)
        own = dispersion_within(state["under_alarm"][:, -1:] + today.cumsum(1))
        borrowed = np.maximum(baseline.dispersion[state["lead"].astype(int)], own)
        dispersion = np.where(state["borrows"], borrowed, baseline.dispersion)
        dispersion += baseline.shared * today[0].cumsum(0)
        return accumulate(evidence(today[0], today[1], low, before) / dispersion, state["sum"])

    def _drops(self) -> Array:
        """The size of each series' open alarm."""
        count, total = self.state["run"]
        drops = self.state["before"] - total / np.maximum(count, 1)
        of_lead: Array = drops[self.state["lead"].astype(int)]
        return of_lead

    def _recovered(self, day: int, today: Array, baseline: Baseline, healthy: Array) -> Array:
        """By hour, whether all the judges that still score a series' subject show a recovery."""
        state, drop = self.state, self._drops()
        # A small drop that many scores confirm has good weeks by drift alone, so it needs more.
        count = state["run"][0, state["lead"].astype(int)]
        needed = _RECOVERED + (drop > 0.06) * (drop < 0.16) * np.minimum(count / 100, 14)
        recovered = self._recovery(today, baseline, healthy) > needed
        hours = day * 24 + np.arange(24)[:, None]
        doubting = ~recovered & (hours - self._last_scored(day) < _STILL_SCORING_HOURS)
        doubts = np.zeros((int(state["subject"].max()) + 1, 24), bool)
        alarmed, subjects = state["alarmed"] > 0, state["subject"].astype(int)
        np.logical_or.at(doubts, subjects[alarmed], doubting.T[alarmed])
        agreed: Array = recovered & ~doubts[subjects].T
        return agreed

    def _last_scored(self, day: int) -> Array:
        """By hour of the day, the last hour with a score."""
        hours = (self._padded()[0] > 0) * (day * 24 + np.arange(24)[:, None])
        last: Array = np.maximum(np.maximum.accumulate(hours), self.state["last"])
        return last

    def _close_day(self, day: int) -> None:
        state, baseline, today = self.state, self._current_baseline(day), self._unspent(day)
        sums, alarmed = today.sum(1), state["alarmed"] > 0
        evidence_so_far = np.maximum(state["sum"] + baseline.evidence(sums[0], sums[1]), 0)
        if alarmed.any():
            recovery = self._recovery(today, baseline, self._healthy_levels(today))
            evidence_so_far[alarmed] = recovery[-1, alarmed]
        state["onset"][~alarmed & (state["sum"] == 0)] = day * 24
        state["run"] = (state["run"] + sums[:2]) * (alarmed | (evidence_so_far > 0))
        state["sum"] = evidence_so_far

        self._pass_days(1)
        state["history"][:, -1], state["yesterday"] = sums * ~alarmed, today[:2] * ~alarmed
        state["under_alarm"][:, -1] = sums * alarmed
        state["yesterday_under_alarm"] = today * alarmed
        state["last"] = self._last_scored(day)[-1]
        state["silent"][state["last"] >= day * 24] = 0
        state["age"][(state["age"] == 0) & (sums[0] > 0) & ~alarmed] = 1
        growing = (state["age"] <= ANCHOR_DAYS) | (state["anchor"][0] < _ANCHOR_SCORES)
        quiet = state["history"].sum(1)
        growing &= (state["age"] <= ANCHOR_DAYS) | (quiet[0] > state["anchor"][0])
        state["anchor"] = np.where(growing, quiet, state["anchor"])

    def _pass_days(self, days: int) -> None:
        if days:
            state = self.state
            for name in ("history", "under_alarm"):
                state[name] = np.roll(state[name], -days, axis=1)
                state[name][:, -days:] = 0
            state["yesterday"][:] = state["yesterday_under_alarm"][:] = 0
            # Weeks without any score teach nothing, so they do not end the warm-up.
            state["age"] += days * (state["age"] > 0) * (days < READY_DAYS)
            state["silent"] += days
            self._baseline = None
