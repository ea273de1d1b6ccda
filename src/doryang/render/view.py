"""What a result looks like, written once for the terminal, Markdown and HTML.

A view is plain data. A list stacks its items, and a tuple joins its items into one line. Every
string is treated as users' text: each renderer escapes it, and keeps it on one line.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

Tone: TypeAlias = Literal["", "strong", "muted", "code", "good", "warn", "bad"]


@dataclass(frozen=True)
class Text:
    text: str
    tone: Tone = ""
    limit: int | None = None
    """Longer text is cut, and ends in an ellipsis."""
    link: str | None = None
    """Only HTML shows it."""


Line: TypeAlias = "str | Text | tuple[Line, ...]"


@dataclass(frozen=True)
class Heading:
    line: Line


@dataclass(frozen=True)
class Column:
    header: Line
    kind: Literal["text", "name", "figure"] = "text"
    """Text wraps. A name does not, and a figure is also aligned to the right."""


@dataclass(frozen=True)
class Table:
    columns: Sequence["Column | Line"]
    rows: Sequence[Sequence["Line | list[Line]"]]
    title: Line = ""
    wide: bool = False
    """A narrow terminal splits it into several tables, which repeat the first column."""

    @property
    def typed_columns(self) -> list[Column]:
        return [each if isinstance(each, Column) else Column(each) for each in self.columns]


@dataclass(frozen=True)
class Bullets:
    items: Sequence["View"]


@dataclass(frozen=True)
class Indented:
    view: "View"
    by: int = 2


@dataclass(frozen=True)
class Folded:
    """Closed at first in Markdown and HTML. The terminal shows it under its summary."""

    summary: Line
    view: "View"


@dataclass(frozen=True)
class Command:
    """A shell command, which stays fit to paste at any width."""

    text: str


@dataclass(frozen=True)
class Code:
    """Several lines that are shown as they are, such as settings to copy."""

    text: str


View: TypeAlias = (
    "Line | Heading | Table | Bullets | Indented | Folded | Command | Code | list[View]"
)

_BREAKS = re.compile(r"(?:[^\S ]|[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069])+")
_SPACED_BREAKS = re.compile(r"(?<! ) *\n[ \n]*")


def paragraphs(*blocks: Iterable[View]) -> list[View]:
    """The blocks that hold anything, with an empty line between them."""
    parts: list[View] = [part for block in map(list, blocks) if block for part in ("", *block)]
    return parts[1:]


def one_line(text: str, limit: int | None = None) -> str:
    """Text without line breaks, which no terminal or CI runner can take as a command."""
    line = _SPACED_BREAKS.sub(" ", _BREAKS.sub("\n", text)).replace("##[", "# #[")
    line = re.sub(r"(?<!\S)::", ": :", line)
    return line if limit is None or len(line) <= limit else line[: limit - 1] + "…"


def pieces(line: Line) -> Iterator[Text]:
    """For renderers: a line's texts, each already on one line and within its limit."""
    if isinstance(line, tuple):
        for part in line:
            yield from pieces(part)
    elif isinstance(line, str):
        yield Text(one_line(line))
    else:
        yield Text(one_line(line.text, line.limit), line.tone, link=line.link)
