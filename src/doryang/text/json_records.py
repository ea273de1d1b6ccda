"""Finds the JSON records in a text, with their positions.

A JSON library gives no positions, and refuses a record that a chunker cut short or that Python
printed. So this reads tokens for as long as they look like JSON.
"""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

_START = re.compile(
    r"""(?:^|(?<=: ))[ \t]*+(?:\[\s*+)?\{\s*+(["'])[^"'\n]{1,80}\1\s*:""", re.MULTILINE
)
_TOKEN = re.compile(
    r"""[\s,]*+(?:(?P<open>[\[{])|(?P<close>[\]}])"""
    r"""|(?P<string>"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+')(?P<key>\s*:)?"""
    r"|(?P<bare>-?\d[\d.eE+-]*|[Tt]rue|[Ff]alse)|null|None)"
)
_ESCAPES = re.compile(r"""(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+|\\'""")
_WORD_BREAK = re.compile(r"_|(?<=[a-z])(?=[A-Z])")
_LONGEST_VALUE = 120
_MOST_CELLS = 24
_DEEPEST = 20


class Cell(NamedTuple):
    header: str
    value: str


class Record(NamedTuple):
    """Neighbouring fields of one object or, without cells, one field that holds prose."""

    start: int
    end: int
    inherited: str
    """The names and keys that lead to it, and that its cells do not show."""
    name: str
    """The object's first text, if that is among these cells."""
    cells: tuple[Cell, ...]


def find_records(text: str) -> Iterator[tuple[int, int, list[Record]]]:
    """The start, end and records of each JSON value that opens a line or follows a colon."""
    done = 0
    while "{" in text and (found := _START.search(text, done)):
        scanner = _Scanner(text, found.start())
        scanner.read("", 0)
        done = max(scanner.at, found.end())
        yield found.start(), done, scanner.records


def unescaped(text: str) -> str:
    """The inside of a JSON string, decoded."""
    return _ESCAPES.sub(_characters, text) if "\\" in text else text


def _characters(escapes: re.Match[str]) -> str:
    text: str = "'" if escapes[0] == "\\'" else json.loads(f'"{escapes[0]}"')
    return text.encode(errors="replace").decode()  # Half an emoji could not be stored.


class _Scanner:
    def __init__(self, text: str, at: int) -> None:
        self._text = text
        self.at = at
        self.records: list[Record] = []

    def read(self, inherited: str, depth: int) -> None:
        """Reads to the end of the open object. A list's values are the cells of its key."""
        key = name = ""
        cells: dict[str, str] = {}
        start = end = lists = 0

        def flush() -> None:
            nonlocal inherited, name
            if cells:
                found = tuple(map(Cell, cells, cells.values()))
                self.records.append(Record(start, end, inherited, name, found))
                cells.clear()
            inherited, name = f"{inherited} {name}".strip(), ""

        named = False
        while depth < _DEEPEST and (token := _TOKEN.match(self._text, self.at)):
            self.at = token.end()
            if token["key"]:
                if len(cells) == _MOST_CELLS:
                    flush()
                key = _WORD_BREAK.sub(" ", unescaped(token["string"][1:-1]))
                start = start if cells else token.start("string")
            elif token["open"] == "[":
                lists += 1
            elif token["open"]:
                flush()
                self.read(f"{inherited} {key}".strip(), depth + 1)
            elif token["close"] == "]":
                lists -= 1
            elif token["close"]:
                break
            elif value := token["bare"] or unescaped((token["string"] or "")[1:-1]):
                if _is_prose(value):
                    flush()
                    left, right = token.start("string") + 1, token.end() - 1
                    self.records.append(Record(left, right, f"{inherited} {key}".strip(), "", ()))
                    start = token.end()
                    continue
                if not cells and self.records:
                    start = max(start, self.records[-1].end)
                if not (named or lists or token["bare"]):
                    name, named = value, True
                cells[key] = f"{cells[key]}, {value}" if key in cells else value
                end = token.end()
            if not depth and not lists:
                break
        flush()


def _is_prose(value: str) -> bool:
    is_sentence = value.endswith((".", "!", "?")) and value.count(" ") > 2
    return (" " in value and len(value) > _LONGEST_VALUE) or is_sentence or value.endswith("。")
