"""JSON laid out so that a diff shows one fact a line."""

from typing import Any

import msgspec


def spread(value: Any, levels: int, indent: str) -> str:
    """The first `levels` of nesting get a line for each item."""
    if not levels or not value or not isinstance(value, dict | list | tuple):
        return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
    inner = indent + "  "
    if isinstance(value, dict):
        lines = [f"{spread(k, 0, '')}: {spread(v, levels - 1, inner)}" for k, v in value.items()]
    else:
        lines = [spread(item, levels - 1, inner) for item in value]
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return f"{opening}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{closing}"
