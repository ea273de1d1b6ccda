"""Draws a view in a terminal, or as plain text."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from math import ceil
from typing import TextIO

import rich.table
import rich.text
from rich import box
from rich.cells import cell_len, set_cell_size
from rich.console import Console, Group, RenderableType
from rich.padding import Padding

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

WIDTH = 100
"""The columns of plain text."""

_STYLES = {
    "": "",
    "strong": "bold",
    "muted": "dim",
    "code": "cyan",
    "good": "green",
    "warn": "yellow",
    "bad": "bold red",
}
_SHELL_WORD = re.compile(r"""(?:[^\s'"]|'[^']*'|"[^"]*"|\S)+""")


def print_view(view: View, file: TextIO, width: int | None = None) -> None:
    """Without a `width`, rich takes it from COLUMNS, or else from the terminal."""
    console = Console(file=file, highlight=False, width=width)
    console.print(_drawn(view, console.width), crop=False)


def plain_text(view: View) -> str:
    page = io.StringIO()
    console = Console(file=page, width=WIDTH, force_jupyter=False, color_system=None)
    console.print(_drawn(view, console.width), crop=False)
    return page.getvalue()


def clipped(text: str, columns: int) -> str:
    """One line that takes no more than these columns. A Korean letter takes two."""
    line = one_line(text)
    return line if cell_len(line) <= columns else set_cell_size(line, columns - 1).rstrip() + "…"


def _drawn(view: View, width: int, indent: int = 0) -> RenderableType:
    match view:
        case list():
            return Group(*(_drawn(part, width, indent) for part in view))
        case Indented():
            return _drawn(view.view, width, indent + view.by)
        case Folded():
            return _drawn([Heading(view.summary), view.view], width, indent)
        case Bullets():
            return _drawn([part for item in view.items for part in _bullet(item)], width, indent)
        case Command():
            return _unwrapped(_command_lines(view.text, width - indent), indent, "cyan")
        case Code():
            return _unwrapped(map(one_line, view.text.splitlines()), indent)
        case Heading():
            drawn: RenderableType = _line(view.line, "bold")
        case Table():
            drawn = Group(*_tables(view, width - indent))
        case _:
            drawn = _line(view)
    return Padding(drawn, (0, 0, 0, indent), expand=False) if indent else drawn


def _line(line: Line, style: str = "") -> rich.text.Text:
    texts = ((piece.text, _STYLES[piece.tone]) for piece in pieces(line))
    return rich.text.Text.assemble(*texts, style=style)


def _bullet(item: View) -> list[View]:
    first, *rest = item if isinstance(item, list) else [item]
    if isinstance(first, str | Text | tuple):
        return [("• ", first), Indented([*rest])]
    return ["•", Indented(item)]


def _command_lines(command: str, width: int) -> Iterator[str]:
    line = "$"
    for word in _SHELL_WORD.findall(one_line(command)):
        if len(f"{line} {word} \\") > width and line != "$":
            yield f"{line} \\"
            line = "   "
        line += f" {word}"
    yield line


def _unwrapped(lines: Iterator[str], indent: int, style: str = "") -> RenderableType:
    """A word may be wider than the terminal, and a line break within it would be pasted too."""
    text = "\n".join(" " * indent + line for line in lines)
    return Group(rich.text.Text(text, style, overflow="ignore", no_wrap=True))


def _tables(table: Table, width: int) -> Iterator[RenderableType]:
    if table.title:
        yield _line(table.title, "bold")
    for number, part in enumerate(_split(table, width) if table.wide else [table]):
        if number:
            yield ""
        drawn = rich.table.Table(
            box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True
        )
        for column in part.typed_columns:
            drawn.add_column(
                _line(column.header),
                overflow="fold",
                no_wrap=column.kind != "text",
                justify="right" if column.kind == "figure" else "left",
            )
        for row in part.rows:
            drawn.add_row(*map(_cell, row))
        yield drawn


def _cell(cell: "Line | list[Line]") -> rich.text.Text:
    return rich.text.Text("\n").join(map(_line, cell if isinstance(cell, list) else [cell]))


def _split(table: Table, width: int) -> Iterator[Table]:
    """As few tables as fit, with about as many columns each."""
    first, *others = (
        2 + max(line.cell_len for cell in cells for line in _cell(cell).split())
        for cells in zip([c.header for c in table.typed_columns], *table.rows, strict=True)
    )
    fitting = max((width - first) // max(others), 1)
    each = ceil(len(others) / ceil(len(others) / fitting))
    for start in range(1, len(table.columns), each):
        yield replace(
            table,
            columns=[table.columns[0], *table.columns[start : start + each]],
            rows=[[row[0], *row[start : start + each]] for row in table.rows],
        )
