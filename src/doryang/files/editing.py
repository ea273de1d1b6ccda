"""Changes some rows of a user's file, and leaves every other byte as it was, so diffs stay small.

The text is cut into rows (`_FileText`). Only edited and new rows are written anew, in the style of
the others (`_JsonStyle`, `_SeparatedStyle`).
"""

import csv
import io
import json
import re
from codecs import BOM_UTF16_BE
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from doryang.files.cells import LENIENT, as_data, is_blank
from doryang.files.flattening import ABSENT, continuations, without_absent
from doryang.files.headers import Fields
from doryang.files.limits import MAX_TITLE_ROWS
from doryang.files.spreadsheets import (
    distinct_names,
    filled_lines,
    find_header,
    find_separator,
    separated_lines,
)
from doryang.files.streams import encoding_of, format_of, open_bytes, open_text
from doryang.files.tables import RecordSource
from doryang.files.writing import Record, replacing_bytes, separated_cell, write_rows
from doryang.records.cases import OUTPUT_FIELDS

_NEWLINE = re.compile(r"\r\n?|\n")
_BETWEEN_VALUES = re.compile(r"[\s\ufeff,:]*")
_ROW_END = re.compile(r"(?:\s*,)?[ \t]*(?:\r\n?|\n)?")


class Edit(NamedTuple):
    """One row of the edited file."""

    row: int | None
    """Its place in `EditableFile.records`, or `None` for a new row."""
    cells: Record
    """The cells to set. `None` removes one."""


