"""The keys of a reply that hold no field, kept because they may explain a result."""

import json
import re
from collections.abc import Collection, Mapping
from typing import Any

from doryang.files import as_data, as_text, output_layout
from doryang.records.cases import Case
from doryang.text import masked, shortened

_MAX_KEYS = 100
_MAX_NAME_CHARACTERS = 100
_MAX_VALUE_CHARACTERS = 4_000
_MAX_TOTAL_CHARACTERS = 32_000
_SECRET_WORD = r"(?:api[_-]?key|token|secret|password|authorization)"
_SECRET_NAME = re.compile(rf"{_SECRET_WORD}$", re.IGNORECASE)
_NESTED_SECRET = re.compile(rf'({_SECRET_WORD}": ")(?:[^"\\]++|\\.)*+', re.IGNORECASE)


def storable_extras(reply: Mapping[str, Any], secrets: Collection[str]) -> dict[str, Any]:
    """In the types that JSON has, without secrets, and of bounded size."""
    values = {str(key): value for key, value in reply.items()}
    keys = output_layout(values).others[:_MAX_KEYS]
    extras = {}
    for key in keys:
        limit = min(_MAX_VALUE_CHARACTERS, _MAX_TOTAL_CHARACTERS // len(keys))
        name = shortened(masked(as_text(key), secrets), _MAX_NAME_CHARACTERS)
        hidden = isinstance(values[key], str) and _SECRET_NAME.search(key)
        extras[name] = "***" if hidden else _storable(values[key], secrets, limit)
    return extras


def with_extras(case: Case, extras: dict[str, Any]) -> dict[str, Any]:
    """The case's own metadata, with these extras in place of those of an earlier reply."""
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
    """A table that was exported holds it as JSON text."""
    return isinstance(value, dict) or (isinstance(value, str) and value.startswith(('{"', "{}")))


def _storable(value: Any, secrets: Collection[str], limit: int) -> Any:
    try:
        data = as_data(value)
        text = data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)
    except Exception:  # An object that cannot be printed must not fail a good answer.
        return f"<{type(value).__name__}>"
    safe = shortened(masked(_NESTED_SECRET.sub(r"\1***", text), secrets), limit)
    return data if safe == text else safe
