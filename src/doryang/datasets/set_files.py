"""A case set on disk: a plain file of cases, with its manifest beside it.

People edit these files and commit them. So a write changes only the cells that it must, and
replaces both files or neither. Parquet, and JSON that is not a list of rows, are written whole.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from doryang.datasets.records import FORMAT, CaseSet, Manifest
from doryang.files import (
    Edit,
    EditableFile,
    Record,
    as_case_rows,
    atomic_path,
    case_fields,
    case_row,
    diffable_json,
    format_of,
    read_cases,
)
from doryang.records.cases import Case
from doryang.records.errors import InputError

# How many levels of each part get lines of their own.
_SPREAD = {"recipe": 1, "traffic": 2, "history": 1, "retired": 1, "snapshot": 2}


def read_set(path: Path, columns: Mapping[str, str] | None = None) -> CaseSet:
    """Any file of cases. `columns` maps a field to its header, as `project.columns()` does."""
    manifest = read_manifest(path) or Manifest()
    return CaseSet(tuple(read_cases(path, columns)), manifest, dict(columns or {}))


def write_set(case_set: CaseSet, path: Path) -> None:
    """Replace both files or neither. Rows and cells that did not change stay byte for byte."""
    check_set_format(path)
    if not case_set.cases:
        raise InputError(f"{path}: the set would be left without cases.")
    read_manifest(path)  # one of a newer format must not be replaced
    files, editor = _SetPaths(path), _Editor(case_set, path)
    parts = msgspec.to_builtins(case_set.manifest).items()
    lines = (
        f'  "{name}": {diffable_json(part, _SPREAD.get(name, 0), "  ")}' for name, part in parts
    )
    try:
        files.clean_up()
        editor.write(files.staged)
        with atomic_path(files.pending) as draft:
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
        with suppress(OSError):  # readers find the right manifest even so
            files.clean_up()


def remove_set(path: Path) -> None:
    files = _SetPaths(path)
    try:
        files.clean_up()
        files.cases.unlink()
        files.manifest.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be removed: {error.strerror}.") from None


def check_set_format(path: Path) -> None:
    """Refuse a file format in which a set cannot be written safely."""
    if format_of(path) == "xlsx":
        raise InputError(
            f"{path}: a set is not written to a workbook, whose other sheets and formatting "
            "would be lost. Keep the cases in a .jsonl or .csv file."
        )


def manifest_path(path: Path) -> Path:
    """`cases.jsonl.manifest.json`: with the suffix, since `cases.csv` may be another set."""
    return path.with_name(f"{path.name}.manifest.json")


def read_manifest(path: Path) -> Manifest | None:
    """The manifest of the cases at `path`, if they have one."""
    source = _SetPaths(path).current_manifest if path.is_file() else None
    if source is None or not source.exists():
        return None
    try:
        content = source.read_text(encoding="utf-8-sig")
        if (version := msgspec.json.decode(content, type=_ManifestFormat).format) > FORMAT:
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


def manifest_questions(path: Path) -> Iterator[tuple[int, str]]:
    """Each question of the snapshot and of the retired cases, with its line in the manifest."""
    with manifest_path(path).open(encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            for quoted in re.findall(r'"question":\s*("(?:[^"\\]|\\.)*")', line):
                yield number, msgspec.json.decode(quoted, type=str)


class _ManifestFormat(msgspec.Struct):
    format: int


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


class _SetPaths:
    """A set's two files, and the drafts that make writing them atomic.

    A write stages the cases, then writes the pending manifest, then moves the cases into place,
    which commits it. So a pending manifest is the true one exactly when no staged cases exist.
    """

    def __init__(self, path: Path) -> None:
        self.cases = Path(os.path.realpath(path))
        self.manifest = manifest_path(self.cases)
        self.staged = self.cases.with_name(f".staged.{self.cases.name}")
        self.pending = self.cases.with_name(f"{self.manifest.name}.pending")

    @property
    def current_manifest(self) -> Path:
        return self.pending if self.pending.exists() and not self.staged.exists() else self.manifest

    def clean_up(self) -> None:
        """Finish a write that was committed, or discard one that was not."""
        if self.current_manifest == self.pending:
            self.pending.replace(self.manifest)
        self.pending.unlink(missing_ok=True)
        self.staged.unlink(missing_ok=True)


class _Editor:
    """Writes a set with the fewest changes to its file's rows."""

    def __init__(self, case_set: CaseSet, path: Path) -> None:
        self._set, self._path = case_set, path
        self._fields = fields = case_fields(case_set.columns)
        self._file = EditableFile(path, fields)
        records = self._file.records
        # A row that holds a whole conversation is read as one case for each turn.
        places = [at for at, row in enumerate(records) for _ in as_case_rows(row, fields)]
        cases = read_cases(path, case_set.columns) if records else []
        self._written = {case.id: (case, at) for case, at in zip(cases, places, strict=True)}
        self._turns = Counter(places)
        every_header = dict.fromkeys(header for row in records for header in row)
        self._usual = {field: [header] for field, header in fields.chosen.items() if header}
        self._usual |= {f: found[:1] for f, found in fields.layout(every_header).headers.items()}

    def write(self, to: Path) -> None:
        self._file.write(self._edits(set()), to)
        # An id that a row does not state follows from its question and from the rows above it.
        pairs = zip(self._set.cases, read_cases(to, self._set.columns), strict=True)
        if moved := {case.id for case, read in pairs if case.id != read.id}:
            self._file.write(self._edits(moved), to)

    def _edits(self, state_ids: set[str]) -> list[Edit]:
        edits = [self._edit(case, case.id in state_ids) for case in self._set.cases]
        same = Counter(edit.row for edit in edits if not edit.cells)
        for row in (edit.row for edit in edits if edit.row is not None):
            if same[row] < self._turns[row] > 1:
                raise InputError(
                    f"{self._path}: row {row + 1} holds a whole conversation, so one of its turns "
                    "cannot be changed. Give each turn a row of its own, with its `history`."
                )
        return [
            edit
            for at, edit in enumerate(edits)
            if edit.row is None or not at or edit.row != edits[at - 1].row
        ]

    def _edit(self, case: Case, state_id: bool) -> Edit:
        earlier, place = self._written.get(case.id, (None, None))
        row = {} if place is None else self._file.records[place]
        old, new = _compact_row(earlier) if earlier else {}, _compact_row(case)
        if state_id:
            old.pop("id", None)
        headers = self._usual | self._fields.layout(row).headers
        cells = {
            header: new.get(name)
            for name in new | old
            if old.get(name) != new.get(name) and self._fields.chosen.get(name) != ""
            for header in headers.get(name) or [_own_header(name, row)]
        }
        return Edit(place, cells)


def _own_header(name: str, row: Record) -> str:
    bare = name.removeprefix("metadata.")
    return bare if bare in row and name not in row and bare not in Case.__struct_fields__ else name


def _compact_row(case: Case) -> Record:
    row = case_row(case)
    if case.relevant_ids and set(case.relevant_ids.values()) == {1}:
        row["relevant_ids"] = list(case.relevant_ids)
    return row
