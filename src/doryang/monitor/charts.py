"""Where the marks of a chart over time go, in percentages of its box.

A line is a weighted mean, and its band a 95% interval. `templates/served/trends.html` draws them.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from itertools import groupby

from msgspec import Struct

from doryang.ingest import Trend, TrendPoint
from doryang.render import wording
from doryang.samples import DAY, ReportPeriod

_TIME_LABELS = 6
_GRID_STEPS = (0.01, 0.02, 0.05, 0.1, 0.25)
"""As shares of a metric's scale."""


class TimeSlot(Struct, frozen=True):
    """One hour or day."""

    left: float
    name: str
    label: str


class ChartPoint(Struct, frozen=True):
    slot: TimeSlot
    x: float
    y: float
    low: float
    high: float
    title: str


class ChartLine(Struct, frozen=True):
    """Neighbouring points of one scorer."""

    line: str
    band: str
    marks: list[ChartPoint]


class TimeAxis:
    def __init__(self, period: ReportPeriod) -> None:
        self.period = period
        self.width = 100 / period.steps
        shape = "%b %d" if period.step == DAY else "%H:%M"
        self.slots = {
            start: TimeSlot(
                round(place * self.width, 2),
                period.step_name(start),
                datetime.fromtimestamp(start, UTC).strftime(shape),
            )
            for place, start in enumerate(period.starts())
        }

    def labelled(self) -> list[TimeSlot]:
        every = max(round(self.period.steps / _TIME_LABELS), 1)
        return list(self.slots.values())[every // 2 :: every]

    def bars(self, counts: Mapping[float, int]) -> list[tuple[TimeSlot, int, float]]:
        """Each count with its height."""
        tallest = max(counts.values(), default=0)
        return [
            (slot, count, round(max(100 * count / tallest, 1.5), 1))
            for start, slot in self.slots.items()
            if (count := counts.get(start))
        ]


class ValueAxis:
    """The part of a metric's scale that some series share, so that their charts compare."""

    def __init__(self, axis: TimeAxis, series: Iterable[Trend]) -> None:
        self._axis = axis
        series = list(series)
        floor, ceiling = series[0].metric.bounds
        points = [point for each in series for point in each.points]
        low, high = _value_range(points) if points else (floor, ceiling)
        scale = ceiling - floor
        low, high = max(low - scale / 50, floor), min(high + scale / 50, ceiling)
        step = next(s for s in _GRID_STEPS if (high - low) / scale <= 4 * s + 1e-9) * scale
        first, last = math.floor((low - floor) / step), math.ceil((high - floor) / step - 1e-9)
        self.grid = [round(floor + step * line, 6) for line in range(first, last + 1)]

    def y(self, value: float) -> float:
        share = (self.grid[-1] - value) / (self.grid[-1] - self.grid[0])
        return round(100 * min(max(share, 0), 1), 1)

    def strokes(self, series: Trend) -> list[ChartLine]:
        """A line ends where the scorer changed, and where nothing was scored."""
        step = self._axis.period.step
        ordered = sorted(series.points, key=lambda point: (point.scorer, point.start))
        runs = groupby(enumerate(ordered), lambda at: (at[1].scorer, at[1].start - at[0] * step))
        return [_stroke([self._mark(point) for _, point in run]) for _, run in runs]

    def _mark(self, point: TrendPoint) -> ChartPoint:
        slot, summary = self._axis.slots[point.start], point.summary
        title = (
            f"{slot.label}: {point.mean:.3f} ({wording.interval(summary)}), "
            f"{summary.scored:,}/{summary.total:,} scored"
        )
        low, high = (self.y(point.mean if e is None else e) for e in (summary.low, summary.high))
        x = round(slot.left + self._axis.width / 2, 2)
        return ChartPoint(slot, x, self.y(point.mean), low, high, title)


def with_value_axes(axis: TimeAxis, series: Iterable[Trend]) -> list[tuple[ValueAxis, Trend]]:
    """Each series with a value axis of its own."""
    return [(ValueAxis(axis, [each]), each) for each in series]


def _value_range(points: Sequence[TrendPoint]) -> tuple[float, float]:
    """Every mean, and most intervals: a few hours with few scores must not flatten the rest."""
    means, spared = [point.mean for point in points], len(points) // 10
    lows = sorted(low for point in points if (low := point.summary.low) is not None)
    highs = sorted(high for point in points if (high := point.summary.high) is not None)
    return min(lows[spared], *means), max(highs[-1 - spared], *means)


def _stroke(marks: Sequence[ChartPoint]) -> ChartLine:
    upper = [f"{mark.x},{mark.high}" for mark in marks]
    lower = [f"{mark.x},{mark.low}" for mark in reversed(marks)]
    line = " ".join(f"{mark.x},{mark.y}" for mark in marks)
    return ChartLine(line, " ".join(upper + lower), list(marks))
