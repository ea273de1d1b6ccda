"""Pieces that all terminal views share."""

import io
import re
from collections.abc import Iterable

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from doryang.records.runs import MetricInfo, Note, Usage
from doryang.render import wording

WORST = "bold red"

_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


def plain(text: str, style: str = "", limit: int | None = None) -> Text:
    """Users' text on one line, which no terminal or CI runner can take as a command."""
    line = _CONTROL.sub(" ", text).replace("##[", "# #[")
    shown = Text(re.sub(r"(?<!\S)::", ": :", line), style)
    if limit:
        shown.truncate(limit, overflow="ellipsis")
    return shown


def plain_text(view: RenderableType) -> str:
    page = io.StringIO()
    Console(file=page, width=100, force_jupyter=False, color_system=None).print(view)
    return page.getvalue()


def table(*headers: str | Text, title: str | None = None) -> Table:
    made = Table(
        box=box.SIMPLE_HEAD,
        title=title and plain(title, "bold"),
        title_justify="left",
        pad_edge=False,
        show_edge=False,
        collapse_padding=True,
    )
    for header in headers:
        made.add_column(header, overflow="fold")
    return made


def paragraphs(*blocks: Iterable[RenderableType]) -> RenderableType:
    """The blocks that hold anything, with an empty line between them."""
    parts = [part for block in map(list, blocks) if block for part in ("", *block)]
    return Group(*parts[1:])


def note_line(note: Note, label: str = "Note") -> Text:
    return Text.assemble((f"{label}: ", "yellow"), plain(wording.note(note), limit=1000))


def spent_lines(usage: Iterable[Usage]) -> list[Text]:
    return [plain(f"Spent on {wording.usage(each)}") for each in usage]


def marked_name(metric: MetricInfo) -> str:
    return metric.name + ("" if metric.higher_is_better else " ↓")
