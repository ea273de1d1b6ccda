"""The gate's decision for CI: as tests, JUnit XML, Markdown and GitHub's annotations."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Literal
from xml.etree import ElementTree

from msgspec import Struct
from msgspec.structs import replace

from doryang.gate.records import (
    CASES_GOT_WORSE,
    COMPARABILITY,
    Finding,
    GateResult,
    GateVerdict,
    RuleCheck,
)
from doryang.gate.views.blame import DOUBTS, WORSE, Blame
from doryang.gate.views.decision import details, provenance
from doryang.gate.views.summary import HEADLINES, IF_MEANT, conclusion, finding_text, summary
from doryang.render import wording
from doryang.render.markdown import markdown
from doryang.render.view import Heading, one_line
from doryang.runs import Results

MOST_MARKDOWN_BYTES = 60_000
"""GitHub refuses a comment above 65,536 characters. The rest is for what the workflow adds."""
MOST_ANNOTATIONS = 10
"""GitHub shows this many of each severity for a step."""

_CASES_IN_MARKDOWN = 30
_CASES_IN_TEST = 20
_LONGEST_ANNOTATION = 1000
_SIGNS = {"pass": "✅", "fail": "❌", "undecided": "⚠️"}
_LEFT_OUT = "A part is left out here for its size. `doryang gate --full` and the HTML page have it."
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
    for finding in sorted(result.findings, key=lambda finding: finding.verdict != result.verdict):
        by_test.get(finding.rule, general).append(finding)

    cases = _test(CASES_GOT_WORSE, by_test[CASES_GOT_WORSE], result.run)
    rules = [_rule(check, by_test, result.run) for check in result.checks]
    if general:
        cause = f"Cannot tell. {_subject(general[0])}; see the test {COMPARABILITY}."
        # If the comparison itself is in doubt, a test that found nothing has not passed.
        if cases.verdict == "pass" or result.verdict == "undecided":
            cases = _in_doubt(cases, cause)
        if result.verdict == "undecided" and any(f.rule == COMPARABILITY for f in general):
            rules = [_in_doubt(test, cause) for test in rules]
    tests = [_test(COMPARABILITY, general, result.run), cases, *rules]
    return [_with_command(test, result.accept_command) for test in tests]


def _with_command(test: GateTest, command: str | None) -> GateTest:
    if command is None or test.verdict in ("pass", "skipped"):
        return test
    return replace(test, details=f"{test.details}\n\n{IF_MEANT} {command}")


def _subject(finding: Finding) -> str:
    return WORSE if finding.rule == CASES_GOT_WORSE else DOUBTS.get(finding.rule, finding.rule)


def _in_doubt(test: GateTest, cause: str) -> GateTest:
    if test.verdict in ("undecided", "skipped"):
        return test
    return GateTest(test.name, "undecided", cause, f"{cause}\n{test.details}".strip())


def _rule(check: RuleCheck, by_test: Mapping[str, Sequence[Finding]], run: str) -> GateTest:
    rule = check.rule
    if by_test[rule.name]:
        return _test(rule.name, by_test[rule.name], run)
    message = check.message or f"{rule.metric} is {wording.number(check.value, 3, rule.metric)}."
    texts = [message]
    if check.verdict == "fail":
        # The gate makes one finding of a metric's breaches, which holds the cases to blame.
        every = chain.from_iterable(by_test.values())
        texts += [
            _describe(f, run) for f in every if f.metric == rule.metric and f.verdict == "fail"
        ]
    return GateTest(rule.name, check.verdict, message, "\n\n".join(texts))


def _test(name: str, findings: Sequence[Finding], run: str) -> GateTest:
    if not findings:
        return GateTest(name, "pass")
    more = f" (and {len(findings) - 1:,} more)" if len(findings) > 1 else ""
    text = "\n\n".join(_describe(finding, run) for finding in findings)
    return GateTest(name, findings[0].verdict, findings[0].message + more, text)


def _describe(finding: Finding, run: str) -> str:
    lines = [f"{_subject(finding)}: {finding.message}"]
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
    accepted = [("accepted", wording.note(note)) for note in result.accepted]
    facts = [("verdict", result.verdict), *accepted, ("run", result.run), *provenance(result)]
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
        *(f"Accepted: {wording.note(note)}" for note in result.accepted),
        *(f"Note: {wording.note(note)}" for note in result.notes),
    ]
    if remarks:
        ElementTree.SubElement(suite, "system-out").text = "\n".join(remarks)

    ElementTree.indent(root)
    body = _UNWRITABLE.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'


def gate_markdown(result: GateResult, run: Results) -> str:
    """For the job summary and the pull request's comment. Parts that are too long are left out."""
    blame = Blame(result, run)
    headline = Heading(f"{_SIGNS[result.verdict]} Doryang: {HEADLINES[result.verdict].lower()}")
    parts = [headline, conclusion(blame), *summary(blame), *details(blame, _CASES_IN_MARKDOWN)]
    blocks = list(filter(None, map(markdown, parts)))
    while len((text := "\n\n".join(blocks) + "\n\n").encode()) > MOST_MARKDOWN_BYTES:
        longest = max(range(len(blocks)), key=lambda at: len(blocks[at].encode()))
        if len(blocks[longest]) <= len(_LEFT_OUT):
            return "\n\n".join([*blocks[:2], _LEFT_OUT, ""])
        blocks[longest] = _LEFT_OUT
    return text


def annotations(result: GateResult, run: Results) -> list[str]:
    """Workflow commands to print, one a line: acceptances as warnings, then an error a group."""
    blame = Blame(result, run)
    warnings = [("accepted", wording.note(note)) for note in result.accepted]
    errors = [
        (
            f"{group.verdict}: {blame.heading(group)}",
            "\n".join(finding_text(finding, result) for finding in group.findings),
        )
        for group in blame.groups
        if group.findings
    ]
    return [*_commands("warning", warnings), *_commands("error", errors)]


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
