"""Tell the layout of judgments or results, and check their values."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from doryang.files import shown
from doryang.records.errors import InputError
from doryang.retrieval.ahead import one_ahead
from doryang.retrieval.lines import NUMBER, read_blocks, split_lines
from doryang.retrieval.tables import (
    FIELDS,
    SWAPPED,
    nested_json_batches,
    table_batches,
    value_fields,
)

_RUN = ("query", "Q0", "document", "rank", "value")
_QRELS = ("query", "0", "document", "value")
_BEIR = ("query", "document", "value")
_SHORT_RUN_ADVICE = {
    3: "If the third field is a score or a rank, add a header line that says which, "
    "such as 'query_id doc_id rank' between tabs in a .tsv file.",
    4: SWAPPED,
}

_FIRST_LINE = re.compile(rb"^[ \t]*+([^#\s].{0,4096})", re.MULTILINE)
_NESTED_JSON = re.compile(rb'\s*+\{\s*+(?:\}|"([^"]*+)"\s*+:\s*+(?:\{|\[\s*+[^{]))')
_VALUE = pl.col("value")


def read_qrels(path: Path) -> pl.DataFrame:
    """`query`, `document` and `grade` of each distinct judgment, in the file's order."""
    rows = pl.concat(_batches(path, run=False))
    if row := _first(rows, (_VALUE % 1 != 0) | (_VALUE.abs() > 1e9)):
        raise _error(path, row, f"a grade is a small whole number, not {row['value']}. {SWAPPED}")
    pair = pl.struct("query", "document")
    if rows.select(pair.hash().n_unique()).item() < rows.height:
        rows = rows.with_columns(earlier=_VALUE.first().over("query", "document"))
        if row := _first(rows, _VALUE.ne(pl.col("earlier"))):
            problem = f"graded {row['value']:g} here but {row['earlier']:g} before. Keep one grade."
            raise _error(path, row, problem)
        rows = rows.filter(pair.is_first_distinct())
    return rows.select("query", "document", grade="value")


def read_run(path: Path) -> Iterator[pl.DataFrame]:
    """Batches of `query`, `document` and `score`, in the file's order, repeats included."""
    for batch in one_ahead(_batches(path, run=True)):
        yield pl.DataFrame([batch["query"], batch["document"], batch["value"].alias("score")])


def _batches(path: Path, *, run: bool) -> Iterator[pl.DataFrame]:
    empty = True
    for batch in one_ahead(_unchecked_batches(path, run)):
        empty = empty and batch.is_empty()
        yield batch.with_columns(_numbers(batch, path, "score" if run else "grade"))
    if empty:
        raise InputError(f"{path} holds no {'results' if run else 'judgments'}.")


