"""How many requests a server gets at once, and how long each may take."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from doryang.providers.failures import Throttled, Unreachable

_MEMORY = 20
"""About how many of the latest replies the share of refusals is taken over."""
_TOLERATED_SHARE = 0.25
"""Fewer refusals than this are noise, which sending less would not cure."""
_REFUSALS_BEFORE_PAUSE = 4


class Pacer:
    """A queue whose width shrinks when the server struggles, and grows back when it copes."""

    def __init__(self, concurrency: int, timeout: float) -> None:
        self._concurrency = concurrency
        self._timeout = timeout
        self._width = float(concurrency)
        self._in_flight = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._pause: asyncio.TimerHandle | None = None
        self._is_draining = False
        self._refused_share = 0.0
        self._refusals_in_a_row = 0
        self._sent = self._replies = 0
        self._latest_answered = self._sent_when_halved = 0
        self._last_reply_at = 0.0

    @asynccontextmanager
    async def turn(self, *, first: bool = False) -> AsyncIterator[None]:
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

    @asynccontextmanager
    async def flight(self) -> AsyncIterator[None]:
        """Times one request, raising `TimeoutError`, and learns from how it ends."""
        self._sent += 1
        number = self._sent
        try:
            async with self._deadline():
                yield
        except TimeoutError:
            # Where a later request was answered, this one is slow and the server is not.
            if number > max(self._latest_answered, self._sent_when_halved):
                self._width = max(1.0, self._width / 2)
                self._sent_when_halved = self._sent
            raise
        except Throttled:
            self._note_refusal()
            raise
        except Unreachable:
            raise
        except Exception:
            self._note_reply(number)
            raise
        self._note_reply(number)
        self._width = min(self._concurrency, self._width + 1 / max(self._width, 8))

    def hold_back(self, seconds: float) -> None:
        """Makes everyone share a refused request's wait, if all requests are being refused."""
        if self._refusals_in_a_row >= _REFUSALS_BEFORE_PAUSE and self._pause is None:
            self._pause = asyncio.get_running_loop().call_later(seconds, self._resume)

    def drain(self) -> None:
        """Ends all waiting, for good."""
        self._is_draining = True
        self._admit()

    def _resume(self) -> None:
        self._pause = None
        self._admit()

    def _admit(self) -> None:
        while self._waiting and (
            self._is_draining or (self._pause is None and self._in_flight < int(self._width))
        ):
            admitted = self._waiting.popleft()
            if not admitted.cancelled():
                self._in_flight += 1
                admitted.set_result(None)

    def _note_reply(self, number: int) -> None:
        self._replies += 1
        self._last_reply_at = asyncio.get_running_loop().time()
        self._latest_answered = max(self._latest_answered, number)
        self._refused_share -= self._refused_share / _MEMORY
        self._refusals_in_a_row = 0

    def _note_refusal(self) -> None:
        self._refused_share += (1 - self._refused_share) / _MEMORY
        self._refusals_in_a_row += 1
        if self._refused_share > _TOLERATED_SHARE:
            self._width = max(1.0, self._width * 0.75)

    @asynccontextmanager
    async def _deadline(self) -> AsyncIterator[None]:
        """A server that is still answering the requests sent with this one has it queued.

        So the clock restarts with each of their replies. Giving up would only lengthen that queue.
        """
        loop = asyncio.get_running_loop()
        most_replies = self._replies + 2 * self._concurrency
        timer: asyncio.TimerHandle

        def expire() -> None:
            nonlocal timer
            extended = self._last_reply_at + self._timeout
            if self._replies <= most_replies and extended > loop.time():
                timer = loop.call_at(extended, expire)
            else:
                deadline.reschedule(loop.time())

        async with asyncio.timeout(None) as deadline:
            timer = loop.call_later(self._timeout, expire)
            try:
                yield
            finally:
                timer.cancel()
