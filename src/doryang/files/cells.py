"""Reads one cell as text, an id, JSON data or a list, whichever format or library it came from.

A list may have been printed into the cell by JSON, Python or numpy. Nothing is evaluated.
"""

import json
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

from doryang.files.limits import MAX_NESTING, TOO_DEEP

_PLACEHOLDERS = {"nan", "nat", "null", "none", "na", "n/a", "#n/a", "<na>", "\\n", "-", "–", "—"}
# `None`, `NaN`, `null` and `Na` are left out, as each is the right answer to some question.
_UNFILLED = {"N/A", "N/a", "n/a", "#N/A", "NA", "<NA>", "nan", "NULL", "\\N", "-", "–", "—"}
_EXACT_WHOLE_NUMBERS = 2**53

_PRINTED_TOKEN = re.compile(
    r"""\s*+(?:
        (?P<text>'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+")
      | (?P<word>-?\d++(?:\.\d*+)?(?:[eE][-+]?\d++)?|None|True|False|nan|null|true|false)
      | (?P<wrapper>(?:array|np\.\w++)\(|dtype=[^)]{1,20}|[,)])
      | (?P<mark>[][{}:])
    )""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_JSON_WORDS = {"None": "null", "nan": "null", "True": "true", "False": "false"}
_ESCAPE = re.compile(r"""\\(?:[\\'"nrt]|x[\da-f]{2}|u[\da-f]{4}|U00(?:0[\da-f]|10)[\da-f]{4})""")
_OPENS_A_LIST = re.compile(r"""\[\s*+(?:\{\s*+)?['"‘“]""")
_NEXT_ITEM = re.compile(r"""['"’”]\s*+[,:]\s*+['"‘“]""")
_NUMBERS = re.compile(r"\[[-+\d\s.,eE]*+\]")
_ID_SEPARATORS = "\n|;,"

LENIENT = json.JSONDecoder(strict=False)


class CellError(ValueError):
    """A cell cannot be read. The row that holds it adds the place."""


def quoted(value: object) -> str:
    """A value quoted for an error message, and shortened."""
    if isinstance(value, list | tuple | Mapping):
        return "an object" if isinstance(value, Mapping) else "a list"
    text = repr(value[:80] if isinstance(value, str) else value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def to_python(value: Any) -> Any:
    """Python's own type for a numpy or pandas value, and None for every kind of missing."""
    kind = type(value)
    if kind is str or kind is list or kind is dict or value is None:
        return value
    if kind.__name__ in ("NAType", "NaTType"):
        return None
    if kind.__name__ == "datetime64":
        return value.astype("datetime64[us]").item()
    if isinstance(value, Enum):
        return to_python(value.value)
    if hasattr(kind, "tolist"):
        value = value.tolist()
    if isinstance(value, Decimal):
        value = int(value) if value.is_finite() and value == int(value) else float(value)
    return None if isinstance(value, float) and math.isnan(value) else value


def is_blank(value: Any) -> bool:
    value = to_python(value)
    return value is None or (isinstance(value, str) and (not value or value.isspace()))


def is_placeholder(value: Any) -> bool:
    """Whether this is how a program or a person writes "nothing" where text is not expected."""
    return isinstance(value, str) and value.strip().lower() in _PLACEHOLDERS


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return _encodable(value)
    value = to_python(value)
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
    raise CellError(f"expected text, found {quoted(value)}.")


def text_unless_placeholder(value: Any) -> str | None:
    """The text, unless it only marks a cell that nobody filled in."""
    text = as_text(value)
    return None if text.strip() in _UNFILLED else text


def as_name(text: str) -> str:
    """Trimmed and in NFC. macOS decomposes `é` and Korean in file names, which end up in ids."""
    text = text.strip()
    return text if text.isascii() else unicodedata.normalize("NFC", _encodable(text))


def as_id(value: Any) -> str:
    if type(value) is str and (name := as_name(value)):
        return name
    value = to_python(value)
    if isinstance(value, float) and abs(value) >= _EXACT_WHOLE_NUMBERS:
        raise CellError(f"the id {value} was rounded when saved as a number. Save ids as text.")
    if is_blank(value) or isinstance(value, list | tuple | Mapping):
        raise CellError(f"expected an id, found {quoted(value)}.")
    return as_name(as_text(value))


def without_float_suffix(text: str) -> str:
    """pandas prints the id 123 as `123.0` once its column has a gap."""
    whole, point, fraction = text.partition(".")
    return whole if point and fraction in ("", "0") and whole.isdigit() else text


def as_data(value: Any, depth: int = 0) -> Any:
    """The value in the types that JSON has."""
    value = to_python(value)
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


def as_list(value: Any) -> list[Any]:
    """The items of a list, whether real or printed. Anything else is one item."""
    value = to_python(value)
    if isinstance(value, str):
        if is_placeholder(value):
            return []
        printed = printed_value(value)
        return printed if isinstance(printed, list) else [value]
    if isinstance(value, list):
        return value
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    # Documents built on pydantic are iterable too, over their fields.
    single = isinstance(value, Mapping | bytes) or hasattr(value, "model_dump")
    return list(value) if isinstance(value, Iterable) and not single else [value]


def ids_in(text: str) -> list[Any] | dict[str, Any]:
    """Ids as programs print them, or as people type them: `a, b`, `a|b`, `[a, b]`, one a line."""
    text = text.strip()
    if _NUMBERS.fullmatch(text):  # parsing them as numbers would make 1.10 and 1.1 the same id
        if "..." in text:
            raise CellError(f"{quoted(text)} was cut off when printed. Save the list as JSON.")
        return [without_float_suffix(part) for part in text[1:-1].replace(",", " ").split()]
    if (printed := printed_value(text)) is not None:
        return printed
    if text[:1] + text[-1:] in ("[]", "{}", "()"):
        text = text[1:-1]
    separator = next((mark for mark in _ID_SEPARATORS if mark in text), ",")
    ids = (part.strip().removesuffix(",") for part in text.split(separator))
    return [i[1:-1] if i[0] + i[-1] in ("''", '""') else i for i in ids if i]


def printed_value(text: str) -> list[Any] | dict[str, Any] | None:
    """The list or object that was printed into this text, or None if it is ordinary text."""
    text = text.strip()
    if text[:1] + text[-1:] in ("[]", "{}") or text.startswith("array(["):
        for spelling in (str, _python_as_json):
            try:
                value: list[Any] | dict[str, Any] = parse_json(spelling(text))
                return value
            except RecursionError:
                raise CellError(TOO_DEEP) from None
            except ValueError:
                continue
    if _OPENS_A_LIST.match(text) and (
        text[-1] == "]" or "]" not in text or _NEXT_ITEM.search(text)
    ):
        raise CellError(
            f"{quoted(text)} starts as a list, but is cut off or wrongly quoted. "
            'Write it as JSON: ["first", "second"].'
        )
    return None


def parse_json(text: str) -> Any:
    """JSON as programs really write it: with NaN, raw line breaks and half surrogate pairs."""
    return LENIENT.decode(text.strip().removeprefix("\ufeff"))


def _encodable(text: str) -> str:
    """Half of a surrogate pair, left by cutting an emoji in two, becomes U+FFFD."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return str.__str__(text)  # a subclass, such as numpy's, could not be stored


def _python_as_json(text: str) -> str:
    """A list as Python or numpy prints it, as JSON. numpy omits commas, so all are added anew."""
    parts: list[str] = []
    position = 0
    while position < len(text):
        if not (token := _PRINTED_TOKEN.match(text, position)):
            raise ValueError("not a printed list")
        position = token.end()
        if token["wrapper"]:
            continue
        if token["text"]:
            part = json.dumps(_ESCAPE.sub(_escaped_character, token["text"][1:-1]))
        else:
            part = token["mark"] or _JSON_WORDS.get(token["word"], token["word"].removesuffix("."))
        if part == ":" and parts and parts[-1].isdigit():
            parts[-1] = f'"{parts[-1]}"'
        if parts and parts[-1] not in ("[", "{", ":") and part not in ("]", "}", ":"):
            parts.append(",")
        parts.append(part)
    return "".join(parts)


def _escaped_character(escape: re.Match[str]) -> str:
    return escape[0].encode().decode("unicode_escape")
