"""Send one model's requests, try failed ones again, and stop when the server is of no more use.

One policy serves every provider, for chats and embeddings alike. Each kind of failure in
`failures.py` states how often it is tried and how long the wait is.
"""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Protocol, TypeVar

from doryang.providers.calls import BadReply, CallFailed, Tokens, TooLong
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
from doryang.records.settings import ModelSettings

_FEWEST_PROBES = 4
"""Tries before a server counts as dead, however few `attempts` a request gets."""
_MOST_WRONG_MODELS = 3
"""Replies from another model, each paid for and thrown away. Two right ones cancel one."""
_MOST_HUNG_REQUESTS = 10
"""More than the calls of three cases, which may hang through a fault of their own."""
_TIMEOUTS_BEFORE_STOP = 3
"""As a multiple of `timeout`: long enough for the pacer to try sending fewer at once."""


class _Billed(Protocol):
    @property
    def tokens(self) -> Tokens: ...


Result = TypeVar("Result")
Billed = TypeVar("Billed", bound=_Billed)


class ModelCaller:
    """Sends requests to one model, until it stops for one of four reasons.

    - An error that every request would get, such as a bad key or an exhausted quota.
    - A run of failures, after which a small `probe` request fails too.
    - Many requests in a row that time out, even if the probe is answered.
    - Repeated replies from another model than the run began with.

    From then on every request fails at once, and `on_stop` is told why.
    """

    def __init__(
        self,
        name: str,
        settings: ModelSettings,
        endpoint: Endpoint,
        meter: Meter,
        probe: Callable[[], Awaitable[object]],
        on_stop: Callable[[str], None] = lambda reason: None,
    ) -> None:
        self.account = meter.open_account(name, settings, endpoint)
        self._settings = settings
        self._endpoint = endpoint
        self._meter = meter
        self._probe = probe
        self._on_stop = on_stop
        self._pacer = Pacer(settings.concurrency, settings.timeout)
        self._stop_reason = ""
        self._stopped = asyncio.Event()
        self._probing: asyncio.Task[None] | None = None
        self._replies = self._failures_in_a_row = 0
        self._hung_at: list[float] = []
        """When each request first timed out, since the last reply to anything but a probe."""
        self._wrong_models = 0.0

    async def retrying(
        self, attempt: Callable[[], Awaitable[Result]], fewest_tries: int = 1
    ) -> Result:
        """What `attempt` returns, or `CallFailed` once its tries are used up."""
        failures: Counter[type] = Counter()
        while True:
            try:
                return await attempt()
            except (Transient, BadReply) as failure:
                error = failure
            failures[type(error)] += 1
            of_this_kind, tries = failures[type(error)], failures.total()
            if isinstance(error, Transient):
                self._watch_server(error, is_first=of_this_kind == 1)
            if of_this_kind >= error.most_tries or tries >= max(
                self._settings.attempts, fewest_tries
            ):
                raise self._given_up(error, tries)
            if isinstance(error, Transient):
                await self._wait(error, of_this_kind)

    async def send(self, request: Callable[[], Awaitable[Billed]], most: Tokens) -> Billed:
        """One try. It waits for its turn, reserves the cost of `most` tokens, and is charged."""
        is_probe = asyncio.current_task() is self._probing
        async with self._pacer.turn(first=is_probe):
            self._refuse_if_stopped()
            try:
                async with self._meter.reserve(self.account, most):
                    self._refuse_if_stopped()
                    reply = await self._pacer.timed(request)
                    self.account.charge(reply.tokens)
            except Garbled as error:
                if error.tokens:
                    self.account.charge(error.tokens)
                raise
            except Stopped as error:
                self.stop(str(error))
                raise
        self._replies += 1
        self._failures_in_a_row = 0
        if not is_probe:
            self._hung_at.clear()
        return reply

    def expect_model(self, expected: str | None, found: str) -> None:
        """Refuse a reply from another model than the one that the run began with."""
        if found == expected:
            self._wrong_models = max(0.0, self._wrong_models - 0.5)
            return
        reason = (
            f"The server changed from model {expected} to {found} during the run. "
            "Run again to use the new one throughout."
        )
        self._wrong_models += 1
        if self._wrong_models >= _MOST_WRONG_MODELS:
            self.stop(reason)
        raise CallFailed(reason)

    def stop(self, reason: str) -> None:
        """Fail every waiting and later request. Those in flight are paid for, so they finish."""
        self._stop_reason = self._stop_reason or reason
        self._on_stop(self._stop_reason)
        self._stopped.set()
        self._pacer.release_all()

    async def close(self) -> None:
        if self._probing:
            self._probing.cancel()
            await asyncio.wait([self._probing])

    def _refuse_if_stopped(self) -> None:
        if self._stop_reason:
            raise CallFailed(self._stop_reason)

    async def _wait(self, error: Transient, times: int) -> None:
        seconds = error.wait(times)
        if isinstance(error, Throttled):
            self._pacer.pause(seconds)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopped.wait(), seconds)

    def _given_up(self, error: Transient | BadReply, tries: int) -> CallFailed:
        reason = str(error)
        if isinstance(error, BadReply):
            reason = f"The reply was unusable: {shortened(self._endpoint.masked(reason))}".rstrip(
                "."
            )
        failure = TooLong if isinstance(error, Crowded) else CallFailed
        return failure(f"{reason}; tried {'once' if tries == 1 else f'{tries} times'}.")

    def _watch_server(self, error: Transient, *, is_first: bool) -> None:
        """Probe the server after more failures in a row than one request can have."""
        self._failures_in_a_row += 1
        of_one_request = min(error.most_tries, max(self._settings.attempts, _FEWEST_PROBES))
        if self._failures_in_a_row > of_one_request and (not self._probing or self._probing.done()):
            self._probing = asyncio.create_task(self._stop_if_dead())
        if isinstance(error, TimedOut):
            self._hung_at += [time.monotonic()] if is_first else []
            self._stop_if_hanging(error)

    async def _stop_if_dead(self) -> None:
        """The failures may come from a few bad requests, which must not stop the others."""
        replies = self._replies
        try:
            await self.retrying(self._probe, _FEWEST_PROBES)
        except CallFailed as error:
            if self._replies == replies and not self._meter.stopped:
                self.stop(f"The server has stopped answering. {error}")

    def _stop_if_hanging(self, error: TimedOut) -> None:
        """A server can answer every probe, and yet finish no real request."""
        hung, patience = len(self._hung_at), _TIMEOUTS_BEFORE_STOP * self._settings.timeout
        if hung >= _MOST_HUNG_REQUESTS and time.monotonic() - self._hung_at[0] >= patience:
            self.stop(
                f"{error}, as did {hung} requests in a row, so no more are sent. "
                f"Check the server, or raise timeout for {self._settings.model}, and run again."
            )
