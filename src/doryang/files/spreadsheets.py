"""Reads CSV, TSV and Excel workbooks: finds the header row, and gives the records below it.

Empty rows, titles above the header and repeated headers are skipped. Text may be separated by
commas, semicolons, tabs or bars.
"""

import csv
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from doryang.files.cells import as_text, is_blank, quoted
from doryang.files.flattening import continuations, without_formula_escape
from doryang.files.headers import Fields
from doryang.files.limits import (
    MAX_COLUMNS,
    MAX_ROW_CHARACTERS,
    MAX_SHEET_CELLS,
    MAX_TITLE_ROWS,
    MB,
    TOO_LONG,
    TOO_WIDE,
)
from doryang.files.streams import check_size, lines_of, open_bytes
from doryang.records.errors import InputError

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

Line = tuple[int, Sequence[Any]]
"""A row's number and its cells."""

_LONGEST_HEADER = 200

_SAMPLE_CHARACTERS = 2**17
_LINE_END = re.compile(r"[\r\n]")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_KEPT_AS_TEXT = re.compile(r'="(\d+)"')

_CELL_ADDRESS = re.compile(rb"""<(?:\w{1,9}:)?c [^<>]{0,99}?\br=["']([A-Z]{1,7})(\d{1,12})""")


def grid_records(
    lines: Iterable[Line], fields: Fields, label: str
) -> Iterator[tuple[int, dict[str, Any]]]:
    rows = filled_lines(lines)
    top = list(islice(rows, MAX_TITLE_ROWS + 1))
    if not top:
        return
    index, _ = find_header(top, fields)
    header = top[index][1]
    if len(header) > MAX_COLUMNS:
        raise InputError(f"{label}: {TOO_WIDE}")
    names = distinct_names(header, fields)
    last_known = max((i for i, name in enumerate(names) if fields.knows(name)), default=0)
    found = fields.layout(names).headers
    needed = {name for field in fields.never_dropped for name in found.get(field, ())}
    continued = continuations(names)
    for number, cells in chain(top[index + 1 :], rows):
        if cells == header and len(header) > 1:  # files joined end to end repeat it
            continue
        if len(cells) != len(names):
            cells = _fitted(cells, names, last_known, needed, f"{label}, row {number}")
        record = dict(zip(names, cells, strict=True))
        for extra, name in continued:
            if (more := record.pop(extra)) not in (None, ""):
                record[name] = f"{record.get(name) or ''}{more}"
        yield number, record


def filled_lines(lines: Iterable[Line]) -> Iterator[Line]:
    return (line for line in lines if not all(map(is_blank, line[1])))


def find_header(top: Sequence[Line], fields: Fields) -> tuple[int, int]:
    """The index of the header among the first filled rows, and how many known names it has."""
    widths = [_width(cells) for _, cells in top]
    known = [len({c for c in cells if _is_known(c, fields)}) for _, cells in top]
    for index, width in enumerate(widths):
        # A row as wide as those above it is data that happens to hold a known word.
        as_wide = sum(earlier >= width for earlier in widths[:index])
        if as_wide > _wide_titles_allowed(width, known[index]):
            known[index] = 0
    if not any(known):
        return (widths.index(max(widths)) if top else 0), 0
    # The first row with two known names is the header; one name alone may be a title.
    index = max(range(len(top)), key=lambda i: (min(known[i], 2), widths[i] > 1))
    return index, known[index]


def _wide_titles_allowed(width: int, known: int) -> int:
    """How many rows above a header may be as wide as it is."""
    if width == 1:
        return 3
    if known < 2:
        return 0
    # Pairs such as "Author | Kim" above two columns, or one row that groups the columns.
    return MAX_TITLE_ROWS if width == 2 else 1


def _width(cells: Sequence[Any]) -> int:
    return sum(not is_blank(cell) for cell in cells)


def _is_known(cell: Any, fields: Fields) -> bool:
    return isinstance(cell, str) and 0 < len(cell) <= _LONGEST_HEADER and fields.knows(cell.strip())


