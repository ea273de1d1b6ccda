"""What `calibrate`, `improve` and `weights` print, and the phrases that the page shares."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from doryang.calibration.records import (
    MOST_LABELS_ASKED,
    Agreement,
    Calibrated,
    Calibration,
    ChangedCase,
    Estimate,
    Improvement,
    LeftOut,
    MetricCalibration,
    MetricImprovement,
    MetricWeights,
    PanelWeights,
)
from doryang.calibration.run_calibration import WORST_FIRST
from doryang.records.runs import Note
from doryang.records.scores import Summary
from doryang.render.view import (
    Bullets,
    Code,
    Column,
    Command,
    Heading,
    Indented,
    Line,
    Table,
    Text,
    Tone,
    View,
    paragraphs,
)
from doryang.render.wording import counted, note_line, number, show_command, some, spent_lines
from doryang.runs import Results, run_heading

HEADLINES = {
    "trusted": "The judge agrees with people",
    "untrusted": "The judge does not agree with people",
    "need_labels": "More labels are needed",
}
STATUS_NAMES = {"trusted": "trusted", "untrusted": "untrusted", "need_labels": "needs labels"}
STATISTICS = {"spearman": "Spearman", "balanced_accuracy": "balanced accuracy", "auroc": "AUROC"}
TONES: dict[str, Tone] = {
    "trusted": "good",
    "untrusted": "bad",
    "need_labels": "warn",
    "better": "good",
    "worse": "bad",
    "unclear": "warn",
}

_MOST_ROWS = 10
_MOST_CASES = 3

_A = TypeVar("_A", bound=Agreement)


def calibration_view(result: Calibration, run: Results) -> View:
    headline = Text(f"{HEADLINES[result.verdict]}. ", TONES[result.verdict]), conclusion(result)
    blocks: list[Iterator[View]] = []
    for name, found in worst_first(result.metrics):
        blocks += [_agreement(name, found), _means(found)]
        if found.judges:
            blocks.append(_breakdown("Judge", found.judges, found))
        if len(found.segments) > 1:
            blocks.append(_breakdown(result.by, found.segments, found))
        if found.causes:
            blocks.append(_causes(found))
        if found.disagreements and found.verdict != "trusted":
            blocks.append(_disagreements(found, result.run))
    return paragraphs(
        [headline, run_heading(run.record, run.weighted)],
        *blocks,
        map(note_line, result.notes),
        [(Text("Next: ", "strong"), next_step(result))],
    )


def _agreement(name: str, found: MetricCalibration) -> Iterator[View]:
    yield Text(f"{name}: ", "strong"), _status(found), f" · {counted(found.labels, 'label')}"
    yield explanation(found)
    if figures := other_figures(found):
        yield Text(" · ".join(f"{label} {value}" for label, value in figures), "muted")
    if (people := found.people) and people.agreement.statistic:
        yield (
            f"Ceiling: {people.reviewers:,} reviewers agree with each other at "
            f"{_estimate(people.agreement.statistic)} by {STATISTICS[people.agreement.basis]}, "
            f"on {counted(people.items, 'shared answer')}."
        )


def _means(found: MetricCalibration) -> Iterator[View]:
    rows: list[list[Line]] = [
        [
            label,
            Text(number(mean.mean if mean else None), "strong" if mean is found.corrected else ""),
            span(mean, 3),
            Text(source if mean else "not given: see the notes", "muted"),
        ]
        for label, mean, source in means(found)
    ]
    columns = (Column(header, "name") for header in ("Score", "Mean", "95% interval"))
    yield Table([*columns, ""], rows)


def _breakdown(title: str, parts: dict[str, Calibrated], whole: Calibrated) -> Iterator[View]:
    """A row for each panel member, or for each segment."""
    shown = worst_first(parts)[:_MOST_ROWS]
    # A part may be measured by another statistic than the whole, as where its labels mostly tie.
    other = {found.basis for _, found in shown if found.statistic} - {whole.basis}
    figures = f"{STATISTICS[whole.basis].capitalize()} (90%)", "Judge's own", "Corrected (95%)"
    columns = [
        Column(Text(title, limit=24)),
        Column("Status", "name"),
        Column("Labels", "figure"),
        *(Column(header, "name") for header in figures),
    ]
    rows: list[list[Line]] = [
        [
            Text(name, limit=48),
            _status(found),
            f"{found.labels:,}",
            _estimate(found.statistic) + ("*" if found.statistic and found.basis in other else ""),
            number(found.judge_mean.mean, 2),
            _estimate(found.corrected),
        ]
        for name, found in shown
    ]
    yield Table(columns, rows)
    for basis in other:
        yield Text(f"* By {STATISTICS[basis]}, which suits these labels better.", "muted")
    if len(parts) > len(shown):
        yield Text(f"{len(parts) - len(shown):,} more are in --json.", "muted")


def _causes(found: MetricCalibration) -> Iterator[View]:
    yield Heading(causes_title(found))
    for place, cause in enumerate(found.causes, 1):
        yield Text(f"{place}. ", "warn"), Text(cause.message, limit=1000)
        if cause.cases:
            fitting = min(max(70 // (len(cause.cases[0]) + 2), 1), 5)
            yield Indented(Text(f"Cases: {some(cause.cases, fitting)}", "muted", 300), 3)


def _disagreements(found: MetricCalibration, run: str) -> Iterator[View]:
    yield Heading("Sharpest disagreements")
    for each in found.disagreements[:_MOST_CASES]:
        scores = f" judge {each.judge:.2f}, people {each.people:.2f}"
        said = [("Judge", each.reasoning), *(("Reviewer", note) for note in each.notes[:2])]
        yield _case_bullet((Text(each.case, "bad", 80), scores), said)
    yield Command(show_command(run, found.disagreements[0].case))


def _case_bullet(line: Line, said: Sequence[tuple[str, str]]) -> View:
    """A case, and under it what each judge or reviewer said."""
    return Bullets([[line, *(Text(f"{who}: {text}", "muted", 300) for who, text in said if text)]])


def _status(found: Agreement) -> Text:
    return Text(STATUS_NAMES[found.verdict], TONES[found.verdict])


def _estimate(found: Estimate | None) -> str:
    return f"{number(found.mean, 2)} ({span(found)})" if found else "–"


def conclusion(result: Calibration) -> str:
    """Which metrics have which status."""
    openings = {
        "untrusted": "Do not rely on its scores of",
        "need_labels": "The labels cannot yet decide",
        "trusted": "Its scores can be trusted for",
    }
    if _trusts_hand_picked(result):
        openings["trusted"] = "On labels that were picked by hand, it agrees on"
    if any(status.state == "void" for status in result.calibration_statuses.values()):
        openings["trusted"] = "The labels are too old to count. At their time, it agreed on"
    return " ".join(
        f"{opening} {some(names)}."
        for verdict, opening in openings.items()
        if (names := [name for name, found in result.metrics.items() if found.verdict == verdict])
    )


def next_step(result: Calibration, *, served: bool = False) -> str:
    """What the user should do now. A `served` page points to the review page, not to a sheet."""
    metrics = result.metrics.values()
    sheet = f"doryang sheet {result.run} --to labels.xlsx"
    how = "on the Review page" if served else f"from `{sheet}`, and calibrate again"
    if any(status.state in ("due", "void") for status in result.calibration_statuses.values()):
        return f"These labels are old. Label fresh answers {how}."
    caused = any(found.causes for found in metrics if found.verdict == result.verdict)
    if result.verdict == "need_labels":
        asked = {found.more_labels or 0 for found in metrics}
        more = max(asked - {0, MOST_LABELS_ASKED} or asked)
        if all(found.labels == found.judge_mean.scored for found in metrics):
            return "Every answer is labelled. Score more cases, label some, and calibrate again."
        if more == MOST_LABELS_ASKED:
            instead = "Act on the first cause" if caused else "Try another judge or prompt"
            return (
                f"More labels may not decide. {instead}, or label a run with more bad answers. "
                "Then calibrate again."
            )
        amount = f"about {counted(more, 'more answer')}" if more else "more answers"
        otherwise = ", or act on the first cause" if caused else ""
        if served:
            return f"Label {amount} on the Review page{otherwise}. Each one counts at once."
        return f"Label {amount} from `{sheet}`{otherwise}. Then calibrate again."
    if result.verdict == "trusted" and _trusts_hand_picked(result):
        return f"For trust that lasts, label a random draw {how}."
    if result.verdict == "trusted":
        return "Calibrate again within 30 days, or when the judge or its prompt changes."
    if caused:
        return "Act on the first cause, then score and calibrate again."
    return (
        "Read the disagreements, change the judge's prompt or model, then score and calibrate "
        "again. The same labels will serve."
    )


def _trusts_hand_picked(result: Calibration) -> bool:
    return any(each.hand_picked and each.verdict == "trusted" for each in result.metrics.values())


def explanation(agreement: Agreement) -> str:
    more = agreement.more_labels
    if not more or more == MOST_LABELS_ASKED:
        return agreement.reason
    return f"{agreement.reason} About {counted(more, 'more label')} would decide."


def other_figures(agreement: Agreement) -> list[tuple[str, str]]:
    """The figures that are shown beside the statistic that decides the status."""
    named = {
        "Spearman": None if agreement.basis == "spearman" else agreement.spearman,
        "Sensitivity": agreement.sensitivity,
        "Specificity": agreement.specificity,
        "Kappa": agreement.kappa,
        "AUROC": agreement.auroc,
        "Threshold": agreement.threshold,
    }
    return [(name, number(value, 2)) for name, value in named.items() if value is not None]


def means(found: Calibrated) -> list[tuple[str, Estimate | Summary | None, str]]:
    """The three estimates of the mean score, each with its name and where it comes from."""
    scored, labels = counted(found.judge_mean.scored, "case"), counted(found.drawn, "label")
    return [
        ("Judge's own", found.judge_mean, f"the judge on {scored}"),
        (
            "Labels only",
            found.labels_only,
            f"people on {counted(found.drawn or found.labels, 'case')}",
        ),
        ("Corrected", found.corrected, f"what people would score on {scored}, from {labels}"),
    ]


def span(found: Estimate | Summary | None, digits: int = 2) -> str:
    if found is None or found.low is None:
        return ""
    joint = " to " if found.low < 0 else "–"
    return f"{number(found.low, digits)}{joint}{number(found.high, digits)}"


def worst_first(parts: dict[str, _A]) -> list[tuple[str, _A]]:
    def rank(part: tuple[str, _A]) -> tuple[int, bool, float]:
        found = part[1]
        margin = found.statistic.mean - found.bar if found.statistic else 0.0
        return WORST_FIRST.index(found.verdict), found.statistic is None, margin

    return sorted(parts.items(), key=rank)


def causes_title(found: Agreement) -> str:
    return "Worth knowing" if found.verdict == "trusted" else "Likely causes"


def improvement_view(result: Improvement) -> View:
    spent = spent_lines(result.usage) or ["No paid model was called."]
    return paragraphs(
        [
            f"Run {result.run} · present judge: {', '.join(result.present)}",
            f"Candidate: {', '.join(result.candidate)}",
        ],
        *(_metric_improvement(name, each) for name, each in result.metrics.items()),
        [*spent, *map(note_line, result.notes)],
        [Text(f"Result: {result.verdict}", TONES[result.verdict])],
    )


def _metric_improvement(name: str, result: MetricImprovement) -> Iterator[View]:
    paired = f" · {result.paired:,} of {result.labels:,} labelled answers scored by both"
    yield Text(f"{name}: {result.verdict}", TONES[result.verdict]), paired
    rows: list[list[Line]] = [
        [side, *map(number, (e.spearman, e.auroc, e.sensitivity, e.specificity)), _status(e)]
        for side, e in (("Present", result.present), ("Candidate", result.candidate))
    ]
    yield Table(["Judge", "Spearman", "AUROC", "Sensitivity", "Specificity", "Status"], rows)
    if result.difference:
        yield f"Difference in {STATISTICS[result.measure]}: {_precise(result.difference, '+')}"
    yield result.reason
    yield from _left_out(result.left_out)
    for verb, cases in (("Fixes", result.fixes), ("Breaks", result.breaks)):
        more = "; --json lists them all" if len(cases) > _MOST_CASES else ""
        yield Heading(f"{verb} {counted(len(cases), 'case')}{more}")
        yield from map(_changed_case, cases[:_MOST_CASES])


def _changed_case(case: ChangedCase) -> View:
    scores = f"people {case.people:.2f}, present {case.present:.2f}, candidate {case.candidate:.2f}"
    said = [("Present", case.present_reasoning), ("Candidate", case.candidate_reasoning)]
    return _case_bullet((Text(case.case, "strong"), " ", scores), said)


def weights_view(result: PanelWeights) -> View:
    how = Heading("In doryang.toml, add each weight to its judge's table:")
    return paragraphs(
        [f"Run {', '.join(result.runs)}"],
        *(_metric_weights(name, each) for name, each in result.metrics.items()),
        [how, Code(result.settings)] if result.settings else [],
        map(note_line, result.notes),
    )


def _metric_weights(name: str, result: MetricWeights) -> Iterator[View]:
    yield Text(name, "strong"), f" · {counted(result.labels, 'label')}"
    if held := result.held_out:
        ranked = sorted(result.weights.items(), key=lambda item: -item[1])
        yield Table(["Judge", "Weight"], [[judge, number(weight)] for judge, weight in ranked])
        yield ""
        measure = f"Held-out {STATISTICS[held.measure]} (95% interval)"
        rows = [
            ["Fitted weights", _precise(held.fitted), ""],
            ["Equal weights", _precise(held.equal), _precise(held.over_equal, "+")],
            ["Best single judge", _precise(held.best_single), _precise(held.over_best_single, "+")],
        ]
        yield Table(["", measure, "Gain of the fitted weights"], rows)
        yield ""
    yield Text(result.reason, "good" if result.advice == "use" else "warn")
    yield from _left_out(result.left_out)


def _left_out(gaps: Sequence[LeftOut]) -> Iterator[View]:
    groups: dict[tuple[str, str], list[LeftOut]] = {}
    for gap in gaps:
        groups.setdefault((gap.judge, gap.status), []).append(gap)
    for (judge, status), group in groups.items():
        answers = counted(len(group), "answer")
        message = f"{judge}: {status} on {answers}, such as: {group[0].reason}"
        yield note_line(Note(message, tuple(gap.case for gap in group)), "Left out")


def _precise(estimate: Estimate, sign: str = "") -> str:
    mean, low, high = (f"{x:{sign}.3f}" for x in (estimate.mean, estimate.low, estimate.high))
    return f"{mean} ({low} to {high})"
