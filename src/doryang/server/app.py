"""The web application: its routes, behind one guard."""

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from doryang.calibration import routes as calibration
from doryang.datasets.drift import routes as drift
from doryang.experiments import routes as compare
from doryang.health import gauges as metrics, routes as overview
from doryang.ingest import routes as ingest, sample_routes as samples
from doryang.monitor import routes as alerts, score_routes as scores
from doryang.project import Project
from doryang.review import routes as review
from doryang.runs import routes as runs
from doryang.server import sign_in, sign_in as health
from doryang.server.doorkeeper import Doorkeeper
from doryang.server.guard import Guard
from doryang.server.refusals import explain
from doryang.web.access import permission_of
from doryang.web.pages import Context

ROUTERS = [
    ingest.router,
    health.router,
    sign_in.router,
    review.router,
    overview.router,
    alerts.router,
    metrics.router,
    scores.router,
    samples.router,
    runs.router,
    compare.router,
    calibration.router,
    drift.router,
]


def create_app(project: Project, own_token: str) -> FastAPI:
    app = FastAPI(
        openapi_url=None,
        redirect_slashes=False,
        # In a traced application's environment, requests would be exported, perhaps to ourselves.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.state.served = Context(project, project.database)
    # Connections of its own, so that writers who wait for the store hold up no check.
    app.state.doorkeeper = Doorkeeper(project.open_database(create=True), own_token)
    for router in ROUTERS:
        app.include_router(router)
    for error in (HTTPException, RequestValidationError):
        app.add_exception_handler(error, explain)
    needs = [(route, permission_of(route)) for router in ROUTERS for route in router.routes]
    app.add_middleware(Guard, needs=needs)
    return app
