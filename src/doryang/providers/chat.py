"""A chat model behind an API, with the cache of its replies.

A run starts with one small call, which learns the served model's name. Each accepted reply is
stored at once, under a hash of the request, provider, address, served model and settings.
A dry run sends nothing: it counts cached requests, and estimates the others from their length.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from doryang.providers.apis.base import Completion, Dialect
from doryang.providers.calls import (
    BadReply,
    Cache,
    CallFailed,
    ChatModel,
    ChatRequest,
    Read,
    Served,
    Tokens,
    TooLong,
    estimate_tokens,
)
from doryang.providers.completions import Completer, DialectChanged, billed_text, used_settings
from doryang.providers.endpoints import find_endpoint
from doryang.providers.failures import Rejected, Stopped, shortened
from doryang.providers.meter import DRY_RUN, Meter
from doryang.records.errors import JudgeError
from doryang.records.settings import JudgeSettings


def open_chat_model(settings: JudgeSettings, meter: Meter, cache: Cache | None) -> ChatModel:
    """Sends nothing yet. Without a cache every request is sent, identical ones too."""
    return _ApiChatModel(settings, meter, cache)


class _Pending:
    """A request in flight, whose outcome identical requests wait for."""

    def __init__(self) -> None:
        self.done = asyncio.Event()
        self.failure: CallFailed | None = None


class _ApiChatModel:
    def __init__(self, settings: JudgeSettings, meter: Meter, cache: Cache | None) -> None:
        self.name = settings.called
        self.concurrency = settings.concurrency
        self._endpoint = find_endpoint(settings, needs_key=not meter.dry_run)
        self._completer = Completer(settings, self._endpoint, meter)
        self._caller = self._completer.caller
        self._cache = cache
        self._is_dry_run = meter.dry_run
        self._last_seen_key = self._endpoint.cache_key(used_settings(self._completer.dialect))
        self._identifying: asyncio.Task[str | None] | None = None
        self._pending: dict[str, _Pending] = {}
        self._estimated: set[str] = set()

    async def served(self) -> Served:
        self._identifying = self._identifying or asyncio.create_task(self._identify())
        return Served(
            await asyncio.shield(self._identifying), used_settings(self._completer.dialect)
        )

    async def ask(self, request: ChatRequest, read: Callable[[str], Read]) -> Read:
        model = (await self.served()).model
        while True:
            dialect = self._completer.dialect
            with suppress(DialectChanged):
                return await self._ask_once(request, read, model, dialect)
            self._remember(model)

    async def close(self) -> None:
        if self._identifying:
            self._identifying.cancel()
            await asyncio.wait([self._identifying])
        await self._completer.close()

    async def _identify(self) -> str | None:
        if self._is_dry_run:
            self._completer.estimate_probe()
            if (last_seen := self._cached(self._last_seen_key)) is None:
                return None
            model, self._completer.dialect = msgspec.json.decode(
                last_seen, type=tuple[str, Dialect]
            )
            return model
        try:
            model = (await self._caller.retrying(self._completer.probe)).model
        except (Stopped, Rejected) as error:
            raise JudgeError(f"The judge {self.name} cannot be used. {error}") from None
        except CallFailed as error:
            self._caller.stop(str(error))
            return None
        self._remember(model)
        return model

    def _remember(self, model: str | None) -> None:
        """Store the served model and its dialect for dry runs, which cannot ask the server."""
        if self._cache is not None:
            self._cache.put(
                {self._last_seen_key: msgspec.json.encode((model, self._completer.dialect))}
            )

    def _cached(self, key: str) -> bytes | None:
        return None if self._cache is None else self._cache.get([key]).get(key)

    async def _ask_once(
        self, request: ChatRequest, read: Callable[[str], Read], model: str | None, dialect: Dialect
    ) -> Read:
        key = self._endpoint.cache_key(
            model, used_settings(dialect), replace(request, output_tokens=0)
        )
        while same := self._pending.get(key):
            await same.done.wait()
            if same.failure:
                raise type(same.failure)(str(same.failure))
        if (reply := self._cached(key)) is not None:
            with suppress(BadReply):  # Today's reader may be stricter than the one that stored it.
                result = read(reply.decode())
                self._caller.account.cached += 1
                return result
        if self._is_dry_run:
            self._estimate(request, key)
            raise CallFailed(DRY_RUN)
        if self._cache is None:
            return (await self._fetch(request, read, model, dialect))[0]
        pending = self._pending[key] = _Pending()
        try:
            result, text = await self._fetch(request, read, model, dialect)
            self._cache.put({key: text.encode()})
            return result
        except CallFailed as error:
            pending.failure = error
            raise
        finally:
            del self._pending[key]
            pending.done.set()

    def _estimate(self, request: ChatRequest, key: str) -> None:
        account = self._caller.account
        if key in self._estimated:
            account.cached += 1
        else:
            account.charge(Tokens(estimate_tokens(billed_text(request)), request.output_tokens))
        if self._cache is not None:
            self._estimated.add(key)

    async def _fetch(
        self, request: ChatRequest, read: Callable[[str], Read], model: str | None, dialect: Dialect
    ) -> tuple[Read, str]:
        corrections = ""

        async def attempt() -> tuple[Read, str]:
            nonlocal corrections
            corrected = replace(request, user=request.user + corrections)
            completion = await self._completer.complete(corrected, dialect)
            self._caller.expect_model(model, completion.model)
            try:
                return read(_whole_text(completion)), completion.text
            except BadReply as error:
                # At temperature 0 the same request would bring the same reply.
                corrections += (
                    f"\n\nAn earlier reply to this was unusable: {shortened(str(error))}\n"
                    "Reply again, in exactly the form asked for."
                )
                raise

        return await self._caller.retrying(attempt)


def _whole_text(completion: Completion) -> str:
    if completion.ending == "length":
        raise TooLong("The reply stopped at the token limit.")
    if completion.ending == "refused":
        raise CallFailed("The model refused to judge, or a content filter withheld its reply.")
    if completion.ending == "broken":
        raise BadReply("It was not finished.")
    return completion.text
