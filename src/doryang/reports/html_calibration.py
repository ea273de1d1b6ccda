"""A judge against people, as a web page."""

from collections.abc import Sequence

import msgspec

from doryang.records.calibrations import Calibration, MetricCalibration
from doryang.render.html import render
from doryang.reports import calibration_wording, html_plots
from doryang.runs.html_cases import Facts, case_list, with_groups
from doryang.runs.html_overview import segment_table
from doryang.runs.results import Results


class CaseLinks:
    """Addresses of cases and of groups of cases, which become filters of the page's list."""

    def __init__(self) -> None:
        self.groups: list[Sequence[str]] = []

    def to(self, cases: Sequence[str]) -> dict[str, str | int]:
        if len(cases) == 1:
            return {"case": cases[0]}
        self.groups.append(cases)
        return {"note": len(self.groups) - 1}


class MetricView(msgspec.Struct, frozen=True):
    name: str
    found: MetricCalibration
    bubbles: list[tuple[html_plots.Bubble, dict[str, str | int]]]
    cause_links: list[dict[str, str | int]]
    questions: dict[str, str | None]
    """Of the sharpest disagreements, by case."""
    timeline: html_plots.Timeline | None
    window: tuple[float, float]
    """The part of the scale on which the three means are drawn."""


def calibration_page(result: Calibration, run: Results) -> str:
    """One file with the verdicts and the run's cases, so that a point opens its case in full."""
    return render("calibration.html", **calibration_context(result, run))


def calibration_context(
    result: Calibration, run: Results, texts_at: str | None = None
) -> dict[str, object]:
    links, segments = CaseLinks(), segment_table(run, 0)
    views = [
        metric_view(name, found, run, links)
        for name, found in calibration_wording.worst_first(result.metrics)
    ]
    cases = case_list(run, segments.labels, texts_at)
    return {
        "result": result,
        "run": run,
        "words": calibration_wording,
        "views": views,
        "segments": segments,
        "cases": with_groups(cases, run, links.groups, _said(result)),
    }


def metric_view(name: str, found: MetricCalibration, run: Results, links: CaseLinks) -> MetricView:
    means = [mean for _, mean, _ in calibration_wording.means(found) if mean]
    disputed = {each.case for each in found.disagreements}
    cases = run.stored.cases([at for at, id in enumerate(run.ids) if id in disputed])
    return MetricView(
        name,
        found,
        [(bubble, links.to(bubble.cases)) for bubble in html_plots.bubbles(found.points)],
        [links.to(cause.cases) for cause in found.causes],
        {case.id: case.question for case in cases},
        html_plots.timeline(found.periods),
        html_plots.window([end for m in means for end in (m.low, m.high) if end is not None]),
    )


def _said(result: Calibration) -> Facts:
    """What people said of each labelled case, sharpest disagreement first."""
    points = [(name, point) for name, found in result.metrics.items() for point in found.points]
    said: dict[str, list[tuple[str, str]]] = {
        each.case: [] for found in result.metrics.values() for each in found.disagreements
    }
    for name, point in sorted(points, key=lambda each: -abs(each[1].judge - each[1].people)):
        said.setdefault(point.case, []).append((f"{name}, by people", f"{point.people:.2f}"))
    return said
