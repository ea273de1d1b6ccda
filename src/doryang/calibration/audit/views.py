"""What `audit` prints."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from doryang.render import wording
from doryang.render.view import Heading, Line, Table, Text, Tone, View, paragraphs

if TYPE_CHECKING:
    from doryang.calibration.audit.records import Audit, LengthAdjusted, Measurement

_TONES: dict[str, Tone] = {"biased": "bad", "cleared": "good", "unclear": "warn"}


def audit_view(result: Audit) -> View:
    source = [f"Audit on the answers of run {', '.join(result.runs)}"] if result.runs else []
    by_judge = defaultdict(list)
    for each in result.measurements:
        by_judge[each.judge].append(each)
    return paragraphs(
        [*source, Text(_conclusion(result), "strong")],
        *(_judge_findings(judge, measurements) for judge, measurements in by_judge.items()),
        [_adjusted_table(result.length_adjusted)] if result.length_adjusted else [],
        [*wording.spent_lines(result.usage), *map(wording.note_line, result.notes)],
    )


def _conclusion(result: Audit) -> str:
    counts = Counter(each.finding for each in result.measurements)
    tally = ", ".join(f"{count} {_words(finding)}" for finding, count in sorted(counts.items()))
    if result.biases:
        kinds = ", ".join(dict.fromkeys(_words(each.bias) for each in result.biases))
        return f"Bias found: {kinds}. Probes: {tally}."
    if result.verdict == "no_bias_found":
        return f"No bias found. Probes: {tally}."
    if any(each.judge_failed for each in result.measurements):
        return f"Cannot tell: judgements failed. Probes: {tally}."
    return "Cannot tell: nothing could be measured."


def _judge_findings(judge: str, measurements: Sequence[Measurement]) -> Iterator[View]:
    yield Heading(judge)
    if measured := [each for each in measurements if each.effect is not None]:
        headers = ["Metric", "Probe", "Effect", "95% interval", "Tolerance", "Cases", "Finding"]
        yield Table(headers, list(map(_row, measured)))
        yield from map(_detail, filter(_needs_detail, measured))
    needs: dict[str, dict[str, None]] = defaultdict(dict)
    for each in measurements:
        if each.effect is None:
            needs[each.message][_words(each.probe)] = None
    for message, probes in needs.items():
        yield Text(f"Not measured: {', '.join(probes)}. {message}", "muted")


def _row(each: Measurement) -> list[Line]:
    more = f" (+{each.more_cases:,} cases)" if each.more_cases else ""
    return [
        each.metric or "comparing",
        _words(each.probe if each.probe == "repeat" else f"{each.bias}: {each.probe}"),
        Text(f"{each.effect:+.3f}", "strong"),
        f"{each.low:+.3f} to {each.high:+.3f}",
        wording.number(each.tolerance, 2),
        f"{each.measured}/{each.total}",
        Text(each.finding + more, _TONES[each.finding]),
    ]


def _needs_detail(each: Measurement) -> bool:
    if each.consistency and (each.probe == "order" or each.consistency.mean != 1):
        return True
    return each.finding == "biased" or (each.finding == "unclear" and not each.more_cases)


def _detail(each: Measurement) -> Text:
    line = f"• {each.metric}: {each.message}" if each.metric else f"• {each.message}"
    if kept := each.consistency:
        line += f" Consistency {wording.number(kept.mean, 2)} ({wording.interval(kept, 2)})."
    if each.examples:
        line += f" See {wording.some([example.case for example in each.examples])}."
    return Text(line, limit=600)


def _adjusted_table(adjusted: Sequence[LengthAdjusted]) -> Table:
    headers = ["Run", "Judge", "Metric", "As scored", "Adjusted", "95% interval", "Scored"]
    rows: list[list[Line]] = [
        [
            each.run,
            each.judge,
            each.metric,
            wording.number(each.unadjusted),
            Text(wording.number(each.adjusted.mean), "strong"),
            wording.interval(each.adjusted),
            f"{each.adjusted.scored}/{each.adjusted.total}",
        ]
        for each in adjusted
    ]
    return Table(headers, rows, "Scores at equal length")


def _words(name: str) -> str:
    return name.replace("_", " ")
