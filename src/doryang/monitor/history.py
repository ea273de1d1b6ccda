"""Reads a file of scored cases into a data frame, by the rules of `doryang.files`.

Reading a million rows one by one is slow, so polars splits a regular CSV, JSONL or Parquet file
into columns. It converts the cells that have only one meaning, such as `0.5`, and the reader of
`doryang.files` interprets each distinct one of the rest. Any other file, and any file with an
error, goes to that reader whole, which names the row.
"""

import csv
import io
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import IO, Any

import polars as pl
from polars.exceptions import PanicException, PolarsError

from doryang.files import (
    MAX_TITLE_ROWS,
    METADATA_PREFIX,
    Fields,
    Row,
    Rows,
    TableReader,
    as_id,
    case_fields,
    filled_lines,
    find_header,
    find_separator,
    format_of,
    header_key,
    input_name,
    open_bytes,
    open_text,
    without_formula_escape,
)
from doryang.metrics import Metric, find_metric
from doryang.records.errors import InputError
from doryang.records.runs import MetricInfo

_ALIASES = {
    "id": ("query_id", "case_id"),
    "version": ("app_version", "service.version", "release"),
    "judge": ("judged_by", "ruler"),
}
_TIMES = ("timestamp", "datetime", "created_at", "date")


_ROUNDING = 1e-6
_MOST_COLUMNS = 1000
"""Beyond this, as where each row has keys of its own, reading by rows is quicker."""
_CLOCK = r"([ T]\d\d?):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?"


def dimension_column(name: str) -> str:
    """A dimension may be named like a metric or a field, so its column is marked."""
    return f"by {name}"


class HistoryColumns:
    """Which columns of a file the monitor reads. `own` are metrics that the user has named."""

    def __init__(
        self, chosen: Mapping[str, str], dimensions: Sequence[str], own: Sequence[Metric]
    ) -> None:
        aliases = dict.fromkeys(case_fields().names, ()) | _ALIASES
        self.fields = Fields(aliases, chosen, last_resorts=dict.fromkeys(_TIMES, "time"))
        self.fields.also_knows = lambda header: self.metric(header) is not None
        self.dimensions = dimensions
        self.metric = cache(self._metric)
        self.metrics: dict[str, MetricInfo] = {}
        """The metrics whose columns have been met so far."""
        self._own = own

    def _metric(self, header: str) -> MetricInfo | None:
        metric = next(
            (each for each in self._own if header_key(each.name) == header_key(header)), None
        )
        with suppress(InputError):  # a column called "recall" names no cut-off
            metric = find_metric(header) or metric
        return metric.info if metric and not metric.percentile else None

    def sources(self, headers: Iterable[str]) -> dict[str, list[str]]:
        """For each column of the monitor's frame, the headers that give it."""
        headers = list(headers)
        layout = self.fields.layout(headers)
        found = {
            name: layout.headers[name] for name in ("time", *_ALIASES) if name in layout.headers
        }
        bare = {header_key(header.removeprefix(METADATA_PREFIX)): [header] for header in headers}
        named = bare | {header_key(header): [header] for header in headers} | layout.headers
        wanted = {dimension_column(name): name for name in self.dimensions}
        for column, name in (wanted | {"version": "version", "judge": "judge"}).items():
            if header_key(name) in named and self.fields.chosen.get(name) != "":
                found[column] = named[header_key(name)]
        for header in layout.others:
            if info := self.metric(header):
                self.metrics[info.name] = info
                found.setdefault(info.name, []).append(header)
        return found


def read_history(rows: Rows, columns: HistoryColumns) -> pl.DataFrame:
    """A frame of id, time in seconds, version, judge, and the rows' metrics and dimensions."""
    cases = read_columns(Path(rows), columns) if isinstance(rows, str | os.PathLike) else None
    if cases is None:
        cases = _read_rows(TableReader(rows, columns.fields), columns)
    if cases.height and not columns.metrics:
        raise InputError(
            f"{input_name(rows)} has no column named after a metric, such as faithfulness or "
            "ndcg@10. Name other score columns with --metrics."
        )
    needed = ["id", "version", "judge", *columns.metrics]
    cases = cases.with_columns(
        pl.lit(None, pl.Float64 if name in columns.metrics else pl.String).alias(name)
        for name in needed
        if name not in cases.columns
    )
    return cases.with_columns(pl.col("id").fill_null(pl.format("case-{}", pl.row_index() + 1)))


