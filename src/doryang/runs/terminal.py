"""Runs in a terminal."""

from collections.abc import Iterator, Sequence

from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.table import Table
from rich.text import Text

from doryang.records.runs import MetricInfo, RunRecord
from doryang.records.scores import Summary
from doryang.render import wording
from doryang.render.terminal_parts import WORST, marked_name, note_line, plain, spent_lines, table
from doryang.runs.diagnosis.causes import CAUSES
from doryang.runs.diagnosis.records import Diagnosis
from doryang.runs.results import CaseResult, Results

_MOST_SEGMENTS = 12
_MOST_CAUSES = 3
_SEGMENT_WIDTH = 13


def run_view(run: Results, worst: int = 5, metric: str | None = None) -> RenderableType:
    metric = metric and run.column(metric).metric.name
    parts: list[RenderableType] = [heading(run.record, run.weighted), "", _overall(run)]
    if run.panels:
        parts += ["", _panels(run)]
    if run.segments:
        parts += ["", _Segments(run)]
    if run.diagnosis.causes:
        parts += ["", cause_table(run.diagnosis, _MOST_CAUSES)]
    if cases := run.worst_cases(worst, metric):
        parts += ["", Text("Worst cases" + (f" by {metric}" if metric else ""), "bold")]
        parts += [_bad_case(run, result, metric) for result in cases]
    if run.notes or run.record.usage:
        parts.append("")
    parts += spent_lines(run.record.usage)
    parts += map(note_line, run.notes)
    return Group(*parts)


def heading(record: RunRecord, weighted: bool = False) -> Text:
    facts = [
        record.source,
        wording.counted(record.size, "weighted case" if weighted else "case"),
        f"judge: {wording.judge_names(record)}",
        record.commit and f"commit {wording.commit_name(record)}",
    ]
    return Text.assemble(
        (f"Run {record.id}", "bold"), plain(" · ".join(["", *filter(None, facts)]))
    )


def cause_table(diagnosis: Diagnosis, limit: int | None = None) -> RenderableType:
    causes = table("Cause", "Cases", "Score lost", "Share", "Example")
    for column in causes.columns[1:4]:
        column.justify = "right"
    for cost in diagnosis.causes[:limit]:
        figures = f"{cost.cases:,}", wording.number(cost.lost), f"{cost.share:.0%}"
        causes.add_row(CAUSES[cost.cause].title, *figures, plain(cost.examples[0].id, limit=40))
    title = f"Costliest causes: {diagnosis.bad:,} of {diagnosis.total:,} cases score badly"
    return Group(Text(title, "bold"), causes)


def runs_view(records: Sequence[RunRecord]) -> RenderableType:
    if not records:
        return "No runs yet. Make one with `doryang score FILE` or `doryang run`."
    listing = table("Run", "Started", "Kind", "Source", "Cases", "Judge", "Commit")
    listing.columns[0].no_wrap = True
    for record in records:
        listing.add_row(
            record.id,
            f"{record.started.astimezone():%Y-%m-%d %H:%M}",
            record.kind if record.finished else Text(f"{record.kind}, unfinished", "yellow"),
            plain(record.source),
            f"{record.size:,}",
            plain(wording.judge_names(record)),
            wording.commit_name(record),
        )
    return listing


def _metric_name(metric: MetricInfo) -> Text:
    return plain(marked_name(metric))


def _overall(run: Results) -> RenderableType:
    kind = "Value" if any(metric.percentile for metric in run.record.metrics) else "Mean"
    overall = table("Metric", kind, "95% interval", "Scored", "")
    for column in overall.columns[:4]:
        column.no_wrap = True
    overall.columns[3].justify = "right"
    for metric in run.record.metrics:
        summary = run.metrics[metric.name]
        overall.add_row(
            _metric_name(metric),
            Text(wording.number(summary.mean, 3, metric.name), "bold"),
            wording.interval(summary, 3, metric.name),
            f"{summary.scored}/{summary.total}",
            Text(wording.unscored(summary), WORST if summary.judge_failed else "dim"),
        )
    if all(metric.higher_is_better for metric in run.record.metrics):
        return overall
    return Group(overall, Text("↓ lower is better", "dim"))


def _panels(run: Results) -> RenderableType:
    judges = list(dict.fromkeys(name for panel in run.panels.values() for name in panel.judges))
    panels = table("Metric", *map(plain, judges), "Mean gap", "For review", title="By judge")
    for metric, panel in run.panels.items():
        cells = [_cell(panel.judges[name], None) if name in panel.judges else "" for name in judges]
        panels.add_row(
            metric, *cells, wording.number(panel.disagreement, 2), str(len(panel.review))
        )
    return panels


class _Segments:
    """Segments side by side, worst first, in as many tables as the width needs."""

    def __init__(self, run: Results) -> None:
        self._run = run

    def __rich_console__(self, _: Console, options: ConsoleOptions) -> Iterator[RenderableType]:
        run, ranked = self._run, self._run.worst_segments()
        labels = list(dict.fromkeys([*ranked, *run.segments]))
        shown = labels[:_MOST_SEGMENTS]
        name_width = max(len(metric.name) for metric in run.record.metrics) + 2
        across = max((options.max_width - name_width) // _SEGMENT_WIDTH, 1)
        across = -(-len(shown) // -(-len(shown) // across))
        yield plain(f"By {run.by}: mean, scored/total, 95% interval; * marks the worst", "bold")
        for start in range(0, len(shown), across):
            if start:
                yield ""
            yield self._table(shown[start : start + across])
        if len(labels) > len(shown):
            yield Text(f"{len(labels) - len(shown):,} more are in --json and the report.", "dim")
        if ranked:
            yield Text.assemble(plain(f"Worst {run.by}: "), plain(ranked[0], WORST, 200))

    def _table(self, labels: Sequence[str]) -> Table:
        run = self._run
        segments = table("Metric", *(plain(label, limit=40) for label in labels))
        segments.columns[0].no_wrap = True
        for metric in run.record.metrics:
            name, ranked = metric.name, run.worst_segments(metric.name)
            worst = run.segments[ranked[0]][name].mean if ranked else None
            cells = [_cell(run.segments[label][name], worst, name) for label in labels]
            segments.add_row(_metric_name(metric), *cells)
        return segments


def _cell(summary: Summary, worst: float | None, metric: str = "") -> Text:
    marked = worst is not None and summary.mean == worst
    return Text.assemble(
        (
            wording.number(summary.mean, 2, metric) + ("*" if marked else " "),
            WORST if marked else "bold",
        ),
        (f" {summary.scored}/{summary.total}\n{wording.interval(summary, 2, metric)}", "dim"),
    )


def _bad_case(run: Results, result: CaseResult, first: str | None) -> RenderableType:
    case = result.case
    if case.failure:
        trouble = f"failed: {case.failure}"
    else:
        values = {name: score.value for name, score in result.scores.items()}
        gaps = {
            name: run.columns[name].shortfall(value)
            for name, value in values.items()
            if value is not None and (name == first or name in run.ranked_by)
        }
        worst = sorted(filter(gaps.get, gaps), key=lambda name: (name != first, -gaps[name]))[:3]
        trouble = ", ".join(f"{name} {wording.number(values[name], 2, name)}" for name in worst)
    label = f" [{case.segment}]" if case.segment else ""
    question = plain(f"{label} {case.question or ''}", limit=90)
    return Group(
        Text.assemble("• ", plain(case.id, WORST), question),
        Text.assemble("  ", plain(trouble, "dim", 200)),
    )
