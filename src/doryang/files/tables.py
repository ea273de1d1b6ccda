"""The one reader of tabular input: rows that know their place, with typed cells.

    for row in Table(path, Fields({"id": ["case_id"], "value": ["score"]})):
        row.id("id"), row.number("value")

Rows are streamed, except from a workbook and from JSON that wraps its rows in an object. The rest
of a column settles what `1,234` or `01/02/2026` means. If it does not, the cell is refused, except
that `1.234` is a decimal in comma-separated files, JSON and Python, and `01.02.2026` has the day
first.
"""

import os
import re
from collections import deque
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol, TypeAlias, TypeVar

from doryang.files.cells import (
    CellError,
    as_data,
    as_id,
    as_text,
    is_blank,
    is_placeholder,
    quoted,
    to_python,
    without_float_suffix,
)
from doryang.files.flattening import ABSENT, without_absent
from doryang.files.headers import Fields, Layout
from doryang.files.json_files import json_records, records_within
from doryang.files.spellings import POINT, number_readings, time_readings, usual_order
from doryang.files.spreadsheets import (
    distinct_names,
    find_separator,
    grid_records,
    separated_lines,
    table_sheet,
)
from doryang.files.streams import check_size, format_of, open_bytes, open_text
from doryang.records.errors import InputError, did_you_mean

T = TypeVar("T")
Reshape = Callable[[Mapping[str, Any], Fields], list[Mapping[str, Any]]]
_LISTED_HEADERS = 30
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")

NumberedRecords = Generator[tuple[int, Any], None, None]
_BATCH_ROWS = 1024


class FrameLike(Protocol):
    """A pandas, polars or Arrow table, a Hugging Face Dataset or a ragas EvaluationDataset."""

    def __getitem__(self, key: Any, /) -> Any: ...


Rows: TypeAlias = str | os.PathLike[str] | Iterable[Mapping[str, Any]] | FrameLike


