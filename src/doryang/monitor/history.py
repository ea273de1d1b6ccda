"""Scored cases from a file, as a frame."""

import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import polars as pl

from doryang.files import Row, Rows, Table, as_id, describe
from doryang.monitor.columnar import read_columns
from doryang.monitor.columns import Columns
from doryang.records.errors import InputError
from doryang.records.runs import MetricInfo

_ROUNDING = 1e-6


def read_history(rows: Rows, columns: Columns) -> pl.DataFrame:
    """Id, time in seconds, version, judge, and those metrics and dimensions that the rows have."""
    cases = read_columns(Path(rows), columns) if isinstance(rows, str | os.PathLike) else None
    if cases is None:
        cases = _read_rows(Table(rows, columns.fields), columns)
    if cases.height and not columns.metrics:
        raise InputError(
            f"{describe(rows)} has no column named after a metric, such as faithfulness or "
            "ndcg@10. Name other score columns with --metrics."
        )
    absent = [name for name in ("id", "version", "judge") if name not in cases.columns]
    cases = cases.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)
    return cases.with_columns(pl.col("id").fill_null(pl.format("case-{}", pl.row_index() + 1)))


def _read_rows(table: Table, columns: Columns) -> pl.DataFrame:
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
                labels = (cells[header] for header in headers if cells[header] is not None)
                record[name] = next(map(_label, labels), None)
        names |= dict.fromkeys(record)
        records.append(record)
    numbers = {"time", *columns.metrics}
    schema = {name: pl.Float64 if name in numbers else pl.String for name in names}
    return pl.DataFrame(records, schema=schema)


def _cells(row: Row, columns: Columns) -> dict[str, Any]:
    """By header. A dot reaches into a mapping."""
    cells = {row.header(field): row.value(field) for field in columns.fields.names if field in row}
    for header in row.others:
        cells[header] = value = row.value(header)
        if isinstance(value, Mapping):
            cells |= {f"{header}.{key}": inner for key, inner in value.items()}
    return cells


def _label(value: Any) -> str | None:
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
