"""The one reader of tabular input: rows that know their place, with typed cells.

for row in Table(path, Fields({"id": ["case_id"], "value": ["score"]})):
    row.id("id"), row.number("value")
"""

import re
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, suppress
from datetime import datetime
from functools import lru_cache
from typing import Any, TypeVar

from doryang.files.cells.numbers import POINT, number_readings
from doryang.files.cells.times import time_readings, usual_order
from doryang.files.cells.values import (
    CellError,
    as_data,
    as_id,
    as_text,
    is_blank,
    is_placeholder,
    native,
    shown,
    without_float_suffix,
)
from doryang.files.formats.flattening import ABSENT, without_absent
from doryang.files.headers import Fields, Layout
from doryang.files.sources import Rows, Source
from doryang.records.errors import InputError, did_you_mean

__all__ = ["Fields", "Row", "Rows", "Table"]

T = TypeVar("T")
Reshape = Callable[[Mapping[str, Any], Fields], list[Mapping[str, Any]]]
_LISTED_HEADERS = 30
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")


class Cells:
    """Named values read as fields. A `name` is a field, or else one of the `others`.

    Each accessor gives None for a cell that is missing, null, NaN or blank.
    """

    __slots__ = ("_cells", "_layout", "place")

    def __init__(self, cells: Mapping[str, Any], layout: Layout, place: str) -> None:
        self._cells, self._layout, self.place = cells, layout, place

    def __contains__(self, field: str) -> bool:
        """Whether the field has a key or column here, even a blank one."""
        return field in self._layout.headers

    @property
    def others(self) -> list[str]:
        """The headers that hold no field."""
        return self._layout.others

    def header(self, name: str) -> str:
        found = self._layout.headers.get(name)
        return found[0] if found else name

    def error(self, problem: str, name: str | None = None) -> InputError:
        column = "" if name is None else f", column '{self.header(name)}'"
        return InputError(f"{self.place}{column}: {problem}")

    def value(self, name: str) -> Any:
        found = self._layout.headers.get(name)
        if found is None:
            value = self._cells.get(name) if name not in self._layout.fields else None
        else:
            value = self._cells[found[0]] if len(found) == 1 else self._agreed(name, found)
        return None if value is None or is_blank(value) else native(value)

    def _agreed(self, field: str, headers: list[str]) -> Any:
        filled = [header for header in headers if not is_blank(self._cells[header])]
        for other in filled[1:]:
            if self.data(other) != self.data(filled[0]):
                raise self.error(
                    f"columns '{filled[0]}' and '{other}' both give the {field}, and they differ. "
                    f"Remove one, or choose with --column {field}={other}."
                )
        return self._cells[filled[0]] if filled else None

    def read(self, name: str, convert: Callable[[Any], T]) -> T | None:
        """The cell through `convert`, whose `CellError` gains the place."""
        value = self.value(name)
        try:
            return None if value is None else convert(value)
        except CellError as error:
            raise self.error(str(error), name) from None

    def text(self, name: str) -> str | None:
        return self.read(name, as_text)

    def data(self, header: str) -> Any:
        """The cell under exactly this header, in the types that JSON has."""
        value = self._cells[header]
        try:
            return None if is_blank(value) else as_data(value)
        except CellError as error:
            raise InputError(f"{self.place}, column '{header}': {error}") from None


class Row(Cells):
    """Cells in a table, whose other rows say how numbers and dates are spelled."""

    __slots__ = ("_table", "position")

    def __init__(
        self, cells: Mapping[str, Any], layout: Layout, table: "Table", position: int
    ) -> None:
        super().__init__(cells, layout, f"{table.label}, row {position}")
        self._table, self.position = table, position

    def id(self, name: str) -> str | None:
        """Trimmed text. `007` stays; `123.0` is `123` as a number, or in a CSV column of such."""
        text = self.read(name, as_id)
        if text is None or not self._table.source.untyped:
            return text
        if _ROUNDED.fullmatch(text):
            raise self.error(f"a spreadsheet rounded this id to {text}. Save ids as text.", name)
        column = self._table.spelling(name)
        whole = without_float_suffix(text)
        if not column.searched:
            ids = (str(row.value(name) or "0.0").strip() for row in self._table.ahead())
            column.float_ids = whole != text and all(without_float_suffix(i) != i for i in ids)
            column.searched = True
        return whole if column.float_ids else text

    def number(self, name: str) -> float | None:
        usual = POINT if self._table.source.decimal_point and "." in str(self.value(name)) else None
        return self._settled(name, number_readings, usual, "1234 or 1.2340")

    def time(self, name: str) -> datetime | None:
        usual = usual_order(self.value(name))
        return self._settled(name, time_readings, usual, "2026-03-31")

    def _settled(
        self, name: str, readings_of: Callable[[Any], dict[str, T]], usual: str | None, clear: str
    ) -> T | None:
        if is_placeholder(self.value(name)) or not (readings := self.read(name, readings_of)):
            return None
        column = self._table.spelling(name)
        column.learn(readings)
        if len(set(readings.values())) == 1 and (column.possible or not column.doubtful):
            return next(iter(readings.values()))
        column.doubtful = column.doubtful or (self, readings)
        if len(column.meanings(readings)) > 1 and not column.searched:
            for later in self._table.ahead():
                with suppress(InputError):  # reported when that row's turn comes
                    column.learn(later.read(name, readings_of) or {})
                if len(column.meanings(readings)) < 2:
                    break
            else:
                column.searched = True
        if len(meanings := column.meanings(readings)) == 1:
            return meanings.pop()
        if meanings and usual:
            return readings[usual]
        row, readings = (self, readings) if meanings else column.doubtful
        choices = " or ".join(f"{value} with {how}" for how, value in readings.items())
        raise row.error(
            f"{shown(row.value(name))} is ambiguous: {choices}, and the rest of the column "
            f"{'does not say which' if meanings else 'is mixed'}. Write it like {clear}.",
            name,
        )


