"""Get one completion from a model, with parameters and a reply limit that it accepts.

Requests start with temperature 0, the reply's JSON schema and `store = false`. What a server
rejects is dropped, and the run records the settings really used. A rejected schema moves into the
prompt.

A reply may be twice its expected length plus some spare tokens, and more once the model is seen to
reason. That limit is halved while the server finds it too high.
"""

import re
from typing import Any

import msgspec
from msgspec.structs import replace

from doryang.providers.apis import open_api
from doryang.providers.apis.base import Completion, Dialect
from doryang.providers.caller import ModelCaller
from doryang.providers.calls import ChatRequest, Tokens, TooLong, estimate_tokens, most_tokens
from doryang.providers.endpoints import Endpoint
from doryang.providers.failures import Overflow, Rejected
from doryang.providers.meter import Meter
from doryang.records.errors import InputError
from doryang.records.settings import JudgeSettings

_SPARE_TOKENS = 512
_REASONING_TOKENS = 12_000
_TEMPLATE_TOKENS = 100
"""What a server may wrap around the messages."""
_LIMIT_OPTIONS = ("max_tokens", "max_completion_tokens", "num_predict")
_OWN_FIELDS = {"model", "messages", "system", "stream", "n", "response_format", "format"}
_OTHER_LIMIT = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_FORMAT = re.compile(r"schema|json_object|response_format|\bformat\b|structured output")
_STORE = re.compile(r"\bstore\b")
_PROBE = ChatRequest(
    purpose="model_check",
    system="This is a model_check. Reply in JSON.",
    user='Reply with {"ok": true}.',
    schema={
        "type": "object",
        "properties": {"ok": {"type": "boolean"}},
        "required": ["ok"],
        "additionalProperties": False,
    },
    output_tokens=16,
)


class DialectChanged(Exception):
    """The server rejected a parameter. The request can be sent again, in the new dialect."""


