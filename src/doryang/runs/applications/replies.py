"""Reading what an application sends back."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import msgspec

from doryang.files.cases import read_output
from doryang.records.errors import InputError

MAX_REPLY_BYTES = 16 * 2**20


class Reply(msgspec.Struct, frozen=True):
    value: object
    seconds: float


class CallFailed(Exception):
    """The application failed on one case. The message becomes the case's `error`."""


class ReplyTooLarge(CallFailed):
    def __init__(self) -> None:
        super().__init__(f"the reply is larger than the limit of {MAX_REPLY_BYTES >> 20} MiB")


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def read_reply(value: object) -> dict[str, Any]:
    """The fields of a case that a reply holds."""
    try:
        outputs = read_output(_as_mapping(value))
    except InputError as error:
        raise CallFailed(f"malformed reply: {error}") from error
    if "error" in outputs:
        raise CallFailed(f"the application reported: {outputs['error']}")
    return outputs


def _as_mapping(value: Any) -> Mapping[str, Any]:
    if isinstance(value, str):
        return {"answer": value}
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
    raise CallFailed(f"the reply is {kind}, not text or a mapping")