def _read_rows(table: TableReader, columns: HistoryColumns) -> pl.DataFrame:
    sources = lru_cache(maxsize=256)(columns.sources)
    records, names = [], {"time": None}
    for row in table:
        time = row.time("time") if "time" in row else None
        if time is None:
            raise row.error(
                f"it has no time, which the monitor needs. The columns are {table.headers}. "
                "Fill it in, or say which holds it: --column time=HEADER."
            )
        cells = _cells(row, columns)
        record: dict[str, Any] = {"time": time.timestamp()}
        for name, headers in sources(tuple(cells)).items():
            if info := columns.metrics.get(name):
                record[name] = _score(row, headers, info)
            elif name == "id":
                record[name] = row.id("id")
            elif name != "time":
                values = (cells[header] for header in headers if cells[header] is not None)
                record[name] = next(map(_as_name, values), None)
        names |= dict.fromkeys(record)
        records.append(record)
    numbers = {"time", *columns.metrics}
    schema = {name: pl.Float64 if name in numbers else pl.String for name in names}
    return pl.DataFrame(records, schema=schema)


def _cells(row: Row, columns: HistoryColumns) -> dict[str, Any]:
    """By header. A dot reaches into a mapping."""
    cells = {row.header(field): row.value(field) for field in columns.fields.names if field in row}
    for header in row.others:
        cells[header] = value = row.value(header)
        if isinstance(value, Mapping):
            cells |= {f"{header}.{key}": inner for key, inner in value.items()}
    return cells


def _as_name(value: Any) -> str | None:
    if isinstance(value, bool):
        return str(value).lower()
    return (as_id(value) if isinstance(value, str | int) else f"{value}".removesuffix(".0")) or None


def _score(row: Row, headers: list[str], info: MetricInfo) -> float | None:
    values = {value for value in map(row.number, headers) if value is not None}
    if len(values) > 1:
        raise row.error(f"another column gives a different {info.name}. Remove one.", headers[0])
    if not values:
        return None
    value, (low, high) = values.pop(), info.bounds
    if not low - _ROUNDING <= value <= high + _ROUNDING:
        raise row.error(
            f"{value:g} is outside {low:g} to {high:g}. Rescale the column.", headers[0]
        )
    return min(max(value, low), high)


class _IrregularError(Exception):
    """The file must be read row by row."""


def read_columns(path: Path, columns: HistoryColumns) -> pl.DataFrame | None:
    """What `_read_rows` gives, but faster. None if the file has anything unusual."""
    try:
        table = _scan(path, columns.fields)
        sources = columns.sources(headers := table.collect_schema().names())
        chosen = {field for field, header in columns.fields.chosen.items() if header}
        if (
            "time" not in sources
            or any(len(found) > 1 for found in sources.values())
            or any("_duplicated_" in header for header in headers)
            or chosen - columns.fields.layout(headers).headers.keys()
        ):
            return None
        cells = table.select(
            pl.nth(headers.index(header)).alias(name) for name, (header,) in sources.items()
        ).collect()
        return pl.DataFrame([_typed(column, columns).alias(column.name) for column in cells])
    except (_IrregularError, InputError, csv.Error, PolarsError, PanicException):
        return None


def _scan(path: Path, fields: Fields) -> pl.LazyFrame:
    kind = format_of(path)
    if kind in ("json", "xlsx"):
        raise _IrregularError
    if kind == "parquet":
        with open_bytes(path) as file:
            return _flat(pl.scan_parquet(file.read()))
    with open_text(path) as text:
        separator = None if kind == "jsonl" else find_separator(text, fields, ",")[0]
        if separator:
            _skip_titles(text, separator, fields)
        content = io.BytesIO(text.read().removeprefix("\ufeff").encode())
    if separator:
        # Read whole, because ragged rows pass unseen where only some columns are parsed.
        cells = pl.read_csv(content, separator=separator, infer_schema=False)
        return cells.lazy().filter(pl.any_horizontal(pl.all().is_not_null()))
    # Finding the schema takes time by the square of the number of keys.
    top = pl.scan_ndjson(content.getvalue(), infer_schema_length=_MOST_COLUMNS)
    if len(_flat(top).collect_schema()) > _MOST_COLUMNS:
        raise _IrregularError
    return _flat(pl.scan_ndjson(content, infer_schema_length=None))


