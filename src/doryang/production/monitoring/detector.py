"""The detector, on arrays. Scores run from 0 to 1, and higher is better.

A day comes as an array of counts, sums and squares, by hour, by series. Times are in hours since
the epoch. The newest day may be shown again and again while it fills.
"""

from collections.abc import Callable
from math import log
from typing import Any, NamedTuple

import numpy as np

from doryang.production.monitoring.baselines import (
    ANCHOR_DAYS,
    HISTORY_DAYS,
    LAG_DAYS,
    LEAST_SCORES,
    LOWEST_MEAN,
    Baseline,
    find_baseline,
    tune_threshold,
)
from doryang.production.monitoring.further_falls import find_further_fall
from doryang.stats.cusum import USUAL_NOISE, Array, accumulate, daily_noise, evidence, moments

READY_DAYS = 14

_ANCHOR_SCORES = 100
_COLLAPSE = 0.2
_COLLAPSE_SLACK = 0.04
_COLLAPSE_HOURS = np.array([1, 3, 8, 24])
_COLLAPSE_LEAST_SCORES = 20
_RECOVERED = 6.0
_RECOVERY_SLACK = 0.015
"""A false alarm often rests on a flattering baseline, and must not stay open for that."""
_SHAPES = {
    "history": (3, HISTORY_DAYS),  # quiet days only, up to yesterday
    "yesterday": (2, 24),
    "under_alarm": (2, HISTORY_DAYS),  # the counts and sums that followed the open alarm
    "anchor": (3,),
    "group": (),  # series of one group share an estimate of noise
    "noise": (),
    "age": (),  # in days since its first score
    "silent": (),  # days without a score
    "mark": (),  # earlier hours were spent on an alarm, a recovery or an acceptance
    "alarmed": (),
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

    def add_series(self, groups: list[int]) -> None:
        for name, shape in _SHAPES.items():
            start = {"group": groups, "noise": USUAL_NOISE}.get(name, 0)
            added = np.full((*shape, len(groups)), start, float)
            self.state[name] = np.concatenate([self.state[name], added], axis=-1)
        self._baseline = None

    def forget(self, series: int, hour: int) -> None:
        """Forget the series' past, and learn it anew from this hour."""
        for name in _SHAPES.keys() - {"group", "noise"}:
            self.state[name][..., series] = 0
        self.state["mark"][series] = hour
        self._baseline = None

    def end_alarm(self, series: int, hour: int) -> None:
        for name in ("alarmed", "sum", "run", "under_alarm"):
            self.state[name][..., series] = 0
        self.state["mark"][series] = hour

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

    def _unspent(self, day: int) -> Array:
        today = self._today
        if missing := len(self.state["age"]) - today.shape[-1]:
            today = np.pad(today, ((0, 0), (0, 0), (0, missing)))
        unspent: Array = today * (day * 24 + np.arange(24)[:, None] >= self.state["mark"])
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
        if alarmed.any():
            recovered = self._recovery(today, baseline) > self._recovery_threshold()
            turning = np.where(alarmed, recovered, turning)
        turning &= scored
        turns = self._further_falls(day, today, baseline, turning)
        turning[:, [turn.series for turn in turns]] = False
        for series in np.flatnonzero(turning.any(0)).tolist():
            hour = int(turning[:, series].argmax())
            now = day * 24 + hour
            if alarmed[series]:
                turns.append(self._turn(series, now, fell=False))
                self.end_alarm(series, now + 1)
                continue
            if collapse := collapses.get((hour, series)):
                hours, before, *run = collapse
                onset = now + 1 - int(hours)
            else:
                onset = int(state["onset"][series]) if state["sum"][series] else day * 24
                before = baseline.level[series]
                run = state["run"][:, series] + (count[hour, series], total[hour, series])
            state["run"][:, series], state["before"][series] = run, before
            state["onset"][series] = max(onset, state["mark"][series])
            state["alarmed"][series], state["sum"][series], state["mark"][series] = 1, 0, now + 1
            state["history"][:, max(HISTORY_DAYS - (day - onset // 24), 0) :, series] = 0
            state["yesterday"][..., series] = 0
            turns.append(self._turn(series, now, fell=True))
        return turns

    def _further_falls(
        self, day: int, today: Array, baseline: Baseline, recovered: Array
    ) -> list[Turn]:
        """The level to recover to stays that before the first fall."""
        state, turns = self.state, []
        for series in np.flatnonzero(state["alarmed"]).tolist():
            fall = find_further_fall(
                state["under_alarm"][..., series],
                today[:2, :, series],
                open_days=day - int(state["mark"][series]) // 24,
                before=state["before"][series],
                dispersion=baseline.dispersion[series],
                noise=state["noise"][series],
            )
            if fall is None or recovered[: fall.hour + 1, series].any():
                continue
            # Coming down from a lucky spell is no drop.
            if fall.run[1] < fall.run[0] * baseline.fallen[series]:
                now = day * 24 + fall.hour
                self.end_alarm(series, now + 1)
                state["alarmed"][series], state["run"][:, series] = 1, fall.run
                state["onset"][series] = (day - fall.days_ago) * 24
                turns.append(self._turn(series, now, fell=True)._replace(fell_from=fall.level))
        return turns

    def _turn(self, series: int, hour: int, *, fell: bool) -> Turn:
        count, total = self.state["run"][:, series].tolist()
        onset, before = int(self.state["onset"][series]), float(self.state["before"][series])
        return Turn(series, fell, hour, onset, before, total / count, round(count))

    def _collapses(self, today: Array) -> dict[tuple[int, int], list[float]]:
        """Where the last hours lie far under all before them, which needs no warm-up.

        By hour and series: the window's length, the earlier mean, and the count and sum within.
        """
        state = self.state
        past = state["history"].sum(1)
        past = np.where(past[0] >= LEAST_SCORES, past, np.maximum(past, state["anchor"]))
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
        usual, recent = level - _COLLAPSE_SLACK, np.maximum(total / count, 1e-9)
        common = (earlier * usual + total) / (earlier + count)
        ratio = evidence(count, total, common, recent)
        ratio += evidence(earlier, earlier * usual, common, usual)
        dispersion = np.maximum(moments(*past)[1], 0.5)[series]
        shared = state["noise"][series] * usual * (1 - usual)
        strength = ratio / (dispersion + shared * count * earlier / (count + earlier))
        needed = log(len(state["age"]) * self.budget_days * 24)
        found = np.stack([_COLLAPSE_HOURS[windows], level, count, total], axis=1)
        strong = sorted(np.flatnonzero(strength > needed), key=lambda each: strength[each])
        return {(int(hours[at[1][i]]), int(series[i])): found[i].tolist() for i in strong}

    def _recovery(self, today: Array, baseline: Baseline) -> Array:
        """Evidence, by hour, that a series is back at its level and no longer near its low."""
        state = self.state
        before = np.maximum(state["before"] - _RECOVERY_SLACK, 0.01)
        drop = before - state["run"][1] / np.maximum(state["run"][0], 1)
        # The scores that raise an alarm overstate the drop.
        low = np.maximum(before - np.clip(drop / 2, 0.08, 0.14), before / 2)
        dispersion = baseline.dispersion + baseline.shared * today[0].cumsum(0)
        return accumulate(evidence(today[0], today[1], low, before) / dispersion, state["sum"])

    def _recovery_threshold(self) -> Array:
        """A small drop that many scores confirm has good weeks by drift alone, so it needs more."""
        count, total = self.state["run"]
        drop = self.state["before"] - total / np.maximum(count, 1)
        threshold: Array = _RECOVERED + (drop > 0.06) * (drop < 0.16) * np.minimum(count / 100, 14)
        return threshold

    def _close_day(self, day: int) -> None:
        state, baseline, today = self.state, self._current_baseline(day), self._unspent(day)
        sums, alarmed = today.sum(1), state["alarmed"] > 0
        evidence_so_far = np.maximum(state["sum"] + baseline.evidence(sums[0], sums[1]), 0)
        if alarmed.any():
            evidence_so_far[alarmed] = self._recovery(today, baseline)[-1, alarmed]
        state["onset"][~alarmed & (state["sum"] == 0)] = day * 24
        state["run"] = (state["run"] + sums[:2]) * (alarmed | (evidence_so_far > 0))
        state["sum"] = evidence_so_far

        self._pass_days(1)
        state["history"][:, -1], state["yesterday"] = sums * ~alarmed, today[:2] * ~alarmed
        state["under_alarm"][:, -1] = sums[:2] * alarmed
        state["silent"][(sums[0] > 0) | (state["mark"] > day * 24)] = 0
        state["age"][(state["age"] == 0) & (sums[0] > 0)] = 1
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
            state["yesterday"][:] = 0
            state["age"] += days * (state["age"] > 0)
            state["silent"] += days
            self._baseline = None
