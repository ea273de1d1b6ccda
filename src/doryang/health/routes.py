"""The front page, and the gauges for Prometheus."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter, FastAPI, Request, Response
from prometheus_client import generate_latest

from doryang.health import views
from doryang.health.api import project_status
from doryang.health.gauges import Gauges
from doryang.ingest import activity_on, overall_trends
from doryang.monitor import TimeAxis, with_value_axes
from doryang.render.html import load_templates
from doryang.samples import current_setup, day_of, read_period
from doryang.web.access import Reading
from doryang.web.pages import Served, page


@asynccontextmanager
async def _load_templates(_: FastAPI) -> AsyncIterator[None]:
    load_templates()
    yield


router = APIRouter(lifespan=_load_templates)


@router.get("/")
def overview(request: Request, caller: Reading, served: Served) -> Response:
    now, database = time.time(), served.database
    today, month = day_of(now), read_period("30d", now)
    means = overall_trends(database, current_setup(database), today)
    return page(
        request,
        "served/overview.html",
        address=str(request.base_url).rstrip("/"),
        settings=served.project.settings.production,
        status=project_status(served.project, database),
        views=views,
        today=today,
        month=TimeAxis(month),
        activity=activity_on(database, today, month.since),
        cards=with_value_axes(TimeAxis(today), means),
    )


@router.get("/metrics")
def metrics(caller: Reading, served: Served) -> Response:
    text = generate_latest(Gauges(served.project))
    return Response(text, media_type="text/plain; version=0.0.4; charset=utf-8")
