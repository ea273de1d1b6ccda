"""The one sheet of an Excel workbook that holds the table."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import python_calamine as calamine

from doryang.files.formats.grids import Line, filled, find_header
from doryang.files.formats.streams import open_bytes
from doryang.files.headers import Fields
from doryang.files.limits import MAX_SHEET_CELLS, MAX_TITLE_ROWS, MB, check_size
from doryang.records.errors import InputError

_CELL_ADDRESS = re.compile(rb"""<(?:\w{1,9}:)?c [^<>]{0,99}?\br=["']([A-Z]{1,7})(\d{1,12})""")


def table_sheet(path: Path, fields: Fields) -> tuple[str, Iterator[Line]]:
    """What messages call the sheet, and its rows."""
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
        top = list(islice(filled(_lines(sheet)), MAX_TITLE_ROWS + 1)) if sheet.height else []
        index, count = find_header(top, fields)
        if top[index + 1 :]:
            known[sheet] = count
    if not known:
        return str(path), iter(())
    best = max(known, key=known.__getitem__)
    # A sheet of notes may well have one word in common with the table.
    rivals = [repr(s.name) for s, count in known.items() if count >= (min(known[best], 2) or 1)]
    if len(rivals) > 1:
        raise InputError(
            f"{path}: sheets {' and '.join(rivals)} each hold a table. "
            "Join them, or hide all but one."
        )
    return (f"{path}, sheet '{best.name}'" if len(sheets) > 1 else str(path)), _lines(best)


def _check_extent(content: io.BytesIO, path: Path) -> None:
    """A sheet is loaded as one rectangle, so a single far-off cell could fill the memory."""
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


def _lines(sheet: calamine.CalamineSheet) -> Iterator[Line]:
    """A value merged down several rows, as a segment often is, belongs to each of them."""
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
