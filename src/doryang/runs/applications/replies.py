"""Reading what an application sends back."""

import dataclasses
import re
from collections.abc import Mapping
from typing import Any

import msgspec

from doryang.files import parse_json, read_output
from doryang.records.cases import OUTPUT_FIELDS
from doryang.records.errors import InputError

MAX_REPLY_BYTES = 16 * 2**20
OUTPUT_KEY = re.compile(rf"""[{{,]\s*+["']?(?:{"|".join(OUTPUT_FIELDS)})["']?\s*+:\s*+["'`\[]""")
"""A field of a reply, as JSON, Python or JavaScript prints it."""
_OBJECT = re.compile(r"""\{\s*+(?:\}|(?:"[^"]*+"|'[^']*+'|\w++)\s*+:)""")


class Reply(msgspec.Struct, frozen=True):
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


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def read_reply(reply: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a case that a reply holds."""
    try:
        outputs = read_output(reply)
    except InputError as error:
        raise ApplicationFailed(f"malformed reply: {error}") from error
    if "error" in outputs:
        raise ApplicationFailed(f"the application reported: {outputs['error']}")
    return outputs


def as_mapping(value: Any) -> Mapping[str, Any]:
    if isinstance(value, str):
        return _in_text(value)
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


def _in_text(text: str) -> Mapping[str, Any]:
    """Text is the answer, unless it is a whole reply that was turned into text."""
    trimmed = text.strip()
    if not (_OBJECT.match(trimmed) and (trimmed.endswith("}") or OUTPUT_KEY.search(trimmed))):
        return {"answer": text}
    try:
        return dict(parse_json(trimmed))
    except ValueError as error:
        raise InvalidJson(trimmed) from error
