"""The event loop that an async application runs on.

All calls share one loop, because the application's clients and locks are bound to it. Many async
functions also block that loop, so a call's timeout leaves out the time that other calls held it.
"""

import asyncio
import threading
import types
from collections.abc import Awaitable, Generator
from contextlib import suppress
from time import perf_counter
from typing import Any

from doryang.runs.applications.replies import ApplicationFailed, Reply, describe
from doryang.runs.applications.threads import DaemonThreads

_POLL_SECONDS = 0.05


class LoopStuck(Exception):
    """Another call hangs while holding the loop, so this one can only start again elsewhere."""


class _Call:
    def __init__(self, awaitable: Awaitable[object]) -> None:
        self.awaitable = awaitable
        self.started = False
        self.held = 0.0
        self.ended: float | None = None


class ApplicationLoop:
    """A loop in a thread of its own, which can be abandoned, or else the caller's loop."""

    def __init__(self, *, own_thread: bool) -> None:
        self.stuck = False
        # Seconds held by finished steps, the call in a step now, and since when. It is one
        # value so that another thread reads the three together.
        self._use: tuple[float, _Call | None, float] = (0.0, None, 0.0)
        self._own_thread = own_thread
        self._loop = asyncio.new_event_loop() if own_thread else asyncio.get_running_loop()
        self._closing = asyncio.Event()
        if own_thread:
            self._loop.set_default_executor(DaemonThreads())
            threading.Thread(target=self._serve, name="doryang-app-loop", daemon=True).start()

    async def call(self, awaitable: Awaitable[object], timeout: float) -> Reply:
        call = _Call(awaitable)
        submitted = self._clock(call)
        outcome = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(self._run(call), self._loop))
        try:
            while not outcome.done():
                now = self._clock(call) if call.ended is None else call.ended
                if now - submitted > timeout:
                    self.stuck |= self._own_thread and (self._use[1] is call or not call.started)
                    raise TimeoutError
                if self.stuck:
                    raise LoopStuck
                await asyncio.wait([outcome], timeout=_POLL_SECONDS)
        finally:
            outcome.cancel()
        reply = outcome.result()
        if call.ended is not None and call.ended - submitted > timeout:
            raise TimeoutError
        if isinstance(reply, ApplicationFailed):
            raise reply
        return reply

    def close(self) -> None:
        if self._own_thread and not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._closing.set)

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            while not self._closing.is_set():
                # asyncio lets an exit in one of the application's own tasks stop the loop.
                with suppress(SystemExit):
                    runner.run(self._closing.wait())

    def _clock(self, call: _Call) -> float:
        """A clock that stands still while another call holds the loop."""
        own = call.held
        held, holder, since = self._use
        now = perf_counter() if holder is None or holder is call else since
        return now - held + own

    async def _run(self, call: _Call) -> Reply | ApplicationFailed:
        call.started = True
        started = perf_counter()
        try:
            return Reply(await self._timed(call), perf_counter() - started)
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            return ApplicationFailed(describe(error))
        finally:
            call.ended = self._clock(call)

    @types.coroutine
    def _timed(self, call: _Call) -> Generator[Any, None, object]:
        """Await the call, timing each stretch in which it holds the loop."""
        steps = call.awaitable.__await__()
        thrown: BaseException | None = None
        while True:
            held, since = self._use[0], perf_counter()
            self._use = (held, call, since)
            try:
                waits_for = steps.send(None) if thrown is None else steps.throw(thrown)
            except StopIteration as end:
                return end.value
            finally:
                seconds = perf_counter() - since
                # In this order, a reader in between sees too little time, never too much.
                self._use = (held + seconds, None, 0.0)
                call.held += seconds
            try:
                thrown = yield waits_for
            except BaseException as error:
                thrown = error
