"""Every kind of input as numbered records."""

import os
from collections.abc import Generator, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from doryang.files.cells.values import shown
from doryang.files.formats.documents import records_within
from doryang.files.formats.grids import distinct_names, grid_records
from doryang.files.formats.jsons import json_records
from doryang.files.formats.separated import find_separator, separated_lines
from doryang.files.formats.streams import format_of, open_bytes, open_text
from doryang.files.headers import Fields
from doryang.files.limits import check_size
from doryang.records.errors import InputError

Records = Generator[tuple[int, Any], None, None]
_BATCH_ROWS = 1024


class Frame(Protocol):
    """A pandas, polars or Arrow table, a Hugging Face Dataset or a ragas EvaluationDataset."""

    def __getitem__(self, key: Any, /) -> Any: ...


Rows: TypeAlias = str | os.PathLike[str] | Iterable[Mapping[str, Any]] | Frame


class Source:
    """Records, each with the number of the row where the user sees it."""

    def __init__(self, rows: Rows, fields: Fields) -> None:
        self.label = describe(rows)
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

    def _in_file(self, path: Path) -> Records:
        kind = format_of(path)
        if kind in ("json", "jsonl"):
            yield from json_records(path, self._fields)
        elif kind == "parquet":
            yield from enumerate(_parquet_records(path), 1)
        elif kind == "xlsx":
            from doryang.files.formats.workbooks import table_sheet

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

    def _in_memory(self, rows: Any) -> Records:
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
        raise InputError(f"Expected a path, mappings or a data frame, found {shown(rows)}.")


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


def describe(rows: Rows) -> str:
    """What messages and stored runs call this input."""
    if isinstance(rows, str | os.PathLike):
        return os.fsencode(rows).decode(errors="replace")
    if hasattr(type(rows), "columns"):
        return "data frame"
    return getattr(type(rows), "label", "rows")
