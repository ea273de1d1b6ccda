"""Judgments and results that come as a table with a header, or as BEIR's nested JSON."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import polars as pl

from doryang.files import (
    TOO_DEEP,
    CellError,
    Fields,
    Row,
    Table,
    as_id,
    format_of,
    open_text,
    shown,
)
from doryang.records.errors import InputError
from doryang.retrieval.lines import read_blocks

FIELDS = Fields(
    {
        "query_id": ["qid", "topic", "topic_id", "question_id"],
        "docno": ["corpus_id", "doc_id", "document_id", "chunk_id", "passage_id", "pid"],
        "score": ["similarity", "sim"],
        "relevance": ["grade", "rel", "label", "judgment"],
        "rank": [],
    },
    # Beside an id, these columns hold the text.
    last_resorts={"query": "query_id", "document": "docno", "doc": "docno"},
)
SWAPPED = "Are the files swapped? The judgments come first, then the run."

_BATCH = 100_000
_NEEDS_CARE = r"^[\s']|\s$|^\d+\.0?$|E\+"
"""Ids that the general reader trims, unescapes or refuses."""
_TEXTS = {"query": pl.String, "document": pl.String, "value": pl.String}


def table_batches(path: Path, *, run: bool) -> Iterator[pl.DataFrame]:
    table = Table(path, FIELDS)
    entries = (_entry(row, table, run) for row in table)
    first = list(islice(entries, 1))  # This checks the columns, for both ways of reading.
    if first and format_of(path) == "csv" and (clean := _clean_csv(path, run)) is not None:
        yield from clean.iter_slices(_BATCH)
        return
    rest = chain(first, entries)
    schema = _TEXTS | {"value": pl.Float64, "row": pl.Int64}
    while batch := list(islice(rest, _BATCH)):
        yield _frame(batch, schema)


def _clean_csv(path: Path, run: bool) -> pl.DataFrame | None:
    """All rows at once, or None if any of them needs the far slower general reader."""
    content = b"".join(read_blocks(path))
    if b'"' in content:
        return None
    try:
        cells = pl.read_csv(content, has_header=False, infer_schema=False, quote_char=None)
    except pl.exceptions.PolarsError:
        return None
    if any(column.has_nulls() for column in cells):
        return None
    header = cells.row(0)
    found = FIELDS.layout(header).headers
    field = next((name for name in value_fields(run) if name in found), "")
    claims = [found.get(name, []) for name in ("query_id", "docno", field)]
    if any(len(headers) != 1 for headers in claims):
        return None
    query, document, value = (pl.nth(header.index(headers[0])) for headers in claims)
    number = value.cast(pl.Float64, strict=False)
    rows = cells.slice(1).select(
        query=query, document=document, value=-number if field == "rank" else number
    )
    plain_ids = ~pl.any_horizontal(pl.col("query", "document").str.contains(_NEEDS_CARE))
    clean = plain_ids & pl.col("value").is_finite().fill_null(False)
    return rows.with_row_index("row", offset=2) if rows.select(clean.all()).item() else None


def _frame(rows: list[Any], schema: dict[str, Any]) -> pl.DataFrame:
    frame = pl.DataFrame(rows, schema=schema, orient="row")
    return frame.with_columns(pl.col("query", "document").str.normalize("NFC"))


def _entry(row: Row, table: Table, run: bool) -> tuple[str, str, float, int]:
    field = next((name for name in value_fields(run) if name in row), None)
    if "rank" in row and "relevance" not in row and not run:
        raise row.error(f"ranks belong to a run, not to judgments. {SWAPPED}", "rank")
    if "relevance" in row and field is None:
        raise row.error(f"grades belong to judgments, not to a run. {SWAPPED}", "relevance")
    if field is None or "query_id" not in row or "docno" not in row:
        raise InputError(
            f"{table.label}: expected TREC lines, or a table with the columns query_id, doc_id "
            f"and {' or '.join(value_fields(run))}. The columns are {table.headers}."
        )
    query, document, value = row.id("query_id"), row.id("docno"), row.number(field)
    if query is None or document is None:
        raise row.error("the id is missing.", "query_id" if query is None else "docno")
    if value is None:
        raise row.error("the number is missing. Fill it in or remove the row.", field)
    return query, document, -value if field == "rank" else value, row.position


def value_fields(run: bool) -> tuple[str, str]:
    """The columns that may hold the value, by preference. BEIR calls a grade `score`."""
    return ("score", "rank") if run else ("relevance", "score")


class _Pairs(list[tuple[str, Any]]):
    """A JSON object with its repeated keys kept."""


def nested_json_batches(path: Path, *, run: bool) -> Iterator[pl.DataFrame]:
    """`{query: {document: value}}`, or `{query: [document, ...]}` in rank order."""
    rows: list[tuple[str, str, str]] = []
    for query, documents in _parse(path):
        try:
            query = as_id(query)
            rows += [(query, as_id(key), str(value)) for key, value in _pairs(documents, run)]
        except CellError as error:
            raise InputError(f"{path}, query {shown(query)}: {error}") from None
        if len(rows) >= _BATCH:
            yield _frame(rows, _TEXTS)
            rows = []
    yield _frame(rows, _TEXTS)


def _pairs(documents: Any, run: bool) -> list[tuple[Any, Any]]:
    if isinstance(documents, _Pairs):
        return documents
    if isinstance(documents, list):
        return [(document, -rank if run else 1) for rank, document in enumerate(documents)]
    raise CellError(f'expected {{"document": number}} or a list of ids, found {shown(documents)}.')


def _parse(path: Path) -> _Pairs:
    try:
        with open_text(path) as text:
            # Numbers stay text, to be read by the same rules as in a TREC file.
            pairs: _Pairs = json.load(
                text, object_pairs_hook=_Pairs, parse_float=str, parse_int=str
            )
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}.") from None
    except RecursionError:
        raise InputError(f"{path}: {TOO_DEEP}") from None
    return pairs
