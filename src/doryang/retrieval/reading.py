"""Reads relevance judgments and ranked results, and checks their values.

| Format | Judgments | Run |
|---|---|---|
| TREC lines | `query [0] document grade` | `query Q0 document rank score name` |
| A table with a header | query, document, `relevance` or `score` | the same, `score` or `rank` |
| Nested JSON | `{query: {document: grade}}` | `{query: {document: score}}` |

In nested JSON, a query may also have a list of ids. Where a run has scores, its ranks and the order
of its lines are ignored. A run of three columns needs a header, since its last column could be a
score or a rank. Every reader here yields frames of `query`, `document` and `value`, and takes `run`
to say which of the two files it reads.
"""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from doryang.files import (
    TOO_DEEP,
    CellError,
    Fields,
    Row,
    TableReader,
    as_id,
    format_of,
    open_text,
    quoted,
)
from doryang.records.batches import batches_of
from doryang.records.errors import InputError
from doryang.retrieval.lines import NUMBER, one_ahead, read_blocks, split_lines

_FIELDS = Fields(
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
_SWAPPED = "Are the files swapped? The judgments come first, then the run."
_RUN = ("query", "Q0", "document", "rank", "value")
_QRELS = ("query", "0", "document", "value")
_BEIR = ("query", "document", "value")
_SHORT_RUN_ADVICE = {
    3: "If the third field is a score or a rank, add a header line that says which, "
    "such as 'query_id doc_id rank' between tabs in a .tsv file.",
    4: _SWAPPED,
}
_FIRST_LINE = re.compile(rb"^[ \t]*+([^#\s].{0,4096})", re.MULTILINE)
_NESTED_JSON = re.compile(rb'\s*+\{\s*+(?:\}|"([^"]*+)"\s*+:\s*+(?:\{|\[\s*+[^{]))')
_VALUE = pl.col("value")
_BATCH = 100_000
_NEEDS_CARE = r"^[\s']|\s$|^\d+\.0?$|E\+"
"""Ids that the general reader trims, unescapes or refuses."""
_TEXTS = {"query": pl.String, "document": pl.String, "value": pl.String}


def read_qrels(path: Path) -> pl.DataFrame:
    """`query`, `document` and `grade` of each distinct judgment, in the file's order."""
    rows = pl.concat(_batches(path, run=False))
    if row := _first_row(rows, (_VALUE % 1 != 0) | (_VALUE.abs() > 1e9)):
        raise _row_error(
            path, row, f"a grade is a small whole number, not {row['value']}. {_SWAPPED}"
        )
    pair = pl.struct("query", "document")
    if rows.select(pair.hash().n_unique()).item() < rows.height:
        rows = rows.with_columns(earlier=_VALUE.first().over("query", "document"))
        if row := _first_row(rows, _VALUE.ne(pl.col("earlier"))):
            problem = f"graded {row['value']:g} here but {row['earlier']:g} before. Keep one grade."
            raise _row_error(path, row, problem)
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
    """Chooses the reader. Its frames also have the `line` or `row`, where the format has one."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".csv", ".xlsx", ".parquet", ".jsonl", ".ndjson"):
        return _table_batches(path, run=run)
    blocks = read_blocks(path)
    head = next(blocks, b"")
    nested = _NESTED_JSON.match(head)
    if nested and not _FIELDS.knows((nested[1] or b"").decode(errors="replace")):
        return _nested_json_batches(path, run=run)
    if suffix == ".json":
        return _table_batches(path, run=run)

    first_line = found[1] if (found := _FIRST_LINE.search(head)) else b""
    fields = first_line.decode(errors="replace").split()
    tabs_only = first_line.strip().count(b"\t") == 2 and not {"0", "Q0"} & set(fields[1:-2])
    if found and (layout := _layout_in_header(fields, run)):
        blocks = chain([head[: found.start(1)] + head[found.end(1) :]], blocks)
        return map(
            _unquoted, _line_batches(blocks, path, layout, run, tabs_only and layout == _BEIR)
        )
    is_data = "Q0" in fields or any(re.match(NUMBER, field) for field in fields[1:])
    if fields and not is_data and suffix in (".tsv", ".txt"):
        return _table_batches(path, run=run)
    layout = _RUN if run else _BEIR if tabs_only or len(fields) == len(_BEIR) else _QRELS
    return _line_batches(chain([head], blocks), path, layout, run, tabs_only and not run)


def _numbers(rows: pl.DataFrame, path: Path, meaning: str) -> pl.Series:
    values = rows["value"]
    numbers = values.cast(pl.Float64, strict=False)
    if numbers.has_nulls() and not values.str.contains(".", literal=True).any():
        numbers = values.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        # Where every value has a comma, both readings give the same order.
        with_comma = values.str.contains(",", literal=True)
        grouped = values.str.contains(r"^[-+]?[1-9]\d{0,2},\d{3}$")
        if grouped.equals(with_comma) and not grouped.all() and (row := _first_row(rows, grouped)):
            problem = f"the {meaning} {quoted(row['value'])} is ambiguous. Write 1234 or 1.234."
            raise _row_error(path, row, problem)
    unusable = numbers.has_nulls() or np.isnan(numbers.to_numpy()).any()
    if unusable and (row := _first_row(rows, numbers.is_nan().fill_null(True))):
        raise _row_error(path, row, f"the {meaning} {quoted(row['value'])} is not a usable number.")
    return numbers


def _first_row(rows: pl.DataFrame, where: pl.Expr | pl.Series) -> dict[str, Any] | None:
    found = rows.filter(where)
    return found.row(0, named=True) if found.height else None


def _row_error(path: Path, row: dict[str, Any], problem: str) -> InputError:
    place = "".join(f", {unit} {row[unit]}" for unit in ("line", "row") if unit in row)
    pair = f"query {quoted(row['query'])}, document {quoted(row['document'])}"
    return InputError(f"{path}{place}, {pair}: {problem}")


# TREC lines


def _line_batches(
    blocks: Iterable[bytes], path: Path, layout: tuple[str, ...], run: bool, tabs_only: bool
) -> Iterator[pl.DataFrame]:
    form = " ".join(layout).replace("value", "score" if run else "grade")
    for rows in split_lines(
        one_ahead(blocks), path, [*layout, "next", "rest"], len(layout), tabs_only
    ):
        incomplete = any(rows[name].has_nulls() for name in layout)
        if incomplete and (row := _first_row(rows, pl.any_horizontal(pl.col(layout).is_null()))):
            found = [row[name] for name in layout if row[name] is not None]
            advice = _SHORT_RUN_ADVICE.get(len(found), "") if layout == _RUN else ""
            problem = f"expected the fields '{form}', found {quoted(' '.join(found))}. {advice}"
            raise InputError(f"{path}, line {row['line']}: {problem}".strip())
        # Words after the value are ignored, but a number there means that the fields have shifted.
        # The exception is the last field of a run: its name.
        beyond = "rest" if layout == _RUN else "next"
        if rows[beyond].null_count() < rows.height:
            shifted = pl.col(beyond).is_not_null() & pl.col("next").str.contains(NUMBER)
            if row := _first_row(rows, shifted):
                raise InputError(
                    f"{path}, line {row['line']}: there are more fields than '{form}'. "
                    f"If ids hold spaces, part the fields with tabs.{'' if run else f' {_SWAPPED}'}"
                )
        yield rows["line", "query", "document", "value"]


def _layout_in_header(fields: list[str], run: bool) -> tuple[str, ...] | None:
    """The usual layout that a header spells out. Other tables need the slower general reader."""
    headers = _FIELDS.layout(fields).headers
    value = next((name for name in _value_fields(run) if name in headers), "rank")
    if value == "rank" or not {"query_id", "docno"} <= headers.keys():
        return None
    indices = [fields.index(headers[name][0]) for name in ("query_id", "docno", value)]
    if indices == [0, 1, 2] and len(fields) == len(_BEIR):
        return _BEIR
    if run:
        return _RUN if indices == [0, 2, 4] else None
    return _QRELS if indices == [0, 2, 3] and len(fields) == len(_QRELS) else None


def _unquoted(rows: pl.DataFrame) -> pl.DataFrame:
    """BEIR writes its tables with a CSV writer, which quotes an id that holds a quote."""
    cells = pl.col("query", "document", "value")
    inner = cells.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"')
    return rows.with_columns(pl.when(cells.str.starts_with('"')).then(inner).otherwise(cells))


# Tables with a header


def _table_batches(path: Path, *, run: bool) -> Iterator[pl.DataFrame]:
    table = TableReader(path, _FIELDS)
    entries = (_entry(row, table, run) for row in table)
    first = list(islice(entries, 1))  # This checks the columns, for both ways of reading.
    if first and format_of(path) == "csv" and (clean := _clean_csv(path, run)) is not None:
        yield from clean.iter_slices(_BATCH)
        return
    schema = _TEXTS | {"value": pl.Float64, "row": pl.Int64}
    for batch in batches_of(chain(first, entries), _BATCH):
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
    found = _FIELDS.layout(header).headers
    field = next((name for name in _value_fields(run) if name in found), "")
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


def _entry(row: Row, table: TableReader, run: bool) -> tuple[str, str, float, int]:
    field = next((name for name in _value_fields(run) if name in row), None)
    if "rank" in row and "relevance" not in row and not run:
        raise row.error(f"ranks belong to a run, not to judgments. {_SWAPPED}", "rank")
    if "relevance" in row and field is None:
        raise row.error(f"grades belong to judgments, not to a run. {_SWAPPED}", "relevance")
    if field is None or "query_id" not in row or "docno" not in row:
        raise InputError(
            f"{table.label}: expected TREC lines, or a table with the columns query_id, doc_id "
            f"and {' or '.join(_value_fields(run))}. The columns are {table.headers}."
        )
    query, document, value = row.id("query_id"), row.id("docno"), row.number(field)
    if query is None or document is None:
        raise row.error("the id is missing.", "query_id" if query is None else "docno")
    if value is None:
        raise row.error("the number is missing. Fill it in or remove the row.", field)
    return query, document, -value if field == "rank" else value, row.position


def _value_fields(run: bool) -> tuple[str, str]:
    """The columns that may hold the value, by preference. BEIR calls a grade `score`."""
    return ("score", "rank") if run else ("relevance", "score")


def _frame(rows: list[Any], schema: dict[str, Any]) -> pl.DataFrame:
    frame = pl.DataFrame(rows, schema=schema, orient="row")
    return frame.with_columns(pl.col("query", "document").str.normalize("NFC"))


# Nested JSON


class _JsonPairs(list[tuple[str, Any]]):
    """A JSON object with its repeated keys kept."""


def _nested_json_batches(path: Path, *, run: bool) -> Iterator[pl.DataFrame]:
    """`{query: {document: value}}`, or `{query: [document, ...]}` in rank order."""
    rows: list[tuple[str, str, str]] = []
    for query, documents in _parse_nested_json(path):
        try:
            query = as_id(query)
            rows += [(query, as_id(key), str(value)) for key, value in _pairs(documents, run)]
        except CellError as error:
            raise InputError(f"{path}, query {quoted(query)}: {error}") from None
        if len(rows) >= _BATCH:
            yield _frame(rows, _TEXTS)
            rows = []
    yield _frame(rows, _TEXTS)


def _pairs(documents: Any, run: bool) -> list[tuple[Any, Any]]:
    if isinstance(documents, _JsonPairs):
        return documents
    if isinstance(documents, list):
        return [(document, -rank if run else 1) for rank, document in enumerate(documents)]
    raise CellError(f'expected {{"document": number}} or a list of ids, found {quoted(documents)}.')


def _parse_nested_json(path: Path) -> _JsonPairs:
    try:
        with open_text(path) as text:
            # Numbers stay text, to be read by the same rules as in a TREC file.
            pairs: _JsonPairs = json.load(
                text, object_pairs_hook=_JsonPairs, parse_float=str, parse_int=str
            )
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}.") from None
    except RecursionError:
        raise InputError(f"{path}: {TOO_DEEP}") from None
    return pairs
