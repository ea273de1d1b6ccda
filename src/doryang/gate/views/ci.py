"""The gate's decision for CI: as tests, JUnit XML, and GitHub's job summary and annotations."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Literal
from xml.etree import ElementTree

from msgspec import Struct

from doryang.experiments import net_change_view
from doryang.gate.records import (
    CASES_GOT_WORSE,
    COMPARABILITY,
    Finding,
    GateResult,
    GateVerdict,
    RuleCheck,
)
from doryang.gate.views import decision
from doryang.render import wording
from doryang.render.markdown import markdown
from doryang.render.view import Bullets, Folded, Heading, Table, Text, View, one_line
from doryang.runs import Results

MOST_SUMMARY_BYTES = 900_000
"""GitHub drops a step's summary above 1 MiB. The rest is left to what else the step writes."""
MOST_ANNOTATIONS = 10
"""GitHub shows this many of each severity for a step."""

_CASES_IN_SUMMARY = 10
_CASES_IN_TEST = 20
_LONGEST_ANNOTATION = 1000
_SIGNS = {"pass": "✅", "fail": "❌", "undecided": "⚠️"}
_CUT_SHORT = "The summary stops here, at GitHub's limit. `--json` and `--html` have the rest."
_ELEMENTS = {"fail": "failure", "undecided": "error", "skipped": "skipped"}
# XML 1.0 has no way to write these, not even escaped.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class GateTest(Struct, frozen=True):
    name: str
    verdict: GateVerdict | Literal["skipped"]
    message: str = ""
    """One line."""
    details: str = ""


def gate_tests(result: GateResult) -> list[GateTest]:
    """Comparability, the case tests, then each rule. Every finding is in one of them."""
    by_test: dict[str, list[Finding]] = {CASES_GOT_WORSE: []}
    by_test |= {check.rule.name: [] for check in result.checks}
    general: list[Finding] = []
    for finding in decision.findings(result):
        by_test.get(finding.rule, general).append(finding)

    cases = _test(CASES_GOT_WORSE, by_test[CASES_GOT_WORSE], result.run)
    rules = [_rule(check, by_test, result.run) for check in result.checks]
    if general:
        cause = f"Cannot tell. {decision.subject(general[0])}; see the test {COMPARABILITY}."
        # If the comparison itself is in doubt, a test that found nothing has not passed.
        if cases.verdict == "pass" or result.verdict == "undecided":
            cases = _in_doubt(cases, cause)
        if result.verdict == "undecided" and any(f.rule == COMPARABILITY for f in general):
            rules = [_in_doubt(test, cause) for test in rules]
    return [_test(COMPARABILITY, general, result.run), cases, *rules]


def _in_doubt(test: GateTest, cause: str) -> GateTest:
    if test.verdict in ("undecided", "skipped"):
        return test
    return GateTest(test.name, "undecided", cause, f"{cause}\n{test.details}".strip())


def _rule(check: RuleCheck, by_test: Mapping[str, Sequence[Finding]], run: str) -> GateTest:
    rule = check.rule
    if by_test[rule.name]:
        return _test(rule.name, by_test[rule.name], run)
    message = check.message or f"{rule.metric} is {wording.number(check.value, 3, rule.metric)}."
    details = [message]
    if check.verdict == "fail":
        # The gate makes one finding of a metric's breaches, which holds the cases to blame.
        every = chain.from_iterable(by_test.values())
        details += [
            describe(f, run) for f in every if f.metric == rule.metric and f.verdict == "fail"
        ]
    return GateTest(rule.name, check.verdict, message, "\n\n".join(details))


def _test(name: str, findings: Sequence[Finding], run: str) -> GateTest:
    if not findings:
        return GateTest(name, "pass")
    more = f" (and {len(findings) - 1:,} more)" if len(findings) > 1 else ""
    details = "\n\n".join(describe(finding, run) for finding in findings)
    return GateTest(name, findings[0].verdict, findings[0].message + more, details)


def describe(finding: Finding, run: str) -> str:
    lines = [f"{decision.subject(finding)}: {finding.message}"]
    if finding.cases:
        lines.append(f"Cases: {wording.some(finding.cases, _CASES_IN_TEST)}")
        # Such findings may name cases that were removed, which the run does not hold.
        if finding.rule != COMPARABILITY:
            lines.append(f"See: {wording.show_command(run, finding.cases[0])}")
    return "\n".join(lines)


