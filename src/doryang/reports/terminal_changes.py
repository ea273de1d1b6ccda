"""Paired changes in a terminal."""

from collections.abc import Iterable, Iterator, Mapping

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from doryang.records.decisions import Change
from doryang.records.runs import MetricInfo
from doryang.reports import gate_wording, wording
from doryang.reports.terminal import WORST, plain, table

_TONES = {"worse": WORST, "better": "bold green", "": "bold"}


def changes_table(*labels: str, title: str | None = None) -> Table:
    """`labels` head the columns that name a row; `change_cells` fills the rest."""
    made = table(*map(plain, labels), *gate_wording.CHANGE_HEADERS, title=title)
    for column in made.columns[len(labels) :]:
        column.no_wrap, column.justify = True, "right"
    return made


def change_cells(change: Change, higher_is_better: bool, marked: bool = True) -> list[Text]:
    direction = gate_wording.direction(change, higher_is_better) if marked else ""
    return [
        Text(wording.number(change.before)),
        Text(wording.number(change.after)),
        Text(f"{direction} {gate_wording.signed(change.difference)}".strip(), _TONES[direction]),
        Text(gate_wording.change_interval(change)),
        Text(f"{change.paired}/{change.total}"),
        Text(str(len(change.worse)), "red" if change.worse else "dim"),
        Text(str(len(change.better)), "green" if change.better else "dim"),
    ]


def net_change(
    changes: Mapping[str, Change], metrics: Iterable[MetricInfo]
) -> Iterator[RenderableType]:
    """The metrics that moved, and a count of the rest."""
    lower = gate_wording.lower_is_better(metrics)
    moved = gate_wording.moved(changes)
    if moved:
        made = changes_table("Metric", title="Net change")
        for name, change in moved.items():
            label = plain(f"{name} ↓" if name in lower else name)
            made.add_row(label, *change_cells(change, name not in lower))
        yield made
    if remark := gate_wording.unmoved(changes):
        yield Text(remark, "dim")
