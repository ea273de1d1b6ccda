"""What the gate says first: the verdict, acceptances, causes, worst cases and what to do.

It is as detailed as fits in `MOST_LINES` of a terminal. Only acceptances can make it longer, as
they are never cut or folded.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from doryang.gate.records import COMPARABILITY, Finding, GateResult
from doryang.gate.views.blame import ADVICE, DOUBTS, Blame, Group
from doryang.gate.views.cases import case_lines
from doryang.render.terminal import WIDTH, clipped, plain_text
from doryang.render.view import Bullets, Command, Heading, Indented, Line, Text, Tone, View
from doryang.render.wording import counted, note, number, some

MOST_LINES = 30
HEADLINES = {"pass": "Gate passed", "fail": "Gate failed", "undecided": "Gate undecided"}
TONES: dict[str, Tone] = {"fail": "bad", "undecided": "warn", "skipped": "muted", "pass": "good"}
"""In order of severity, which is also the order of the rules in a table."""
IF_MEANT = "If the change is meant:"

_CLOSING_LINES = 2
"""The terminal ends with an empty line and the way to the details."""
_LINE = WIDTH - 10
"""What a line of wrapped text holds, as it is indented and breaks between words."""
_MOST_NOTES = 5
_MOST_REASONS = 3


class _Size(NamedTuple):
    causes: int
    messages: int
    """For each group."""
    lines: int
    """For each message."""
    cases: int


_SIZES = (
    _Size(causes=4, messages=8, lines=6, cases=3),
    _Size(causes=4, messages=8, lines=6, cases=2),
    _Size(causes=3, messages=5, lines=4, cases=1),
    _Size(causes=2, messages=3, lines=3, cases=1),
    _Size(causes=1, messages=2, lines=2, cases=1),
    _Size(causes=1, messages=1, lines=1, cases=1),
    _Size(causes=1, messages=1, lines=1, cases=0),
)


def gate_headline(blame: Blame) -> Line:
    verdict = blame.result.verdict
    return Text(f"{HEADLINES[verdict]}.", TONES[verdict]), f" {conclusion(blame)}"


def conclusion(blame: Blame) -> str:
    """The sentence that follows the headline."""
    result = blame.result
    tally = Counter(check.verdict for check in result.checks)
    rules = "no rule applied"
    if applied := len(result.checks) - tally["skipped"]:
        rules = f"{tally['pass']} of {counted(applied, 'rule')} held"
    if result.verdict == "pass":
        return f"No {'further ' * bool(result.accepted)}case was shown to be worse, and {rules}."
    if result.accept_command and all(each.rule == COMPARABILITY for each in result.findings):
        return f"A change waits to be accepted; {rules}."
    if result.verdict == "undecided":
        return f"It cannot tell, which is not a pass; {rules}."
    if blame.cases:
        return f"{counted(len(blame.cases), 'case')} to blame; {rules}."
    return f"{rules.capitalize()}."


def summary(blame: Blame) -> list[View]:
    """What follows the headline. Notes get the room that is left."""

    def fits(view: list[View]) -> bool:
        lines = plain_text([gate_headline(blame), *view]).count("\n")
        return lines + _CLOSING_LINES <= MOST_LINES

    for size in _SIZES:
        found, steps = list(_what_was_found(blame, size)), list(_next_steps(blame, size))
        if fits(found + steps):
            break
    notes: list[View] = []
    for each in blame.result.notes[:_MOST_NOTES]:
        line = Text("Note:", "warn"), " ", with_code(clipped(note(each), 4 * _LINE))
        if fits([*found, "", *notes, line, *steps]):
            notes.append(line)
    return [*found, "", *notes, *steps] if notes else found + steps


def finding_text(finding: Finding, result: GateResult) -> str:
    """Its message, with the cases that it names without blame, and the reason of a stated rule."""
    rules = (check.rule for check in result.checks if check.rule.stated)
    reasons = [f"Stated: {rule.reason}" for rule in rules if rule.name == finding.rule]
    unnamed = finding.rule in DOUBTS and finding.cases and finding.cases[0] not in finding.message
    return " ".join([finding.message, *reasons]) + (f" ({some(finding.cases)})" if unnamed else "")


def with_code(message: str) -> Line:
    parts = re.split("(`[^`]+`)", message)
    return tuple(Text(part, "code" if at % 2 else "") for at, part in enumerate(parts))


def _what_was_found(blame: Blame, size: _Size) -> Iterator[View]:
    result = blame.result
    for accepted in result.accepted:
        yield Text("Accepted:", "warn"), f" {note(accepted)}"
    yield from _skipped_rules(result)
    if not result.findings:
        yield from _net_change(result)
        return

    causes = _main_causes(blame, size)
    shown = [g for g in blame.groups if g in causes or (g.findings and not g.cause)]
    yield ""
    for group in shown:
        yield Heading(clipped(blame.heading(group), WIDTH))
        yield Indented(list(_group_lines(blame, group, size)))
    if others := [f"{g.title.lower()} ({len(g.cases):,})" for g in blame.groups if g not in shown]:
        yield _listed("Other causes: ", others, min(size.lines, 2))

    if size.causes > 1 and (tripped := [c.rule.name for c in result.checks if c.verdict == "fail"]):
        yield _listed("Tripped: ", tripped, 1)

    if worst := _worst_cases(shown, size.cases):
        cases = blame.read(list(worst))
        yield from ("", Heading("Worst cases"))
        yield Bullets([case_lines(blame, group, cases[id]) for id, group in worst.items()])


def _next_steps(blame: Blame, size: _Size) -> Iterator[View]:
    causes, command = _main_causes(blame, size), blame.result.accept_command
    if causes or command:
        yield ""
    if causes:
        named = len(causes) > 1
        yield Heading("What to try")
        yield Indented([f"{g.title}: " * named + ADVICE[g.cause] for g in causes if g.cause])
    if command:
        if "--exclude" in command:
            yield "A limit that was loosened before has tripped. It cannot be loosened again."
        worse = f"If the change is meant, even with {counted(len(blame.cases), 'case')} worse:"
        yield from (worse if blame.cases else IF_MEANT, Command(command))


def _main_causes(blame: Blame, size: _Size) -> list[Group]:
    return [group for group in blame.groups if group.cause and group.findings][: size.causes]


def _group_lines(blame: Blame, group: Group, size: _Size) -> Iterator[View]:
    findings = group.findings
    if group.cause:
        yield _listed("Their scores: ", list(blame.metrics(group)), min(size.lines, 2))
        # The line above stands for the messages, but a team wants to see a rule of its own.
        stated = {check.rule.name for check in blame.result.checks if check.rule.stated}
        findings = [finding for finding in findings if finding.rule in stated]
    for at, finding in enumerate(findings[: size.messages], 1):
        more = f" (and {len(findings) - at:,} more)" if at == size.messages < len(findings) else ""
        text = clipped(finding_text(finding, blame.result), size.lines * _LINE - len(more))
        yield with_code(text + more)


def _worst_cases(groups: Sequence[Group], count: int) -> dict[str, Group]:
    """The worst of each group, then the second worst, and so on."""
    turns = zip_longest(*([(id, group) for id in group.cases[:count]] for group in groups))
    worst: dict[str, Group] = {}
    for id, group in filter(None, chain.from_iterable(turns)):
        if len(worst) < count:
            worst.setdefault(id, group)
    return worst


def _skipped_rules(result: GateResult) -> Iterator[Line]:
    """A line for each reason, which names the metrics if there is room."""
    metrics = defaultdict(list)
    for check in result.checks:
        if check.verdict == "skipped":
            metrics[check.message].append(check.rule.metric)
    reasons = sorted(metrics.items(), key=lambda pair: -len(pair[1]))
    if len(reasons) > _MOST_REASONS:
        rest = [name for _, names in reasons[_MOST_REASONS - 1 :] for name in names]
        reasons[_MOST_REASONS - 1 :] = [("The table of rules says why.", rest)]
    for why, names in reasons:
        start = f"Skipped {counted(len(names), 'rule')}"
        line = f"{start} on {some(list(dict.fromkeys(names)), 3)}: {why}"
        yield with_code(line if len(line) <= WIDTH else clipped(f"{start}: {why}", 2 * _LINE))


def _net_change(result: GateResult) -> Iterator[Line]:
    moved = [
        f"{name} {number(change.before, 3, name)} → {number(change.after, 3, name)}"
        for name, change in result.changes.items()
        if change.worse or change.better
    ]
    if moved:
        yield _listed("Net change, noise included: ", moved, 3)


def _listed(label: str, items: Sequence[str], lines: int) -> str:
    """As many items as these lines hold, and a count of the rest."""
    texts = (f"{label}{some(items, count)}." for count in range(len(items), 0, -1))
    fitting = (text for text in texts if len(text) <= lines * _LINE)
    return next(fitting, clipped(f"{label}{some(items, 1)}.", lines * _LINE))
