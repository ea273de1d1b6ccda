"""Uvicorn, set up for this application."""

import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI

_GRACE_SECONDS = 10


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
