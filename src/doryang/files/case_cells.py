"""Reads the cells of a case that have structure: chunks, ids, grades, history and tool calls."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from doryang.files.cells import (
    CellError,
    as_data,
    as_id,
    as_list,
    as_name,
    as_text,
    ids_in,
    is_blank,
    is_placeholder,
    printed_value,
    quoted,
    to_python,
    without_float_suffix,
)
from doryang.files.spellings import POINT, number_readings
from doryang.records.cases import Chunk, ToolCall, Turn

_TEXT_NAMES = ("text", "page_content", "pageContent", "content", "context", "passage")
_ID_NAMES = ("id", "chunk_id", "doc_id", "document_id", "node_id", "id_", "_id")
_SCALARS = (str, int, float, bytes)
_DEEPEVAL_SOURCE = re.compile(r"\Adeepeval_source=.*?,deepeval_context=")
_WITH_GRADE = re.compile(r"(.+):( ?)(-?\d{1,3}(?:\.\d+)?)")
_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "agent", "ai", "bot", "model"), "assistant"),
    "system": "system",
}

_NAME_KEYS = ("name", "tool", "tool_name")
_ARGUMENT_KEYS = ("arguments", "args", "input", "input_parameters", "inputParameters", "tool_input")
_BLOCKS_WITHOUT_A_CALL = ("text", "thinking", "redacted_thinking", "reasoning", "message")


def as_answer(value: Any) -> str:
    """A chat library's message holds its text as `content`."""
    message = not isinstance(value, _SCALARS) and member(value, ("content",))
    return as_text(message if isinstance(message, str) else value)


def as_chunks(value: Any) -> tuple[Chunk, ...]:
    """A list of texts, of `{id, text}`, or of a framework's documents. Other text is one chunk."""
    items = as_list(value)
    if isinstance(value, str) and any(isinstance(item, int | float) for item in items):
        items = [value]  # "[1]" is a citation mark, not a list
    return tuple([Chunk(as_text(item)) if type(item) is str else _chunk(item) for item in items])


def as_deepeval_chunks(value: Any) -> tuple[Chunk, ...]:
    """DeepEval joins chunks with bars, and puts a chunk's source in front of its text."""
    chunks = as_chunks(value)
    if isinstance(value, str) and chunks == (Chunk(as_text(value)),):
        chunks = as_chunks(value.split("|"))
    return tuple([Chunk(_DEEPEVAL_SOURCE.sub("", chunk.text), chunk.id) for chunk in chunks])


def _chunk(item: Any) -> Chunk:
    if type(item) is dict and type(item.get("text")) is type(item.get("id")) is str:
        return Chunk(as_text(item["text"]), as_name(item["id"]) or None)  # the usual form
    item = _document(to_python(item))
    if item is None or isinstance(item, _SCALARS):
        return Chunk("" if item is None else as_text(item))
    text = member(item, _TEXT_NAMES)
    if text is None and not _has_key(item, _TEXT_NAMES):
        raise CellError(
            f'expected a chunk, found {quoted(item)} without text. Give a text or {{"id": ..., '
            '"text": ...} for each chunk; ids alone belong in retrieved_ids.'
        )
    return Chunk("" if text is None else as_text(text), _document_id(item))


def _document(item: Any) -> Any:
    """LlamaIndex wraps a document with its score, and LangChain pairs the two."""
    if isinstance(item, tuple | list) and len(item) == 2 and isinstance(to_python(item[1]), float):
        return item[0]
    node = member(item, ("node",))
    return item if node is None or isinstance(node, _SCALARS) else node


def _document_id(document: Any) -> str | None:
    found = member(document, _ID_NAMES)
    if found is None:
        found = member(member(document, ("metadata", "meta")), _ID_NAMES)
    return None if is_blank(found) else as_id(found)


def as_ids(value: Any, known: Collection[str] = ()) -> tuple[str, ...]:
    items = _id_items(value, known)
    if isinstance(items, Mapping):
        raise CellError('expected a list of ids in order, such as ["a", "b"], found an object.')
    return tuple(map(_item_id, items))


def as_ranking(value: Any) -> tuple[str, ...]:
    if isinstance(value, set | frozenset):
        raise CellError("a set has no order. Give a list, with the best result first.")
    return as_ids(value)


def _id_items(value: Any, known: Collection[str]) -> list[Any] | Mapping[Any, Any]:
    """The items of a cell of ids. One of the `known` ids, such as `Paris, Texas`, is not split."""
    if isinstance(value, str) and not is_placeholder(value):
        text = as_name(value)
        return (
            [text] if text in known and text[0] not in "[{" else ids_in(without_float_suffix(text))
        )
    return value if isinstance(value, Mapping) else as_list(value)


def _item_id(item: Any) -> str:
    if isinstance(item, str):
        return as_id(item)
    item = _document(to_python(item))
    return (not isinstance(item, _SCALARS) and _document_id(item)) or as_id(item)


def as_grades(value: Any, known: Collection[str]) -> dict[str, float] | None:
    """Gold ids with their grades, which are 1 in a plain list. `known` are the retrieved ids."""
    if is_placeholder(value):
        return None
    items = _id_items(value, known)
    if isinstance(items, Mapping):
        # A data frame gives every row the ids of all rows, with null where there is no grade.
        pairs = [(key, grade) for key, grade in items.items() if not is_blank(grade)]
    elif typed := _typed_grades(value, items, known):
        pairs = typed
    else:
        pairs = [_graded(to_python(item)) for item in items]
    grades: dict[str, float] = {}
    for item, spelled in pairs:
        key, grade = _item_id(item), _grade(spelled)
        if grades.setdefault(key, grade) != grade:
            raise CellError(f"the id {quoted(key)} has two different grades. Keep one.")
    return grades