class EditableFile:
    """The rows of a file, which may not exist yet.

    A workbook, Parquet, and JSON that holds columns cannot be edited in place and are written anew.
    """

    def __init__(self, path: Path, fields: Fields) -> None:
        self._path, self._fields = path, fields
        self._read = list(RecordSource(path, fields).records) if path.exists() else []
        self._filled = [at for at, (_, cells) in enumerate(self._read) if _has_content(cells)]
        self.records = [without_absent({ABSENT: ""} | self._read[at][1]) for at in self._filled]

    def write(self, edits: Sequence[Edit], to: Path) -> None:
        """Write the edited file to `to`. A row that no edit names is left out."""
        kind, found = format_of(self._path), None
        if self.records and kind in ("json", "jsonl", "csv", "tsv"):
            with open_text(self._path) as file:
                text, encoding = file.read(), file.encoding
            if kind.startswith("json"):
                found = self._as_json(text)
            else:
                edits = self._noting_absent(edits)
                found = self._as_separated(text, "," if kind == "csv" else "\t", edits)
        if found is None:
            write_rows(map(self._merged, edits), to)
            return
        content = self._encoded(found.joined(edits), encoding)
        with replacing_bytes(to) as edited:
            edited.write(content)

    def _encoded(self, text: str, encoding: str) -> bytes:
        """In the file's own encoding if the text reads back from that, and otherwise in UTF-8."""
        with open_bytes(self._path) as file:
            original = file.read()
        if original.startswith(BOM_UTF16_BE):  # Python's "utf-16" would swap the bytes.
            return BOM_UTF16_BE + text.encode("utf-16-be")
        if not original.isascii() or b"\0" in original:
            with suppress(UnicodeError):
                kept = text.encode(encoding)
                if kept.decode(encoding_of(io.BytesIO(kept)) or "ascii") == text:
                    return kept
        # Excel reads text beyond ASCII as UTF-8 only after a byte-order mark.
        needs_mark = not text.isascii() and not format_of(self._path).startswith("json")
        return text.encode("utf-8-sig" if needs_mark else "utf-8")

    def _merged(self, edit: Edit) -> Record:
        record = ({} if edit.row is None else self.records[edit.row]) | edit.cells
        return {n: cell for n, cell in record.items() if cell is not None or n not in edit.cells}

    def _as_json(self, text: str) -> "_FileText | None":
        """The text cut into rows, or None if its rows are not objects of their own."""
        values = _json_values(text, 0)
        lists = values
        if len(values) == 1 and isinstance(values[0].value, dict):
            lists = _json_values(text, values[0].start + 1)
        items = (_json_values(text, v.start + 1) for v in lists if isinstance(v.value, list))
        found = next((each for each in (values, *items) if self._are_the_rows(each)), None)
        if found is None:
            return None
        rows, position = [], 0
        for value in (found[at] for at in self._filled):
            start = position + len(text[position : value.start].rstrip(" \t"))
            end = _skip(_ROW_END, text, value.end)
            rows.append(
                _RowText(text[position:start], text[start : value.end], text[value.end : end])
            )
            position = end
        newline, last = _newline(text), rows[-1]
        edited = _JsonStyle(text, last.text).edited
        if found is values and _NEWLINE.search(last.end):
            rest = text[position:]
            closing = _NEWLINE.split(rest)[-1]
            return _FileText(rows, rest.removesuffix(closing), closing, newline, edited)
        rows[-1] = last._replace(end="")
        usual = newline
        if found is not values:
            usual = rows[0].end or "," + newline * bool(_NEWLINE.match(last.before[-1:]))
        return _FileText(rows, "", last.end + text[position:], usual, edited)

    def _are_the_rows(self, values: list["_JsonValue"]) -> bool:
        """Whether these values are the file's rows. `as_data` lets NaN equal itself."""
        rows = [cells for _, cells in self._read]
        return len(values) == len(rows) and all(
            each.value == row or as_data(each.value) == as_data(row)
            for each, row in zip(values, rows, strict=True)
        )

    def _noting_absent(self, edits: Sequence[Edit]) -> list[Edit]:
        """Mark the outputs that a new row lacks. A blank would be read as a failure."""
        headers = self._fields.layout(self._read[0][1]).headers
        outputs = [name for field in OUTPUT_FIELDS for name in headers.get(field, ())]
        return [
            Edit(None, cells | {ABSENT: " ".join(absent)})
            if row is None and (absent := [name for name in outputs if name not in cells])
            else Edit(row, cells)
            for row, cells in edits
        ]

    def _as_separated(self, text: str, usual: str, edits: Sequence[Edit]) -> "_FileText":
        stream = io.StringIO(text, newline="")
        separator, spaced = find_separator(stream, self._fields, usual)
        lines, ends = [], [0]
        for line in separated_lines(stream, self._path, separator, spaced):
            lines.append(line)
            ends.append(stream.tell())
        top = list(islice(filled_lines(lines), MAX_TITLE_ROWS + 1))
        header = top[find_header(top, self._fields)[0]][1]
        names = distinct_names(header, self._fields)
        wanted = (name for _, cells in edits for name, cell in cells.items() if cell is not None)
        added = [name for name in dict.fromkeys(wanted) if name not in names]
        style = _SeparatedStyle(names + added, separator, spaced)
        numbers = {self._read[at][0] for at in self._filled}
        rows, before = [], ""
        for (number, cells), (start, stop) in zip(lines, pairwise(ends), strict=True):
            own = text[start:stop].rstrip("\r\n")
            end = text[start + len(own) : stop]
            if added and (number in numbers or cells == header):
                own = style.edited(own, {} if number in numbers else {name: name for name in added})
            if number in numbers:
                rows.append(_RowText(before, own, end))
            before = "" if number in numbers else before + own + end
        newline = _newline(rows[0].end + text)
        closing = _NEWLINE.split(before)[-1]
        return _FileText(rows, before.removesuffix(closing), closing, newline, style.edited)


class _RowText(NamedTuple):
    before: str
    """Blank lines, titles and headers, which stay even if the row goes."""
    text: str
    end: str
    """The line ending, after the comma in a JSON list."""


