"""The rows inside one object: what RAGChecker, DeepEval and pandas write, or a dict of columns."""

from collections.abc import Iterator, Mapping
from typing import Any

from doryang.files.cells.values import native
from doryang.files.headers import Fields
from doryang.records.errors import InputError

_USUAL_WRAPPERS = ("cases", "data", "examples", "items", "records", "results", "rows", "samples")
# These names mean what they do only inside RAGChecker's results.
_FROM_RAGCHECKER = {
    "f1": "answer_correctness",
    "precision": "correctness_precision",
    "recall": "correctness_recall",
    "context_precision": "context_relevance",
}


def records_within(
    document: Mapping[Any, Any], fields: Fields, label: str
) -> Iterator[Mapping[Any, Any]] | None:
    """None where the object is itself a row."""
    if isinstance(inner := document.get("testRunData"), dict):
        document = inner
    match document:
        case {"testCases": list(single), "conversationalTestCases": list(conversations)}:
            return map(_with_scores, single + conversations)
    document = {key: native(value) for key, value in document.items()}
    own = _known(document, fields)
    if lists := _lists_of_rows(document, fields, own):
        if len(lists) > 1:
            raise InputError(
                f"{label}: {' and '.join(map(repr, lists))} each hold rows. Keep one list a file."
            )
        return map(_with_scores, document[lists[0]])
    values = list(document.values())
    if document.keys() - {"index"} == {"columns", "data"}:
        return _paired(document["columns"], document["data"], label)
    # A row may hold nothing but lists as well, but then under names such as `relevant_ids`.
    columns = any(fields.knows(str(key)) and not str(key).endswith("s") for key in document)
    if columns and all(isinstance(value, list | tuple) for value in values):
        if len(set(map(len, values))) > 1:
            lengths = ", ".join(f"'{key}' has {len(value)}" for key, value in document.items())
            raise InputError(f"{label}: the columns differ in length ({lengths}). Even them out.")
        return _paired(list(document), zip(*values, strict=True), label)
    if values and all(isinstance(value, dict) for value in values):
        if columns and all(value.keys() == values[0].keys() for value in values):
            return ({name: cells[row] for name, cells in document.items()} for row in values[0])
        if not own and _known(values[0], fields):
            return (_keyed(key, row, fields) for key, row in document.items())
    return None


def _known(row: Any, fields: Fields) -> int:
    return sum(fields.knows(str(key)) for key in row) if isinstance(row, Mapping) else 0


def _lists_of_rows(document: Mapping[Any, Any], fields: Fields, own: int) -> list[Any]:
    known = {
        key: _known(value[0], fields)
        for key, value in document.items()
        if isinstance(value, list) and value and isinstance(value[0], Mapping)
        if not fields.knows(str(key))
    }
    if not own and len(known) == 1:
        return list(known)
    return [key for key, count in known.items() if count + (key in _USUAL_WRAPPERS) > own and count]


def _paired(names: Any, rows: Any, label: str) -> Iterator[dict[Any, Any]]:
    try:
        yield from (dict(zip(names, row, strict=True)) for row in rows)
    except (TypeError, ValueError):
        raise InputError(f"{label}: each row of 'data' needs one value for each column.") from None


def _keyed(key: Any, row: dict[str, Any], fields: Fields) -> dict[str, Any]:
    named = "id" in fields.layout(map(str, row)).headers
    return row if named else {"id": key, **row}


def _with_scores(row: Any) -> Any:
    """The scores that DeepEval and RAGChecker nest in a row, as columns."""
    if not isinstance(row, dict):
        return row
    if isinstance(metrics := row.get("metricsData"), list):
        return {str(m.get("name")): m.get("score") for m in metrics if isinstance(m, dict)} | row
    if "query_id" in row and isinstance(metrics := row.get("metrics"), dict):
        return {_FROM_RAGCHECKER.get(name, name): v for name, v in metrics.items()} | row
    return row
