"""Decides whether a candidate passes: by the rules, and by tests of its cases.

Improvements never offset cases that got worse. If the application is declared deterministic, any
drop beyond the tolerance fails, except on metrics whose judge is noisy itself. Those keep the
statistical test.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from doryang.experiments import APP_FAILED, NOT_APPLICABLE, SCORED, ScoreMatrix, paired_changes
from doryang.gate.deciding.blame import hangs_on_judge
from doryang.gate.deciding.case_tests import exact_test, stored_test
from doryang.gate.deciding.checks import (
    check_rules,
    confirm_rules,
    needs_no_confirmation,
    rule_finding,
)
from doryang.gate.deciding.confirmation import screen_and_confirm
from doryang.gate.deciding.context import GateContext, Reruns
from doryang.gate.deciding.tallies import missing_judgements
from doryang.gate.records import (
    BASELINE_VERSION,
    CASES_GOT_WORSE,
    Decision,
    Finding,
    MeasuredRule,
    Method,
    RuleCheck,
)
from doryang.metrics import COMPLETED_CASES
from doryang.records.runs import Note
from doryang.render.wording import counted
from doryang.stats import Flags

_ACROSS_PROCESSORS = 0.01


@dataclass(frozen=True)
class Policy:
    deterministic: bool = False
    tolerance: float = 0.0
    """How far one case's score may move the wrong way, where `deterministic`."""
    cases_only: bool = False
    """Skips the rules, which say nothing about a small split of the cases."""
    exempt: Mapping[str, Flags] = field(default_factory=dict)
    """For each metric, the cases that the case tests leave out."""
    seed: int = 0
    repeatable: Collection[str] = ()
    """Metrics whose model gives the same score each time, to within `_ACROSS_PROCESSORS`."""
    thorough: bool = False
    """Tests the cases even if a rule has failed the change already."""


async def decide(
    healthy: ScoreMatrix,
    candidate: ScoreMatrix,
    rules: Sequence[MeasuredRule],
    reruns: Reruns | None,
    policy: Policy,
) -> Decision:
    """Both sides have the same cases and metrics, `completed_cases` among them."""
    gate = GateContext(healthy, candidate, reruns, np.random.default_rng(policy.seed))
    method: Method = "confirmed" if reruns and reruns.has_baseline else "stored_baseline"
    # One case's latency or cost is too noisy to test, so only rules gate a percentile.
    watched = np.repeat(healthy.bounded[:, None], len(healthy.ids), axis=1)
    for metric, cases in policy.exempt.items():
        if metric in healthy.rows:
            watched[healthy.rows[metric]] &= ~cases
    repeatable = np.array([name in policy.repeatable for name in healthy.rows])
    varying = np.array([info.by_model for info in healthy.metrics]) & ~repeatable
    tolerance = np.maximum(policy.tolerance, _ACROSS_PROCESSORS * repeatable)[:, None]
    exact = (
        _free_of_models(healthy, candidate, varying)
        & policy.deterministic
        & healthy.bounded[:, None]
    )

    def is_final(check: RuleCheck) -> bool:
        return check.verdict == "fail" and (
            needs_no_confirmation(check) or bool(exact[healthy.rows[check.rule.metric]].all())
        )

    if policy.cases_only:
        reason = "Rules apply to the whole set of cases."
        checks = [RuleCheck(rule=r, value=None, verdict="skipped", message=reason) for r in rules]
    else:
        checks = check_rules(rules, healthy, candidate)
    findings = exact_test(gate, watched & exact, tolerance) if exact.any() else []
    settled = any(map(is_final, checks)) or _any_fails(findings)

    if (policy.thorough or not settled) and (noisy := watched & ~exact).any():
        test = screen_and_confirm if method == "confirmed" else stored_test
        findings += await test(gate, noisy)
        settled = settled or _any_fails(findings)
    if any(check.verdict == "fail" for check in checks):
        if not settled and any(finding.rule == BASELINE_VERSION for finding in findings):
            checks = [_in_doubt(check) for check in checks]
        elif gate.has_second_run or (reruns and not settled):
            checks = await confirm_rules(gate, checks)
        elif reruns:
            confirmed = {finding.metric for finding in findings if finding.verdict == "fail"}
            checks = [
                check if is_final(check) or check.rule.metric in confirmed else _unconfirmed(check)
                for check in checks
            ]

    findings = _one_for_each_metric(gate, findings + _unseen_metrics(gate, watched), checks)
    _note_missing_judgements(gate, findings)
    return Decision(
        verdict="fail" if _any_fails(findings) else "undecided" if findings else "pass",
        method="deterministic" if policy.deterministic else method,
        findings=tuple(findings),
        checks=tuple(checks),
        changes=paired_changes(healthy, candidate),
        notes=tuple(gate.notes),
        reruns=gate.calls,
    )