class TableReader:
    """The rows of a file, a data frame or an iterable, read once and in order.

    Empty rows are skipped; any other row is yielded or refused. `reshape` may turn one record into
    several rows.
    """

    def __init__(self, rows: Rows, fields: Fields, reshape: Reshape | None = None) -> None:
        self._fields, self._reshape = fields, reshape
        self.source = RecordSource(rows, fields)
        self._layout = lru_cache(maxsize=256)(fields.layout)
        self._rows = self._read()
        self._waiting: deque[Row] = deque()
        self._conventions: dict[str, _Conventions] = {}
        self._headers: dict[str, None] = {}

    @property
    def label(self) -> str:
        return self.source.label

    def __iter__(self) -> Iterator["Row"]:
        with closing(self.source.records):
            while self._waiting or any(self.ahead()):
                yield self._waiting.popleft()
        self.check_chosen_columns()

    def ahead(self) -> Iterator["Row"]:
        """Look at the rows still to come. They are kept, and still yielded in their turn."""
        yield from tuple(self._waiting)
        for row in self._rows:
            self._waiting.append(row)
            yield row

    def conventions(self, name: str) -> "_Conventions":
        return self._conventions.get(name) or self._conventions.setdefault(name, _Conventions())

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
        listed = [quoted(header) for header in self._headers]
        return ", ".join(listed[:_LISTED_HEADERS]) + (", ..." if listed[_LISTED_HEADERS:] else "")

    def _records(self) -> Iterator[tuple[int, Mapping[str, Any]]]:
        for position, cells in self.source.records:
            if type(cells) is not dict and not isinstance(cells, Mapping):
                raise InputError(
                    f"{self.label}, row {position}: expected an object with named fields, such as "
                    f'{{"{self._fields.names[0]}": ...}}, found {quoted(cells)}.'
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

    def _read(self) -> Iterator["Row"]:
        keys: tuple[Any, ...] = ()
        for position, cells in self._records():
            if keys != (keys := tuple(cells)):
                headers = tuple(as_text(str(key)) for key in keys)
                layout, renamed = self._layout(headers), headers != keys
                self._headers |= dict.fromkeys(headers)
            if renamed:
                cells = dict(zip(headers, cells.values(), strict=True))
            yield Row(cells, layout, self, position)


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
        return None if value is None or is_blank(value) else to_python(value)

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
        """The cell, converted. A `CellError` becomes an error that names the row and column."""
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
    """Cells in a table, whose other rows settle what an ambiguous number or date means."""

    __slots__ = ("_table", "position")

    def __init__(
        self, cells: Mapping[str, Any], layout: Layout, table: "TableReader", position: int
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
        column = self._table.conventions(name)
        whole = without_float_suffix(text)
        if not column.searched:
            ids = (str(row.value(name) or "0.0").strip() for row in self._table.ahead())
            column.float_ids = whole != text and all(without_float_suffix(i) != i for i in ids)
            column.searched = True
        return whole if column.float_ids else text

    def number(self, name: str) -> float | None:
        usual = POINT if self._table.source.decimal_point and "." in str(self.value(name)) else None
        return self._resolved(name, number_readings, usual, "1234 or 1.2340")

    def time(self, name: str) -> datetime | None:
        usual = usual_order(self.value(name))
        return self._resolved(name, time_readings, usual, "2026-03-31")

    def _resolved(
        self, name: str, readings_of: Callable[[Any], dict[str, T]], usual: str | None, clear: str
    ) -> T | None:
        """The cell's one reading under the conventions that fit its whole column.

        Looks ahead in the column only if it must. If several readings remain, `usual` decides, and
        without it the cell is refused with `clear` as an example of how to write it.
        """
        if is_placeholder(self.value(name)) or not (readings := self.read(name, readings_of)):
            return None
        column = self._table.conventions(name)
        column.learn(readings)
        if len(set(readings.values())) == 1 and (column.possible or not column.first_ambiguous):
            return next(iter(readings.values()))
        column.first_ambiguous = column.first_ambiguous or (self, readings)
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
        row, readings = (self, readings) if meanings else column.first_ambiguous
        choices = " or ".join(f"{value} with {how}" for how, value in readings.items())
        raise row.error(
            f"{quoted(row.value(name))} is ambiguous: {choices}, and the rest of the column "
            f"{'does not say which' if meanings else 'is mixed'}. Write it like {clear}.",
            name,
        )


class _Conventions:
    """What is known so far of how one column writes its numbers, times or ids."""

    def __init__(self) -> None:
        self.possible: set[str] | None = None
        """The conventions that fit every cell so far."""
        self.searched = False
        """Whether all later rows have been looked at."""
        self.float_ids = False
        """Whether every id is written like `123.0`."""
        self.first_ambiguous: tuple[Row, dict[str, Any]] | None = None
        """The first cell that could be read in several ways, with its readings."""

    def learn(self, readings: Collection[str]) -> None:
        if readings:
            self.possible = set(readings if self.possible is None else self.possible & {*readings})

    def meanings(self, readings: Mapping[str, T]) -> set[T]:
        return {readings[convention] for convention in self.possible or ()}


class RecordSource:
    """Any input as `records`: mappings, each with the row number that the user sees."""

    def __init__(self, rows: Rows, fields: Fields) -> None:
        self.label = input_name(rows)
        self.decimal_point = True
        """Whether the format itself suggests that `1.234` is a little over one."""
        self.untyped = False
        """Whether the format writes numbers and text alike."""
        self._fields = fields
        self.records = (
            self._in_file(Path(rows))
            if isinstance(rows, str | os.PathLike)
            else self._in_memory(rows)
        )

    def _in_file(self, path: Path) -> NumberedRecords:
        kind = format_of(path)
        if kind in ("json", "jsonl"):
            yield from json_records(path, self._fields)
        elif kind == "parquet":
            yield from enumerate(_parquet_records(path), 1)
        elif kind == "xlsx":
            self.label, lines = table_sheet(path, self._fields)
            self.decimal_point = False
            yield from grid_records(lines, self._fields, self.label)
        else:
            with open_text(path) as text:
                usual = "," if kind == "csv" else "\t"
                separator, spaced = find_separator(text, self._fields, usual)
                self.decimal_point, self.untyped = separator == ",", True
                lines = separated_lines(text, path, separator, spaced)
                yield from grid_records(lines, self._fields, self.label)

    def _in_memory(self, rows: Any) -> NumberedRecords:
        for number, row in enumerate(self._items(rows), 1):
            yield number, row.model_dump() if hasattr(row, "model_dump") else row

    def _items(self, rows: Any) -> Iterable[Any]:
        if isinstance(rows, Mapping):
            return records_within(rows, self._fields, self.label) or [rows]
        if hasattr(rows, "collect_schema"):  # polars, lazy or not
            rows = rows.lazy().collect().iter_rows(named=True)
        if hasattr(rows, "itertuples"):
            return _pandas_records(rows, self._fields)
        if hasattr(rows, "to_pylist"):  # Arrow
            starts = range(0, len(rows), _BATCH_ROWS)
            return (row for start in starts for row in rows.slice(start, _BATCH_ROWS).to_pylist())
        if hasattr(rows, "samples") and hasattr(rows, "to_list"):  # a ragas EvaluationDataset
            return list(rows.to_list())
        if hasattr(rows, "scores") and hasattr(rows, "to_pandas"):  # and its EvaluationResult
            return _pandas_records(rows.to_pandas(), self._fields)
        if hasattr(rows, "goldens"):  # a DeepEval EvaluationDataset
            return list(rows.test_cases or rows.goldens)
        if isinstance(rows, Iterable) and not isinstance(rows, bytes):
            return rows
        raise InputError(f"Expected a path, mappings or a data frame, found {quoted(rows)}.")


def input_name(rows: Rows) -> str:
    """What messages and stored runs call this input."""
    if isinstance(rows, str | os.PathLike):
        return os.fsencode(rows).decode(errors="replace")
    if hasattr(type(rows), "columns"):
        return "data frame"
    return getattr(type(rows), "label", "rows")


def _pandas_records(frame: Any, fields: Fields) -> Iterator[dict[str, Any]]:
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if named:
        frame = frame.reset_index(named)
    names = distinct_names([str(name) for name in frame.columns], fields)
    for cells in frame.itertuples(index=False, name=None):
        yield dict(zip(names, cells, strict=True))


def _parquet_records(path: Path) -> Iterator[dict[str, Any]]:
    import polars

    with open_bytes(path) as file:
        try:
            unpacked = 0
            for batch in polars.scan_parquet(file.read()).collect_batches(chunk_size=_BATCH_ROWS):
                unpacked += int(batch.estimated_size()) + batch.height * batch.width
                check_size(path, unpacked)
                yield from batch.iter_rows(named=True)
        except (polars.exceptions.PolarsError, polars.exceptions.PanicException) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(
                f"{path}: cannot be read as Parquet ({cause}). Export it again."
            ) from None
