"""Rows of cells, from a sheet or from separated text, as records under their header."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from doryang.files.cells.values import as_text, is_blank, shown
from doryang.files.formats.flattening import continuations
from doryang.files.headers import Fields
from doryang.files.limits import MAX_COLUMNS, MAX_TITLE_ROWS, TOO_WIDE
from doryang.records.errors import InputError

Line = tuple[int, Sequence[Any]]
"""A row's number and its cells."""

_LONGEST_HEADER = 200


def filled(lines: Iterable[Line]) -> Iterator[Line]:
    return (line for line in lines if not all(map(is_blank, line[1])))


def find_header(top: Sequence[Line], fields: Fields) -> tuple[int, int]:
    """The index of the header among the first filled rows, and how many known names it has."""
    widths = [_width(cells) for _, cells in top]
    known = [len({c for c in cells if _is_known(c, fields)}) for _, cells in top]
    for index, width in enumerate(widths):
        # A row as wide as those above it is data that happens to hold a known word.
        as_wide = sum(earlier >= width for earlier in widths[:index])
        if as_wide > _title_rows_as_wide_as_the_header(width, known[index]):
            known[index] = 0
    if not any(known):
        return (widths.index(max(widths)) if top else 0), 0
    # The first row with two known names is the header; one name alone may be a title.
    index = max(range(len(top)), key=lambda i: (min(known[i], 2), widths[i] > 1))
    return index, known[index]


def _title_rows_as_wide_as_the_header(width: int, known: int) -> int:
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


def grid_records(
    lines: Iterable[Line], fields: Fields, label: str
) -> Iterator[tuple[int, dict[str, Any]]]:
    rows = filled(lines)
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


def distinct_names(header: Sequence[Any], fields: Fields) -> list[str]:
    """A repeated field keeps its meaning, so that its columns are checked against each other."""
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
    """Programs add and drop empty cells at the end of a row; anything else is broken quoting."""
    extra = [cell for cell in cells[len(names) :] if not is_blank(cell)]
    fragment = len(cells) < len(names) / 2 and (len(cells) == 1 or len(cells) <= last_known)
    if extra or fragment:
        raise InputError(
            f"{place}: it has {len(cells)} cell{'s' * (len(cells) > 1)} where the header has "
            f"{len(names)}, at {shown((extra or cells)[0])}. Put double quotes around any text "
            "that holds the separator or a line break, and remove notes below the table."
        )
    if lost := next((name for name in names[len(cells) :] if name in needed), None):
        raise InputError(
            f"{place}: it ends before the column '{lost}', with {len(cells)} of {len(names)} "
            "cells. If the file was cut off, copy it again; if the cells are empty, add their "
            "separators."
        )
    return [*cells[: len(names)], *[None] * (len(names) - len(cells))]
