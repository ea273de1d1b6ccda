"""Reading what an application sends back."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import msgspec

from doryang.files.cases import read_output
from doryang.records.cases import OUTPUT_FIELDS
from doryang.records.errors import InputError

MAX_REPLY_BYTES = 16 * 2**20
_EXPECTED = f"expected text, or a mapping with any of {', '.join(OUTPUT_FIELDS)}"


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
    fields = _as_mapping(value)
    if fields.get("error"):
        raise CallFailed(f"the application reported: {fields['error']}")
    try:
        outputs = read_output(fields)
        # Text that cannot be stored must fail this case, not the run.
        msgspec.json.encode(outputs)
    except (InputError, UnicodeError) as error:
        raise CallFailed(f"malformed reply: {error}") from error
    if all(output is None for output in outputs.values()):
        keys = ", ".join(map(str, fields)) or "none"
        raise CallFailed(f"the reply has no output (its keys: {keys}); {_EXPECTED}")
    return outputs


def _as_mapping(value: Any) -> Mapping[str, Any]:
    if isinstance(value, str):
        return {"answer": value}
    plain = _plain(value)
    if not isinstance(plain, dict):
        kind = "None" if value is None else f"of type {type(value).__name__}"
        raise CallFailed(f"the reply is {kind}; {_EXPECTED}")
    # Other fields may hold anything, such as a client or a whole trace: leave them alone.
    return {
        key: [_plain(item) for item in field] if isinstance(field, list | tuple) else field
        for key, field in plain.items()
    }


def _plain(value: Any) -> Any:
    """A record of any common kind as a dict, one level deep; anything else as it is."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, msgspec.Struct):
        return msgspec.structs.asdict(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "model_dump"):
        return value.model_dump()
    if hasattr(value, "_asdict"):
        return value._asdict()
    return value