def _any_fails(findings: Sequence[Finding]) -> bool:
    return any(finding.verdict == "fail" for finding in findings)


def _free_of_models(healthy: ScoreMatrix, candidate: ScoreMatrix, by_model: Flags) -> Flags:
    """By metric and case, whether the score depends on no model's judgement."""
    free = np.repeat(~by_model[:, None], len(healthy.ids), axis=1)
    # A model also decides whether its metric applies, and so whether a case counts as completed.
    lapsed = (candidate.statuses == NOT_APPLICABLE).any(axis=0)
    lapsed &= (healthy.statuses == SCORED).any(axis=0)
    surely = lapsed[~by_model].any(axis=0) | (candidate.statuses == APP_FAILED).any(axis=(0, 1))
    free[healthy.rows[COMPLETED_CASES]] = surely | ~lapsed[by_model].any(axis=0)
    return free


def _in_doubt(check: RuleCheck) -> RuleCheck:
    if check.verdict != "fail":
        return check
    message = f"{check.message} The old version fell too, so this change may not be the cause."
    return replace(check, verdict="undecided", message=message)


def _unconfirmed(check: RuleCheck) -> RuleCheck:
    if check.verdict != "fail":
        return check
    message = f"{check.message} No fresh run was made to confirm it, as the change fails anyway."
    return replace(check, message=message)


def _unseen_metrics(gate: GateContext, watched: Flags) -> list[Finding]:
    """A metric that the judge failed on throughout cannot pass, even without a rule."""
    candidate = gate.candidate
    missing = missing_judgements(candidate) & watched & (gate.healthy_tally.count > 0)
    unseen = missing.any(axis=1) & np.isnan(candidate.values).all(axis=(0, 2))
    return [hangs_on_judge(candidate, row, missing[row]) for row in np.flatnonzero(unseen).tolist()]


def _one_for_each_metric(
    gate: GateContext, of_cases: Sequence[Finding], checks: Sequence[RuleCheck]
) -> list[Finding]:
    """Keep one finding for each metric.

    Failures come first. Among them, a stated rule comes before the case tests and a proposed rule.
    """
    unmet = [check for check in checks if check.verdict in ("fail", "undecided")]
    stated = [rule_finding(gate, check) for check in unmet if check.rule.stated]
    proposed = [rule_finding(gate, check) for check in unmet if not check.rule.stated]
    every = [*stated, *of_cases, *proposed]
    chosen: dict[str | None, Finding] = {}
    for finding in sorted(every, key=lambda finding: finding.verdict != "fail"):
        first = chosen.setdefault(finding.metric, finding)
        if finding.rule == CASES_GOT_WORSE and finding.verdict == first.verdict:
            chosen[finding.metric] = replace(
                first, cases=(*dict.fromkeys(first.cases + finding.cases),)
            )
    for check in unmet:
        finding = chosen[check.rule.metric]
        if check.verdict == "fail" and finding.rule != check.rule.name:
            message = f"{finding.message} {check.message}"
            chosen[check.rule.metric] = replace(finding, message=message)
    return list(chosen.values())


def _note_missing_judgements(gate: GateContext, findings: Sequence[Finding]) -> None:
    cases = tuple(gate.candidate.ids[missing_judgements(gate.candidate).any(axis=0)])
    if cases and (not findings or _any_fails(findings)):
        failed = counted(len(cases), "case")
        message = f"The judge failed on {failed}, but that did not affect the decision."
        gate.notes.append(Note(message, cases))
