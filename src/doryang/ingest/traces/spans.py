"""A decoded span, and the rules that OTLP's two encodings share."""

from typing import Any

from msgspec import Struct

from doryang.records.errors import InputError

MAX_NESTING = 24
"""How deep an attribute's value may be. Protobuf's own parser gives up a little deeper."""
STATUS_ERROR = 2

_KINDS_CALLED_FROM_OUTSIDE = (2, 5)  # server, consumer
_KNOWS_IF_REMOTE = 0x100
_IS_REMOTE = 0x200

Attributes = dict[str, Any]


class Span(Struct, gc=False):
    """A span, whichever encoding it came in."""

    trace_id: str
    span_id: str
    parent_id: str
    """Empty for the root of the whole trace."""
    is_entry: bool
    """Whether it has no parent in its own process."""
    name: str
    start: int
    """Nanoseconds since 1970, or 0."""
    end: int
    error: str | None
    """The status message, perhaps empty, of a span that failed."""
    attributes: Attributes
    events: list[tuple[str, Attributes]]
    resource: Attributes


def has_remote_parent(flags: int, kind: int) -> bool:
    if flags & _KNOWS_IF_REMOTE:
        return bool(flags & _IS_REMOTE)
    return kind in _KINDS_CALLED_FROM_OUTSIDE


def parent_of(hex_id: str) -> str:
    """The parent's id, or "" for none. Some exporters write "no parent" as zeros."""
    return hex_id if hex_id.strip("0") else ""


def invalid_ids() -> InputError:
    return InputError(
        "A span's ids are not valid. A trace id has 16 bytes, not all zero, and a span id has 8; "
        "in JSON they are written in hex, not in base64."
    )


def check_nesting(depth: int) -> None:
    if depth > MAX_NESTING:
        raise InputError(f"An attribute is nested more than {MAX_NESTING} deep. Flatten the value.")