def _unchecked_batches(path: Path, run: bool) -> Iterable[pl.DataFrame]:
    """`query`, `document` and `value`, with the `line` or `row` where the format has one."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".csv", ".xlsx", ".parquet", ".jsonl", ".ndjson"):
        return table_batches(path, run=run)
    blocks = read_blocks(path)
    head = next(blocks, b"")
    nested = _NESTED_JSON.match(head)
    if nested and not FIELDS.knows((nested[1] or b"").decode(errors="replace")):
        return nested_json_batches(path, run=run)
    if suffix == ".json":
        return table_batches(path, run=run)

    first_line = found[1] if (found := _FIRST_LINE.search(head)) else b""
    fields = first_line.decode(errors="replace").split()
    tabs_only = first_line.strip().count(b"\t") == 2 and not {"0", "Q0"} & set(fields[1:-2])
    if found and (layout := _layout_in_header(fields, run)):
        blocks = chain([head[: found.start(1)] + head[found.end(1) :]], blocks)
        return map(_unquoted, _lines(blocks, path, layout, run, tabs_only and layout == _BEIR))
    is_data = "Q0" in fields or any(re.match(NUMBER, field) for field in fields[1:])
    if fields and not is_data and suffix in (".tsv", ".txt"):
        return table_batches(path, run=run)
    layout = _RUN if run else _BEIR if tabs_only or len(fields) == len(_BEIR) else _QRELS
    return _lines(chain([head], blocks), path, layout, run, tabs_only and not run)


def _layout_in_header(fields: list[str], run: bool) -> tuple[str, ...] | None:
    """The usual layout that a header spells out. Other tables need the slower general reader."""
    headers = FIELDS.layout(fields).headers
    value = next((name for name in value_fields(run) if name in headers), "rank")
    if value == "rank" or not {"query_id", "docno"} <= headers.keys():
        return None
    places = [fields.index(headers[name][0]) for name in ("query_id", "docno", value)]
    if places == [0, 1, 2] and len(fields) == len(_BEIR):
        return _BEIR
    if run:
        return _RUN if places == [0, 2, 4] else None
    return _QRELS if places == [0, 2, 3] and len(fields) == len(_QRELS) else None


def _lines(
    blocks: Iterable[bytes], path: Path, layout: tuple[str, ...], run: bool, tabs_only: bool
) -> Iterator[pl.DataFrame]:
    form = " ".join(layout).replace("value", "score" if run else "grade")
    for rows in split_lines(
        one_ahead(blocks), path, [*layout, "next", "rest"], len(layout), tabs_only
    ):
        incomplete = any(rows[name].has_nulls() for name in layout)
        if incomplete and (row := _first(rows, pl.any_horizontal(pl.col(layout).is_null()))):
            found = [row[name] for name in layout if row[name] is not None]
            advice = _SHORT_RUN_ADVICE.get(len(found), "") if layout == _RUN else ""
            problem = f"expected the fields '{form}', found {shown(' '.join(found))}. {advice}"
            raise InputError(f"{path}, line {row['line']}: {problem}".strip())
        # Words after the value are ignored, but a number there means that the fields have shifted.
        # The exception is the last field of a run: its name.
        beyond = "rest" if layout == _RUN else "next"
        if rows[beyond].null_count() < rows.height:
            shifted = pl.col(beyond).is_not_null() & pl.col("next").str.contains(NUMBER)
            if row := _first(rows, shifted):
                raise InputError(
                    f"{path}, line {row['line']}: there are more fields than '{form}'. "
                    f"If ids hold spaces, part the fields with tabs.{'' if run else f' {SWAPPED}'}"
                )
        yield rows["line", "query", "document", "value"]


def _unquoted(rows: pl.DataFrame) -> pl.DataFrame:
    """BEIR writes its tables with a CSV writer, which quotes an id that holds a quote."""
    cells = pl.col("query", "document", "value")
    inner = cells.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"')
    return rows.with_columns(pl.when(cells.str.starts_with('"')).then(inner).otherwise(cells))


def _numbers(rows: pl.DataFrame, path: Path, meaning: str) -> pl.Series:
    values = rows["value"]
    numbers = values.cast(pl.Float64, strict=False)
    if numbers.has_nulls() and not values.str.contains(".", literal=True).any():
        numbers = values.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        # Where every value has a comma, both readings give the same order.
        with_comma = values.str.contains(",", literal=True)
        grouped = values.str.contains(r"^[-+]?[1-9]\d{0,2},\d{3}$")
        if grouped.equals(with_comma) and not grouped.all() and (row := _first(rows, grouped)):
            problem = f"the {meaning} {shown(row['value'])} is ambiguous. Write 1234 or 1.234."
            raise _error(path, row, problem)
    unusable = numbers.has_nulls() or np.isnan(numbers.to_numpy()).any()
    if unusable and (row := _first(rows, numbers.is_nan().fill_null(True))):
        raise _error(path, row, f"the {meaning} {shown(row['value'])} is not a usable number.")
    return numbers


def _first(rows: pl.DataFrame, where: pl.Expr | pl.Series) -> dict[str, Any] | None:
    found = rows.filter(where)
    return found.row(0, named=True) if found.height else None


def _error(path: Path, row: dict[str, Any], problem: str) -> InputError:
    place = "".join(f", {unit} {row[unit]}" for unit in ("line", "row") if unit in row)
    pair = f"query {shown(row['query'])}, document {shown(row['document'])}"
    return InputError(f"{path}{place}, {pair}: {problem}")
