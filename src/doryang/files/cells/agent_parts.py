"""The cells that say what an agent did or should do: tool calls and routes."""

from collections.abc import Mapping
from typing import Any

from doryang.files.cells.case_parts import member
from doryang.files.cells.lists import as_list, ids_in, printed_value
from doryang.files.cells.values import (
    CellError,
    as_data,
    as_id,
    is_blank,
    is_placeholder,
    native,
    shown,
)
from doryang.records.cases import ToolCall

_NAME_KEYS = ("name", "tool", "tool_name")
_ARGUMENT_KEYS = ("arguments", "args", "input", "input_parameters", "inputParameters", "tool_input")
_BLOCKS_WITHOUT_A_CALL = ("text", "thinking", "redacted_thinking", "reasoning", "message")


def as_tool_calls(value: Any) -> tuple[ToolCall, ...]:
    """Names, or calls as OpenAI, Anthropic, LangChain, ragas or DeepEval write them."""
    if isinstance(value, str) and not is_placeholder(value):
        printed = printed_value(value)
        if printed is None and any(mark in value for mark in "({"):
            raise _no_call(value)
        value = ids_in(value) if printed is None else printed
    items = map(native, as_list(value))
    return tuple([_call(i) for i in items if member(i, ("type",)) not in _BLOCKS_WITHOUT_A_CALL])


def as_expected_calls(value: Any) -> tuple[ToolCall, ...] | None:
    """Only `[]` expects that no tool is called; `n/a` and the like expect nothing."""
    return None if is_placeholder(value) else as_tool_calls(value)


def _call(item: Any) -> ToolCall:
    if isinstance(item, str):
        return ToolCall(as_id(item))
    call = member(item, ("function",)) or item
    if is_blank(name := member(call, _NAME_KEYS)):
        raise _no_call(item)
    return ToolCall(as_id(name), as_arguments(member(call, _ARGUMENT_KEYS)))


def as_arguments(value: Any) -> dict[str, Any] | None:
    """A tool that takes one bare value, or was sent broken JSON, has the argument `input`."""
    if is_blank(value):
        return None
    if isinstance(value, str) and (printed := printed_value(value)) is not None:
        value = printed
    arguments: dict[str, Any] = as_data(value if isinstance(value, Mapping) else {"input": value})
    return arguments


def _no_call(item: Any) -> CellError:
    return CellError(
        'expected tools\' names, or calls such as {"name": "search", "arguments": {"q": "fares"}}, '
        f"found {shown(item)}."
    )


def as_routes(value: Any) -> tuple[str, ...] | None:
    """One route, or several that are all acceptable. `none` may be a route's name."""
    if is_placeholder(value) and value.strip().lower() != "none":
        return None
    routes = ids_in(value) if isinstance(value, str) else as_list(value)
    return tuple(map(as_id, routes)) or None