def _flat(table: pl.LazyFrame) -> pl.LazyFrame:
    nested = [name for name, kind in table.collect_schema().items() if kind == pl.Struct]
    return table.unnest(nested, separator=".") if nested else table


def _skip_titles(text: IO[str], separator: str, fields: Fields) -> None:
    rows = enumerate(csv.reader(text, delimiter=separator))
    top = list(islice(filled_lines(rows), MAX_TITLE_ROWS + 1))
    if any(len(cells) > _MOST_COLUMNS for _, cells in top):
        raise _IrregularError
    text.seek(0)
    if top:
        titles = top[find_header(top, fields)[0]][0]
        list(islice(csv.reader(text, delimiter=separator), titles))


def _typed(cells: pl.Series, columns: HistoryColumns) -> pl.Series:
    if cells.dtype == pl.String:
        cells = cells.str.strip_chars().replace("", None)
    if cells.name == "time":
        return _times(cells)
    info = columns.metrics.get(cells.name)
    return _scores(cells, *info.bounds) if info else _names(cells)


def _times(cells: pl.Series) -> pl.Series:
    if cells.has_nulls() or cells.is_empty():
        raise _IrregularError
    if cells.dtype.is_temporal():
        return cells.dt.epoch("us") / 1e6
    texts = cells.cast(pl.String)
    numbers = texts.cast(pl.Float64, strict=False)
    if not numbers.has_nulls():
        # If the first and the last count from the epoch in one unit, so do all between them.
        ends = numbers.sort().gather([0, -1])
        seconds = _each_distinct(ends, _seconds)
        per_second = max(round(ends[1] / seconds[1]), 1)
        if ((ends / per_second - seconds).abs() < 1e-3).all():
            return numbers / per_second
    # Without their minutes and seconds, a million times are a few thousand hours.
    hours = _each_distinct(texts.str.replace(_CLOCK, "${1}:00:00"), _seconds)
    minutes, seconds = (
        part.str.replace(",", ".", literal=True).cast(pl.Float64).fill_null(0)
        for part in texts.str.extract_groups(_CLOCK).struct.unnest().get_columns()[1:]
    )
    return hours + (minutes * 60 + seconds)


def _seconds(row: Row, name: str) -> float:
    if (time := row.time(name)) is None:
        raise _IrregularError
    return time.timestamp()


def _scores(cells: pl.Series, low: float, high: float) -> pl.Series:
    # After a lone zero, a comma can only be a decimal comma.
    plain_cells = cells.str.replace("^0,", "0.") if cells.dtype == pl.String else cells
    values = plain_cells.cast(pl.Float64, strict=False).fill_nan(None)
    others = cells.cast(pl.String).set(values.is_not_null(), None)
    values = values.fill_null(_each_distinct(others, Row.number))
    if not values.is_between(low, high).all():
        raise _IrregularError
    return values


def _names(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_nested() or cells.dtype.is_float():
        raise _IrregularError
    texts = cells.cast(pl.String)
    if texts.str.starts_with('="').any():
        raise _IrregularError
    if cells.name == "id" and texts.str.contains(r"^\d+\.0$").all():
        return texts.str.strip_suffix(".0")
    others = texts.filter(texts.str.contains(r"^'|[^ -~]")).unique()
    return texts.replace(
        others, pl.Series([_as_name(without_formula_escape(t)) for t in others], dtype=pl.String)
    )


def _each_distinct(cells: pl.Series, read: Callable[[Row, str], float | None]) -> pl.Series:
    """The cells as `read` takes them in a table, where they settle one another's spelling."""
    distinct = cells.drop_nulls().unique(maintain_order=True)
    rows = TableReader(({"cell": cell} for cell in distinct), Fields({"cell": ()}))
    meanings = pl.Series([read(row, "cell") for row in rows], dtype=pl.Float64)
    return cells.replace_strict(distinct, meanings, default=None, return_dtype=pl.Float64)
