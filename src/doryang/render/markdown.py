"""Writes a view as GitHub's Markdown."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from textwrap import indent

from doryang.render.view import (
    Bullets,
    Code,
    Command,
    Folded,
    Heading,
    Indented,
    Line,
    Table,
    Text,
    View,
    one_line,
    pieces,
)

_MOST_ROWS = 200
_LINKED_BY_GITHUB = re.compile(r"[@#$]|:(?=\S)|(?<=www)(?=\.)", re.IGNORECASE)
_SIGNS = re.compile(r"[\\`*\[\]<>&|~#$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|^\d(?=\d*[.)](?:\s|$))")


def markdown(view: View) -> str:
    return "\n\n".join(_blocks(view))


def _blocks(view: View) -> Iterator[str]:
    match view:
        case list():
            yield from (block for part in view for block in _blocks(part))
        case Indented():
            yield from _blocks(view.view)
        case Heading():
            yield f"### {_line(view.line)}"
        case Folded():
            summary = f"<details><summary>{_line(view.summary)}</summary>"
            yield "\n\n".join([summary, *_blocks(view.view), "</details>"])
        case Bullets():
            yield _first([f"- {indent(_item(item), '  ').lstrip()}" for item in view.items])
        case Table():
            if view.title:
                yield f"### {_line(view.title)}"
            yield _table(view)
        case Command() | Code():
            lines = "\n".join(map(one_line, view.text.splitlines()))
            fence = "``" + max(re.findall("`+", lines), key=len, default="") + "`"
            yield f"{fence}\n{lines}\n{fence}"
        case _:
            if line := _line(view):
                yield line


def _item(item: View) -> str:
    """Mere lines stay together, as a paragraph for each would spread the list out."""
    parts = item if isinstance(item, list) else [item]
    lines = [part for part in parts if isinstance(part, str | Text | tuple)]
    return _cell(lines) if len(lines) == len(parts) else markdown(item)


def _table(table: Table) -> str:
    columns = table.typed_columns
    rows = [
        [_line(column.header) for column in columns],
        ["---:" if column.kind == "figure" else "---" for column in columns],
        *([_cell(cell) for cell in row] for row in table.rows),
    ]
    return _first([f"| {' | '.join(row)} |" for row in rows])


def _cell(cell: "Line | list[Line]") -> str:
    return "<br>".join(map(_line, cell if isinstance(cell, list) else [cell]))


def _first(lines: Sequence[str]) -> str:
    rest = len(lines) - _MOST_ROWS
    return "\n".join(lines[:_MOST_ROWS]) + (f"\n\nAnd {rest:,} more." if rest > 0 else "")


def _line(line: Line) -> str:
    # Runs of equal weight are escaped as a whole, so that two texts cannot join into a link.
    runs = groupby(pieces(line), lambda piece: piece.tone == "strong")
    texts = ((strong, _escaped("".join(piece.text for piece in run))) for strong, run in runs)
    return "".join(f"<b>{text}</b>" if strong else text for strong, text in texts)


def _escaped(text: str) -> str:
    """Text that neither Markdown nor GitHub's later passes can turn into anything else.

    Character references keep Markdown's signs literal. GitHub then looks for addresses, mentions,
    emoji and formulas in the decoded text, so an invisible word joiner breaks those up.
    """
    text = re.sub(" +", " ", text.encode(errors="replace").decode())
    text = _LINKED_BY_GITHUB.sub("\\g<0>\u2060", text)
    lead = text[: text.startswith(" ")]
    return lead + _SIGNS.sub(lambda sign: f"&#{ord(sign[0])};", text.removeprefix(lead))
