"""Writes rows in any format that can be read back. A file appears whole or not at all.

Only JSON and JSONL keep every type of metadata. Elsewhere nested values come back as JSON text,
and in CSV and TSV so do numbers.
"""

import csv
import gzip
import io
import os
import pickle
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import msgspec

from doryang.files.cases import METADATA_PREFIX, case_fields
from doryang.files.cells import as_data
from doryang.files.flattening import continued, escaped, mark_absent_outputs
from doryang.files.limits import MAX_COLUMNS
from doryang.files.streams import format_of
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.folders import make_hidden_folder

if TYPE_CHECKING:
    import polars

_FIELDS = case_fields()
_LOCK_WAIT_SECONDS = 60
_SHEET_ROWS = 1_048_576
_DIGITS_IN_EXCEL = 10**15

Record = dict[str, Any]


def write_rows(rows: Iterable[Mapping[str, Any]], path: Path) -> None:
    """Write the format that the suffix names. A failure leaves an earlier file as it was."""
    kind = format_of(path)
    records = ({name: as_data(value) for name, value in row.items()} for row in rows)
    with replacing_bytes(path) as file:
        if kind == "jsonl":
            file.writelines(msgspec.json.encode(record) + b"\n" for record in records)
        elif kind == "json":
            _write_json(records, file)
        elif kind == "parquet":
            _write_parquet(mark_absent_outputs(list(records)), file)
        elif kind == "xlsx":
            _write_workbook(mark_absent_outputs(list(records)), file, path)
        else:
            _write_separated(records, file, "," if kind == "csv" else "\t")


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as draft:
        draft.write_text(text, encoding="utf-8")


def case_row(case: Case) -> Record:
    """The row that `read_cases` reads as this case. Absent fields have no key."""
    row = {name: value for name in _FIELDS.names if (value := getattr(case, name)) is not None}
    if case.history:
        row["history"] = msgspec.to_builtins(list(case.history))
    else:
        del row["history"]
    if case.contexts is not None:
        row["contexts"] = [
            chunk.text if chunk.id is None else {"id": chunk.id, "text": chunk.text}
            for chunk in case.contexts
        ]
    for name in ("tool_calls", "expected_tool_calls"):
        if name in row:
            row[name] = msgspec.to_builtins(row[name])
    if case.time is not None:
        row["time"] = case.time.isoformat()
    row = {name: list(value) if isinstance(value, tuple) else value for name, value in row.items()}
    for name, value in case.metadata.items():
        row[METADATA_PREFIX + name if _FIELDS.knows(name) else name] = value
    return row


def to_frame(records: list[Record]) -> "polars.DataFrame":
    """Columns of mixed or nested values hold JSON text."""
    import polars

    def column(name: str) -> polars.Series:
        values = [record.get(name) for record in records]
        present = [value for value in values if value is not None]
        kinds = set(map(type, present))
        if kinds == {bool} or (kinds == {int} and max(map(abs, present)) < 2**63):
            return polars.Series(name, values)
        if kinds in (set(), {float}, {int, float}):
            return polars.Series(name, values, polars.Float64, strict=False)
        if kinds == {list} and all(isinstance(item, str) for items in present for item in items):
            return polars.Series(name, values, polars.List(polars.String))
        texts = [v if v is None or isinstance(v, str) else _json(v) for v in values]
        return polars.Series(name, texts, polars.String)

    return polars.DataFrame([column(name) for name in _headers(records)])


