"""Every kind of input as numbered records."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from doryang.files.headers import Fields
from doryang.files.jsons import json_records
from doryang.files.streams import format_of
from doryang.records.errors import InputError


class Frame(Protocol):
    """A pandas, polars or Arrow table, a Hugging Face Dataset or a ragas EvaluationDataset."""

    def __getitem__(self, key: Any, /) -> Any: ...


Rows: TypeAlias = str | os.PathLike[str] | Iterable[Mapping[str, Any]] | Frame


class Source:
    """Records, each with the number of the row where the user sees it."""

    def __init__(self, rows: Rows, fields: Fields) -> None:
        self.label = describe(rows)
        self.decimal_point = True
        self.records = self._read(rows, fields)

    def _read(self, rows: Any, fields: Fields) -> Iterator[tuple[int, Any]]:
        if isinstance(rows, str | os.PathLike):
            format_of(Path(rows))
            yield from json_records(Path(rows), fields)
        elif isinstance(rows, Iterable):
            yield from enumerate(rows, 1)
        else:
            raise InputError("Expected a path, mappings or a data frame.")


def describe(rows: Rows) -> str:
    """What messages and stored runs call this input."""
    if isinstance(rows, str | os.PathLike):
        return os.fsencode(rows).decode(errors="replace")
    return "data frame" if hasattr(rows, "columns") else "rows"