def _typed_grades(cell: Any, items: list[Any], known: Collection[str]) -> list[tuple[Any, Any]]:
    """The pairs in `d1:2,d2:1`, unless these may be ids with colons.

    They are grades inside braces, with a space after each colon, or if the row retrieved `d1` or
    `d2`. They never are if a retrieved id itself ends in a colon and a number.
    """
    if not isinstance(cell, str) or ":" not in cell or cell.lstrip().startswith("["):
        return []
    found = [match for item in items if (match := _WITH_GRADE.fullmatch(str(item)))]
    if len(found) < len(items) or any(map(_WITH_GRADE.fullmatch, known)):
        return []
    as_mapping = cell.lstrip().startswith("{") or all(match[2] for match in found)
    pairs = [(match[1].strip(), match[3]) for match in found]
    return pairs if as_mapping or not set(known).isdisjoint(dict(pairs)) else []


def _graded(item: Any) -> tuple[Any, Any]:
    if isinstance(item, _SCALARS):
        return item, 1
    if isinstance(item, list | tuple) and len(item) == 2:
        return item[0], item[1]
    if isinstance(item, Mapping) and item.keys() == {"key", "value"}:  # a Parquet map
        return item["key"], item["value"]
    grade = member(item, ("grade", "relevance", "score"))
    return item, 1 if grade is None else grade


def _grade(value: Any) -> float:
    readings = number_readings(to_python(value))
    return readings.get(POINT, next(iter(readings.values())))


def as_history(value: Any) -> tuple[Turn, ...]:
    """Earlier turns: `{role, content}`, question and answer pairs, or alternating texts."""
    turns: list[Turn] = []
    for item in map(to_python, as_list(value)):
        if isinstance(item, str):
            turns.append(Turn("assistant" if len(turns) % 2 else "user", as_text(item)))
        elif isinstance(item, list | tuple) and len(item) == 2:
            first, second = map(as_text, item)
            if first.lower() in _ROLES:
                turns.append(Turn(_ROLES[first.lower()], second))
            else:
                turns += [Turn("user", first), Turn("assistant", second)]
        else:
            turns.append(_turn(item))
    return tuple(turns)


def _turn(item: Any) -> Turn:
    role = member(item, ("role", "speaker", "from", "type"))
    content = member(item, ("content", "text", "value"))
    if role is None or (content is None and not _has_key(item, ("content",))):
        raise CellError(
            f'expected turns such as {{"role": "user", "content": "..."}}, found {quoted(item)}.'
        )
    if isinstance(content, list):  # a message in parts, of which some are text
        content = "\n".join(as_text(member(part, ("text",)) or "") for part in content)
    role = as_text(role)
    return Turn(_ROLES.get(role.lower(), role), "" if content is None else as_text(content))


def as_tool_calls(value: Any) -> tuple[ToolCall, ...]:
    """Names, or calls as OpenAI, Anthropic, LangChain, ragas or DeepEval write them."""
    if isinstance(value, str) and not is_placeholder(value):
        printed = printed_value(value)
        if printed is None and any(mark in value for mark in "({"):
            raise _not_a_call(value)
        value = ids_in(value) if printed is None else printed
    items = map(to_python, as_list(value))
    return tuple([_call(i) for i in items if member(i, ("type",)) not in _BLOCKS_WITHOUT_A_CALL])


def as_expected_calls(value: Any) -> tuple[ToolCall, ...] | None:
    """Only `[]` expects that no tool is called; `n/a` and the like expect nothing."""
    return None if is_placeholder(value) else as_tool_calls(value)


def as_arguments(value: Any) -> dict[str, Any] | None:
    """A tool call's arguments. One bare value, or broken JSON, becomes `{"input": VALUE}`."""
    if is_blank(value):
        return None
    if isinstance(value, str) and (printed := printed_value(value)) is not None:
        value = printed
    arguments: dict[str, Any] = as_data(value if isinstance(value, Mapping) else {"input": value})
    return arguments


def _call(item: Any) -> ToolCall:
    if isinstance(item, str):
        return ToolCall(as_id(item))
    call = member(item, ("function",)) or item
    if is_blank(name := member(call, _NAME_KEYS)):
        raise _not_a_call(item)
    return ToolCall(as_id(name), as_arguments(member(call, _ARGUMENT_KEYS)))


def _not_a_call(item: Any) -> CellError:
    return CellError(
        'expected tools\' names, or calls such as {"name": "search", "arguments": {"q": "fares"}}, '
        f"found {quoted(item)}."
    )


def as_routes(value: Any) -> tuple[str, ...] | None:
    """One route, or several that are all acceptable. `none` may be a route's name."""
    if is_placeholder(value) and value.strip().lower() != "none":
        return None
    routes = ids_in(value) if isinstance(value, str) else as_list(value)
    return tuple(map(as_id, routes)) or None


def member(item: Any, names: tuple[str, ...]) -> Any:
    """The first of these keys or attributes that has a value."""
    for name in names:
        value = item.get(name) if isinstance(item, Mapping) else getattr(item, name, None)
        if (value := to_python(value)) is not None and not callable(value):
            return value
    return None


def _has_key(item: Any, names: tuple[str, ...]) -> bool:
    return isinstance(item, Mapping) and any(name in item for name in names)
