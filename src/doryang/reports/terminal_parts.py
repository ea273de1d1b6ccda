"""Pieces that the terminal views of the gate and of comparisons share."""

from collections.abc import Iterable

from rich.console import Group, RenderableType
from rich.text import Text

from doryang.records.runs import Note
from doryang.reports import gate_wording
from doryang.reports.terminal import plain


def paragraphs(*blocks: Iterable[RenderableType]) -> RenderableType:
    """The blocks that hold anything, with an empty line between them."""
    parts = [part for block in map(list, blocks) if block for part in ("", *block)]
    return Group(*parts[1:])


def note_line(note: Note, label: str = "Note") -> Text:
    return Text.assemble((f"{label}: ", "yellow"), plain(gate_wording.note(note), limit=1000))
