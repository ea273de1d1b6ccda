"""What a calibration's plots draw. Places are shares of an axis, from 0 to 1."""

import math
from collections.abc import Sequence
from statistics import fmean

from msgspec import Struct

from doryang.records.calibrations import Period, Point

_STEPS = 20
_SMALLEST, _LARGEST = 3.0, 19.0
_CROWDED_LARGEST = 8.0
"""Radii in pixels. Where most cells are filled, a bubble must stay inside its own."""


class Bubble(Struct, frozen=True):
    """Points that would cover each other."""

    people: float
    judge: float
    radius: float
    cases: tuple[str, ...]


class Timeline(Struct, frozen=True):
    periods: list[tuple[float, Period]]
    """Evenly spaced, as labels come in bursts."""
    floor: float
    time_format: str

    def height(self, value: float) -> float:
        return (value - self.floor) / (1 - self.floor)


def bubbles(points: Sequence[Point]) -> list[Bubble]:
    """Largest first, so that small ones lie on top and can be clicked."""
    cells: dict[tuple[int, int], list[Point]] = {}
    for point in points:
        cell = round(point.people * _STEPS), round(point.judge * _STEPS)
        cells.setdefault(cell, []).append(point)
    groups = sorted(cells.values(), key=len, reverse=True)
    if not groups:
        return []
    largest = _CROWDED_LARGEST if len(groups) > _STEPS**2 / 4 else _LARGEST
    # Area follows the count where it can. Beside a huge tie, 1 and 10 must still look different.
    power = min(math.log(largest / _SMALLEST) / math.log(max(len(groups[0]), 2)), 0.5)
    return [
        Bubble(
            fmean(point.people for point in group),
            fmean(point.judge for point in group),
            round(_SMALLEST * len(group) ** power, 1),
            tuple(point.case for point in group),
        )
        for group in groups
    ]


def timeline(periods: Sequence[Period]) -> Timeline | None:
    lows = [found.low for period in periods if (found := period.agreement.statistic)]
    if len(lows) < 2:
        return None
    days = {period.end.date() for period in periods}
    time_format = "%b %d" if len(days) == len(periods) else "%b %d %H:%M"
    return Timeline(
        [((place + 0.5) / len(periods), period) for place, period in enumerate(periods)],
        min(math.floor(min(lows) * 2) / 2, 0.0),
        "%Y-%m-%d" if (max(days) - min(days)).days > 300 else time_format,
    )


def window(ends: Sequence[float]) -> tuple[float, float]:
    """A stretch of the scale, in whole tenths, that holds these values."""
    low, high = math.floor(min(ends, default=0) * 10), math.ceil(max(ends, default=1) * 10)
    return (low / 10, high / 10) if high > low else (max(low - 1, 0) / 10, max(high, 1) / 10)
