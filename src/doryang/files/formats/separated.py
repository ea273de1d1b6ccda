"""CSV and TSV, with whichever separator makes a header appear."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import IO

from doryang.files.cells.values import shown
from doryang.files.formats.flattening import unescaped
from doryang.files.formats.grids import Line, filled, find_header
from doryang.files.formats.streams import lines_of
from doryang.files.headers import Fields
from doryang.files.limits import MAX_COLUMNS, MAX_ROW_CHARACTERS, MAX_TITLE_ROWS, TOO_LONG, TOO_WIDE
from doryang.records.errors import InputError

_SAMPLE_CHARACTERS = 2**17
_LINE_END = re.compile(r"[\r\n]")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_KEPT_AS_TEXT = re.compile(r'="(\d+)"')


def find_separator(text: IO[str], fields: Fields, usual: str) -> tuple[str, bool]:
    """The separator, and whether a space follows it."""
    # The limit is global to the process, so it is raised but never lowered.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    sample = text.read(_SAMPLE_CHARACTERS).splitlines(keepends=True)
    text.seek(0)

    def fit(separator: str) -> tuple[int, int, bool, bool]:
        top: list[Line] = []
        with suppress(csv.Error):
            rows = enumerate(csv.reader(sample, delimiter=separator))
            top += islice(filled(rows), MAX_TITLE_ROWS + 1)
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
                    f"{path}, row {number}: the double quote before {shown(cell)} is not closed "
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
    """A cell between two stray quotes: without them, each of its lines would be a whole row."""
    for index, cell in enumerate(cells):
        # A quote inside was written twice, so its writer knew the rules.
        if '"' in cell or separator not in cell:
            continue
        lines = [line for line in _LINE_END.split(cell) if line]
        counts = [line.count(separator) for line in lines]
        counts[0] += index
        counts[-1] += len(cells) - 1 - index
        if len(lines) > 1 and set(counts) == {width - 1}:
            # In prose a space follows the mark, or it groups digits, or it indents a line.
            as_separator = rf"\S{re.escape(separator)}{' ?' * spaced}\S"
            if re.search(as_separator, _THOUSANDS.sub("", cell)):
                return lines[0]
    return None


def _as_typed(cells: Iterable[str]) -> list[str]:
    """Undo what keeps a spreadsheet from running a cell, or from dropping the zeros of 007."""
    typed = [unescaped(cell) for cell in cells]
    if typed:
        typed[0] = typed[0].removeprefix("\ufeff")
    return [m[1] if c[:1] == "=" and (m := _KEPT_AS_TEXT.fullmatch(c)) else c for c in typed]
