"""What writing adds so that a row survives in a flat table, and how reading takes it away again.

A spreadsheet runs text that looks like a formula, Excel limits the length of a cell, and no table
can tell a missing output from a blank one.
"""

import re
from collections.abc import Mapping
from typing import Any

from doryang.files.cells import is_blank
from doryang.records.cases import OUTPUT_FIELDS

ABSENT = "absent_fields"
"""The column that names the outputs which a row lacks."""
_FORMULA = re.compile(r"'*+[\t\r]|['\s]*+[=+\-@＝＋－＠]")
_CONTINUATION = re.compile(r"(.+) \(continued (\d{1,5})\)", re.DOTALL)
_CELL_UNITS = 32_767


def escaped(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running a CSV cell as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def without_formula_escape(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text, 1) else text


def continued(record: dict[str, Any]) -> dict[str, Any]:
    """Text beyond what an Excel cell holds goes on in `NAME (continued 1)` and so forth."""
    cells = {}
    for name, value in record.items():
        cells[name] = value
        if isinstance(value, str) and len(value) > _CELL_UNITS // 2:
            # Excel counts an emoji as two characters.
            size = _CELL_UNITS if max(value) <= "\uffff" else _CELL_UNITS // 2
            for part, start in enumerate(range(0, len(value), size)):
                cells[f"{name} (continued {part})" if part else name] = value[start : start + size]
    return cells


def continuations(headers: list[str]) -> list[tuple[str, str]]:
    """Each continuation column with the column that it continues, in the order of joining."""
    present = set(headers)
    found = [m for m in map(_CONTINUATION.fullmatch, headers) if m and m[1] in present]
    return [(match[0], match[1]) for match in sorted(found, key=lambda match: int(match[2]))]


def mark_absent_outputs(records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Mark the rows that lack an output which others have. A blank would be read as a failure."""
    columns = [field for field in OUTPUT_FIELDS if any(field in record for record in records)]
    for record in records:
        if absent := [field for field in columns if field not in record]:
            record[ABSENT] = " ".join(absent)
    return records


def without_absent(record: Mapping[str, Any]) -> dict[str, Any]:
    """The record without the outputs that it marks as absent, unless they were filled in since."""
    absent = str(record[ABSENT]).split()
    return {
        name: value
        for name, value in record.items()
        if name != ABSENT and not (name in absent and is_blank(value))
    }
