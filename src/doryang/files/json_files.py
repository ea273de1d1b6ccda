"""Reads the records of a JSON or JSON Lines file. Either may have the other's suffix."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from doryang.files.cells import LENIENT, parse_json, to_python
from doryang.files.headers import Fields
from doryang.files.limits import MAX_FILE_BYTES, MAX_ROW_CHARACTERS, MB, TOO_DEEP, TOO_LONG
from doryang.files.streams import lines_of, open_text
from doryang.records.errors import InputError

_SPACE = re.compile(r"[\s\ufeff]*+")

_USUAL_WRAPPERS = ("cases", "data", "examples", "items", "records", "results", "rows", "samples")
# These names mean what they do only inside RAGChecker's results.
_FROM_RAGCHECKER = {
    "f1": "answer_correctness",
    "precision": "correctness_precision",
    "recall": "correctness_recall",
    "context_precision": "context_relevance",
}


def json_records(path: Path, fields: Fields) -> Iterator[tuple[int, Any]]:
    with open_text(path) as text:
        by_line = _starts_with_an_object_on_one_line(text)
        text.seek(0)
        records = _line_values(text, path) if by_line else enumerate(_Scanner(text, path), 1)
        first = list(islice(records, 2))
        if len(first) == 1 and isinstance(first[0][1], dict):
            number, document = first.pop()
            within = records_within(document, fields, str(path))
            yield from [(number, document)] if within is None else enumerate(within, 1)
        yield from chain(first, records)


def _starts_with_an_object_on_one_line(text: IO[str]) -> bool:
    line = next((line for line in iter(partial(text.readline, MB), "") if line.strip()), "")
    return line.lstrip().startswith("{") and line.rstrip().endswith("}") and len(line) < MB


def _line_values(text: IO[str], path: Path) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines_of(text, path), 1):
        if not line.isspace():
            try:
                yield number, parse_json(line)
            except (ValueError, RecursionError) as error:
                raise InputError(f"{path}, row {number}: {_problem(error)}") from None


def _problem(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return TOO_DEEP
    if not isinstance(error, json.JSONDecodeError):
        return "a number has too many digits. Put it in quotes."
    near = error.doc[max(0, error.pos - 20) : error.pos + 20].strip()
    return (
        f"this is not valid JSON ({error.msg.removesuffix(' at').lower()} near {near!r}). "
        "Check its quotes, commas and brackets, and that the file is not cut off."
    )


class _Scanner:
    """Top-level values, or the items of top-level lists, without holding all of the text."""

    def __init__(self, text: IO[str], path: Path) -> None:
        self._text, self._path = text, path
        self._buffer, self._at, self._line = "", 0, 1

    def __iter__(self) -> Iterator[Any]:
        limit = MAX_FILE_BYTES  # the first object may be a wrapper around every row
        while mark := self._peek():
            if mark == "[":
                yield from self._items()
            else:
                yield self._value(limit)
            limit = MAX_ROW_CHARACTERS

    def _items(self) -> Iterator[Any]:
        self._at += 1
        while self._peek() != "]":
            yield self._value(MAX_ROW_CHARACTERS)
            if (mark := self._peek()) == ",":
                self._at += 1
            elif mark != "]":
                raise self._error(json.JSONDecodeError("Expecting , or ]", self._buffer, self._at))
        self._at += 1

    def _peek(self) -> str:
        """The next character that is not space, or "" at the end."""
        while True:
            if space := _SPACE.match(self._buffer, self._at):
                self._at = space.end()
            if self._at < len(self._buffer) or not self._extend():
                return self._buffer[self._at : self._at + 1]

    def _extend(self) -> bool:
        """Read more. The buffer grows by a multiple, so re-parsing a large value stays linear."""
        more = self._text.read(max(MB, 3 * (len(self._buffer) - self._at)))
        if more:
            self._line += self._buffer.count("\n", 0, self._at)
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)

    def _value(self, limit: int) -> Any:
        while True:
            try:
                value, end = LENIENT.raw_decode(self._buffer, self._at)
                if end - self._at > limit:
                    break
                self._at = end
                return value
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - 16
                if cut and len(self._buffer) - self._at > limit:
                    break
                if not (cut and self._extend()):
                    raise self._error(error) from None
            except (ValueError, RecursionError) as error:
                raise self._error(error) from None
        raise InputError(f"{self._place(self._at)}: {TOO_LONG}")

    def _place(self, position: int) -> str:
        line = self._line + self._buffer.count("\n", 0, position)
        return f"{self._path}, line {line}"

    def _error(self, error: Exception) -> InputError:
        return InputError(f"{self._place(getattr(error, 'pos', self._at))}: {_problem(error)}")


# Rows inside one object


def records_within(
    document: Mapping[Any, Any], fields: Fields, label: str
) -> Iterator[Mapping[Any, Any]] | None:
    """The rows inside one object, or None if the object is itself a row.

    It may wrap a list of rows, as RAGChecker and DeepEval write, hold columns, or map ids to rows.
    """
    if isinstance(inner := document.get("testRunData"), dict):
        document = inner
    match document:
        case {"testCases": list(single), "conversationalTestCases": list(conversations)}:
            return map(_with_scores, single + conversations)
    document = {key: to_python(value) for key, value in document.items()}
    own = _known_keys(document, fields)
    if lists := _lists_of_rows(document, fields, own):
        if len(lists) > 1:
            raise InputError(
                f"{label}: {' and '.join(map(repr, lists))} each hold rows. Keep one list a file."
            )
        return map(_with_scores, document[lists[0]])
    values = list(document.values())
    if document.keys() - {"index"} == {"columns", "data"}:
        return _named_cells(document["columns"], document["data"], label)
    # A row may hold nothing but lists as well, but then under names such as `relevant_ids`.
    columns = any(fields.knows(str(key)) and not str(key).endswith("s") for key in document)
    if columns and all(isinstance(value, list | tuple) for value in values):
        if len(set(map(len, values))) > 1:
            lengths = ", ".join(f"'{key}' has {len(value)}" for key, value in document.items())
            raise InputError(f"{label}: the columns differ in length ({lengths}). Even them out.")
        return _named_cells(list(document), zip(*values, strict=True), label)
    if values and all(isinstance(value, dict) for value in values):
        if columns and all(value.keys() == values[0].keys() for value in values):
            return ({name: cells[row] for name, cells in document.items()} for row in values[0])
        if not own and _known_keys(values[0], fields):
            return (_with_id(key, row, fields) for key, row in document.items())
    return None


def _known_keys(row: Any, fields: Fields) -> int:
    return sum(fields.knows(str(key)) for key in row) if isinstance(row, Mapping) else 0


def _lists_of_rows(document: Mapping[Any, Any], fields: Fields, own: int) -> list[Any]:
    known = {
        key: _known_keys(value[0], fields)
        for key, value in document.items()
        if isinstance(value, list) and value and isinstance(value[0], Mapping)
        if not fields.knows(str(key))
    }
    if not own and len(known) == 1:
        return list(known)
    return [key for key, count in known.items() if count + (key in _USUAL_WRAPPERS) > own and count]


def _named_cells(names: Any, rows: Any, label: str) -> Iterator[dict[Any, Any]]:
    try:
        yield from (dict(zip(names, row, strict=True)) for row in rows)
    except (TypeError, ValueError):
        raise InputError(f"{label}: each row of 'data' needs one value for each column.") from None


def _with_id(key: Any, row: dict[str, Any], fields: Fields) -> dict[str, Any]:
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
