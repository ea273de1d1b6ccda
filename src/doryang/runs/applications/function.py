"""An application that is a Python function, sync or async.

Sync calls run in threads. Python cannot stop a thread, so a call that times out carries on in the
background, but delays neither later cases nor the exit.

Async calls share one event loop, because the application's clients and locks are bound to it. Many
async functions also block that loop, so a call's timeout leaves out the time that other calls held
it. If a call still blocks at its timeout, the calls behind it start again on a new loop.
"""

import asyncio
import contextvars
import inspect
import threading
import types
from collections.abc import Awaitable, Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from time import perf_counter
from typing import Any, TypeVar

from doryang.records.errors import InputError
from doryang.records.settings import AppSettings
from doryang.runs.applications.base import (
    Application,
    ApplicationFailed,
    AppReply,
    AppRequest,
    exception_text,
)

T = TypeVar("T")

_POLL_SECONDS = 0.05


class FunctionApplication(Application):
    def __init__(
        self, function: Callable[..., object], settings: AppSettings, imported_as: str | None = None
    ) -> None:
        super().__init__(imported_as or _name_of(function), settings)
        self._ask = _caller(function, self.name)
        self._threads = DaemonThreads()
        # A function handed over in Python may use clients that are bound to its caller's loop.
        self._own_loop = imported_as is not None
        self._loop: ApplicationLoop | None = None

    async def _call(self, request: AppRequest) -> AppReply:
        while True:
            # Only the result tells sync from async: a lambda or a decorator hides a coroutine.
            reply = await self._threads.call(lambda: self._ask(request), self._timeout)
            if not inspect.isawaitable(reply.value):
                return reply
            with suppress(LoopStuck):
                rest = await self._working_loop().call(reply.value, self._timeout - reply.seconds)
                return AppReply(rest.value, reply.seconds + rest.seconds)

    async def close(self) -> None:
        self._threads.shutdown()
        self._close_loop()

    def _working_loop(self) -> "ApplicationLoop":
        if self._loop is None or self._loop.stuck:
            self._close_loop()
            self._loop = ApplicationLoop(own_thread=self._own_loop)
        return self._loop

    def _close_loop(self) -> None:
        if self._loop is not None:
            self._loop.close()
            self._loop = None


def _name_of(function: object) -> str:
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{getattr(named, '__module__', '')}:{getattr(named, '__qualname__', '')}"


def _caller(function: Callable[..., object], name: str) -> Callable[[AppRequest], object]:
    """Wraps the function to take a request. `history` is passed only to a parameter so named."""
    if not callable(function):
        raise InputError(f"The application {name} is not a function. Name one that answers.")
    try:
        signature = inspect.signature(function)
    except ValueError:  # Compiled functions may not have one.
        return lambda request: function(request["question"])
    parameters = signature.parameters
    by_name = "question" in parameters and (
        parameters["question"].kind is not inspect.Parameter.POSITIONAL_ONLY
    )

    def arguments(request: AppRequest) -> inspect.BoundArguments:
        history = {"history": request["history"]} if "history" in parameters else {}
        if by_name:
            return signature.bind(question=request["question"], **history)
        return signature.bind(request["question"], **history)

    try:
        arguments({"question": "", "history": []})
    except TypeError as error:
        raise InputError(
            f"The application {name} cannot be called with a question alone ({error}). "
            "It must take (question) or (question, history); give other parameters defaults."
        ) from error

    def ask(request: AppRequest) -> object:
        bound = arguments(request)
        return function(*bound.args, **bound.kwargs)

    return ask


class DaemonThreads(ThreadPoolExecutor):
    """A pool that grows instead of queueing, and that nobody waits for, even at exit.

    It inherits only because asyncio takes no other type as a loop's default executor.
    """

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        self._idle = threading.Semaphore(0)
        self._size = 0

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        if not self._idle.acquire(blocking=False):
            threading.Thread(target=self._work, name="doryang-app", daemon=True).start()
            self._size += 1
        outcome: Future[T] = Future()
        outcome.set_running_or_notify_cancel()
        self._jobs.put((partial(fn, *args, **kwargs), outcome))
        return outcome

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for _ in range(self._size):
            self._jobs.put(None)

    async def call(self, function: Callable[[], object], timeout: float) -> AppReply:
        context = contextvars.copy_context()
        outcome = self.submit(lambda: context.run(_timed, function))
        try:
            reply = await asyncio.wait_for(asyncio.wrap_future(outcome), timeout)
        except TimeoutError:
            # The reply may have come in time while our own loop was busy.
            if not outcome.done():
                raise
            reply = outcome.result()
        if reply.seconds > timeout:
            raise TimeoutError
        return reply

    def _work(self) -> None:
        while job := self._jobs.get():
            function, outcome = job
            try:
                settle = partial(outcome.set_result, function())
            except BaseException as error:
                settle = partial(outcome.set_exception, error)
            # Idle before the caller wakes, so that its next call reuses this thread.
            self._idle.release()
            settle()


def _timed(function: Callable[[], object]) -> AppReply:
    started = perf_counter()
    try:
        return AppReply(function(), perf_counter() - started)
    except BaseException as error:
        raise ApplicationFailed(exception_text(error)) from error


class LoopStuck(Exception):
    """Another call hangs while holding the loop, so this one can only start again elsewhere."""


class _AsyncCall:
    def __init__(self, awaitable: Awaitable[object]) -> None:
        self.awaitable = awaitable
        self.started = False
        self.held = 0.0
        """For how many seconds the call has held the loop."""
        self.ended: float | None = None


class ApplicationLoop:
    """The loop for async calls: the caller's, or one in its own thread that can be abandoned."""

    def __init__(self, *, own_thread: bool) -> None:
        self.stuck = False
        # Seconds held by finished steps, the call in a step now, and since when. It is one
        # value so that another thread reads the three together.
        self._use: tuple[float, _AsyncCall | None, float] = (0.0, None, 0.0)
        self._own_thread = own_thread
        self._loop = asyncio.new_event_loop() if own_thread else asyncio.get_running_loop()
        self._closing = asyncio.Event()
        if own_thread:
            self._loop.set_default_executor(DaemonThreads())
            threading.Thread(target=self._serve, name="doryang-app-loop", daemon=True).start()

    async def call(self, awaitable: Awaitable[object], timeout: float) -> AppReply:
        call = _AsyncCall(awaitable)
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

    def _clock(self, call: _AsyncCall) -> float:
        """A clock that stands still while another call holds the loop."""
        own = call.held
        held, holder, since = self._use
        now = perf_counter() if holder is None or holder is call else since
        return now - held + own

    async def _run(self, call: _AsyncCall) -> AppReply | ApplicationFailed:
        call.started = True
        started = perf_counter()
        try:
            return AppReply(await self._timed(call), perf_counter() - started)
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            return ApplicationFailed(exception_text(error))
        finally:
            call.ended = self._clock(call)

    @types.coroutine
    def _timed(self, call: _AsyncCall) -> Generator[Any, None, object]:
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