def distinct_names(header: Sequence[Any], fields: Fields) -> list[str]:
    """A distinct name for each column.

    A repeated field only gains spaces. It is still read as that field, so its columns must agree.
    """
    names = []
    seen: Counter[str] = Counter()
    for position, cell in enumerate(header, 1):
        name = f"column {position}" if is_blank(cell) else as_text(cell).strip()
        seen[name] += 1
        if seen[name] > 1:
            name += " " * (seen[name] - 1) if fields.knows(name) else f" ({seen[name]})"
        names.append(name)
    return names


def _fitted(
    cells: Sequence[Any], names: list[str], last_known: int, needed: set[str], place: str
) -> list[Any]:
    """The cells, padded or cut to the header's width. Only empty cells at the end may differ."""
    extra = [cell for cell in cells[len(names) :] if not is_blank(cell)]
    fragment = len(cells) < len(names) / 2 and (len(cells) == 1 or len(cells) <= last_known)
    if extra or fragment:
        raise InputError(
            f"{place}: it has {len(cells)} cell{'s' * (len(cells) > 1)} where the header has "
            f"{len(names)}, at {quoted((extra or cells)[0])}. Put double quotes around any text "
            "that holds the separator or a line break, and remove notes below the table."
        )
    if lost := next((name for name in names[len(cells) :] if name in needed), None):
        raise InputError(
            f"{place}: it ends before the column '{lost}', with {len(cells)} of {len(names)} "
            "cells. If the file was cut off, copy it again; if the cells are empty, add their "
            "separators."
        )
    return [*cells[: len(names)], *[None] * (len(names) - len(cells))]


# CSV and TSV


def find_separator(text: IO[str], fields: Fields, usual: str) -> tuple[str, bool]:
    """The separator that reveals the most known headers, and whether a space follows it."""
    # The limit is global to the process, so it is raised but never lowered.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    sample = text.read(_SAMPLE_CHARACTERS).splitlines(keepends=True)
    text.seek(0)

    def fit(separator: str) -> tuple[int, int, bool, bool]:
        top: list[Line] = []
        with suppress(csv.Error):
            rows = enumerate(csv.reader(sample, delimiter=separator))
            top += islice(filled_lines(rows), MAX_TITLE_ROWS + 1)
        index, known = find_header(top, fields)
        header = top[index][1] if top else []
        spaced = len(header) > 1 and all(cell[:1] == " " for cell in header[1:])
        return known, len(header) if known or not index else 0, separator == usual, spaced

    fits = {separator: fit(separator) for separator in ",;\t|"}
    best = max(fits, key=fits.__getitem__)
    return best, fits[best][-1]


def separated_lines(text: IO[str], path: Path, separator: str, spaced: bool) -> Iterator[Line]:
    number = width = lines_read = 0
    lines = lines_of(text, path)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=True)
    try:
        for number, cells in enumerate(reader, 1):
            if len(cells) > MAX_COLUMNS:
                raise InputError(f"{path}, row {number}: {TOO_WIDE}")
            several_lines, lines_read = reader.line_num > lines_read + 1, reader.line_num
            if several_lines and (cell := _swallowed_rows(cells, width, separator, spaced)):
                raise InputError(
                    f"{path}, row {number}: the double quote before {quoted(cell)} is not closed "
                    f"until line {lines_read}, and what lies between looks like rows. If the quote "
                    'is part of the text, write it twice, inside quotes: "27"" screen". '
                    "If this really is one cell, save the file as JSONL or xlsx."
                )
            width = max(width, len(cells))
            yield number, _as_typed(cells)
    except csv.Error as error:
        problem = (
            "a double quote is not closed, or text follows it. Put the whole cell in double "
            'quotes, and write each quote inside it twice: "say ""hello"" first".'
        )
        raise InputError(
            f"{path}, row {number + 1}: {TOO_LONG if 'limit' in str(error) else problem}"
        ) from None


def _swallowed_rows(cells: list[str], width: int, separator: str, spaced: bool) -> str | None:
    """The first line of a cell that two stray quotes made out of several whole rows, if any."""
    for index, cell in enumerate(cells):
        # A quote inside the cell was escaped, so the quotes around it are deliberate.
        if '"' in cell or separator not in cell:
            continue
        lines = [line for line in _LINE_END.split(cell) if line]
        counts = [line.count(separator) for line in lines]
        counts[0] += index
        counts[-1] += len(cells) - 1 - index
        if len(lines) > 1 and set(counts) == {width - 1}:
            # In prose, the separator has a space beside it or groups a number's digits.
            as_separator = rf"\S{re.escape(separator)}{' ?' * spaced}\S"
            if re.search(as_separator, _THOUSANDS.sub("", cell)):
                return lines[0]
    return None


