"""Two runs' scores side by side, in a terminal."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from doryang.gate.comparison import MovedCase, RunComparison
from doryang.reports import comparison_wording, gate_wording, wording
from doryang.reports.terminal import WORST, heading, plain
from doryang.reports.terminal_changes import change_cells, changes_table
from doryang.reports.terminal_parts import note_line, paragraphs
from doryang.runs.results import NO_SEGMENT

_MOST_SEGMENT_ROWS = 20
_MOST_CASES = 5


def comparison_view(comparison: RunComparison) -> RenderableType:
    worse = [case for case in comparison.moved if case.gain < 0]
    better = [case for case in reversed(comparison.moved) if case.gain > 0]
    return paragraphs(
        [
            Text.assemble("A: ", heading(comparison.a.record)),
            Text.assemble("B: ", heading(comparison.b.record)),
        ],
        [
            plain(comparison_wording.conclusion(comparison), "bold"),
            *(plain(doubt, "yellow", 1500) for doubt in comparison.doubts),
            Text(comparison_wording.tally(comparison)),
        ],
        _overall(comparison),
        _statuses(comparison),
        _segments(comparison),
        _cases("Worse", WORST, worse, comparison),
        _cases("Better", "bold green", better, comparison),
        map(note_line, comparison.notes),
    )


def _metric_row(comparison: RunComparison, name: str, segment: str | None = None) -> list[Text]:
    change = (comparison.changes if segment is None else comparison.segments[segment])[name]
    higher = name not in gate_wording.lower_is_better(comparison.metrics)
    alike = name not in comparison.incomparable
    label = plain(
        name + ("" if higher else " ↓") + ("" if alike else " ≠"), "" if alike else "yellow"
    )
    return [label, *change_cells(change, higher, alike)]


def _overall(comparison: RunComparison) -> Iterator[RenderableType]:
    if not comparison.changes:
        return
    made = changes_table("Metric")
    for name in comparison.changes:
        made.add_row(*_metric_row(comparison, name))
    yield made
    if gate_wording.lower_is_better(comparison.metrics):
        yield Text("↓ lower is better", "dim")
    if comparison.incomparable:
        yield Text("≠ measured with different rulers", "yellow")


def _statuses(comparison: RunComparison) -> Iterator[RenderableType]:
    if comparison.status_changes:
        yield Text("Changes of status, which the paired means leave out", "bold")
    for change in comparison.status_changes:
        where = f"{wording.counted(len(change.cases), 'case')} on {wording.some(change.metrics, 3)}"
        yield Text.assemble(
            (comparison_wording.status_change(change), WORST if "failed" in change.after else ""),
            plain(f": {where} ({wording.some(change.cases)})", limit=400),
        )


def _segments(comparison: RunComparison) -> Iterator[RenderableType]:
    rows = list(comparison_wording.segment_rows(comparison))
    if not rows:
        return
    made = changes_table(comparison.by, "Metric", title=f"By {comparison.by}, where a case moved")
    previous = None
    for label, name, _ in rows[:_MOST_SEGMENT_ROWS]:
        shown = plain("" if label == previous else label, limit=40)
        made.add_row(shown, *_metric_row(comparison, name, label))
        previous = label
    yield made
    if rest := rows[_MOST_SEGMENT_ROWS:]:
        yield Text(f"{len(rest):,} more rows are in --json and --html.", "dim")


def _cases(
    title: str, style: str, cases: Sequence[MovedCase], comparison: RunComparison
) -> Iterator[RenderableType]:
    if not cases:
        return
    shown = cases[:_MOST_CASES]
    part = f": {len(shown)} of {len(cases):,}" if len(cases) > len(shown) else ""
    yield Text(f"{title}{part}", "bold")
    for moved, _, after in comparison.read_pairs(shown):
        label = "" if moved.segment == NO_SEGMENT else f" [{moved.segment}]"
        question = plain(f"{label} {after.question or ''}", limit=90)
        yield Text.assemble("• ", plain(moved.id, style, 80), question)
        moves = [f"{name} {comparison_wording.move(pair)}" for name, pair in moved.scores.items()]
        trouble = f"failed: {after.failure}" if after.failure else wording.some(moves, 3)
        yield Padding.indent(plain(trouble, "dim", 200), 2)
    yield plain(gate_wording.show_command(comparison.b.id, shown[0].id), "cyan")