class Completer:
    """Makes single tries. `chat.py` repeats them."""

    def __init__(self, settings: JudgeSettings, endpoint: Endpoint, meter: Meter) -> None:
        _check_options(settings)
        self._api = open_api(endpoint)
        self._context = settings.context_tokens
        self._model_reasons = False
        self.dialect = self._api.first_dialect(settings)
        self.caller = ModelCaller(settings.called, settings, endpoint, meter, self.probe)

    async def probe(self) -> Completion:
        """One try at a small call, whose content does not matter."""
        while True:
            try:
                return await self._send_adapting(_PROBE, self.dialect)
            except DialectChanged:
                continue

    def estimate_probe(self) -> None:
        tokens = Tokens(estimate_tokens(billed_text(_PROBE)), _PROBE.output_tokens)
        self.caller.account.charge(tokens)

    async def complete(self, request: ChatRequest, dialect: Dialect) -> Completion:
        """One try, repeated with more room if reasoning turns out to have used it up."""
        had_room = self._model_reasons
        completion = await self._send_adapting(request, dialect)
        if completion.ending == "length" and self._model_reasons and not had_room:
            return await self._send_adapting(request, dialect)
        return completion

    async def close(self) -> None:
        await self.caller.close()
        await self._api.close()

    async def _send_adapting(self, request: ChatRequest, dialect: Dialect) -> Completion:
        """Send the request, and adapt its limit or the dialect if the server rejects it."""
        request = _with_schema(request, dialect)
        limit = self._limit(request, dialect)
        while True:
            try:
                return await self._send(request, dialect, limit)
            except Rejected as error:
                if "output limit was reached" in str(error) and not self._model_reasons:
                    self._model_reasons = True  # How OpenAI says that reasoning took every token.
                    limit = self._limit(request, dialect)
                elif _blames_limit(error, limit) and limit > request.output_tokens:
                    limit = max(limit // 2, request.output_tokens)
                elif not isinstance(error, Overflow) and self._adapt(dialect, error.complaint):
                    raise DialectChanged from None
                else:
                    raise

    def _adapt(self, rejected: Dialect, complaint: str) -> bool:
        if self.dialect == rejected:
            self.dialect = _without_rejected(rejected, complaint)
        return self.dialect != rejected

    def _limit(self, request: ChatRequest, dialect: Dialect) -> int:
        room = _SPARE_TOKENS + _REASONING_TOKENS * self._model_reasons
        chosen = (dialect.options[name] for name in _LIMIT_OPTIONS if name in dialect.options)
        limit: int = next(chosen, 2 * request.output_tokens + room)
        if self._context is None:
            return limit
        left = self._context - estimate_tokens(request.system + request.user)
        if left <= 0:
            raise TooLong(f"The request is longer than context_tokens ({self._context}).")
        return min(limit, max(left, request.output_tokens))

    async def _send(self, request: ChatRequest, dialect: Dialect, limit: int) -> Completion:
        options = {k: v for k, v in dialect.options.items() if k not in _LIMIT_OPTIONS}
        prompt = billed_text(request)

        async def call() -> Completion:
            if dialect != self.dialect:  # It changed while this request waited its turn.
                raise DialectChanged
            reply = await self._api.complete(request, replace(dialect, options=options), limit)
            if reply.tokens == Tokens():
                guess = Tokens(estimate_tokens(prompt), estimate_tokens(reply.text))
                return replace(reply, tokens=guess)
            return reply

        self._api.connect()
        reply = await self.caller.send(call, Tokens(most_tokens(prompt) + _TEMPLATE_TOKENS, limit))
        is_silent = reply.ending == "length" and not reply.text.strip()
        if reply.has_reasoned or is_silent or "think>" in reply.text:
            self._model_reasons = True
        return reply


def billed_text(request: ChatRequest) -> str:
    """Providers count the schema as input too."""
    return request.system + request.user + msgspec.json.encode(request.schema).decode()


def _blames_limit(error: Rejected, limit: int) -> bool:
    """Whether the reply's limit is too high, as opposed to unknown or beside the point."""
    said = str(error).lower()
    names_it = any(name in said for name in _LIMIT_OPTIONS)
    if isinstance(error, Overflow):
        return names_it or str(limit) in said
    return names_it and any(words in said for words in ("less than", "at most", "range", "<="))


def _check_options(settings: JudgeSettings) -> None:
    for name, value in settings.options.items():
        place = f"options.{name} of {settings.model}"
        if name in _OWN_FIELDS:
            raise InputError(f"{place} cannot be set, because Doryang sets it. Remove it.")
        if name in _LIMIT_OPTIONS and not (isinstance(value, int) and value > 0):
            raise InputError(f"{place} must be a whole number above 0.")
        if value != msgspec.json.decode(msgspec.json.encode(value)):
            raise InputError(f"{place} cannot be sent as JSON. Write it as text.")


def _without_rejected(dialect: Dialect, complaint: str) -> Dialect:
    """The dialect without the part that the server complains of, if it names one."""
    if "temperature" in complaint and "temperature" in dialect.options:
        options = {name: value for name, value in dialect.options.items() if name != "temperature"}
        return replace(dialect, options=options)
    if dialect.declines_storage and _STORE.search(complaint):
        return replace(dialect, declines_storage=False)
    if dialect.limit_name in complaint and not dialect.is_limit_renamed:
        return replace(dialect, limit_name=_OTHER_LIMIT[dialect.limit_name], is_limit_renamed=True)
    if _FORMAT.search(complaint):
        return replace(dialect, format="json_object" if dialect.format == "json_schema" else "text")
    return dialect


def used_settings(dialect: Dialect) -> dict[str, Any]:
    """The parts that can change what a model replies."""
    weaker_format = {} if dialect.format == "json_schema" else {"response_format": dialect.format}
    return dict(sorted((dialect.options | weaker_format).items()))


def _with_schema(request: ChatRequest, dialect: Dialect) -> ChatRequest:
    """With the schema in the prompt, where the server takes it nowhere else."""
    if dialect.format == "json_schema":
        return request
    schema = msgspec.json.encode(request.schema).decode()
    return replace(request, user=f"{request.user}\n\nReply with JSON of this schema:\n{schema}")
