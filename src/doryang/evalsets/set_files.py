"""A case set on disk: a plain file of cases, and its manifest beside it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from doryang.files.cases import case_fields, read_cases
from doryang.files.cells.values import is_blank
from doryang.files.formats.flattening import ABSENT, without_absent
from doryang.files.formats.streams import format_of
from doryang.files.sources import Source
from doryang.files.spreading import spread
from doryang.files.writing import Record, case_row, replacing, write_rows
from doryang.records.cases import Case
from doryang.records.casesets import FORMAT, CaseSet, Manifest
from doryang.records.errors import InputError

# How many levels of each part get lines of their own.
_SPREAD = {"recipe": 1, "traffic": 2, "history": 1, "retired": 1, "snapshot": 2}


class _Header(msgspec.Struct):
    format: int


class _Files:
    """Moving the staged cases into place is the one step that commits a write.

    The pending manifest is written after the staged cases and moved after them, so it is the
    true manifest exactly when it stands alone.
    """

    def __init__(self, path: Path) -> None:
        self.cases = Path(os.path.realpath(path))
        self.manifest = manifest_path(self.cases)
        self.staged = self.cases.with_name(f".staged.{self.cases.name}")
        self.pending = self.cases.with_name(f"{self.manifest.name}.pending")

    @property
    def current_manifest(self) -> Path:
        return self.pending if self.pending.exists() and not self.staged.exists() else self.manifest

    def settle(self) -> None:
        if self.current_manifest == self.pending:
            self.pending.replace(self.manifest)
        self.pending.unlink(missing_ok=True)
        self.staged.unlink(missing_ok=True)


def manifest_path(path: Path) -> Path:
    """`cases.jsonl.manifest.json`: with the suffix, since `cases.csv` may be another set."""
    return path.with_name(f"{path.name}.manifest.json")


def read_manifest(path: Path) -> Manifest | None:
    """The manifest of the cases at `path`, if they have one."""
    source = _Files(path).current_manifest if path.is_file() else None
    if source is None or not source.exists():
        return None
    try:
        content = source.read_text(encoding="utf-8-sig")
        if (version := msgspec.json.decode(content, type=_Header).format) > FORMAT:
            raise InputError(f"{source} has format {version}. Upgrade Doryang to read it.")
        manifest = msgspec.json.decode(content, type=Manifest)
        if key := next(_unknown_keys(msgspec.json.decode(content), manifest, ""), None):
            raise InputError(
                f"{source} has the unknown key '{key}', which the next write would erase. "
                "Upgrade Doryang if a later version wrote it, or else remove the key."
            )
        return manifest
    except OSError as error:
        raise InputError(f"{source}: cannot be read: {error.strerror}.") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(
            f"{source} is damaged: {error}. Restore it from version control."
        ) from None


def _unknown_keys(written: Any, read: object, place: str) -> Iterator[str]:
    if isinstance(read, msgspec.Struct):
        for key, part in written.items():
            if key in read.__struct_fields__:
                yield from _unknown_keys(part, getattr(read, key), f"{place}{key}.")
            else:
                yield place + key
    elif isinstance(read, tuple):
        for at, (part, item) in enumerate(zip(written, read, strict=True)):
            yield from _unknown_keys(part, item, f"{place}{at}.")


def read_set(path: Path, columns: Mapping[str, str] | None = None) -> CaseSet:
    """Any file of cases. `columns` maps a field to its header, as `project.columns()` does."""
    manifest = read_manifest(path) or Manifest()
    return CaseSet(tuple(read_cases(path, columns)), manifest, dict(columns or {}))


def check_format(path: Path) -> None:
    if format_of(path) == "xlsx":
        raise InputError(
            f"{path}: a set is not written to a workbook, whose other sheets and formatting "
            "would be lost. Keep the cases in a .jsonl or .csv file."
        )


def remove_set(path: Path) -> None:
    files = _Files(path)
    try:
        files.settle()
        files.cases.unlink()
        files.manifest.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be removed: {error.strerror}.") from None


def write_set(case_set: CaseSet, path: Path) -> None:
    """Replace both files or neither. Cells that did not change stay as their author wrote them."""
    check_format(path)
    if not case_set.cases:
        raise InputError(f"{path}: the set would be left without cases.")
    read_manifest(path)  # one of a newer format must not be replaced
    files, rows = _Files(path), list(_rows(case_set, path))
    parts = msgspec.to_builtins(case_set.manifest).items()
    lines = (f'  "{name}": {spread(part, _SPREAD.get(name, 0), "  ")}' for name, part in parts)
    try:
        files.settle()
        write_rows(rows, files.staged)
        with replacing(files.pending) as draft:
            draft.write_bytes(("{\n" + ",\n".join(lines) + "\n}\n").encode())
        for new, old in ((files.staged, files.cases), (files.pending, files.manifest)):
            if old.exists():
                new.chmod(old.stat().st_mode)
        files.staged.replace(files.cases)
    except InputError as error:  # It names the staged file, which the user does not know.
        raise InputError(str(error).replace(files.staged.name, files.cases.name)) from None
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}.") from None
    finally:
        with suppress(OSError):  # readers find the right manifest all the same
            files.settle()


def _rows(case_set: CaseSet, path: Path) -> Iterator[Record]:
    fields = case_fields(case_set.columns)
    written: dict[str, tuple[Case, Record]] = {}
    if path.exists():
        cells = (without_absent({ABSENT: ""} | row) for _, row in Source(path, fields).records)
        filled = [row for row in cells if not all(map(is_blank, row.values()))]
        pairs = zip(read_cases(path, case_set.columns), filled, strict=True)
        written = {case.id: (case, row) for case, row in pairs}
    every_header = dict.fromkeys(header for _, row in written.values() for header in row)
    usual = {field: [header] for field, header in fields.chosen.items() if header}
    usual |= fields.layout(every_header).headers
    for case in case_set.cases:
        earlier, row = written.get(case.id, (None, {}))
        old, new = _tidy_row(earlier) if earlier else {}, _tidy_row(case)
        headers = usual | fields.layout(row).headers
        if fields.chosen.get("id") != "" and is_blank(row.get(id := headers.get("id", ["id"])[0])):
            row = {id: case.id} | row | {id: case.id}
        for name in new | old:
            if old.get(name) == new.get(name) or fields.chosen.get(name) == "":
                continue
            for header in headers.get(name) or [_own_header(name, row)]:
                if name in new:
                    row[header] = new[name]
                else:
                    row.pop(header, None)
        yield row


def _own_header(name: str, row: Record) -> str:
    bare = name.removeprefix("metadata.")
    return bare if bare in row and name not in row and bare not in Case.__struct_fields__ else name


def _tidy_row(case: Case) -> Record:
    row = case_row(case)
    if case.relevant_ids and set(case.relevant_ids.values()) == {1}:
        row["relevant_ids"] = list(case.relevant_ids)
    return row
