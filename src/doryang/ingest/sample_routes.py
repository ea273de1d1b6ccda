"""The list of samples, and one in full."""

import time

from fastapi import APIRouter, HTTPException, Request, Response
from msgspec import Struct
from msgspec.structs import asdict, replace

from doryang.ingest import trends
from doryang.records.runs import PRODUCTION, MetricInfo
from doryang.render import links
from doryang.runs import Results, one_case, production_run, shortfall, tone
from doryang.samples import (
    RECENT,
    current_setup,
    find_sample,
    list_samples,
    read_period,
    scored_segments,
    segments_of,
)
from doryang.web.access import Reading
from doryang.web.pages import Key, Name, Served, check_known, page, read_query

_SAMPLES_A_PAGE = 50
_MOST_SEGMENT_OPTIONS = 500

router = APIRouter()


class _Query(Struct, frozen=True):
    id: Name | None = None
    dimension: Name | None = None
    segment: Name | None = None
    metric: str | None = None
    """The one on which the worst come first. Without it, the newest do."""
    period: str | None = None
    before: Key | None = None


@router.get("/samples")
def samples(request: Request, caller: Reading, served: Served) -> Response:
    query, database = read_query(request, _Query), served.database
    if query.id:
        return sample(request, query.id, caller, served)
    setup, dimensions = current_setup(database), trends.dimensions(served.project)
    metrics = setup.metrics if setup else ()
    check_known("metric", query.metric, [metric.name for metric in metrics])
    named = served.project.settings.production.segments
    check_known("dimension", query.dimension, list(dict.fromkeys([*dimensions, *named, "segment"])))
    since, until = read_period(query.period, time.time()).bounds() if query.period else (None, None)
    dimension = query.dimension or next(iter(dimensions), None)
    found = list_samples(
        database,
        dimension=dimension,
        segment=query.segment,
        metric=query.metric,
        since=since,
        until=until,
        worst_first=query.metric is not None,
        before=query.before,
        limit=_SAMPLES_A_PAGE + 1,
    )
    shown = found[:_SAMPLES_A_PAGE]

    def after(key: int | None) -> str:
        return links.to("/samples", **asdict(replace(query, before=key)))

    return page(
        request,
        "served/samples.html",
        query=query,
        samples=shown,
        metrics=sorted(metrics, key=lambda metric: metric.name != query.metric),
        orders={metric.name: f"Worst on {metric.name}" for metric in metrics},
        periods=list(RECENT),
        dimensions=dimensions,
        dimension=dimension,
        segments=scored_segments(database, dimension, _MOST_SEGMENT_OPTIONS) if dimension else [],
        segments_of=segments_of,
        tone=_tone,
        first=query.before and after(None),
        onward=len(found) > len(shown) and after(shown[-1].key),
    )


@router.get("/samples/{id:path}")
def sample(request: Request, id: str, caller: Reading, served: Served) -> Response:
    found = find_sample(served.database, id)
    if found is None:
        raise HTTPException(
            404, f"There is no sample '{id[:200]}'. It was not sampled, or has been deleted."
        )
    segments = {label: name for name, label in reversed(segments_of(found.sample).items())}
    return page(
        request,
        "served/case.html",
        id=id,
        cases=one_case(Results(production_run(served.database, [found.key])), id),
        crumbs=[("/samples", "Samples"), (links.case(PRODUCTION, id), "Sample")],
        segments=[
            (links.to("/samples", dimension=name, segment=label), label)
            for label, name in reversed(segments.items())
        ],
    )


def _tone(metric: MetricInfo, value: float) -> str:
    return tone(shortfall(metric, value))
