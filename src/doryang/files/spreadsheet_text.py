"""How text survives a spreadsheet, each way with its inverse."""

import re
from typing import Any

_FORMULA = re.compile(r"'*+[\t\r]|['\s]*+[=+\-@＝＋－＠]")
_CONTINUATION = re.compile(r"(.+) \(continued (\d{1,5})\)", re.DOTALL)
_CELL_UNITS = 32_767


def escaped(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running a CSV cell as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescaped(text: str) -> str:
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
    found = [m for m in map(_CONTINUATION.fullmatch, headers) if m and m[1] in headers]
    return [(match[0], match[1]) for match in sorted(found, key=lambda match: int(match[2]))]
