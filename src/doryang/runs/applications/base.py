"""What an application is asked, and how its reply becomes a case.

It gets the question and the history in the case file, never its own earlier answers, so turns can
run in any order. It replies with the answer as text, or with a mapping of output fields. Other keys
are kept in the case's metadata under `reply`. Any failure fails that one case, and the run goes on.
"""

import dataclasses
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from typing import Any, TypedDict

import msgspec
from msgspec.structs import replace

from doryang.files import as_data, as_text, output_layout, parse_json, read_output
from doryang.records.cases import OUTPUT_FIELDS, Case
from doryang.records.errors import InputError
from doryang.records.settings import AppSettings
from doryang.text import shortened, without_secrets

MAX_REPLY_BYTES = 16 * 2**20
"""A larger reply from an endpoint or a command fails its case."""
_MAX_ERROR_CHARACTERS = 1000
_MAX_KEYS = 100
_MAX_NAME_CHARACTERS = 100
_MAX_VALUE_CHARACTERS = 4_000
_MAX_TOTAL_CHARACTERS = 32_000
"""The limits on a reply's other keys. What exceeds them is cut."""

OUTPUT_KEY = re.compile(rf"""[{{,]\s*+["']?(?:{"|".join(OUTPUT_FIELDS)})["']?\s*+:\s*+["'`\[]""")
"""A field of a reply, as JSON, Python or JavaScript prints it."""
_OBJECT = re.compile(r"""\{\s*+(?:\}|(?:"[^"]*+"|'[^']*+'|\w++)\s*+:)""")
_SECRET_WORD = r"(?:api[_-]?key|token|secret|password|authorization)"
_SECRET_NAME = re.compile(rf"{_SECRET_WORD}$", re.IGNORECASE)
_NESTED_SECRET = re.compile(rf'({_SECRET_WORD}": ")(?:[^"\\]++|\\.)*+', re.IGNORECASE)


class AppRequest(TypedDict):
    """All that an application learns about a case. Gold fields are never part of it."""

    question: str
    history: list[dict[str, str]]


class AppReply(msgspec.Struct, frozen=True):
    value: object
    seconds: float


class ApplicationFailed(Exception):
    """The application failed on one case. The message becomes the case's `error`."""


class ReplyTooLarge(ApplicationFailed):
    def __init__(self) -> None:
        super().__init__(f"the reply is larger than the limit of {MAX_REPLY_BYTES >> 20} MiB")


class InvalidJson(ApplicationFailed):
    def __init__(self, text: str) -> None:
        super().__init__(f"malformed reply: invalid JSON: {text}")


class Application(ABC):
    """The system under test. The caller keeps at most `concurrency` answers under way.

    `secrets` are masked in everything that is stored of errors and other keys.
    """

    def __init__(self, name: str, settings: AppSettings, secrets: Collection[str] = ()) -> None:
        self.name = name
        self.concurrency = settings.concurrency
        self._timeout = settings.timeout
        self._secrets = secrets

    async def answer(self, case: Case) -> Case:
        """The case with new outputs and their latency, or an error. Old outputs are dropped."""
        fresh: dict[str, Any] = dict.fromkeys((*OUTPUT_FIELDS, "error", "latency", "cost"))
        extras: dict[str, Any] = {}
        try:
            reply = await self._call(_request(case))
            content = _as_mapping(reply.value)
            extras = _extras(content, self._secrets)
            fresh |= _read_outputs(content) | {"latency": reply.seconds}
        except TimeoutError:
            fresh["error"] = f"timed out after {self._timeout:g} s"
        except ApplicationFailed as failure:
            fresh["error"] = self._storable_error(str(failure))
        except Exception as error:  # Reading a reply can run the application's own code.
            fresh["error"] = self._storable_error(exception_text(error))
        return replace(case, metadata=_metadata_with(case, extras), **fresh)

    @abstractmethod
    async def close(self) -> None:
        """Release connections and threads, without waiting for calls that hang."""

    @abstractmethod
    async def _call(self, request: AppRequest) -> AppReply:
        """Raises `TimeoutError` or `ApplicationFailed` where there is no reply."""

    def _storable_error(self, message: str) -> str:
        message = without_secrets(message, self._secrets).encode(errors="replace").decode()
        if len(message) > _MAX_ERROR_CHARACTERS:
            return message[: _MAX_ERROR_CHARACTERS - 1] + "…"
        return message


