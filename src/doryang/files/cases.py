"""Turns rows into cases, and an application's reply into the fields of a case.

Columns that hold no field are kept as metadata. For an output, a missing column differs from a
blank cell: without the column its metrics are `not_applicable`, while a blank means that the
application failed to answer, or retrieved, cited or called nothing. A latency whose header ends in
`ms` is read as milliseconds.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from itertools import islice
from typing import Any

from doryang.files.case_cells import (
    as_answer,
    as_chunks,
    as_deepeval_chunks,
    as_expected_calls,
    as_grades,
    as_history,
    as_ids,
    as_ranking,
    as_routes,
    as_tool_calls,
    member,
)
from doryang.files.cells import (
    CellError,
    as_data,
    as_id,
    as_list,
    as_name,
    as_text,
    is_blank,
    is_placeholder,
    quoted,
    text_unless_placeholder,
    to_python,
)
from doryang.files.headers import Fields, Layout, header_key
from doryang.files.spellings import POINT, number_readings
from doryang.files.tables import Cells, Row, Rows, TableReader
from doryang.records.cases import OUTPUT_FIELDS, Case, Chunk, Turn
from doryang.records.errors import InputError
from doryang.records.hashes import short_hash, value_hash

METADATA_PREFIX = "metadata."
"""Marks a column as metadata although its name would be read as a field."""

_ALIASES = {
    "id": ("query_id", "case_id"),
    "question": ("user_input", "input", "query"),
    "history": (),
    "conversation": ("conversation_id", "thread_id"),
    "answer": ("response", "actual_output"),
    "contexts": ("retrieved_contexts", "retrieval_context", "retrieved_context"),
    "reference": ("ground_truth", "expected_output", "gt_answer"),
    "retrieved_ids": ("retrieved_context_ids",),
    "relevant_ids": ("reference_context_ids",),
    "cited_ids": ("evidence_ids",),
    "lookup_ids": (),
    "answerable": ("is_answerable", "answerability"),
    "tool_calls": ("tools_called",),
    "expected_tool_calls": ("reference_tool_calls", "expected_tools"),
    "route": (),
    "expected_route": ("expected_routes",),
    "error": (),
    "latency": ("completion_time", "latency_s", "latency_sec", "latency_seconds", "latency (s)"),
    "cost": ("token_cost", "cost_usd", "cost (usd)", "cost ($)"),
    "segment": (),
    "weight": (),
    "time": (),
}
_LAST_RESORTS = {
    "context": "contexts",
    "session_id": "conversation",
    "latency_ms": "latency",
    "latency (ms)": "latency",
}
"""Headers that are read as a field only if no other header is."""
_MILLISECONDS = re.compile(r"(?i:[\W_]|latency)(?i:ms|msec|millis|milliseconds)\W*$|[a-z]Ms$")
_CONTENT_FIELDS = ("id", "question", "reference", "relevant_ids", "error", *OUTPUT_FIELDS)
"""A row without any of these, or a score, is not a case."""
_ANSWERABLE = {
    **dict.fromkeys(("true", "yes", "y", "1", "1.0", "answerable", "partial", "예"), True),
    **dict.fromkeys(("false", "no", "n", "0", "0.0", "unanswerable", "아니요", "아니오"), False),
}
_SUMMARY_LABELS = {"total", "grand total", "sum", "average", "mean", "합계", "총계", "평균"}

_REPLY_FIELDS = Fields(
    {field: _ALIASES[field] for field in (*OUTPUT_FIELDS, "error", "cost")},
    last_resorts={
        "context": "contexts",
        "source_documents": "contexts",
        "source_nodes": "contexts",
    },
)

_RAGAS_FIELDS = ("user_input", "ground_truth")
_OTHER_FORMULA_IN_RAGAS = ("answer_correctness", "context_utilization", "context_relevance")
_PRINTED_MESSAGES = re.compile(r"""\[\{['"](?:content|role)['"]:""")


def read_cases(rows: Rows, columns: Mapping[str, str] | None = None) -> list[Case]:
    """One case for each row. `columns` maps a field to the header that holds it.

    A case without an id gets a hash of its question, numbered when repeated, or else `case-N`.
    """
    return [case for case, _ in _read(rows, case_fields(columns), lambda _: None)]


def read_scored_cases(
    rows: Rows, is_metric: Callable[[str], str | None], columns: Mapping[str, str] | None = None
) -> tuple[list[Case], dict[str, list[float | None]]]:
    """The cases, and for each metric that has a column, one value or None for each case.

    `is_metric` gives the metric that a header names, if any.
    """
    metric_of = cache(is_metric)
    fields = case_fields(columns)
    fields.also_knows = lambda header: metric_of(header) is not None
    read = list(_read(rows, fields, metric_of))
    metrics = dict.fromkeys(metric for _, scores in read for metric in scores)
    values = {metric: [scores.get(metric) for _, scores in read] for metric in metrics}
    return [case for case, _ in read], values


def read_output(output: Mapping[str, Any]) -> dict[str, Any]:
    """Those of `OUTPUT_FIELDS`, `error` and `cost` that a reply has, typed as on a Case."""
    place = "The application's reply"
    expected = f"Return a mapping with any of {', '.join(OUTPUT_FIELDS)}."
    if not isinstance(output, Mapping):
        raise InputError(f"{place} is {quoted(output)}. {expected}")
    cells = {str(key): value for key, value in output.items()}
    reply = Cells(cells, output_layout(cells), place)
    fields = _outputs(reply)
    if not fields:
        keys = ", ".join(map(quoted, list(cells)[:10]))
        raise InputError(f"{place} {f'has only {keys}' if keys else 'is empty'}. {expected}")
    if (cost := reply.read("cost", _as_cost)) is not None:
        fields["cost"] = cost
    return fields


def output_layout(output: Mapping[str, Any]) -> Layout:
    """Which keys of an application's reply hold which field, and which hold none."""
    return _REPLY_FIELDS.layout(map(str, output))


def case_fields(columns: Mapping[str, str] | None = None) -> Fields:
    return Fields(_ALIASES, columns, _LAST_RESORTS, never_dropped=("question", *OUTPUT_FIELDS))


def is_summary_label(text: str) -> bool:
    return text.strip(" :").casefold() in _SUMMARY_LABELS


def _read(
    rows: Rows, fields: Fields, metric_of: Callable[[str], str | None]
) -> Iterator[tuple[Case, dict[str, float | None]]]:
    table = TableReader(rows, fields, as_case_rows)
    first_rows: dict[str, int] = {}
    repeats: Counter[str] = Counter()
    for row in table:
        scores, metadata = _other_columns(row, fields, metric_of)
        _check_is_a_case(table, row, bool(scores))
        question = row.text("question")
        if (case_id := row.id("id")) is None:
            case_id = f"case-{len(first_rows) + 1}"
            if question:
                case_id = short_hash(question.strip().encode())
            repeats[case_id] += 1
            if repeats[case_id] > 1:
                case_id += f"-{repeats[case_id]}"
        if case_id in first_rows:
            raise row.error(
                f"duplicate id {quoted(case_id)}: row {first_rows[case_id]} has it too. "
                "Give each case its own id, or ignore the column with --column id=",
                "id",
            )
        first_rows[case_id] = row.position
        yield _case(row, case_id, question, metadata), scores
    if not first_rows:
        raise InputError(f"{table.label}: there are no cases. Each case is one row.")


def _check_is_a_case(table: TableReader, row: Row, has_scores: bool) -> None:
    filled = list(islice((field for field in _CONTENT_FIELDS if row.value(field) is not None), 2))
    if not filled and not has_scores:
        raise _nothing_to_read(table, row)
    if filled == ["id"] or (filled == ["question"] and (has_scores or "answer" in row)):
        label = row.text(filled[0]) or ""
        if is_summary_label(label):
            raise row.error(f"{quoted(label)} sums up the table and is no case. Remove the row.")


def _nothing_to_read(table: TableReader, row: Row) -> InputError:
    table.check_chosen_columns()
    if any(field in row for field in _CONTENT_FIELDS):
        return row.error("it has no question, no id and nothing to score. Fill it in or remove it.")
    return row.error(
        f"no column is named question, id, answer, contexts or the like. The columns are "
        f"{table.headers}. Rename them, or say which is which: --column question=HEADER."
    )


def _other_columns(
    row: Row, fields: Fields, metric_of: Callable[[str], str | None]
) -> tuple[dict[str, float | None], dict[str, Any]]:
    scores: dict[str, float | None] = {}
    metadata = {}
    for header in row.others:
        if metric := metric_of(header):
            value, earlier = row.number(header), scores.get(metric)
            if None not in (value, earlier) and value != earlier:
                raise row.error(f"another column gives a different {metric}. Remove one.", header)
            scores[metric] = earlier if value is None else value
        elif (data := row.data(header)) is not None:
            name = header.removeprefix(METADATA_PREFIX)
            metadata[name if name is not header and fields.knows(name) else header] = data
    return scores, metadata


def _case(row: Row, case_id: str, question: str | None, metadata: dict[str, Any]) -> Case:
    outputs = _outputs(row)
    retrieved = outputs.get("retrieved_ids", ())
    return Case(
        id=case_id,
        question=question,
        history=row.read("history", as_history) or (),
        conversation=row.read("conversation", _as_conversation),
        reference=row.read("reference", text_unless_placeholder),
        answerable=row.read("answerable", _as_answerable),
        expected_tool_calls=row.read("expected_tool_calls", as_expected_calls),
        expected_route=row.read("expected_route", as_routes),
        relevant_ids=row.read("relevant_ids", partial(as_grades, known=retrieved)),
        latency=_latency(row),
        cost=_amount(row, "cost"),
        segment=as_name(row.text("segment") or "") or None,
        weight=_amount(row, "weight"),
        time=row.time("time") if "time" in row else None,
        metadata=metadata,
        **outputs,
    )


def _latency(row: Row) -> float | None:
    amount = _amount(row, "latency")
    return amount / 1000 if amount and _MILLISECONDS.search(row.header("latency")) else amount


def _amount(row: Row, field: str) -> float | None:
    amount = row.number(field) if field in row else None
    if amount is not None and amount < 0:
        raise row.error(f"a {field} cannot be negative, and this is {amount:g}.", field)
    return amount


def _outputs(cells: Cells) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if "answer" in cells:
        found["answer"] = cells.read("answer", as_answer) or ""
    if "retrieved_ids" in cells:
        found["retrieved_ids"] = cells.read("retrieved_ids", as_ranking) or ()
    if "contexts" in cells:
        joined = header_key(cells.header("contexts")) == "retrievalcontext"
        chunks = cells.read("contexts", as_deepeval_chunks if joined else as_chunks) or ()
        found |= _chunks_and_ranking(cells, chunks, found.get("retrieved_ids"))
    for field in ("cited_ids", "lookup_ids"):
        if field in cells:
            known = found.get("retrieved_ids", ())
            found[field] = cells.read(field, partial(as_ids, known=known)) or ()
    if "tool_calls" in cells:
        found["tool_calls"] = cells.read("tool_calls", as_tool_calls) or ()
    if "route" in cells:
        found["route"] = cells.read("route", as_id) or ""
    if "error" in cells and (error := cells.read("error", _as_error)):
        found["error"] = error
    return found


def _chunks_and_ranking(
    cells: Cells, chunks: tuple[Chunk, ...], ids: tuple[str, ...] | None
) -> dict[str, Any]:
    """Chunks without ids take the retrieved ids, and missing retrieved ids come from the chunks."""
    if ids:
        if len(ids) == len(chunks):
            pairs = zip(chunks, ids, strict=True)
            chunks = tuple([c if c.id is not None else Chunk(c.text, i) for c, i in pairs])
        return {"contexts": chunks}
    own = tuple([chunk.id for chunk in chunks if chunk.id is not None])
    if own and len(own) < len(chunks):
        raise cells.error(
            "some chunks have an id and some have none, so the ranking is unknown. "
            "Give every chunk an id, or add retrieved_ids.",
            "contexts",
        )
    return {"contexts": chunks, "retrieved_ids": own} if own else {"contexts": chunks}


def _as_conversation(value: Any) -> str | None:
    if isinstance(value, list | tuple) or (isinstance(value, str) and value.startswith("[{")):
        raise CellError(
            "expected a conversation's id, found its turns. Read earlier turns with "
            "--column history=HEADER, or ignore the column with --column conversation="
        )
    return None if is_placeholder(value) else as_id(value)


def _as_answerable(value: Any) -> bool | None:
    word = as_text(value).strip().lower()
    # mtRAG calls greetings and thanks "conversational", since they ask for nothing.
    if word not in (*_ANSWERABLE, "conversational") and not is_placeholder(word):
        raise CellError(f"expected true or false, found {quoted(value)}.")
    return _ANSWERABLE.get(word)


def _as_cost(value: Any) -> float | None:
    if is_placeholder(value):
        return None
    cost = number_readings(value).get(POINT)
    if cost is None or cost < 0:
        raise CellError(f"expected dollars, such as 0.002, found {quoted(value)}.")
    return cost


def _as_error(value: Any) -> str | None:
    error = as_data(value)
    if not error or is_placeholder(error) or str(error).strip().lower() in ("false", "0"):
        return None
    return str(error)


# Conversations from ragas and DeepEval


def as_case_rows(row: Mapping[str, Any], fields: Fields) -> list[Mapping[str, Any]]:
    """One row for each case that a row holds. ragas and DeepEval put whole conversations in one.

    A ragas score whose name we use for another formula gets the prefix `ragas_`.
    """
    if any(name in row for name in _RAGAS_FIELDS):
        row = {f"ragas_{k}" if k in _OTHER_FORMULA_IN_RAGAS else k: v for k, v in row.items()}
        if messages := _messages(row.get("user_input")):
            return [{**row, **_last_exchange(messages)}]
    elif "turns" in row and "question" not in fields.layout(map(str, row)).headers:
        return list(_each_exchange(row, _messages(row["turns"]), fields)) or [row]
    return [row]


def _messages(cell: Any) -> list[Any]:
    cell = to_python(cell)
    listed = _PRINTED_MESSAGES.match(cell) if isinstance(cell, str) else isinstance(cell, list)
    messages = list(map(to_python, as_list(cell))) if listed else []
    return messages if all(member(m, ("role", "type")) for m in messages) else []


def _gathered(messages: list[Any], *names: str) -> list[Any]:
    return [item for each in messages for item in as_list(member(each, names) or [])]


def _text_turns(turns: tuple[Turn, ...]) -> list[Turn]:
    return [turn for turn in turns if turn.role != "tool" and turn.content]


def _last_exchange(messages: list[Any]) -> Mapping[str, Any]:
    """ragas has one reference, and one list of expected calls, for a whole conversation."""
    turns = _text_turns(as_history(messages))
    asked = max((at for at, turn in enumerate(turns) if turn.role == "user"), default=None)
    if asked is None:
        return {"user_input": messages}
    row = {"user_input": turns[asked].content, "history": turns[:asked]}
    if turns[asked + 1 :]:
        row["response"] = turns[-1].content
    return row | {"tool_calls": _gathered(messages, "tool_calls")}


def _each_exchange(
    row: Mapping[str, Any], messages: list[Any], fields: Fields
) -> Iterator[Mapping[str, Any]]:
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
        case |= {"question": turns[start].content, "history": _text_turns(turns[:start])}
        case |= {"conversation": conversation, "id": own_id and f"{own_id}-{number}"}
        if replies := _text_turns(turns[start + 1 : end]):
            case["answer"] = replies[-1].content
        if chunks := _gathered(messages[start:end], "retrieval_context", "retrievalContext"):
            case["retrieval_context"] = chunks
        if calls := _gathered(messages[start:end], "tools_called", "toolsCalled"):
            case["tool_calls"] = calls
        yield case
