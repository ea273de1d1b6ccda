"""The web application: every feature's routes behind one guard, run by Uvicorn."""

import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from doryang.calibration import routes as calibration
from doryang.datasets import routes as datasets
from doryang.experiments import routes as compare
from doryang.health import routes as health
from doryang.ingest import routes as ingest
from doryang.monitor import routes as monitor
from doryang.project import Project
from doryang.review import routes as review
from doryang.runs import routes as runs
from doryang.server import routes as sign_in
from doryang.server.authentication import Authenticator
from doryang.server.errors import reply_to_error
from doryang.server.guard import Guard
from doryang.web.access import permission_of
from doryang.web.pages import Context

ROUTERS = [
    ingest.router,
    sign_in.router,
    review.router,
    health.router,
    monitor.router,
    runs.router,
    compare.router,
    calibration.router,
    datasets.router,
]


_GRACE_SECONDS = 10
"""How long open requests may take to finish, after Ctrl-C or SIGTERM."""


def create_app(project: Project, own_token: str) -> FastAPI:
    app = FastAPI(
        openapi_url=None,
        redirect_slashes=False,
        # In a traced application's environment, requests would be exported, perhaps to ourselves.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.state.served = Context(project, project.database)
    # Connections of its own, so that writers who wait for the store do not delay it.
    app.state.authenticator = Authenticator(project.open_database(create=True), own_token)
    for router in ROUTERS:
        app.include_router(router)
    for error in (HTTPException, RequestValidationError):
        app.add_exception_handler(error, reply_to_error)
    permissions = [(route, permission_of(route)) for router in ROUTERS for route in router.routes]
    app.add_middleware(Guard, permissions=permissions)
    return app


def run_until_stopped(app: FastAPI, listener: socket.socket, ready: Callable[[], object]) -> None:
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_config=None,
        # Addresses hold users' search words, and whatever a client puts there by mistake.
        access_log=False,
        server_header=False,
        # Longer than exporters and proxies leave a connection idle, so that they close it first.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    _Server(config, app, ready).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, app: FastAPI, ready: Callable[[], object]) -> None:
        super().__init__(config)
        self._app = app
        self._ready = ready

    async def serve(self, sockets: list[socket.socket] | None = None) -> None:
        # Uvicorn would turn an error in starting, such as a bad setting, into a logged traceback.
        async with self._app.router.lifespan_context(self._app):
            await super().serve(sockets)

    async def main_loop(self) -> None:
        self._ready()
        await super().main_loop()

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Uvicorn's own raises the signal again afterwards, which would cut our clean-up short."""
        in_main_thread = threading.current_thread() is threading.main_thread()
        stops = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
        before = {stop: signal.signal(stop, self.handle_exit) for stop in stops}
        try:
            yield
        finally:
            for stop, handler in before.items():
                signal.signal(stop, handler)