class _Spelling:
    """What one column has shown of its conventions."""

    def __init__(self) -> None:
        self.possible: set[str] | None = None
        """The conventions that fit every cell so far."""
        self.searched = False
        self.float_ids = False
        self.doubtful: tuple[Row, dict[str, Any]] | None = None
        """The first cell whose meaning rests on the others."""

    def learn(self, readings: Collection[str]) -> None:
        if readings:
            self.possible = set(readings if self.possible is None else self.possible & {*readings})

    def meanings(self, readings: Mapping[str, T]) -> set[T]:
        return {readings[convention] for convention in self.possible or ()}


class Table:
    """The rows of a file, a data frame or an iterable, read once and in order.

    Empty rows are skipped; any other row is yielded or refused. `reshape` gives the rows that
    stand for a record.
    """

    def __init__(self, rows: Rows, fields: Fields, reshape: Reshape | None = None) -> None:
        self._fields, self._reshape = fields, reshape
        self.source = Source(rows, fields)
        self._layout = lru_cache(maxsize=256)(fields.layout)
        self._rows = self._read()
        self._waiting: deque[Row] = deque()
        self._spellings: dict[str, _Spelling] = {}
        self._headers: dict[str, None] = {}

    @property
    def label(self) -> str:
        return self.source.label

    def __iter__(self) -> Iterator[Row]:
        with closing(self.source.records):
            while self._waiting or any(self.ahead()):
                yield self._waiting.popleft()
        self.check_chosen_columns()

    def ahead(self) -> Iterator[Row]:
        """The rows still to come, which keep their turn."""
        yield from tuple(self._waiting)
        for row in self._rows:
            self._waiting.append(row)
            yield row

    def spelling(self, name: str) -> _Spelling:
        return self._spellings.get(name) or self._spellings.setdefault(name, _Spelling())

    def check_chosen_columns(self) -> None:
        """Refuse a `--column` whose header no row so far has had."""
        found = self._fields.layout(self._headers).headers
        for field, header in self._fields.chosen.items():
            if header and self._headers and field not in found:
                raise InputError(
                    f"{self.label}: --column {field}={header} names a column that is not there."
                    f"{did_you_mean(header, self._headers)} The columns are {self.headers}."
                )

    @property
    def headers(self) -> str:
        """The headers met so far, listed for a message."""
        listed = [shown(header) for header in self._headers]
        return ", ".join(listed[:_LISTED_HEADERS]) + (", ..." if listed[_LISTED_HEADERS:] else "")

    def _records(self) -> Iterator[tuple[int, Mapping[str, Any]]]:
        for position, cells in self.source.records:
            if type(cells) is not dict and not isinstance(cells, Mapping):
                raise InputError(
                    f"{self.label}, row {position}: expected an object with named fields, such as "
                    f'{{"{self._fields.names[0]}": ...}}, found {shown(cells)}.'
                )
            if ABSENT in cells:
                cells = without_absent(cells)
            if all(map(is_blank, cells.values())):
                continue
            try:
                reshaped = self._reshape(cells, self._fields) if self._reshape else [cells]
            except CellError as error:
                raise InputError(f"{self.label}, row {position}: {error}") from None
            for each in reshaped:
                yield position, each

    def _read(self) -> Iterator[Row]:
        keys: tuple[Any, ...] = ()
        for position, cells in self._records():
            if keys != (keys := tuple(cells)):
                headers = tuple(as_text(str(key)) for key in keys)
                layout, renamed = self._layout(headers), headers != keys
                self._headers |= dict.fromkeys(headers)
            if renamed:
                cells = dict(zip(headers, cells.values(), strict=True))
            yield Row(cells, layout, self, position)
