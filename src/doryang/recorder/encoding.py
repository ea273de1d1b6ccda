"""An application's objects as one case in JSON."""

import json
import math
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from datetime import UTC, datetime
from functools import cache
from typing import Any

from doryang.files import (
    METADATA_PREFIX,
    CellError,
    as_answer,
    as_chunks,
    as_history,
    as_tool_calls,
    case_fields,
)
from doryang.records.cases import Chunk

_MAX_NESTING = 8
_CASE_FIELDS = {
    *("id", "time", "history", "conversation", "error", "latency", "cost", "reference"),
    *("retrieved_ids", "cited_ids", "tool_calls", "route"),
}
_is_read_as_a_field = cache(lambda: case_fields().knows)


def encode_case(fields: Mapping[str, Any], others: Mapping[str, Any]) -> bytes:
    """The case's id is set here, so that a retry makes no duplicate."""
    case: dict[str, Any] = {"id": os.urandom(16).hex(), "time": datetime.now(UTC).isoformat()}
    for name, value in {**fields, **others}.items():
        if value is None:
            continue
        # `query="..."` is metadata here, but the server would read that name as the question.
        if name in others and name not in _CASE_FIELDS and _is_read_as_a_field()(name):
            case[METADATA_PREFIX + name] = _plain(value)
        else:
            case[name] = _ENCODERS.get(name, _plain)(value)
    return json.dumps(case, ensure_ascii=False).encode(errors="replace")


def _chunks(contexts: Any) -> list[Any]:
    if isinstance(contexts, Iterator):
        raise TypeError("reading an iterator would take its chunks from the application")
    several = isinstance(contexts, Collection) and not isinstance(contexts, str | bytes | Mapping)
    chunks = [_chunk(item) for item in (contexts if several else [contexts])]
    if all(chunk.id for chunk in chunks):
        return [{"id": chunk.id, "text": chunk.text} for chunk in chunks]
    return [chunk.text for chunk in chunks]


def _chunk(item: Any) -> Chunk:
    try:
        return as_chunks([item])[0]
    except CellError:
        return Chunk(_text(item))


def _text(value: Any) -> str:
    if isinstance(value, Iterator):
        raise TypeError("a stream has no text until it has ended")
    try:
        return as_answer(value)
    except CellError:
        data = _plain(value)
        return data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)


def _history(history: Any) -> list[dict[str, str]]:
    return [{"role": turn.role, "content": turn.content} for turn in as_history(history)]


def _tool_calls(calls: Any) -> list[dict[str, Any]]:
    return [{"name": call.name, "arguments": call.arguments} for call in as_tool_calls(calls)]


def _error(error: Any) -> Any:
    return f"{type(error).__name__}: {error}" if isinstance(error, BaseException) else _plain(error)


def _plain(value: Any, within: tuple[int, ...] = ()) -> Any:
    """A value that JSON can hold. `within` has the ids of its containers, to stop at a cycle."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat()
    if isinstance(value, Mapping | list | tuple | set | frozenset):
        if id(value) in within or len(within) >= _MAX_NESTING:
            return "..."
        within = (*within, id(value))
        if isinstance(value, Mapping):
            return {str(key): _plain(item, within) for key, item in value.items()}
        return [_plain(item, within) for item in value]
    try:
        return _plain(value.tolist(), within) if hasattr(value, "dtype") else str(value)
    except Exception:
        return f"<{type(value).__name__}>"


_ENCODERS: dict[str, Callable[[Any], Any]] = {
    "question": _text,
    "answer": _text,
    "contexts": _chunks,
    "history": _history,
    "tool_calls": _tool_calls,
    "error": _error,
}
