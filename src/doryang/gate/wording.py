"""Phrases that every view of the gate, its proof and a comparison shares."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from doryang.gate import records as decisions
from doryang.gate.records import (
    Defect,
    Finding,
    GateResult,
    Loosening,
    MeasuredRule,
    RuleCheck,
    RuleProof,
    RuleVerdict,
)
from doryang.render.wording import counted, number, usage

HEADLINES = {"pass": "Gate passed", "fail": "Gate failed", "undecided": "Gate undecided"}

_GRAVITY = ("fail", "undecided", "skipped", "pass")
_SUBJECTS = {
    decisions.CASES_GOT_WORSE: "Cases got worse",
    decisions.COMPARABILITY: "Not comparable with the baseline",
    decisions.BASELINE_VERSION: "The baseline version",
    decisions.JUDGE_FAILED: "Judgements are missing",
    decisions.TRUSTED_JUDGE: "The judge is not trusted",
}
_METHODS = {
    "confirmed": "Suspect cases are answered again by both versions, and only those scores tested",
    "stored_baseline": "Cases are tested against the baseline's stored scores; no old version ran",
    "deterministic": "The application is declared deterministic, so any drop past tolerance counts",
}
_RULE_VERDICTS: dict[RuleVerdict, str] = {
    "sound": "sound",
    "too_tight": "too tight",
    "decoration": "decoration",
    "unproven": "unproven",
}


def conclusion(result: GateResult) -> str:
    """The sentence that follows the headline."""
    tally = Counter(check.verdict for check in result.checks)
    applied = len(result.checks) - tally["skipped"]
    rules = f"{tally['pass']} of {counted(applied, 'rule')} held" if applied else "no rule applied"
    if result.verdict == "pass":
        return f"No case was shown to be worse, and {rules}."
    found = counted(len(result.findings), "finding")
    if result.verdict == "undecided":
        return f"It cannot tell, which is not a pass: {found}; {rules}."
    blamed = {
        id for finding in result.findings if finding.verdict == "fail" for id in finding.cases
    }
    within = f" in {counted(len(blamed), 'case')}" if blamed else ""
    return f"{found}{within}; {rules}."


def findings(result: GateResult) -> list[Finding]:
    """Those that decided the verdict come first."""
    return sorted(result.findings, key=lambda finding: finding.verdict != result.verdict)


def checks(result: GateResult) -> list[RuleCheck]:
    return sorted(result.checks, key=lambda check: _GRAVITY.index(check.verdict))


def subject(finding: Finding) -> str:
    if finding.rule not in _SUBJECTS:
        return finding.rule
    metric = f": {finding.metric}" if finding.metric else ""
    segment = f", mostly in {finding.segment}" if finding.segment else ""
    return _SUBJECTS[finding.rule] + metric + segment


def provenance(result: GateResult) -> Iterator[tuple[str, str]]:
    """How the verdict was reached, as labelled facts."""
    reruns = f" ({counted(result.reruns, 'more answer')})" if result.reruns else ""
    yield "Method", f"{_METHODS[result.method]}{reruns}."
    version = f"; old version: {result.baseline_version}" if result.baseline_version else ""
    yield "Baseline", result.baseline + version
    yield "Judge", ", ".join(result.judges) or "none needed"
    if result.usage:
        yield "Spent", " · ".join(map(usage, result.usage))


def proof_conclusion(proof: RuleProof) -> str:
    if not proof.rules:
        return "There are no rules; the notes say why."
    tally = Counter(rule.verdict for rule in proof.rules)
    counts = (f"{tally[key]} {name}" for key, name in _RULE_VERDICTS.items() if tally[key])
    sentence = f"{counted(len(proof.rules), 'rule')}: {', '.join(counts)}."
    if planted := [defect for defect in proof.defects if defect.damaged]:
        caught = len(planted) - len(uncaught(proof))
        sentence += f" Caught {caught} of {counted(len(planted), 'planted defect')}."
    if len(proof.runs) == 1:
        sentence += " One run cannot show how often they would fail a healthy change."
    return sentence


def uncaught(proof: RuleProof) -> list[Defect]:
    return [defect for defect in proof.defects if defect.damaged and not defect.caught_by]


def rule_verdict(rule: MeasuredRule) -> str:
    return _RULE_VERDICTS[rule.verdict]


def basis(rule: MeasuredRule) -> str:
    return f"Stated: {rule.reason}" if rule.stated else rule.reason


def healthy_values(values: Sequence[float], limit: int = 5, metric: str = "") -> str:
    if len(set(values)) == 1 < len(values):
        return f"{number(values[0], 3, metric)} ×{len(values)}"
    if len(values) > limit:
        return f"{number(min(values), 3, metric)}–{number(max(values), 3, metric)} ×{len(values)}"
    return ", ".join(number(value, 3, metric) for value in values) or "–"


def percent(share: float | None) -> str:
    if share is None:
        return "–"
    return "<1%" if 0 < share < 0.01 else f"{share:.0%}"


def loosening(change: Loosening) -> str:
    return f"{change.date}: {change.change}. Reason: {change.reason}"


def grouped(texts: Iterable[str]) -> dict[str, str]:
    """Each distinct text with the places, counted from 1, where it stands: `1–3, 7`."""
    spans: dict[str, list[list[int]]] = {}
    for place, text in enumerate(texts, 1):
        own = spans.setdefault(text, [])
        if own and own[-1][1] == place - 1:
            own[-1][1] = place
        else:
            own.append([place, place])
    return {
        text: ", ".join(str(first) if first == last else f"{first}–{last}" for first, last in own)
        for text, own in spans.items()
        if text
    }
