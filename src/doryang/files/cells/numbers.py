"""Numbers as spreadsheets in different countries spell them."""

import math
import re
import unicodedata
from datetime import timedelta
from typing import Any

from doryang.files.cells.values import CellError, shown

POINT, COMMA = "a decimal point", "a decimal comma"


def _spelling(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"\d*+|[1-9]\d{{0,2}}(?:[{group} '’]\d{{2,3}})*[{group} '’]\d{{3}}"
    return re.compile(rf"([-+]?)\$?({whole})(?:[{decimal}](\d*+))?([eE][-+]?\d++)?( ?%)?")


_SPELLINGS = {POINT: _spelling(".", ","), COMMA: _spelling(",", ".")}
_LONGEST = 400


def number_readings(value: Any) -> dict[str, float]:
    """What the value means under each convention that it fits."""
    readings = {}
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if isinstance(value, int | float):
        readings = dict.fromkeys(_SPELLINGS, float(value) if abs(value) < 1e308 else math.inf)
    elif isinstance(value, str) and len(value) <= _LONGEST:
        text = unicodedata.normalize("NFKC", value).strip().replace("−", "-")
        if text.lower() in ("true", "false"):
            return number_readings(text.lower() == "true")
        for convention, spelling in _SPELLINGS.items():
            if (match := spelling.fullmatch(text)) and (match[2] or match[3]):
                sign, whole, fraction, exponent, percent = match.groups("")
                digits = "".join(filter(str.isdigit, whole))
                power = int(exponent[1:] or 0) - (2 if percent else 0)
                readings[convention] = float(f"{sign}{digits}.{fraction}e{power}")
    if not readings or not all(map(math.isfinite, readings.values())):
        raise CellError(f"expected a number such as 0.5, found {shown(value)}.")
    return readings
