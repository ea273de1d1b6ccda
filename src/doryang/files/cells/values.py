"""One cell as text, as an id or as plain JSON data, whichever library it came from."""

import math
import unicodedata
from collections.abc import Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

from doryang.files.limits import MAX_NESTING, TOO_DEEP

_PLACEHOLDERS = {"nan", "nat", "null", "none", "na", "n/a", "#n/a", "<na>", "\\n", "-", "–", "—"}
# `None`, `NaN`, `null` and `Na` are left out, as each is the right answer to some question.
_NO_TEXT = {"N/A", "N/a", "n/a", "#N/A", "NA", "<NA>", "nan", "NULL", "\\N", "-", "–", "—"}
_EXACT_WHOLE_NUMBERS = 2**53


class CellError(ValueError):
    """A cell cannot be read. The row that holds it adds the place."""


def shown(value: object) -> str:
    """A value as a message quotes it."""
    if isinstance(value, list | tuple | Mapping):
        return "an object" if isinstance(value, Mapping) else "a list"
    text = repr(value[:80] if isinstance(value, str) else value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def native(value: Any) -> Any:
    """Python's own type for a numpy or pandas value, and None for every kind of missing."""
    kind = type(value)
    if kind is str or kind is list or kind is dict or value is None:
        return value
    if kind.__name__ in ("NAType", "NaTType"):
        return None
    if kind.__name__ == "datetime64":
        return value.astype("datetime64[us]").item()
    if isinstance(value, Enum):
        return native(value.value)
    if hasattr(kind, "tolist"):
        value = value.tolist()
    if isinstance(value, Decimal):
        value = int(value) if value.is_finite() and value == int(value) else float(value)
    return None if isinstance(value, float) and math.isnan(value) else value


def is_blank(value: Any) -> bool:
    value = native(value)
    return value is None or (isinstance(value, str) and (not value or value.isspace()))


def is_placeholder(value: Any) -> bool:
    """Whether this is how a program or a person writes "nothing" where text is not expected."""
    return isinstance(value, str) and value.strip().lower() in _PLACEHOLDERS


def unless_unfilled(value: Any) -> str | None:
    """The text, unless it only marks a cell that nobody filled in."""
    text = as_text(value)
    return None if text.strip() in _NO_TEXT else text


def as_name(text: str) -> str:
    """Trimmed and composed: macOS spells `é` and Korean apart in file names, and so in ids."""
    text = text.strip()
    return text if text.isascii() else unicodedata.normalize("NFC", _encodable(text))


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return _encodable(value)
    value = native(value)
    if isinstance(value, float):
        whole = value.is_integer() and abs(value) < _EXACT_WHOLE_NUMBERS
        return str(int(value) if whole else value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, int | UUID | timedelta):
        return str(value)
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            raise CellError("these bytes are not UTF-8 text. Decode them first.") from None
    raise CellError(f"expected text, found {shown(value)}.")


def _encodable(text: str) -> str:
    """Half of a surrogate pair, left by cutting an emoji in two, becomes U+FFFD."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return str.__str__(text)  # a subclass, such as numpy's, could not be stored


def as_id(value: Any) -> str:
    if type(value) is str and (name := as_name(value)):
        return name
    value = native(value)
    if isinstance(value, float) and abs(value) >= _EXACT_WHOLE_NUMBERS:
        raise CellError(f"the id {value} was rounded when saved as a number. Save ids as text.")
    if is_blank(value) or isinstance(value, list | tuple | Mapping):
        raise CellError(f"expected an id, found {shown(value)}.")
    return as_name(as_text(value))


def without_float_suffix(text: str) -> str:
    """pandas prints the id 123 as `123.0` once its column has a gap."""
    whole, point, fraction = text.partition(".")
    return whole if point and fraction in ("", "0") and whole.isdigit() else text


def as_data(value: Any, depth: int = 0) -> Any:
    """The value in the types that JSON has."""
    value = native(value)
    if isinstance(value, str):
        return _encodable(value)
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if depth >= MAX_NESTING:
        raise CellError(TOO_DEEP)
    if isinstance(value, Mapping):
        return {_encodable(str(key)): as_data(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_data(item, depth + 1) for item in value]
    if isinstance(value, set | frozenset):
        return [as_data(item, depth + 1) for item in sorted(value, key=str)]
    return value.isoformat() if isinstance(value, date | time) else _encodable(str(value))