def junit_xml(result: GateResult) -> str:
    """A breached rule is a `failure`; one that could not be decided is an `error`."""
    tests = gate_tests(result)
    tally = Counter(test.verdict for test in tests)
    counts = {
        "tests": str(len(tests)),
        "failures": str(tally["fail"]),
        "errors": str(tally["undecided"]),
        "skipped": str(tally["skipped"]),
    }
    root = ElementTree.Element("testsuites", counts, name="doryang")
    suite = ElementTree.SubElement(root, "testsuite", counts, name="doryang gate")

    properties = ElementTree.SubElement(suite, "properties")
    facts = [("verdict", result.verdict), ("run", result.run), *decision.provenance(result)]
    for name, value in facts:
        ElementTree.SubElement(properties, "property", name=name.lower(), value=value)

    for test in tests:
        case = ElementTree.SubElement(suite, "testcase", classname="doryang.gate", name=test.name)
        if test.verdict in _ELEMENTS:
            outcome = ElementTree.SubElement(case, _ELEMENTS[test.verdict], message=test.message)
            outcome.text = test.details
        elif test.details:
            ElementTree.SubElement(case, "system-out").text = test.details

    remarks = [
        *(f"On record: {wording.note(note)}" for note in result.accepted),
        *(f"Note: {wording.note(note)}" for note in result.notes),
    ]
    if remarks:
        ElementTree.SubElement(suite, "system-out").text = "\n".join(remarks)

    ElementTree.indent(root)
    body = _UNWRITABLE.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'


def step_summary(result: GateResult, run: Results) -> str:
    """Markdown to append to the file that `$GITHUB_STEP_SUMMARY` names."""
    kept, room = [], MOST_SUMMARY_BYTES - len(_CUT_SHORT) - 2
    for block in map(markdown, _summary_blocks(result, run)):
        room -= len(block.encode()) + 2
        if room < 0:
            kept.append(_CUT_SHORT)
            break
        kept.append(block)
    return "\n\n".join(kept) + "\n\n"


def _summary_blocks(result: GateResult, run: Results) -> Iterator[View]:
    headline = decision.HEADLINES[result.verdict].lower()
    yield [Heading(f"{_SIGNS[result.verdict]} Doryang: {headline}"), decision.conclusion(result)]
    # Before the findings, so that a reviewer sees these however long the summary gets.
    if result.accepted:
        notes = [Text(wording.note(note), limit=1000) for note in result.accepted]
        yield [Heading("Accepted or loosened"), Bullets(notes)]
    for blame in decision.blames(result, run, _CASES_IN_SUMMARY):
        yield list(_finding_view(blame))
    yield from net_change_view(result.changes, run.record.metrics)
    if result.checks:
        count = wording.counted(len(result.checks), "rule")
        yield Folded(count, decision.rules_table(result.checks))
    facts = [("Run", result.run), *decision.provenance(result)]
    facts += [("Note", wording.note(note)) for note in result.notes]
    yield Bullets([Text(f"{label}: {fact}", limit=1000) for label, fact in facts])


def _finding_view(blame: decision.Blame) -> Iterator[View]:
    finding = blame.finding
    yield Heading(Text(f"{_SIGNS[finding.verdict]} {decision.subject(finding)}", limit=200))
    yield Text(finding.message, limit=1500)
    rows = [
        (case.id, case.segment, case.question if case.present else "not in this run", case.problem)
        for case in blame.cases
    ]
    if rows:
        cut = [[Text(cell, limit=200) for cell in row] for row in rows]
        yield Table(["Case", "Segment", "Question", "Now"], cut)
    if blame.more:
        yield f"And {blame.more:,} more, in the HTML report."


def annotations(result: GateResult) -> list[str]:
    """Workflow commands to print, one a line: findings as errors, acceptances as warnings."""
    errors = [
        (f"{finding.verdict}: {decision.subject(finding)}", describe(finding, result.run))
        for finding in decision.findings(result)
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
    return one_line(line, limit).replace("%", "%25")
