"""Threads for calls that may never return."""

import asyncio
import contextvars
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

from doryang.runs.applications.replies import ApplicationFailed, Reply, describe

T = TypeVar("T")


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

    async def call(self, function: Callable[[], object], timeout: float) -> Reply:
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


def _timed(function: Callable[[], object]) -> Reply:
    started = time.perf_counter()
    try:
        return Reply(function(), time.perf_counter() - started)
    except BaseException as error:
        raise ApplicationFailed(describe(error)) from error
