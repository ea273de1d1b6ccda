"""The records of a JSON or JSON Lines file. Either may go by the other's suffix."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from doryang.files.cells.json_text import LENIENT, parse_json
from doryang.files.formats.documents import records_within
from doryang.files.formats.streams import lines_of, open_text
from doryang.files.headers import Fields
from doryang.files.limits import MAX_FILE_BYTES, MAX_ROW_CHARACTERS, MB, TOO_DEEP, TOO_LONG
from doryang.records.errors import InputError

_SPACE = re.compile(r"[\s\ufeff]*+")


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
        while True:
            if space := _SPACE.match(self._buffer, self._at):
                self._at = space.end()
            if self._at < len(self._buffer) or not self._extend():
                return self._buffer[self._at : self._at + 1]

    def _extend(self) -> bool:
        """Growing by a multiple keeps the repeated parsing of one large value linear."""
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
