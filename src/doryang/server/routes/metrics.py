"""What Prometheus scrapes."""

from fastapi import APIRouter, Response
from prometheus_client import generate_latest

from doryang.server.gauges import Gauges
from doryang.web.access import Reading
from doryang.web.context import Served

router = APIRouter()


@router.get("/metrics")
def metrics(caller: Reading, served: Served) -> Response:
    text = generate_latest(Gauges(served.project))
    return Response(text, media_type="text/plain; version=0.0.4; charset=utf-8")