class _FileText(NamedTuple):
    rows: list[_RowText]
    after: str
    """Blank lines at the end. New rows go below them."""
    closing: str
    """What ends the file, such as a list's bracket. New rows go above it."""
    usual_end: str
    edited: Callable[[str | None, Record], str]
    """A row's text, or a new row's, with these cells."""

    def joined(self, edits: Sequence[Edit]) -> str:
        """The edited file. New rows at the end go below all other text, except `closing`."""
        others = [*(row.before for row in self.rows), self.after]
        last = max((at for at, edit in enumerate(edits) if edit.row is not None), default=-1)
        parts, done, end = [], 0, ""
        for at, (place, cells) in enumerate(edits):
            if place is None:
                text, end = self.edited(None, cells), self.usual_end
                upto = len(others) if at > last else max(done, 1)
            else:
                row, upto = self.rows[place], max(done, place + 1)
                text = self.edited(row.text, cells) if cells else row.text
                end = row.end or self.usual_end
            parts += [*others[done:upto], text, end]
            done = upto
        if not self.rows[-1].end:
            parts.pop()
        return "".join([*parts, *others[done:], self.closing])


class _JsonStyle:
    """New text is spaced and escaped like the text around it."""

    def __init__(self, text: str, example: str) -> None:
        self._example = example
        self._escapes = text.isascii() and "\\u" in text

    def edited(self, row: str | None, cells: Record) -> str:
        text = row or self._example
        parts = _json_values(text, text.index("{") + 1)
        opening, closing = text[: parts[0].start], text[parts[-1].end :]
        colon = text[parts[0].end : parts[1].start]
        inner = (", ", ": ") if " " in colon else (",", ":")
        commas = [text[a.end : b.start] for a, b in zip(parts[1::2], parts[2::2], strict=False)]
        comma = commas[0] if commas else inner[0]

        def written(value: Any) -> str:
            return json.dumps(as_data(value), ensure_ascii=self._escapes, separators=inner)

        def members() -> Iterator[tuple[str, str]]:
            present = list(zip([comma, *commas], parts[::2], parts[1::2], strict=True))
            for before, key, value in present if row else ():
                if key.value not in cells:
                    yield before, text[key.start : value.end]
                elif cells[key.value] is not None:
                    yield before, text[key.start : value.start] + written(cells[key.value])
            known = {key.value for key in parts[::2] if row}
            for name, cell in cells.items():
                if name not in known and cell is not None:
                    yield comma, written(name) + colon + written(cell)

        body = [part for member in members() for part in member][1:]
        return "".join([opening, *body, closing])


class _SeparatedStyle:
    def __init__(self, names: list[str], separator: str, spaced: bool) -> None:
        self._names, self._separator, self._space = names, separator, " " * spaced
        mark = re.escape(separator)
        self._cell = re.compile(rf'({" *" * spaced}"(?:[^"]|"")*+"|[^{mark}]*){mark}')

    def edited(self, row: str | None, cells: Record) -> str:
        """The row with these cells set. A row shorter than the header is padded."""
        texts = self._cell.findall((row or "") + self._separator)
        texts += [""] * (len(self._names) - len(texts))
        emptied = {extra: None for extra, name in continuations(self._names) if name in cells}
        cells = emptied | cells
        for at, name in enumerate(self._names):
            if name in cells:
                texts[at] = self._space * bool(at) + self._written(cells[name])
        return self._separator.join(texts)

    def _written(self, value: Any) -> str:
        if value is None:
            return ""
        line = io.StringIO()
        cell = separated_cell(as_data(value), self._separator)
        csv.writer(line, delimiter=self._separator).writerow([cell])
        return line.getvalue().removesuffix("\r\n")


class _JsonValue(NamedTuple):
    start: int
    end: int
    value: Any


def _json_values(text: str, at: int) -> list[_JsonValue]:
    """The JSON values from `at` to the closing bracket. In an object, keys and values alternate."""
    found = []
    while (at := _skip(_BETWEEN_VALUES, text, at)) < len(text) and text[at] not in "]}":
        value, end = LENIENT.raw_decode(text, at)
        found.append(_JsonValue(at, end, value))
        at = end
    return found


def _has_content(cells: Record) -> bool:
    return not all(map(is_blank, without_absent({ABSENT: ""} | cells).values()))


def _newline(text: str) -> str:
    return found[0] if (found := _NEWLINE.search(text)) else "\n"


def _skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    return found.end() if (found := pattern.match(text, at)) else at
