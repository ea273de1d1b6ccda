"""The gate's decision as a list of tests, for JUnit and pytest."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Literal

from msgspec import Struct

from doryang.gate import wording as gate_wording
from doryang.gate.records import (
    CASES_GOT_WORSE,
    COMPARABILITY,
    Finding,
    GateResult,
    GateVerdict,
    RuleCheck,
)
from doryang.render import wording

_MOST_CASES = 20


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
    for finding in gate_wording.findings(result):
        by_test.get(finding.rule, general).append(finding)

    cases = _test(CASES_GOT_WORSE, by_test[CASES_GOT_WORSE], result.run)
    rules = [_rule(check, by_test, result.run) for check in result.checks]
    if general:
        cause = f"Cannot tell. {gate_wording.subject(general[0])}; see the test {COMPARABILITY}."
        # Finding nothing is no evidence, where the comparison itself is in doubt.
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
    lines = [f"{gate_wording.subject(finding)}: {finding.message}"]
    if finding.cases:
        lines.append(f"Cases: {wording.some(finding.cases, _MOST_CASES)}")
        # Such findings may name cases that were removed, which the run does not hold.
        if finding.rule != COMPARABILITY:
            lines.append(f"See: {wording.show_command(run, finding.cases[0])}")
    return "\n".join(lines)
