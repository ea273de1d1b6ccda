"""Scores by segment over time."""

import time

from fastapi import APIRouter, Request, Response
from msgspec import Struct
from msgspec.structs import asdict

from doryang.ingest import trends
from doryang.monitor.html_trends import Frame, TimeAxis, with_frames
from doryang.render import links
from doryang.samples import RECENT, Period, current_setup, oldest_time, read_period, stored_scorers
from doryang.web.access import Reading
from doryang.web.pages import Context, PageNumber, Served, check_known, page, read_query

_SEGMENTS_A_PAGE = 25

router = APIRouter()


class _Query(Struct, frozen=True):
    period: str | None = None
    metric: str | None = None
    dimension: str | None = None
    page: PageNumber = 1


@router.get("/scores")
def scores(request: Request, caller: Reading, served: Served) -> Response:
    query, database = read_query(request, _Query), served.database
    setup, dimensions = current_setup(database), trends.dimensions(served.project)
    check_known("metric", query.metric, list(setup.rulers) if setup else [])
    check_known("dimension", query.dimension, dimensions)
    period = read_period(query.period, time.time()) if query.period else _fitting_period(served)
    axis, overall = TimeAxis(period), trends.overall_series(database, setup, period)
    dimension = query.dimension or next(iter(dimensions), None)
    context: dict[str, object] = {
        "axis": axis,
        "periods": list(dict.fromkeys([*RECENT, period.name])),
        "asked_metric": query.metric,
        "dimensions": dimensions,
        "dimension": dimension,
        "cards": with_frames(axis, overall),
    }
    if overall:
        whole = min(overall, key=lambda each: (each.metric.name != query.metric, not each.points))
        context |= {
            "whole": whole,
            "whole_frame": Frame(axis, [whole]),
            "breaks": trends.scorer_changes(whole, stored_scorers(database)),
        }
        if dimension:
            context |= _by_segment(served, query, axis, whole, dimension)
    return page(request, "served/scores.html", **context)


def _fitting_period(served: Context) -> Period:
    """The shortest that holds every sample, up to a month."""
    now = time.time()
    oldest = oldest_time(served.database) or now
    periods = [read_period(name, now) for name in ("24h", "7d", "30d")]
    return next((period for period in periods if period.since <= oldest), periods[-1])


def _by_segment(
    served: Context, query: _Query, axis: TimeAxis, whole: trends.Trend, dimension: str
) -> dict[str, object]:
    end = query.page * _SEGMENTS_A_PAGE
    segments, count = trends.segment_series(
        served.database, whole, dimension, axis.period, slice(end - _SEGMENTS_A_PAGE, end)
    )

    def turned(by: int) -> str:
        return links.to("/scores", **asdict(query) | {"page": query.page + by}) + "#segments"

    return {
        "segments": segments,
        "frame": Frame(axis, [whole, *segments]),
        "back": query.page > 1 and turned(-1),
        "onward": end < count and turned(1),
    }
