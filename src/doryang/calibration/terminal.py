"""A judge against people, in a terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from doryang.calibration import wording as words
from doryang.records.calibrations import Calibrated, Calibration, MetricCalibration
from doryang.render import wording
from doryang.render.terminal_parts import WORST, note_line, paragraphs, plain, table
from doryang.render.wording import show_command
from doryang.runs import Results, heading

_MOST_PARTS = 10
_MOST_DISAGREEMENTS = 3
_TONES = {"trusted": "bold green", "untrusted": WORST, "need_labels": "bold yellow"}


def calibration_view(result: Calibration, run: Results) -> RenderableType:
    verdict = Text.assemble(
        (f"{words.HEADLINES[result.verdict]}. ", _TONES[result.verdict]),
        plain(words.conclusion(result)),
    )
    metrics = words.worst_first(result.metrics)
    return paragraphs(
        [verdict, heading(run.record, run.weighted)],
        *(block for name, found in metrics for block in _metric(name, found, result)),
        map(note_line, result.notes),
        [Text.assemble(("Next: ", "bold"), words.next_step(result))],
    )


def _metric(
    name: str, found: MetricCalibration, result: Calibration
) -> Iterator[Iterator[RenderableType]]:
    yield _verdict(name, found)
    yield _means(found)
    yield _parts("Judge", found.judges, found)
    if len(found.segments) > 1:
        yield _parts(result.by, found.segments, found)
    yield _causes(found)
    if found.verdict != "trusted":
        yield _disagreements(found, result.run)


def _verdict(name: str, found: MetricCalibration) -> Iterator[RenderableType]:
    yield Text.assemble(
        plain(f"{name}: ", "bold"),
        (words.VERDICTS[found.verdict], _TONES[found.verdict]),
        f" · {wording.counted(found.labels, 'label')}",
    )
    yield plain(words.grounds(found))
    if figures := words.figures(found):
        yield Text(" · ".join(f"{label} {value}" for label, value in figures), "dim")
    if found.people and found.people.agreement.statistic:
        yield Text(f"Ceiling: {words.ceiling(found.people)}")


def _means(found: MetricCalibration) -> Iterator[RenderableType]:
    made = table("Score", "Mean", "95% interval", "")
    for column in made.columns[:3]:
        column.no_wrap = True
    for label, estimate, basis in words.means(found):
        mean = wording.number(estimate.mean if estimate else None)
        style = "bold" if estimate is found.corrected else ""
        remark = Text(basis if estimate else "not given: see the notes", "dim")
        made.add_row(label, Text(mean, style), words.span(estimate, 3), remark)
    yield made


def _parts(
    title: str, parts: dict[str, Calibrated], whole: MetricCalibration
) -> Iterator[RenderableType]:
    if not parts:
        return
    shown = words.worst_first(parts)[:_MOST_PARTS]
    # A part may be held to another statistic than the whole, as where its labels mostly tie.
    other = {found.basis for _, found in shown if found.statistic} - {whole.basis}
    basis = f"{words.BASES[whole.basis].capitalize()} (90%)"
    made = table(
        plain(title, limit=24), "Verdict", "Labels", basis, "Judge's own", "Corrected (95%)"
    )
    for column in made.columns[1:]:
        column.no_wrap = True
    made.columns[2].justify = "right"
    for name, found in shown:
        mark = "*" if found.statistic and found.basis in other else ""
        made.add_row(
            plain(name, limit=48),
            Text(words.VERDICTS[found.verdict], _TONES[found.verdict].removeprefix("bold ")),
            f"{found.labels:,}",
            words.estimate(found.statistic) + mark,
            wording.number(found.judge_mean.mean, 2),
            words.estimate(found.corrected),
        )
    yield made
    for name in other:
        yield Text(f"* By {words.BASES[name]}, which suits these labels better.", "dim")
    if len(parts) > len(shown):
        yield Text(f"{len(parts) - len(shown):,} more are in --json.", "dim")


def _causes(found: MetricCalibration) -> Iterator[RenderableType]:
    if not found.causes:
        return
    yield Text(words.causes_title(found), "bold")
    listing = Table.grid(padding=(0, 1))
    listing.add_column(style="yellow", no_wrap=True)
    listing.add_column(overflow="fold")
    for place, cause in enumerate(found.causes, 1):
        listing.add_row(f"{place}.", plain(cause.message, limit=1000))
        if cause.cases:
            named = wording.some(cause.cases, min(max(70 // (len(cause.cases[0]) + 2), 1), 5))
            listing.add_row("", plain(f"Cases: {named}", "dim", 300))
    yield listing


def _disagreements(found: MetricCalibration, run: str) -> Iterator[RenderableType]:
    if not found.disagreements:
        return
    yield Text("Sharpest disagreements", "bold")
    for each in found.disagreements[:_MOST_DISAGREEMENTS]:
        scores = f" judge {each.judge:.2f}, people {each.people:.2f}"
        yield Text.assemble("• ", plain(each.case, WORST, 80), scores)
        said = [("Judge", each.reasoning), *(("Reviewer", note) for note in each.notes[:2])]
        if lines := [plain(f"{who}: {text}", "dim", 280) for who, text in said if text]:
            yield Padding.indent(Group(*lines), 2)
    yield plain(show_command(run, found.disagreements[0].case), "cyan")
