"""Read a regular file of scores a column at a time."""

import csv
import io
from itertools import islice
from pathlib import Path
from typing import IO

import polars as pl

from doryang.files import (
    MAX_TITLE_ROWS,
    filled,
    find_header,
    find_separator,
    format_of,
    is_placeholder,
    open_bytes,
    open_text,
    unescaped,
)
from doryang.monitor.columns import Columns
from doryang.monitor.time_column import column_seconds

_MOST_COLUMNS = 1000
"""Beyond this, as where each row has keys of its own, reading by rows is quicker."""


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
    except (_IrregularError, csv.Error, pl.exceptions.PolarsError, pl.exceptions.PanicException):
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
            if separator:
                _skip_titles(text, separator, columns)
            content = io.BytesIO(text.read().removeprefix("\ufeff").encode())
        if separator:
            # Read whole, because ragged rows pass unseen where only some columns are parsed.
            cells = pl.read_csv(content, separator=separator, infer_schema=False)
            return cells.lazy().filter(pl.any_horizontal(pl.all().is_not_null()))
        # Finding the schema takes time by the square of the number of keys.
        top = pl.scan_ndjson(content.getvalue(), infer_schema_length=_MOST_COLUMNS)
        if len(_flat(top).collect_schema()) > _MOST_COLUMNS:
            raise _IrregularError
        table = pl.scan_ndjson(content, infer_schema_length=None)
    return _flat(table)


def _flat(table: pl.LazyFrame) -> pl.LazyFrame:
    nested = [name for name, kind in table.collect_schema().items() if kind == pl.Struct]
    return table.unnest(nested, separator=".") if nested else table


def _skip_titles(text: IO[str], separator: str, columns: Columns) -> None:
    rows = enumerate(csv.reader(text, delimiter=separator))
    top = list(islice(filled(rows), MAX_TITLE_ROWS + 1))
    if any(len(cells) > _MOST_COLUMNS for _, cells in top):
        raise _IrregularError
    text.seek(0)
    if top:
        titles = top[find_header(top, columns.fields)[0]][0]
        list(islice(csv.reader(text, delimiter=separator), titles))


def _typed(cells: pl.Series, columns: Columns) -> pl.Series:
    if cells.dtype == pl.String:
        cells = cells.str.strip_chars().replace("", None)
    if cells.name == "time":
        if (seconds := column_seconds(cells)) is None:
            raise _IrregularError
        return seconds.alias(cells.name)
    if info := columns.metrics.get(cells.name):
        return _scores(cells, *info.bounds)
    if cells.dtype.is_nested() or cells.dtype.is_float():
        raise _IrregularError
    cells = cells.cast(pl.String).str.normalize("NFC")
    if cells.name == "id" and cells.str.contains(r"^\d+\.0$").all():
        return cells.str.strip_suffix(".0")
    escaped = cells.filter(cells.str.starts_with("'")).unique()
    return cells.replace({text: unescaped(text) for text in escaped}) if len(escaped) else cells


def _scores(cells: pl.Series, low: float, high: float) -> pl.Series:
    if cells.dtype == pl.String:
        cells = cells.str.to_lowercase().replace({"true": "1", "false": "0"})
        cells = cells.str.replace(r"^0,|^(1),(0\d?)$", "0${1}.${2}")
        cells = cells.str.replace(r"^(\d+)(?:[.,](\d\d?))? ?%$", "${1}.${2}0e-2")
    values = cells.cast(pl.Float64, strict=False).fill_nan(None)
    unread = cells.filter(values.is_null()).drop_nulls().unique().cast(pl.String)
    if not all(map(is_placeholder, unread)) or not values.is_between(low, high).all():
        raise _IrregularError
    return values
