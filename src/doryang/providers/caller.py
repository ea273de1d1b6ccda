"""The one retry policy, for every provider and for chats and embeddings alike."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Protocol, TypeVar

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type

from doryang.providers.calls import BadReply, CallFailed, TooLong
from doryang.providers.endpoints import Endpoint
from doryang.providers.failures import (
    Crowded,
    Garbled,
    Stopped,
    Throttled,
    TimedOut,
    Transient,
    shortened,
)
from doryang.providers.meter import Meter
from doryang.providers.pacing import Pacer
from doryang.providers.tokens import Tokens
from doryang.records.settings import ModelSettings

_MOST_BAD_REPLIES = 4
_FEWEST_CHECKS = 4
"""Tries before a server is taken for dead, however few `attempts` a request gets."""
_MOST_FOREIGN_REPLIES = 3
"""Each is paid for and thrown away. Two replies of the right model make up for one."""
_MOST_HUNG_REQUESTS = 10
"""More than the calls of three cases, which may hang through a fault of their own."""
_MOST_SILENT_TIMEOUTS = 3
"""Time enough for the pacer to find out whether sending fewer at once helps."""


class Billed(Protocol):
    @property
    def tokens(self) -> Tokens: ...


Result = TypeVar("Result")
Reply = TypeVar("Reply", bound=Billed)


class Caller:
    """Sends one model's requests. `check` sends a small one, to see whether the server lives.

    `on_stop` is told why, when nothing more will be sent.
    """

    def __init__(
        self,
        name: str,
        settings: ModelSettings,
        endpoint: Endpoint,
        meter: Meter,
        check: Callable[[], Awaitable[object]],
        on_stop: Callable[[str], None] = lambda reason: None,
    ) -> None:
        self._on_stop = on_stop
        self.account = meter.open_account(name, settings, endpoint)
        self._settings = settings
        self._endpoint = endpoint
        self._meter = meter
        self._check = check
        self._pacer = Pacer(settings.concurrency, settings.timeout)
        self._stop_reason = ""
        self._has_stopped = asyncio.Event()
        self._suspicion = 0.0
        """Failures since the last reply, as a share of what would exhaust one request."""
        self._replies = 0
        self._foreign = 0.0
        self._hung = 0
        """Requests that have timed out since the last reply to anything but a check."""
        self._hung_since = 0.0
        self._checking: asyncio.Task[None] | None = None

    async def send(self, request: Callable[[], Awaitable[Reply]], most: Tokens) -> Reply:
        """One try: waits its turn, keeps within the budget and is charged for."""
        is_check = asyncio.current_task() is self._checking
        async with self._pacer.turn(first=is_check):
            try:
                self._refuse_if_stopped()
                async with self._meter.reserve(self.account, most):
                    self._refuse_if_stopped()
                    reply = await self._charged(request)
            except TimeoutError:
                raise TimedOut(f"Timed out after {self._settings.timeout:g} seconds") from None
            except Stopped as error:
                self.stop(str(error))
                raise
        self._suspicion = 0.0
        self._replies += 1
        if not is_check:
            self._hung = 0
        return reply

    async def retrying(
        self, attempt: Callable[[], Awaitable[Result]], fewest_tries: int = 1
    ) -> Result:
        """What `attempt` returns, or `CallFailed` once trying again is pointless."""
        tries = _Tries(max(self._settings.attempts, fewest_tries))

        def give_up(state: RetryCallState) -> bool:
            error = _failure(state)
            if isinstance(error, Transient):
                self._suspect(error)
            if isinstance(error, TimedOut):
                self._stop_if_hanging(error, is_new=tries.of_kind(TimedOut) == 1)
            return tries.are_spent()

        def before_sleep(state: RetryCallState) -> None:
            if isinstance(_failure(state), Throttled):
                self._pacer.hold_back(state.upcoming_sleep)

        try:
            return await AsyncRetrying(
                retry=retry_if_exception_type((Transient, BadReply)),
                after=lambda state: tries.count(_failure(state)),
                wait=lambda state: tries.wait(_failure(state)),
                stop=give_up,
                before_sleep=before_sleep,
                sleep=self._sleep,
                reraise=True,
            )(attempt)
        except BadReply as error:
            reason = f"The reply was unusable: {shortened(self._endpoint.masked(str(error)))}"
            raise CallFailed(f"{reason.rstrip('.')}; {tries}.") from None
        except Transient as error:
            failure = TooLong if isinstance(error, Crowded) else CallFailed
            raise failure(f"{error}; {tries}.") from None

    def expect_model(self, expected: str | None, found: str) -> None:
        """Refuses a reply from another model than the one that the run began with."""
        if found == expected:
            self._foreign = max(0.0, self._foreign - 0.5)
            return
        reason = (
            f"The server changed from model {expected} to {found} during the run. "
            "Run again to use the new one throughout."
        )
        self._foreign += 1
        if self._foreign >= _MOST_FOREIGN_REPLIES:
            self.stop(reason)
        raise CallFailed(reason)

    def stop(self, reason: str) -> None:
        """Fails every waiting and later request. Those in flight are paid for, so they finish."""
        self._stop_reason = self._stop_reason or reason
        self._on_stop(self._stop_reason)
        self._has_stopped.set()
        self._pacer.drain()

    async def close(self) -> None:
        if self._checking:
            self._checking.cancel()
            await asyncio.wait([self._checking])

    async def _charged(self, request: Callable[[], Awaitable[Reply]]) -> Reply:
        try:
            async with self._pacer.flight():
                reply = await request()
        except Garbled as error:
            if error.tokens:
                self.account.charge(error.tokens)
            raise
        self.account.charge(reply.tokens)
        return reply

    def _stop_if_hanging(self, error: TimedOut, *, is_new: bool) -> None:
        """A server can pass every small check, and yet finish no real request."""
        if not self._hung:
            self._hung_since = time.monotonic()
        self._hung += is_new
        timeouts = (time.monotonic() - self._hung_since) / self._settings.timeout
        if self._hung >= _MOST_HUNG_REQUESTS and timeouts >= _MOST_SILENT_TIMEOUTS:
            self.stop(
                f"{error}, as did {self._hung} requests in a row, so no more are sent. "
                f"Check the server, or raise timeout for {self._settings.model}, and run again."
            )

    def _refuse_if_stopped(self) -> None:
        if self._stop_reason:
            raise CallFailed(self._stop_reason)

    async def _sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._has_stopped.wait(), seconds)

    def _suspect(self, error: Transient) -> None:
        self._suspicion += 1 / min(error.most_tries, max(self._settings.attempts, _FEWEST_CHECKS))
        if self._suspicion > 1.01 and (self._checking is None or self._checking.done()):
            self._checking = asyncio.create_task(self._stop_if_dead())

    async def _stop_if_dead(self) -> None:
        """A run of failures may be the fault of a few requests, which must not stop the rest."""
        replies = self._replies
        try:
            await self.retrying(self._check, _FEWEST_CHECKS)
        except CallFailed as error:
            if self._replies == replies and not self._meter.stopped:
                self.stop(f"The server has stopped answering. {error}")


class _Tries:
    """One request's failures, counted by kind."""

    def __init__(self, attempts: int) -> None:
        self._attempts = attempts
        self._counts: Counter[type[BaseException]] = Counter()

    def __str__(self) -> str:
        total = self._counts.total()
        return "tried once" if total == 1 else f"tried {total} times"

    def count(self, error: BaseException) -> None:
        self._counts[type(error)] += 1

    def of_kind(self, kind: type[BaseException]) -> int:
        return self._counts[kind]

    def are_spent(self) -> bool:
        return self._counts.total() >= self._attempts or any(
            count >= (kind.most_tries if issubclass(kind, Transient) else _MOST_BAD_REPLIES)
            for kind, count in self._counts.items()
        )

    def wait(self, error: BaseException) -> float:
        if not isinstance(error, Transient):
            return 0.0
        if error.retry_after is not None:
            return error.retry_after * random.uniform(1, 1.1)
        doubled = error.first_wait * 2.0 ** min(self._counts[type(error)] - 1, 10)
        return min(doubled, error.longest_wait) * random.uniform(0.5, 1)


def _failure(state: RetryCallState) -> BaseException:
    error = state.outcome.exception() if state.outcome else None
    assert error is not None
    return error
