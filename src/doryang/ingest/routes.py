"""The endpoints that take in traffic, and the pages that show the samples.

An endpoint answers 200 once what was sampled is on disk; sending it again adds no sample. After
503 nothing of the request is stored, and it should be sent again after `Retry-After`.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing

from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from msgspec import Struct
from msgspec.structs import asdict, replace

from doryang.ingest import traces, trends
from doryang.ingest.posted import read_posted
from doryang.ingest.receiver import NotStored, RequestItems, Writer
from doryang.records.errors import InputError
from doryang.records.runs import PRODUCTION
from doryang.render import links
from doryang.runs import Results, production_run, shortfall, shortfall_tone, single_case_list
from doryang.samples import (
    RECENT_PERIODS,
    SEGMENT,
    current_setup,
    find_sample,
    list_samples,
    read_period,
    scored_segments,
    segments_of,
)
from doryang.web.access import Ingesting, Reading
from doryang.web.bodies import RETRY_SOON, Bodies
from doryang.web.pages import Key, Name, Served, check_known, page, read_query

_SAMPLES_A_PAGE = 50
_MOST_SEGMENT_OPTIONS = 500


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    project = app.state.served.project
    settings = project.settings.production
    app.state.bodies = Bodies(settings.max_request_mb, settings.max_queue_mb)
    with closing(Writer(project)) as app.state.writer:
        yield


router = APIRouter(lifespan=_lifespan)


@router.post("/v1/traces")
async def receive_traces(request: Request, caller: Ingesting, served: Served) -> Response:
    settings = served.project.settings.production
    media_type = traces.media_type_of(request.headers.get("content-type", ""))
    if media_type not in traces.CONTENT_TYPES:
        wanted = " or ".join(traces.CONTENT_TYPES)
        raise HTTPException(415, f"Set the Content-Type to {wanted}.")
    names = traces.AttributeNames(
        (*settings.segments, SEGMENT), settings.user_attribute, settings.version_attribute
    )

    def read(body: bytes) -> RequestItems:
        return list(traces.read_parts(traces.decode_request(body, media_type), names).items())

    await _store(request, read)
    return Response(traces.success_reply(media_type), media_type=media_type)


@router.post("/api/cases")
async def receive_cases(request: Request, caller: Ingesting, served: Served) -> dict[str, int]:
    def read(body: bytes) -> RequestItems:
        exchanges = read_posted(body, served.project.settings.production)
        return [(exchange.case.id, exchange) for exchange in exchanges]

    return {"received": await _store(request, read)}


async def _store(request: Request, read: Callable[[bytes], RequestItems]) -> int:
    bodies: Bodies = request.app.state.bodies
    writer: Writer = request.app.state.writer
    async with bodies.read(request) as body:
        try:
            return await asyncio.wrap_future(writer.submit(body, read))
        except InputError as error:
            raise HTTPException(400, str(error)) from None
        except NotStored as error:
            raise HTTPException(503, str(error), RETRY_SOON) from None


class _SampleQuery(Struct, frozen=True):
    id: Name | None = None
    dimension: Name | None = None
    segment: Name | None = None
    metric: str | None = None
    """List the worst on this metric first. Without it, the newest come first."""
    period: str | None = None
    before: Key | None = None


@router.get("/samples")
def samples(request: Request, caller: Reading, served: Served) -> Response:
    query, database = read_query(request, _SampleQuery), served.database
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
        periods=list(RECENT_PERIODS),
        dimensions=dimensions,
        dimension=dimension,
        segments=scored_segments(database, dimension, _MOST_SEGMENT_OPTIONS) if dimension else [],
        segments_of=segments_of,
        tone=lambda metric, value: shortfall_tone(shortfall(metric, value)),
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
    segments = {segment: name for name, segment in reversed(segments_of(found.sample).items())}
    return page(
        request,
        "served/case.html",
        id=id,
        cases=single_case_list(Results(production_run(served.database, [found.key])), id),
        crumbs=[("/samples", "Samples"), (links.case(PRODUCTION, id), "Sample")],
        segments=[
            (links.to("/samples", dimension=name, segment=segment), segment)
            for segment, name in reversed(segments.items())
        ],
    )
