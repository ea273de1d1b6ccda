"""How many requests a server gets at once, and how long each may take.

The limit starts at `concurrency`. It halves on a timeout, falls by a quarter on each refusal while
refusals are frequent, and grows back slowly with each success.
"""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TypeVar

from doryang.providers.failures import Throttled, TimedOut, Unreachable

Result = TypeVar("Result")

_MEMORY = 20
"""About how many of the latest replies the share of refusals is taken over."""
_TOLERATED_SHARE = 0.25
"""A smaller share of refusals is noise, which sending less would not cure."""
_REFUSALS_BEFORE_PAUSE = 4


class Pacer:
    def __init__(self, concurrency: int, timeout: float) -> None:
        self._concurrency = concurrency
        self._timeout = timeout
        self._limit = float(concurrency)
        self._in_flight = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._paused = self._released = False
        self._refused_share = 0.0
        self._refusals_in_a_row = self._replies = 0
        self._last_reply_at = 0.0
        self._excused_until = 0.0
        """A request sent before this time does not lower the limit by timing out. Either a later
        one was answered, so the server is not slow, or the limit was already lowered for it."""

    @asynccontextmanager
    async def turn(self, *, first: bool = False) -> AsyncIterator[None]:
        """Wait until the limit allows another request. With `first`, skip the queue."""
        admitted = asyncio.get_running_loop().create_future()
        (self._waiting.appendleft if first else self._waiting.append)(admitted)
        self._admit()
        try:
            await admitted
            yield
        finally:
            if not admitted.cancelled():
                self._in_flight -= 1
                self._admit()

    async def timed(self, request: Callable[[], Awaitable[Result]]) -> Result:
        """Send the request, or raise `TimedOut`. How it ends adjusts the limit."""
        sent_at = _now()
        try:
            result = await self._within_timeout(request)
        except TimeoutError:
            if sent_at >= self._excused_until:
                self._limit, self._excused_until = max(1.0, self._limit / 2), _now()
            raise TimedOut(f"Timed out after {self._timeout:g} seconds") from None
        except Throttled:
            self._refused_share += (1 - self._refused_share) / _MEMORY
            self._refusals_in_a_row += 1
            if self._refused_share > _TOLERATED_SHARE:
                self._limit = max(1.0, self._limit * 0.75)
            raise
        except Exception as error:
            if not isinstance(error, Unreachable):
                self._count_reply(sent_at)
            raise
        self._count_reply(sent_at)
        self._limit = min(self._concurrency, self._limit + 1 / max(self._limit, 8))
        return result

    def pause(self, seconds: float) -> None:
        """Admit no request for this long, if the server is refusing all of them."""
        if self._refusals_in_a_row >= _REFUSALS_BEFORE_PAUSE and not self._paused:
            self._paused = True
            asyncio.get_running_loop().call_later(seconds, self._resume)

    def release_all(self) -> None:
        """Let no request wait from now on."""
        self._released = True
        self._admit()

    def _resume(self) -> None:
        self._paused = False
        self._admit()

    def _admit(self) -> None:
        while self._waiting and (
            self._released or (not self._paused and self._in_flight < int(self._limit))
        ):
            admitted = self._waiting.popleft()
            if not admitted.cancelled():
                self._in_flight += 1
                admitted.set_result(None)

    def _count_reply(self, sent_at: float) -> None:
        self._replies += 1
        self._last_reply_at = _now()
        self._excused_until = max(self._excused_until, sent_at)
        self._refused_share -= self._refused_share / _MEMORY
        self._refusals_in_a_row = 0

    async def _within_timeout(self, request: Callable[[], Awaitable[Result]]) -> Result:
        """The clock restarts with each reply to the other requests that were sent with this one.

        A server that takes one at a time has it queued, and giving up would lengthen that queue.
        """
        loop = asyncio.get_running_loop()
        most_replies = self._replies + 2 * self._concurrency
        timer: asyncio.TimerHandle

        def expire() -> None:
            nonlocal timer
            extended = self._last_reply_at + self._timeout
            if self._replies <= most_replies and extended > _now():
                timer = loop.call_at(extended, expire)
            else:
                deadline.reschedule(_now())

        timer = loop.call_later(self._timeout, expire)
        try:
            async with asyncio.timeout(None) as deadline:
                return await request()
        finally:
            timer.cancel()


def _now() -> float:
    return asyncio.get_running_loop().time()
