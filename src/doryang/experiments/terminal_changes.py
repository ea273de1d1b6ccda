"""Paired changes in a terminal."""

from collections.abc import Iterable, Iterator, Mapping

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from doryang.experiments import change_wording
from doryang.records.runs import MetricInfo
from doryang.records.scores import Change
from doryang.render import wording
from doryang.render.terminal_parts import WORST, plain, table

TONES = {"worse": WORST, "better": "bold green", "": ""}


def changes_table(title: str | None = None) -> Table:
    made = table("Metric", *change_wording.CHANGE_HEADERS, title=title)
    for column in made.columns[1:]:
        column.no_wrap, column.justify = True, "right"
    return made


def change_cells(change: Change, direction: str, metric: str = "") -> list[Text]:
    difference = change_wording.signed(change.difference, 3, metric)
    return [
        Text(wording.number(change.before, 3, metric)),
        Text(wording.number(change.after, 3, metric)),
        Text(f"{direction} {difference}".strip(), TONES[direction]),
        Text(change_wording.change_interval(change, metric)),
        Text(f"{change.paired}/{change.total}"),
        Text(str(len(change.worse)), "red" if change.worse else "dim"),
        Text(str(len(change.better)), "green" if change.better else "dim"),
    ]


def net_change(
    changes: Mapping[str, Change], metrics: Iterable[MetricInfo]
) -> Iterator[RenderableType]:
    """The metrics that moved, and a count of the rest."""
    lower = change_wording.lower_is_better(metrics)
    moved = change_wording.moved(changes)
    if moved:
        made = changes_table("Net change")
        for name, change in moved.items():
            label = plain(f"{name} ↓" if name in lower else name)
            made.add_row(
                label,
                *change_cells(change, change_wording.direction(change, name not in lower), name),
            )
        yield made
    if remark := change_wording.unmoved(changes):
        yield Text(remark, "dim")
