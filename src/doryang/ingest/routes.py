"""Where production traffic comes in. A request is acknowledged once it is on disk."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing

from fastapi import APIRouter, FastAPI, HTTPException, Request, Response

from doryang.ingest import traces
from doryang.ingest.posted import read_posted
from doryang.ingest.receiving import Delivery
from doryang.ingest.writer import NotStored, Writer
from doryang.records.errors import InputError
from doryang.samples import SEGMENT
from doryang.web.access import Ingesting
from doryang.web.bodies import RETRY_SOON, Bodies
from doryang.web.pages import Served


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
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type not in traces.CONTENT_TYPES:
        wanted = " or ".join(traces.CONTENT_TYPES)
        raise HTTPException(415, f"Set the Content-Type to {wanted}.")

    def read(body: bytes) -> Delivery:
        wanted = traces.Wanted(
            segments=(*settings.segments, SEGMENT),
            user=settings.user_attribute,
            version=settings.version_attribute,
        )
        return list(traces.read_parts(traces.decode_request(body, media_type), wanted).items())

    await _store(request, read)
    return Response(traces.success_reply(media_type), media_type=media_type)


@router.post("/api/cases")
async def receive_cases(request: Request, caller: Ingesting, served: Served) -> dict[str, int]:
    def read(body: bytes) -> Delivery:
        exchanges = read_posted(body, served.project.settings.production)
        return [(exchange.case.id, exchange) for exchange in exchanges]

    return {"received": await _store(request, read)}


async def _store(request: Request, read: Callable[[bytes], Delivery]) -> int:
    bodies: Bodies = request.app.state.bodies
    writer: Writer = request.app.state.writer
    async with bodies.read(request) as body:
        try:
            return await asyncio.wrap_future(writer.submit(body, read))
        except InputError as error:
            raise HTTPException(400, str(error)) from None
        except NotStored as error:
            raise HTTPException(503, str(error), RETRY_SOON) from None
