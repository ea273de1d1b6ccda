"""A candidate judge, and fitted panel weights, in a terminal."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.segment import Segment, Segments
from rich.text import Text

from doryang.calibration.improve_records import (
    ChangedCase,
    Improvement,
    LeftOut,
    MetricImprovement,
    MetricWeights,
    PanelWeights,
)
from doryang.records.calibrations import Estimate
from doryang.records.runs import Note
from doryang.render import wording
from doryang.render.terminal_parts import note_line, paragraphs, plain, spent_lines, table

_MEASURES = {"spearman": "Spearman", "auroc": "AUROC"}
_STYLES = {"better": "bold green", "worse": "bold red", "unclear": "bold yellow"}
_MOST_CASES = 3


def improvement_view(result: Improvement) -> RenderableType:
    heading = [
        plain(f"Run {result.run} · present judge: {', '.join(result.present)}"),
        plain(f"Candidate: {', '.join(result.candidate)}"),
    ]
    spent = spent_lines(result.usage)
    return paragraphs(
        heading,
        *(_comparison(name, each) for name, each in result.metrics.items()),
        [*(spent or [Text("No paid model was called.")]), *map(note_line, result.notes)],
        [Text(f"Verdict: {result.verdict}", _STYLES[result.verdict])],
    )


def weights_view(result: PanelWeights) -> RenderableType:
    # Bare segments are never wrapped, and a wrapped line would not be TOML.
    lines = [Segment(plain(line).plain + "\n") for line in result.settings.split("\n")]
    paste: list[RenderableType] = [
        Text("In doryang.toml, add each weight to its judge's table:", "bold"),
        Segments(lines),
    ]
    return paragraphs(
        [plain(f"Run {', '.join(result.runs)}")],
        *(_fit(name, each) for name, each in result.metrics.items()),
        paste if result.settings else (),
        map(note_line, result.notes),
    )


def _comparison(name: str, result: MetricImprovement) -> Iterator[RenderableType]:
    counted = f" · {result.paired:,} of {result.labels:,} labelled answers scored by both"
    yield Text.assemble(plain(f"{name}: {result.verdict}", _STYLES[result.verdict]), counted)
    figures = table("Judge", "Spearman", "AUROC", "Sensitivity", "Specificity", "Verdict")
    for side, each in (("Present", result.present), ("Candidate", result.candidate)):
        values = each.spearman, each.auroc, each.sensitivity, each.specificity
        figures.add_row(side, *map(wording.number, values), each.verdict)
    yield figures
    if result.difference:
        yield Text(f"Difference in {_MEASURES[result.measure]}: {_shown(result.difference, '+')}")
    yield Text(result.reason)
    yield from _left_out(result.left_out)
    for verb, cases in (("Fixes", result.fixes), ("Breaks", result.breaks)):
        more = "; --json lists them all" if len(cases) > _MOST_CASES else ""
        yield Text(f"{verb} {wording.counted(len(cases), 'case')}{more}", "bold")
        yield from map(_case, cases[:_MOST_CASES])


def _case(case: ChangedCase) -> RenderableType:
    scores = (
        f" people {case.people:.2f}, present {case.present:.2f}, candidate {case.candidate:.2f}"
    )
    said = {"Present": case.present_reasoning, "Candidate": case.candidate_reasoning}
    lines = (plain(f"{side}: {words}", "dim", 300) for side, words in said.items() if words)
    return Group(
        Text.assemble("• ", plain(case.case, "bold"), scores),
        *(Padding.indent(line, 2) for line in lines),
    )


def _fit(name: str, result: MetricWeights) -> Iterator[RenderableType]:
    yield Text.assemble(plain(name, "bold"), f" · {wording.counted(result.labels, 'label')}")
    if held := result.held_out:
        weights = table("Judge", "Weight")
        for judge, weight in sorted(result.weights.items(), key=lambda item: -item[1]):
            weights.add_row(plain(judge), wording.number(weight))
        measure = f"Held-out {_MEASURES[held.measure]} (95% interval)"
        gains = table("", measure, "Gain of the fitted weights")
        gains.add_row("Fitted weights", _shown(held.fitted), "")
        gains.add_row("Equal weights", _shown(held.equal), _shown(held.over_equal, "+"))
        single = _shown(held.best_single), _shown(held.over_best_single, "+")
        gains.add_row("Best single judge", *single)
        yield from (weights, "", gains, "")
    yield plain(result.reason, "green" if result.advice == "use" else "yellow")
    yield from _left_out(result.left_out)


def _left_out(gaps: Sequence[LeftOut]) -> Iterator[Text]:
    groups: dict[tuple[str, str], list[LeftOut]] = {}
    for gap in gaps:
        groups.setdefault((gap.judge, gap.status), []).append(gap)
    for (judge, status), group in groups.items():
        answers = wording.counted(len(group), "answer")
        message = f"{judge}: {status} on {answers}, such as: {group[0].reason}"
        yield note_line(Note(message, tuple(gap.case for gap in group)), "Left out")


def _shown(estimate: Estimate, sign: str = "") -> str:
    mean, low, high = (f"{x:{sign}.3f}" for x in (estimate.mean, estimate.low, estimate.high))
    return f"{mean} ({low} to {high})"
