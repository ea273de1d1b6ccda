"""The gate's decision on GitHub: a job summary and annotations."""

import re
from collections.abc import Iterable, Iterator, Sequence

from doryang.experiments import change_wording
from doryang.gate import wording as gate_wording
from doryang.gate.records import GateResult
from doryang.gate.views.blame import Blame, blames
from doryang.gate.views.tests import describe
from doryang.render import wording
from doryang.render.terminal_parts import plain
from doryang.runs import Results

MOST_SUMMARY_BYTES = 900_000
"""GitHub drops a step's summary above 1 MiB. The rest is left to what else the step writes."""
MOST_ANNOTATIONS = 10
"""GitHub shows this many of each severity for a step."""

_MOST_CASES = 10
_MOST_ROWS = 200
_LONGEST_ANNOTATION = 1000
_SIGNS = {"pass": "✅", "fail": "❌", "undecided": "⚠️", "skipped": "➖"}
_CUT_SHORT = "The summary stops here, at GitHub's limit. `--json` and `--html` have the rest."


def step_summary(result: GateResult, run: Results) -> str:
    """Markdown to append to the file that `$GITHUB_STEP_SUMMARY` names."""
    kept, room = [], MOST_SUMMARY_BYTES - len(_CUT_SHORT) - 2
    for block in _blocks(result, run):
        room -= len(block.encode()) + 2
        if room < 0:
            kept.append(_CUT_SHORT)
            break
        kept.append(block)
    return "\n\n".join(kept) + "\n\n"


def _blocks(result: GateResult, run: Results) -> Iterator[str]:
    yield f"## {_SIGNS[result.verdict]} Doryang: {gate_wording.HEADLINES[result.verdict].lower()}"
    yield gate_wording.conclusion(result)
    # Before the findings, so that a reviewer sees these however long the summary gets.
    if result.accepted:
        yield "### Accepted or loosened"
        yield _bullets(_text(wording.note(note), 1000) for note in result.accepted)
    for blame in blames(result, run, _MOST_CASES):
        yield "\n\n".join(_finding(blame))
    yield from _net_change(result, run)
    if result.checks:
        yield _rules(result)
    facts = [("Run", result.run), *gate_wording.provenance(result)]
    facts += [("Note", wording.note(note)) for note in result.notes]
    yield _bullets(f"{label}: {_text(fact, 1000)}" for label, fact in facts)


def _finding(blame: Blame) -> Iterator[str]:
    finding = blame.finding
    yield f"### {_SIGNS[finding.verdict]} {_text(gate_wording.subject(finding))}"
    yield _text(finding.message, 1500)
    if blame.cases:
        rows = (
            [
                _text(case.id),
                _text(case.segment),
                _text(case.question) if case.present else "not in this run",
                _text(case.trouble),
            ]
            for case in blame.cases
        )
        yield _table(["Case", "Segment", "Question", "Now"], rows)
    if blame.more:
        yield f"And {blame.more:,} more, in the HTML report."


def _net_change(result: GateResult, run: Results) -> Iterator[str]:
    lower = change_wording.lower_is_better(run.record.metrics)
    if moved := change_wording.moved(result.changes):
        rows = (
            [
                _text(name) + (" ↓" if name in lower else ""),
                wording.number(change.before, 3, name),
                wording.number(change.after, 3, name),
                f"**{change_wording.signed(change.difference, 3, name)}** "
                + change_wording.direction(change, name not in lower),
                change_wording.change_interval(change, name),
                f"{change.paired}/{change.total}",
                str(len(change.worse)),
                str(len(change.better)),
            ]
            for name, change in moved.items()
        )
        yield "### Net change"
        yield _table(["Metric", *change_wording.CHANGE_HEADERS], rows)
    if remark := change_wording.unmoved(result.changes):
        yield remark


def _rules(result: GateResult) -> str:
    rows = (
        [
            f"{_SIGNS[check.verdict]} {check.verdict}",
            _text(check.rule.name),
            wording.number(check.value, 3, check.rule.metric),
            gate_wording.healthy_values(check.rule.values, metric=check.rule.metric),
        ]
        for check in gate_wording.checks(result)
    )
    table = _table(["Verdict", "Rule", "Now", "Healthy runs"], rows)
    title = wording.counted(len(result.checks), "rule")
    return f"<details><summary>{title}</summary>\n\n{table}\n\n</details>"


def _table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (headers, ["---"] * len(headers), *rows)]
    return _first(lines)


def _bullets(items: Iterable[str]) -> str:
    return _first([f"- {item}" for item in items])


def _first(lines: Sequence[str]) -> str:
    rest = len(lines) - _MOST_ROWS
    return "\n".join(lines[:_MOST_ROWS]) + (f"\n\nAnd {rest:,} more." if rest > 0 else "")


def _text(text: str, limit: int = 200) -> str:
    """Text that neither Markdown nor GitHub's later passes can turn into anything else.

    Character references keep Markdown's signs literal. GitHub then looks for addresses, mentions,
    emoji and formulas in the decoded text, so an invisible word joiner breaks those up.
    """
    line = plain(text.strip(), limit=limit).plain.encode(errors="replace").decode()
    line = re.sub(r"[@#$]|:(?=\S)|(?<=www)(?=\.)", "\\g<0>\u2060", line, flags=re.IGNORECASE)
    signs = r"[\\`*\[\]<>&|~#$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|^\d(?=\d*[.)](?:\s|$))"
    return re.sub(signs, lambda sign: f"&#{ord(sign[0])};", line)


def annotations(result: GateResult) -> list[str]:
    """Workflow commands to print, one a line: findings as errors, acceptances as warnings."""
    errors = [
        (f"{finding.verdict}: {gate_wording.subject(finding)}", describe(finding, result.run))
        for finding in gate_wording.findings(result)
    ]
    warnings = [("accepted or loosened", wording.note(note)) for note in result.accepted]
    return [*_commands("error", errors), *_commands("warning", warnings)]


def _commands(severity: str, entries: list[tuple[str, str]]) -> Iterator[str]:
    if len(entries) > MOST_ANNOTATIONS:
        shown = MOST_ANNOTATIONS - 1
        entries = [*entries[:shown], (f"{len(entries) - shown:,} more", "See the job summary.")]
    for title, message in entries:
        title = _encoded(f"Doryang {title}", 200).replace(":", "%3A").replace(",", "%2C")
        lines = (_encoded(line, _LONGEST_ANNOTATION) for line in message.split("\n")[:10])
        yield f"::{severity} title={title}::{'%0A'.join(lines)}"


def _encoded(line: str, limit: int) -> str:
    return plain(line, limit=limit).plain.replace("%", "%25")
