"""Read a regular file of scores a column at a time."""

import io
from pathlib import Path

import polars as pl

from doryang.files.cells.values import is_placeholder
from doryang.files.formats.flattening import unescaped
from doryang.files.formats.separated import find_separator
from doryang.files.formats.streams import format_of, open_bytes, open_text
from doryang.production.monitoring.columns import Columns

_CLOCKS = ("T%H:%M:%S%.f%#z", "T%H:%M:%S%.f", "", "T%H:%M%#z", "T%H:%M")


class _IrregularError(Exception):
    """The reader of rows must interpret this, or say what is wrong and where."""


def read_columns(path: Path, columns: Columns) -> pl.DataFrame | None:
    """None if the file has anything unusual."""
    try:
        table = _scan(path, columns)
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
        return pl.DataFrame([_typed(column, columns) for column in cells])
    except (_IrregularError, pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return None


def _scan(path: Path, columns: Columns) -> pl.LazyFrame:
    kind = format_of(path)
    if kind in ("json", "xlsx"):
        raise _IrregularError
    if kind == "parquet":
        with open_bytes(path) as file:
            table = pl.scan_parquet(file.read())
    else:
        with open_text(path) as text:
            separator = None if kind == "jsonl" else find_separator(text, columns.fields, ",")[0]
            content = io.BytesIO(text.read().removeprefix("\ufeff").encode())
        if separator:
            # Read whole, because ragged rows pass unseen where only some columns are parsed.
            return pl.read_csv(content, separator=separator, infer_schema=False).lazy()
        table = pl.scan_ndjson(content, infer_schema_length=None)
    nested = [name for name, kind in table.collect_schema().items() if kind == pl.Struct]
    return table.unnest(nested, separator=".") if nested else table


def _typed(cells: pl.Series, columns: Columns) -> pl.Series:
    if cells.dtype == pl.String:
        cells = cells.str.strip_chars().replace("", None)
    if cells.name == "time":
        return _seconds(cells)
    if info := columns.metrics.get(cells.name):
        return _scores(cells, *info.bounds)
    if cells.dtype.is_nested() or cells.dtype.is_float():
        raise _IrregularError
    cells = cells.cast(pl.String)
    escaped = cells.filter(cells.str.starts_with("'")).unique()
    return cells.replace({text: unescaped(text) for text in escaped}) if len(escaped) else cells


def _scores(cells: pl.Series, low: float, high: float) -> pl.Series:
    if cells.dtype == pl.String:
        cells = cells.str.to_lowercase().replace({"true": "1", "false": "0"})
        cells = cells.str.replace(r"^0,|^(1),(0\d?)$", "0${1}.${2}")
    values = cells.cast(pl.Float64, strict=False).fill_nan(None)
    unread = cells.filter(values.is_null()).drop_nulls().unique().cast(pl.String)
    if not all(map(is_placeholder, unread)) or not values.is_between(low, high).all():
        raise _IrregularError
    return values


def _seconds(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_temporal():
        seconds = cells.dt.epoch("us") / 1e6
    else:
        seconds = cells.cast(pl.Float64, strict=False)
        if seconds.has_nulls():
            seconds = _iso_seconds(cells.cast(pl.String))
        elif seconds.is_between(5e11, 5e12).all():
            seconds /= 1000
        elif not seconds.is_between(5e8, 5e9).all():
            raise _IrregularError
    if seconds.has_nulls():
        raise _IrregularError
    return seconds


def _iso_seconds(texts: pl.Series) -> pl.Series:
    if not texts.str.contains(r"^\d{4}-").all():
        raise _IrregularError
    texts = texts.str.replace(" ", "T", literal=True)
    seconds = texts.clear(len(texts)).cast(pl.Float64)
    for clock in _CLOCKS:
        if seconds.has_nulls():
            times = texts.str.to_datetime(f"%Y-%m-%d{clock}", time_unit="us", strict=False)
            seconds = seconds.fill_null(times.dt.epoch("us") / 1e6)
    return seconds