def diffable_json(value: Any, levels: int, indent: str) -> str:
    """JSON that is easy to diff: the first `levels` of nesting get a line for each item."""
    if not levels or not value or not isinstance(value, dict | list | tuple):
        return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
    inner = indent + "  "
    if isinstance(value, dict):
        lines = [
            f"{diffable_json(k, 0, '')}: {diffable_json(v, levels - 1, inner)}"
            for k, v in value.items()
        ]
    else:
        lines = [diffable_json(item, levels - 1, inner) for item in value]
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return f"{opening}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{closing}"


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path` only if the block succeeds."""
    target = Path(os.path.realpath(path))  # a link keeps pointing at the new content
    temporary = target.parent / f".{secrets.token_hex(8)}.tmp"
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"{path}: cannot be written: it is not a file. Give a file's name.")
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary.touch()
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        with temporary.open("rb+") as written:  # Or a power cut could leave an empty file.
            os.fsync(written.fileno())
        temporary.replace(target)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            temporary.unlink()


@contextmanager
def replacing_bytes(path: Path) -> Iterator[IO[bytes]]:
    """As `atomic_path`, but open for writing, and packed if the name ends in `.gz`."""
    with (
        atomic_path(path) as temporary,
        temporary.open("wb") as stored,
        _packed(stored) if path.suffix.lower() == ".gz" else nullcontext(stored) as file,
    ):
        yield file


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other writers of this file out, from reading it until it is written."""
    from filelock import FileLock, Timeout

    target = Path(os.path.realpath(path))
    folder = target.with_name(".doryang")
    lock = FileLock(folder / f"{target.name}.lock", timeout=_LOCK_WAIT_SECONDS)
    try:
        make_hidden_folder(folder)
        lock.acquire()
    except Timeout:
        raise InputError(f"{path} is being written by another command. Try again.") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def separated_cell(value: Any, separator: str) -> Any:
    """A value as it is written in CSV or TSV."""
    if isinstance(value, float) and separator != "," and repr(value)[-4:-3] == ".":
        return f"{value}0"  # 1.234 could be read as a thousand and more
    return escaped(value) if isinstance(value, str) else _flat(value)


def _write_json(records: Iterable[Record], file: IO[bytes]) -> None:
    file.write(b"[")
    for index, record in enumerate(records):
        file.write((b",\n" if index else b"\n") + msgspec.json.encode(record))
    file.write(b"\n]\n")


def _write_separated(records: Iterable[Record], file: IO[bytes], separator: str) -> None:
    # Without the byte-order mark, Excel assumes the system's code page.
    text = io.TextIOWrapper(file, "utf-8", newline="")
    text.write("\ufeff")
    writer = csv.writer(text, delimiter=separator)
    # The header is known only after the last row, and the rows may not fit in memory.
    with tempfile.TemporaryFile() as spool:
        shapes: dict[tuple[str, ...], Record] = {}
        count = 0
        for record in records:
            pickle.dump(record, spool)
            shapes.setdefault(tuple(record), dict.fromkeys(record))
            count += 1
        headers = _headers(mark_absent_outputs(list(shapes.values())))
        writer.writerow([separated_cell(name, separator) for name in headers])
        spool.seek(0)
        for _ in range(count):
            record = pickle.load(spool)
            record = shapes[tuple(record)] | record
            writer.writerow([separated_cell(record.get(name), separator) for name in headers])
    text.detach()


def _write_workbook(records: list[Record], file: IO[bytes], path: Path) -> None:
    import xlsxwriter

    def cell(value: Any) -> Any:
        too_long = isinstance(value, int) and abs(value) >= _DIGITS_IN_EXCEL
        return str(value) if too_long else _flat(value)

    records = [continued({name: cell(v) for name, v in record.items()}) for record in records]
    headers = _headers(records)
    if len(records) >= _SHEET_ROWS or len(headers) > MAX_COLUMNS:
        raise InputError(
            f"{path}: a sheet holds {_SHEET_ROWS:,} rows and {MAX_COLUMNS:,} columns at most. "
            "Write .csv or .parquet instead."
        )
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True, "use_zip64": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        bold = book.add_format({"bold": True})
        for column, name in enumerate(headers):
            sheet.write_string(0, column, name, bold)
            for row, record in enumerate(records, 1):
                if isinstance(value := record.get(name), str):
                    sheet.write_string(row, column, value)
                elif value is not None:
                    sheet.write(row, column, value)
    file.write(content.getbuffer())


def _write_parquet(records: list[Record], file: IO[bytes]) -> None:
    content = io.BytesIO()
    to_frame(records).write_parquet(content)
    file.write(content.getbuffer())


def _packed(file: IO[bytes]) -> IO[bytes]:
    return io.BufferedWriter(gzip.GzipFile("", "wb", 6, file, mtime=0))


def _headers(records: list[Record]) -> list[str]:
    return list(dict.fromkeys(name for record in records for name in record))


def _flat(value: Any) -> Any:
    return _json(value) if isinstance(value, list | dict) else value


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()