def exception_text(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def _request(case: Case) -> AppRequest:
    if case.question is None:
        raise ApplicationFailed("the case has no question")
    history = [{"role": turn.role, "content": turn.content} for turn in case.history]
    return {"question": case.question, "history": history}


def _as_mapping(value: Any) -> Mapping[str, Any]:
    if isinstance(value, str):
        return _text_as_mapping(value)
    if isinstance(value, Mapping):
        return value
    if isinstance(value, msgspec.Struct):
        return msgspec.structs.asdict(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "model_dump"):
        return dict(value.model_dump())
    if hasattr(value, "_asdict"):
        return dict(value._asdict())
    kind = "None" if value is None else f"of type {type(value).__name__}"
    raise ApplicationFailed(f"the reply is {kind}, not text or a mapping of answer and contexts")


def _text_as_mapping(text: str) -> Mapping[str, Any]:
    """Text is the answer, unless it is a whole reply that was turned into text."""
    trimmed = text.strip()
    if not (_OBJECT.match(trimmed) and (trimmed.endswith("}") or OUTPUT_KEY.search(trimmed))):
        return {"answer": text}
    try:
        return dict(parse_json(trimmed))
    except ValueError as error:
        raise InvalidJson(trimmed) from error


def _read_outputs(reply: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a case that a reply holds."""
    try:
        outputs = read_output(reply)
    except InputError as error:
        raise ApplicationFailed(f"malformed reply: {error}") from error
    if "error" in outputs:
        raise ApplicationFailed(f"the application reported: {outputs['error']}")
    return outputs


def _extras(reply: Mapping[str, Any], secrets: Collection[str]) -> dict[str, Any]:
    """The reply's other keys, as JSON data of bounded size and without secrets."""
    values = {str(key): value for key, value in reply.items()}
    keys = output_layout(values).others[:_MAX_KEYS]
    extras = {}
    for key in keys:
        limit = min(_MAX_VALUE_CHARACTERS, _MAX_TOTAL_CHARACTERS // len(keys))
        name = shortened(without_secrets(as_text(key), secrets), _MAX_NAME_CHARACTERS)
        hidden = isinstance(values[key], str) and _SECRET_NAME.search(key)
        extras[name] = "***" if hidden else _storable_value(values[key], secrets, limit)
    return extras


def _metadata_with(case: Case, extras: dict[str, Any]) -> dict[str, Any]:
    """The case's own metadata, with these extras in place of those of an earlier reply.

    They go under `reply`, or under `app_reply` if the case has a `reply` column of its own.
    """
    metadata = dict(case.metadata)
    name, last_taken = "reply", None
    while name in metadata:
        name, last_taken = f"app_{name}", name
    was_asked = case.latency is not None or case.error is not None
    if last_taken and was_asked and _is_object(metadata[last_taken]):
        name = last_taken
        del metadata[name]
    # Even when empty, `app_reply` shows a later run that `reply` is the case's own.
    if extras or name != "reply":
        metadata[name] = extras
    return metadata


def _is_object(value: Any) -> bool:
    """A mapping, or the JSON text of one, as an exported table holds it."""
    return isinstance(value, dict) or (isinstance(value, str) and value.startswith(('{"', "{}")))


def _storable_value(value: Any, secrets: Collection[str], limit: int) -> Any:
    try:
        data = as_data(value)
        text = data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)
    except Exception:  # An object that cannot be printed must not fail a good answer.
        return f"<{type(value).__name__}>"
    safe = shortened(without_secrets(_NESTED_SECRET.sub(r"\1***", text), secrets), limit)
    return data if safe == text else safe
