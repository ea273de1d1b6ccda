"""Two runs' scores side by side, in a terminal."""

from collections.abc import Iterator, Mapping, Sequence

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from doryang.datasets import Reweighted
from doryang.experiments import change_wording, comparison_wording, reweighting_wording
from doryang.experiments.comparison import MovedCase, RunComparison
from doryang.experiments.terminal_changes import TONES, change_cells, changes_table
from doryang.records.runs import MetricInfo
from doryang.records.scores import Change
from doryang.render import wording
from doryang.render.terminal_parts import WORST, marked_name, note_line, paragraphs, plain, table
from doryang.runs import NO_SEGMENT, heading

_MOST_SEGMENTS = 10
_SEGMENTS_ACROSS = 5
_MOST_CASES = 5


def comparison_view(comparison: RunComparison, today: Reweighted | None = None) -> RenderableType:
    worse = [case for case in comparison.moved if case.gain < 0]
    better = [case for case in reversed(comparison.moved) if case.gain > 0]
    return paragraphs(
        [
            Text.assemble("A: ", heading(comparison.a.record)),
            Text.assemble("B: ", heading(comparison.b.record)),
        ],
        [
            plain(comparison_wording.conclusion(comparison), "bold"),
            *([plain(reweighting_wording.conclusion(comparison, today), "bold")] if today else ()),
            *(plain(doubt, "yellow", 1500) for doubt in comparison.doubts),
            Text(comparison_wording.tally(comparison)),
        ],
        _overall(comparison, comparison.changes),
        *(_reweighted(comparison, today) if today else ()),
        _statuses(comparison),
        _segments(comparison),
        _causes(comparison),
        _cases("Worse", WORST, worse, comparison),
        _cases("Better", "bold green", better, comparison),
        map(note_line, comparison.notes),
    )


def _metric_name(comparison: RunComparison, metric: MetricInfo) -> Text:
    name = marked_name(metric)
    return plain(f"{name} ≠", "yellow") if metric.name in comparison.incomparable else plain(name)


def _overall(comparison: RunComparison, changes: Mapping[str, Change]) -> Iterator[RenderableType]:
    if not changes:
        return
    made = changes_table()
    for metric in comparison.metrics:
        change = changes[metric.name]
        direction = comparison_wording.direction(comparison, metric, change)
        made.add_row(
            _metric_name(comparison, metric), *change_cells(change, direction, metric.name)
        )
    yield made
    if change_wording.lower_is_better(comparison.metrics):
        yield Text("↓ lower is better", "dim")
    if comparison.incomparable:
        yield Text("≠ measured with different rulers", "yellow")


def _reweighted(comparison: RunComparison, today: Reweighted) -> Iterator[list[RenderableType]]:
    yield [
        plain(reweighting_wording.title(today), "bold"),
        *_overall(comparison, today.metrics),
        *(plain(caveat, "yellow", 400) for caveat in reweighting_wording.caveats(today)),
    ]
    made = table(plain(today.by or "Topic"), "Cases", "Set", "Traffic", "Not covered, such as")
    for group in reweighting_wording.uncovered(today) + reweighting_wording.shifted(today):
        made.add_row(
            plain(group.name, limit=30),
            f"{group.cases:,}",
            f"{group.set_share:.1%}",
            f"{group.traffic_share:.1%}",
            Text("\n").join(plain(query, limit=50) for query in group.examples),
        )
    yield [made]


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
    if not comparison.segments or not (metrics := comparison_wording.moved_metrics(comparison)):
        return
    labels = list(comparison.segments)
    yield plain(
        f"By {comparison.by}, greatest loss first: change and cases paired; * its interval omits 0",
        "bold",
    )
    for start in range(0, min(len(labels), _MOST_SEGMENTS), _SEGMENTS_ACROSS):
        across = labels[start : start + _SEGMENTS_ACROSS]
        made = table("Metric", *(plain(label, limit=30) for label in across))
        made.columns[0].no_wrap = True
        for metric in metrics:
            cells = (_cell(comparison, metric, label) for label in across)
            made.add_row(_metric_name(comparison, metric), *cells)
        if start:
            yield ""
        yield made
    if rest := labels[_MOST_SEGMENTS:]:
        yield Text(f"{len(rest):,} more are in --json and --html.", "dim")


def _cell(comparison: RunComparison, metric: MetricInfo, segment: str) -> Text:
    change = comparison.segments[segment][metric.name]
    direction = comparison_wording.direction(comparison, metric, change)
    difference = change_wording.signed(change.difference, 2, metric.name)
    figure = f"{difference:>5}{'*' if direction else ' '}"
    return Text.assemble((figure, TONES[direction]), (f" {change.paired}", "dim"))


def _causes(comparison: RunComparison) -> Iterator[RenderableType]:
    if causes := comparison_wording.causes(comparison):
        yield Text("Why cases got worse", "bold")
    for title, advice, cases in causes:
        yield Text.assemble("• ", (title, WORST), f": {wording.counted(len(cases), 'case')}")
        yield Padding.indent(plain(f"{cases[0].id}: {cases[0].evidence}", "dim", 300), 2)
        yield Padding.indent(Text.assemble(("Try: ", "green"), advice), 2)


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
        moves = [
            f"{name} {comparison_wording.move(pair, name)}" for name, pair in moved.scores.items()
        ]
        trouble = f"failed: {after.failure}" if after.failure else wording.some(moves, 3)
        yield Padding.indent(plain(trouble, "dim", 200), 2)
    yield plain(wording.show_command(comparison.b.id, shown[0].id), "cyan")
