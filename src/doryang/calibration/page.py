"""The calibration as a web page, for `calibrate --html` and for the server."""

import math
from collections.abc import Sequence
from statistics import fmean

from msgspec import Struct

from doryang.calibration import views
from doryang.calibration.records import AgreementPeriod, Calibration, MetricCalibration, Point
from doryang.render.html import render
from doryang.runs import CaseFacts, Results, case_list, segment_table, with_case_filters

_STEPS = 20
"""The scatter plot merges the points in each cell of a grid with this many steps a side."""
_SMALLEST, _LARGEST, _CROWDED_LARGEST = 3.0, 19.0, 8.0
"""Bubbles' radii in pixels. Where many cells are filled, a bubble must stay inside its own."""

_Link = dict[str, str | int]
"""The fragment of an address, which opens a case or filters the page's list of cases."""


class Bubble(Struct, frozen=True):
    """Points that would cover each other."""

    people: float
    judge: float
    radius: float
    cases: tuple[str, ...]


class Timeline(Struct, frozen=True):
    periods: list[tuple[float, AgreementPeriod]]
    """Each with its place from 0 to 1. They are evenly spaced, as labels come in bursts."""
    floor: float
    time_format: str

    def height(self, value: float) -> float:
        return (value - self.floor) / (1 - self.floor)


class MetricSection(Struct, frozen=True):
    """What the page draws of one metric."""

    name: str
    found: MetricCalibration
    bubbles: list[tuple[Bubble, _Link]]
    cause_links: list[_Link]
    questions: dict[str, str | None]
    """Of the sharpest disagreements, by case."""
    timeline: Timeline | None
    window: tuple[float, float]
    """The part of the scale on which the three means are drawn."""


def calibration_page(result: Calibration, run: Results) -> str:
    """One file that also holds the run's cases, so that a point opens its case in full."""
    return render("calibration.html", **calibration_context(result, run))


def calibration_context(
    result: Calibration, run: Results, texts_at: str | None = None
) -> dict[str, object]:
    """The template's values. With `texts_at`, the page fetches the cases' texts from there."""
    groups: list[Sequence[str]] = []

    def link(cases: Sequence[str]) -> _Link:
        if len(cases) == 1:
            return {"case": cases[0]}
        groups.append(cases)
        return {"note": len(groups) - 1}

    def section(name: str, found: MetricCalibration) -> MetricSection:
        means = [mean for _, mean, _ in views.means(found) if mean]
        disputed = {each.case for each in found.disagreements}
        cases = run.stored.cases([at for at, id in enumerate(run.ids) if id in disputed])
        return MetricSection(
            name,
            found,
            [(bubble, link(bubble.cases)) for bubble in bubbles(found.points)],
            [link(cause.cases) for cause in found.causes],
            {case.id: case.question for case in cases},
            _timeline(found.periods),
            window([end for mean in means for end in (mean.low, mean.high) if end is not None]),
        )

    sections = [section(name, found) for name, found in views.worst_first(result.metrics)]
    segments = segment_table(run, 0)
    cases = case_list(run, segments.labels, texts_at)
    return {
        "result": result,
        "run": run,
        "words": views,
        "sections": sections,
        "segments": segments,
        "cases": with_case_filters(cases, run, groups, _people_scores(result)),
    }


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


def window(ends: Sequence[float]) -> tuple[float, float]:
    """A stretch of the scale, in whole tenths, that holds these values."""
    low, high = math.floor(min(ends, default=0) * 10), math.ceil(max(ends, default=1) * 10)
    return (low / 10, high / 10) if high > low else (max(low - 1, 0) / 10, max(high, 1) / 10)


def _timeline(periods: Sequence[AgreementPeriod]) -> Timeline | None:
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


def _people_scores(result: Calibration) -> CaseFacts:
    """What people said of each labelled case, sharpest disagreement first."""
    points = [(name, point) for name, found in result.metrics.items() for point in found.points]
    said: dict[str, list[tuple[str, str]]] = {
        each.case: [] for found in result.metrics.values() for each in found.disagreements
    }
    for name, point in sorted(points, key=lambda each: -abs(each[1].judge - each[1].people)):
        said.setdefault(point.case, []).append((f"{name}, by people", f"{point.people:.2f}"))
    return said
