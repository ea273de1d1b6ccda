"""An audit, in a terminal."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from doryang.calibration.audit.records import AuditResult, LengthAdjusted, Measurement
from doryang.render import wording
from doryang.render.terminal_parts import note_line, plain, spent_lines, table

_STYLES = {"biased": "bold red", "cleared": "green", "unclear": "yellow"}


def audit_view(result: AuditResult) -> RenderableType:
    parts: list[RenderableType] = [Text(_conclusion(result), "bold")]
    if result.runs:
        parts.insert(0, plain(f"Audit on the answers of run {', '.join(result.runs)}"))
    by_judge = defaultdict(list)
    for each in result.measurements:
        by_judge[each.judge].append(each)
    for judge, measurements in by_judge.items():
        parts += ["", plain(judge, "bold"), *_judge(measurements)]
    if result.length_adjusted:
        parts += ["", _adjusted(result.length_adjusted)]
    if result.notes or result.usage:
        parts.append("")
    parts += spent_lines(result.usage)
    parts += map(note_line, result.notes)
    return Group(*parts)


def _conclusion(result: AuditResult) -> str:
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


def _judge(measurements: Sequence[Measurement]) -> Iterator[RenderableType]:
    made = table("Metric", "Probe", "Effect", "95% interval", "Tolerance", "Cases", "Finding")
    needs: dict[str, dict[str, None]] = defaultdict(dict)
    details = []
    for each in measurements:
        if each.effect is None:
            needs[each.message][_words(each.probe)] = None
            continue
        more = f" (+{each.more_cases:,} cases)" if each.more_cases else ""
        made.add_row(
            plain(each.metric or "comparing"),
            _words(each.probe if each.probe == "repeat" else f"{each.bias}: {each.probe}"),
            Text(f"{each.effect:+.3f}", "bold"),
            f"{each.low:+.3f} to {each.high:+.3f}",
            wording.number(each.tolerance, 2),
            f"{each.measured}/{each.total}",
            Text(each.finding + more, _STYLES[each.finding]),
        )
        if _needs_words(each):
            details.append(_detail(each))
    if made.row_count:
        yield made
    yield from details
    for message, probes in needs.items():
        yield plain(f"Not measured: {', '.join(probes)}. {message}", "dim")


def _needs_words(each: Measurement) -> bool:
    if each.consistency and (each.probe == "order" or each.consistency.mean != 1):
        return True
    return each.finding == "biased" or (each.finding == "unclear" and not each.more_cases)


def _detail(each: Measurement) -> Text:
    line = f"• {each.metric}: {each.message}" if each.metric else f"• {each.message}"
    if kept := each.consistency:
        line += f" Consistency {wording.number(kept.mean, 2)} ({wording.interval(kept, 2)})."
    if each.examples:
        line += f" See {wording.some([example.case for example in each.examples])}."
    return plain(line, limit=600)


def _adjusted(adjusted: Sequence[LengthAdjusted]) -> RenderableType:
    headers = ("Run", "Judge", "Metric", "As scored", "Adjusted", "95% interval", "Scored")
    made = table(*headers, title="Scores at equal length")
    for each in adjusted:
        made.add_row(
            each.run,
            plain(each.judge),
            plain(each.metric),
            wording.number(each.unadjusted),
            Text(wording.number(each.adjusted.mean), "bold"),
            wording.interval(each.adjusted),
            f"{each.adjusted.scored}/{each.adjusted.total}",
        )
    return made


def _words(name: str) -> str:
    return name.replace("_", " ")
