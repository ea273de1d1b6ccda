"""Lists that were printed into one cell, by JSON, Python or numpy. Nothing is evaluated."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from doryang.files.cells.json_text import parse_json
from doryang.files.cells.values import (
    CellError,
    is_placeholder,
    native,
    shown,
    without_float_suffix,
)
from doryang.files.limits import TOO_DEEP

_TOKEN = re.compile(
    r"""\s*+(?:
        (?P<text>'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+")
      | (?P<word>-?\d++(?:\.\d*+)?(?:[eE][-+]?\d++)?|None|True|False|nan|null|true|false)
      | (?P<wrapper>(?:array|np\.\w++)\(|dtype=[^)]{1,20}|[,)])
      | (?P<mark>[][{}:])
    )""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_WORDS = {"None": "null", "nan": "null", "True": "true", "False": "false"}
_ESCAPE = re.compile(r"""\\(?:[\\'"nrt]|x[\da-f]{2}|u[\da-f]{4}|U00(?:0[\da-f]|10)[\da-f]{4})""")
_OPENS_A_LIST = re.compile(r"""\[\s*+(?:\{\s*+)?['"‘“]""")
_NEXT_ITEM = re.compile(r"""['"’”]\s*+[,:]\s*+['"‘“]""")
_NUMBERS = re.compile(r"\[[-+\d\s.,eE]*+\]")
_ID_SEPARATORS = "\n|;,"


def printed_value(text: str) -> list[Any] | dict[str, Any] | None:
    """The list or object that the text spells, or None if it is ordinary text."""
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
            f"{shown(text)} starts as a list, but is cut off or wrongly quoted. "
            'Write it as JSON: ["first", "second"].'
        )
    return None


def _python_as_json(text: str) -> str:
    """numpy prints no commas, so they are put between neighbours instead of being read."""
    parts: list[str] = []
    position = 0
    while position < len(text):
        if not (token := _TOKEN.match(text, position)):
            raise ValueError("not a printed list")
        position = token.end()
        if token["wrapper"]:
            continue
        if token["text"]:
            part = json.dumps(_ESCAPE.sub(_unescaped, token["text"][1:-1]))
        else:
            part = token["mark"] or _WORDS.get(token["word"], token["word"].removesuffix("."))
        if part == ":" and parts and parts[-1].isdigit():
            parts[-1] = f'"{parts[-1]}"'
        if parts and parts[-1] not in ("[", "{", ":") and part not in ("]", "}", ":"):
            parts.append(",")
        parts.append(part)
    return "".join(parts)


def _unescaped(escape: re.Match[str]) -> str:
    return escape[0].encode().decode("unicode_escape")


def as_list(value: Any) -> list[Any]:
    """The items of a list, whether real or printed. Anything else is one item."""
    value = native(value)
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
            raise CellError(f"{shown(text)} was cut off when printed. Save the list as JSON.")
        return [without_float_suffix(part) for part in text[1:-1].replace(",", " ").split()]
    if (printed := printed_value(text)) is not None:
        return printed
    if text[:1] + text[-1:] in ("[]", "{}", "()"):
        text = text[1:-1]
    separator = next((mark for mark in _ID_SEPARATORS if mark in text), ",")
    ids = (part.strip().removesuffix(",") for part in text.split(separator))
    return [i[1:-1] if i[0] + i[-1] in ("''", '""') else i for i in ids if i]
