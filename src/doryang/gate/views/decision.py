"""The gate's decision as one view, which the terminal, Markdown and the page all show.

It is the headline, the summary of `summary.py`, and the folded details.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

from doryang.experiments import net_change_view
from doryang.gate.records import GateResult, MeasuredRule, RuleCheck
from doryang.gate.views.blame import ADVICE, Blame
from doryang.gate.views.cases import case_lines
from doryang.gate.views.summary import TONES, finding_text, gate_headline, summary, with_code
from doryang.render.view import (
    Bullets,
    Column,
    Folded,
    Heading,
    Line,
    Table,
    Text,
    View,
    paragraphs,
)
from doryang.render.wording import commit_name, counted, note, number, usage
from doryang.runs import Results

_METHODS = {
    "confirmed": "Both versions answer suspect cases again, and only those scores are tested",
    "stored_baseline": "Cases are tested against the baseline's stored scores; no old version ran",
    "deterministic": "The application is declared deterministic, so any drop past tolerance counts",
}


def gate_view(result: GateResult, run: Results, *, full: bool = False) -> View:
    """For the terminal, which cannot fold: it prints the details only if asked."""
    blame = Blame(result, run)
    top = [gate_headline(blame), *summary(blame)]
    if full:
        return paragraphs(top, *([fold] for fold in details(blame)))
    one_case = f"`doryang show {result.run} CASE` prints a case. " if blame.cases else ""
    return paragraphs(top, [Text(f"{one_case}`doryang gate --full` prints everything.", "muted")])


def details(blame: Blame, most_cases: int | None = None) -> Iterator[Folded]:
    result, run = blame.result, blame.run
    if result.findings:
        yield Folded(counted(len(result.findings), "finding"), list(_findings(blame)))
    if blame.cases:
        yield Folded(counted(len(blame.cases), "blamed case"), list(_cases(blame, most_cases)))
    if changes := net_change_view(result.changes, run.record.metrics):
        yield Folded("Net change", changes)
    if result.checks:
        yield Folded(counted(len(result.checks), "rule"), _rules_table(result.checks))
    if result.notes:
        notes = Bullets([with_code(note(each)) for each in result.notes])
        yield Folded(counted(len(result.notes), "note"), notes)
    size = counted(run.record.size, "weighted case" if run.weighted else "case")
    about = " · ".join(filter(None, (result.run, run.record.source, size, commit_name(run.record))))
    facts = [f"{label}: {fact}" for label, fact in (("Run", about), *provenance(result))]
    yield Folded("How it was decided", Bullets(facts))


def _findings(blame: Blame) -> Iterator[View]:
    for group in blame.groups:
        if group.findings:
            yield Heading(Text(blame.heading(group), limit=200))
            yield Bullets([with_code(finding_text(each, blame.result)) for each in group.findings])


def _cases(blame: Blame, most: int | None) -> Iterator[View]:
    cases = blame.read(list(islice(blame.cases, most)))
    for group in blame.groups:
        if ids := [id for id in group.cases if id in cases and blame.cases[id] is group]:
            yield Heading(Text(blame.heading(group), limit=200))
            if group.cause:
                yield Text(f"Try: {ADVICE[group.cause]}", "muted")
            yield Bullets([case_lines(blame, group, cases[id]) for id in ids])
    if rest := len(blame.cases) - len(cases):
        yield with_code(f"And {rest:,} more, which `doryang gate --full` prints.")


def _rules_table(checks: Iterable[RuleCheck]) -> Table:
    """Each rule with its value now and on healthy runs, the gravest first."""
    columns = [Column("Rule"), Column("Result", "name"), Column("Now", "figure")]
    columns += [Column("Healthy runs", "figure"), Column("Basis")]
    rows: list[list[Line]] = [
        [
            Text(check.rule.name, limit=200),
            Text(check.verdict, TONES[check.verdict]),
            Text(number(check.value, 3, check.rule.metric), "strong"),
            healthy_values(check.rule),
            Text(f"{check.message} {basis(check.rule)}".strip(), "muted", 1000),
        ]
        for check in sorted(checks, key=lambda check: list(TONES).index(check.verdict))
    ]
    return Table(columns, rows)


def provenance(result: GateResult) -> Iterator[tuple[str, str]]:
    """How the decision was reached, as labelled facts."""
    reruns = f" ({counted(result.reruns, 'more answer')})" if result.reruns else ""
    yield "Method", f"{_METHODS[result.method]}{reruns}."
    version = f"; old version: {result.baseline_version}" if result.baseline_version else ""
    yield "Baseline", result.baseline + version
    yield "Judge", ", ".join(result.judges) or "none needed"
    if result.usage:
        yield "Spent", " · ".join(map(usage, result.usage))


def basis(rule: MeasuredRule) -> str:
    return f"Stated: {rule.reason}" if rule.stated else rule.reason


def healthy_values(rule: MeasuredRule) -> str:
    values = rule.values
    shown = [number(value, 3, rule.metric) for value in values]
    if len(set(values)) == 1 < len(values):
        return f"{shown[0]} ×{len(values)}"
    if len(values) > 3:
        low, high = (number(end, 3, rule.metric) for end in (min(values), max(values)))
        return f"{low}–{high} ×{len(values)}"
    return ", ".join(shown) or "–"