def _as_typed(cells: Iterable[str]) -> list[str]:
    """Undo what keeps a spreadsheet from running a cell, or from dropping the zeros of 007."""
    typed = [without_formula_escape(cell) for cell in cells]
    if typed:
        typed[0] = typed[0].removeprefix("\ufeff")
    return [m[1] if c[:1] == "=" and (m := _KEPT_AS_TEXT.fullmatch(c)) else c for c in typed]


# Workbooks


def table_sheet(path: Path, fields: Fields) -> tuple[str, Iterator[Line]]:
    """The one visible sheet with known headers: what messages call it, and its rows."""
    import zipfile

    import python_calamine as calamine

    with open_bytes(path) as file:
        content = io.BytesIO(file.read())
    try:
        _check_extent(content, path)
        content.seek(0)
        book = calamine.CalamineWorkbook.from_filelike(content)
        sheets = [
            book.get_sheet_by_name(sheet.name, load_merged_cells=True)
            for sheet in book.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible
            and sheet.typ == calamine.SheetTypeEnum.WorkSheet
        ]
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
    ) as error:
        raise InputError(
            f"{path}: cannot be read as a workbook ({error}). Save it as .xlsx, with no password."
        ) from None
    known = {}
    for sheet in sheets:
        top = (
            list(islice(filled_lines(_sheet_lines(sheet)), MAX_TITLE_ROWS + 1))
            if sheet.height
            else []
        )
        index, count = find_header(top, fields)
        if top[index + 1 :]:
            known[sheet] = count
    if not known:
        return str(path), iter(())
    best = max(known, key=known.__getitem__)
    # A sheet of notes may well have one word in common with the table.
    tables = [repr(s.name) for s, count in known.items() if count >= (min(known[best], 2) or 1)]
    if len(tables) > 1:
        raise InputError(
            f"{path}: sheets {' and '.join(tables)} each hold a table. "
            "Join them, or hide all but one."
        )
    return (f"{path}, sheet '{best.name}'" if len(sheets) > 1 else str(path)), _sheet_lines(best)


def _check_extent(content: io.BytesIO, path: Path) -> None:
    """A sheet is loaded as one rectangle, so a single far-off cell could fill the memory."""
    import zipfile

    with zipfile.ZipFile(content) as archive:
        check_size(path, sum(part.file_size for part in archive.infolist()))
        for name in archive.namelist():
            if "sheet" not in name.lower():
                continue
            columns, rows, tail = {b"A"}, 0, b""
            with archive.open(name) as part:
                for block in iter(partial(part.read, MB), b""):
                    addresses = _CELL_ADDRESS.findall(tail + block)
                    columns.update(column for column, _ in addresses)
                    rows = max([rows, *(int(row) for _, row in addresses)])
                    tail = block[-128:]
            last = max(columns, key=lambda letters: (len(letters), letters))
            width = sum((letter - 64) * 26**place for place, letter in enumerate(last[::-1]))
            if rows * width > MAX_SHEET_CELLS:
                raise InputError(
                    f"{path}: a sheet reaches to {last.decode()}{rows}, which is more than "
                    f"{MAX_SHEET_CELLS:,} cells. Delete stray cells, or save the table as CSV."
                )


def _sheet_lines(sheet: "CalamineSheet") -> Iterator[Line]:
    """A value merged down several rows, as a segment often is, belongs to each of them."""
    import python_calamine as calamine

    merged = {start: end[0] for start, end in sheet.merged_cell_ranges if end[0] > start[0]}
    left = sheet.start[1] if sheet.start else 0
    carried: dict[int, tuple[int, Any]] = {}
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for row, stored in enumerate(rows):
        cells = [cell.value if isinstance(cell, calamine.CellError) else cell for cell in stored]
        has_own = any(cell != "" for cell in cells)
        for column, cell in enumerate(cells if merged else ()):
            if (row, left + column) in merged:
                carried[column] = merged[row, left + column], cell
            elif has_own and column in carried and row <= carried[column][0]:
                cells[column] = carried[column][1]
        yield row + 1, cells
