"""Rows of ragas and DeepEval that need more than aliases: conversations, and clashing names."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from doryang.files.cells.case_parts import as_history, member
from doryang.files.cells.lists import as_list
from doryang.files.cells.values import as_id, is_blank, native
from doryang.files.headers import Fields
from doryang.records.cases import Turn
from doryang.records.hashes import value_hash

Record = Mapping[str, Any]

_RAGAS_FIELDS = ("user_input", "ground_truth")
_OTHER_FORMULA_IN_RAGAS = ("answer_correctness", "context_utilization", "context_relevance")
_PRINTED_MESSAGES = re.compile(r"""\[\{['"](?:content|role)['"]:""")


def as_case_rows(row: Record, fields: Fields) -> list[Record]:
    """One row for each case that this row holds."""
    if any(name in row for name in _RAGAS_FIELDS):
        row = {f"ragas_{k}" if k in _OTHER_FORMULA_IN_RAGAS else k: v for k, v in row.items()}
        if messages := _messages(row.get("user_input")):
            return [{**row, **_last_exchange(messages)}]
    elif "turns" in row and "question" not in fields.layout(map(str, row)).headers:
        return list(_each_exchange(row, _messages(row["turns"]), fields)) or [row]
    return [row]


def _messages(cell: Any) -> list[Any]:
    cell = native(cell)
    listed = _PRINTED_MESSAGES.match(cell) if isinstance(cell, str) else isinstance(cell, list)
    messages = list(map(native, as_list(cell))) if listed else []
    return messages if all(member(m, ("role", "type")) for m in messages) else []


def _gathered(messages: list[Any], *names: str) -> list[Any]:
    return [item for each in messages for item in as_list(member(each, names) or [])]


def _spoken(turns: tuple[Turn, ...]) -> list[Turn]:
    return [turn for turn in turns if turn.role != "tool" and turn.content]


def _last_exchange(messages: list[Any]) -> Record:
    """ragas has one reference, and one list of expected calls, for a whole conversation."""
    turns = _spoken(as_history(messages))
    asked = max((at for at, turn in enumerate(turns) if turn.role == "user"), default=None)
    if asked is None:
        return {"user_input": messages}
    row = {"user_input": turns[asked].content, "history": turns[:asked]}
    if turns[asked + 1 :]:
        row["response"] = turns[-1].content
    return row | {"tool_calls": _gathered(messages, "tool_calls")}


def _each_exchange(row: Record, messages: list[Any], fields: Fields) -> Iterator[Record]:
    """DeepEval keeps chunks and calls with each turn. A conversation's scores go to its last."""
    turns = as_history(messages)
    starts = [at for at, turn in enumerate(turns) if turn.role == "user"]
    if not starts:
        return
    own_id = None if is_blank(row.get("id")) else as_id(row["id"])
    conversation = own_id or value_hash([turns[at].content for at in starts])
    # A conversation's `context` is gold, which would be taken for what was retrieved.
    shared = {k: v for k, v in row.items() if k not in ("turns", "context")}
    for number, (start, end) in enumerate(zip(starts, [*starts[1:], len(turns)], strict=True), 1):
        case = {k: v for k, v in shared.items() if end == len(turns) or not fields.also_knows(k)}
        case |= {"question": turns[start].content, "history": _spoken(turns[:start])}
        case |= {"conversation": conversation, "id": own_id and f"{own_id}-{number}"}
        if replies := _spoken(turns[start + 1 : end]):
            case["answer"] = replies[-1].content
        if chunks := _gathered(messages[start:end], "retrieval_context", "retrievalContext"):
            case["retrieval_context"] = chunks
        if calls := _gathered(messages[start:end], "tools_called", "toolsCalled"):
            case["tool_calls"] = calls
        yield case
