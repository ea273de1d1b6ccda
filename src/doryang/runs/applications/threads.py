"""Threads for calls that may never return."""

import asyncio
import contextvars
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue

from doryang.runs.applications.replies import CallFailed, Reply, describe

_Job = tuple[Callable[[], object], Future[Reply]]


class Threads:
    """A pool that grows instead of queueing, so that a hung call holds up nothing else.

    `ThreadPoolExecutor` will not do: the interpreter waits for its threads at exit.
    """

    def __init__(self) -> None:
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._idle = threading.Semaphore(0)
        self._size = 0

    async def call(self, function: Callable[[], object], timeout: float) -> Reply:
        if not self._idle.acquire(blocking=False):
            threading.Thread(target=self._work, name="doryang-app", daemon=True).start()
            self._size += 1
        context = contextvars.copy_context()
        outcome: Future[Reply] = Future()
        outcome.set_running_or_notify_cancel()
        self._jobs.put((lambda: context.run(function), outcome))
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

    def close(self) -> None:
        for _ in range(self._size):
            self._jobs.put(None)

    def _work(self) -> None:
        while job := self._jobs.get():
            function, outcome = job
            started = time.perf_counter()
            try:
                reply = Reply(function(), time.perf_counter() - started)
            except BaseException as error:
                self._idle.release()
                outcome.set_exception(CallFailed(describe(error)))
            else:
                self._idle.release()
                outcome.set_result(reply)
