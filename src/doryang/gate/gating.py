"""Checks a change against the baseline: by its rules, by the case tests, and for what is pending.

The "candidate" is the version under test. A doubt, such as a change that waits for an acceptance or
an untrusted judge, turns a pass into `undecided` and leaves a failure as it is.
"""

import dataclasses
import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack

from msgspec.structs import asdict, replace

from doryang.experiments import causes_since, paired_changes
from doryang.gate.candidates import (
    Answers,
    Evaluating,
    as_run,
    has_application,
    project_cases,
    run_once,
    shape_of,
    without_repeats,
)
from doryang.gate.comparison import Candidate, Comparison, earlier_cases, line_up, measure_again
from doryang.gate.deciding.decision import Policy, decide
from doryang.gate.pending import pending_changes
from doryang.gate.records import (
    BASELINE_VERSION,
    COMPARABILITY,
    JUDGE_FAILED,
    TRUSTED_JUDGE,
    Decision,
    Finding,
    GateResult,
    MeasuredRule,
    RuleCheck,
)
from doryang.gate.rules.loosenings import was_loosened
from doryang.gate.rules.measuring import measure_rule
from doryang.gate.rules.ratchet import replaces_case_tests
from doryang.gate.terms.baseline_file import healthy_scores
from doryang.gate.terms.changes import changed_cases, in_words
from doryang.gate.terms.governing import GateTerms
from doryang.gate.terms.in_force import policy_in_force, rules_in_force, ungated_metrics
from doryang.gate.terms.trust import check_trust
from doryang.gate.versions.history import HistoryMissing, is_behind
from doryang.metrics import JudgedMetric, find_metric
from doryang.records.runs import Note
from doryang.render.wording import counted
from doryang.runs import (
    default_judge_advice,
    explain_differences,
    open_application,
    total_usage,
)

BEHIND = (
    "This branch is behind the baseline's commit, so it may fail for lack of later improvements. "
    "Merge the target or rebase."
)
_WAITING = "The scoring has changed, so they wait for `doryang baseline`."


async def run_gate(
    evaluating: Evaluating,
    terms: GateTerms,
    given: Sequence[Answers],
    split: str | None,
    policy: Policy,
) -> GateResult:
    # Cached verdicts would hide the judge's noise from the tests that allow for it.
    project, environment = terms.project.with_settings(cache=False), os.environ.copy()
    async with evaluating(project, None) as evaluation, AsyncExitStack() as started:
        # The baseline may have a metric that was imported, or that today's settings cannot score.
        known = (find_metric(each.name, project.extra_metrics) for each in terms.baseline.metrics)
        panel, application = evaluation.judge_set.panel, None
        metrics = [m for m in known if m and (not isinstance(m, JudgedMetric) or panel(m))]
        evaluation = dataclasses.replace(evaluation, split=split, metrics=metrics, also=metrics)
        runs, notes = without_repeats([await as_run(evaluation, each) for each in given])
        if not given:
            if has_application(project.settings):
                application = open_application(project.settings.app, project.root)
                started.push_async_callback(application.close)
            cases, name = await project_cases(project)
            runs = [await run_once(evaluation, cases, application or name)]
        candidate = Candidate(terms, evaluation, runs, application, environment)
        return await _check(candidate, policy, notes)


async def _check(candidate: Candidate, policy: Policy, notes: list[Note]) -> GateResult:
    terms, run = candidate.terms, candidate.runs[0]
    rules, of_rules = rules_in_force(terms, healthy_scores(terms.baseline))
    comparison, decision = await _compare(candidate, rules, policy)
    untrusted, calibration, of_trust = check_trust(terms, run)
    pending = terms.pending([*await pending_changes(candidate, comparison), *calibration])
    mismatches = [*terms.findings, *_other_runs(candidate)]
    findings = [*_unaccepted(candidate, comparison, pending), *mismatches, *comparison.findings]
    findings += [*untrusted, *decision.findings]
    failed = terms.tip is not None and any(each.verdict == "fail" for each in findings)
    notes += [*_notes(candidate, comparison), *of_rules, *decision.notes, *of_trust]
    decision = replace(
        decision,
        verdict="fail" if failed else "undecided" if findings else "pass",
        findings=tuple(findings),
        notes=(*map(Note, run.record.caveats), *notes),
    )
    blamed = [*dict.fromkeys(id for each in findings if each.metric for id in each.cases)]
    spent = [usage for each in candidate.runs for usage in each.record.usage]
    can_be_accepted = not mismatches and any(
        each.rule not in (JUDGE_FAILED, TRUSTED_JUDGE) for each in findings
    )
    return GateResult(
        **asdict(decision),
        run=run.id,
        judges=run.fingerprint.judge_names,
        baseline=terms.source,
        measurement=terms.baseline.measurement,
        baseline_version=comparison.old.name if comparison.old else None,
        pending=tuple(pending),
        accepted=terms.accepted_notes(),
        usage=total_usage([*spent, *candidate.evaluation.judge_set.take_usage()]),
        causes=causes_since(comparison.healthy.of_cases(blamed), run),
        before=await earlier_cases(candidate, comparison, blamed),
        accept_command=_accept_command(terms, decision) if can_be_accepted else None,
    )


async def _compare(
    candidate: Candidate, rules: Sequence[MeasuredRule], policy: Policy
) -> tuple[Comparison, Decision]:
    """Decide with as much as the old version allows: all scores, the stored ones, or no reruns."""
    cause = None
    for again in [True, False] if candidate.has_stale_scores else [False]:
        comparison = line_up(candidate, again=again)
        try:
            # Leaving this block shows whether today's code has answered for the old version.
            async with AsyncExitStack() as started:
                if again or not comparison.is_exact:
                    comparison.old = candidate.old_version(started)
                if again and comparison.old is None:
                    continue
                if again:
                    comparison = await measure_again(comparison)
                decision = await _decide(comparison, rules, policy, with_reruns=True)
            if cause:
                decision = replace(decision, notes=(Note(cause), *decision.notes))
            return comparison, decision
        except HistoryMissing as missing:
            cause = str(missing)
    comparison.old = None
    comparison.findings.append(_doubt(BASELINE_VERSION, cause or ""))
    return comparison, await _decide(comparison, rules, policy, with_reruns=False)


async def _decide(
    comparison: Comparison, rules: Sequence[MeasuredRule], policy: Policy, *, with_reruns: bool
) -> Decision:
    candidate, healthy, scores = comparison.candidate, comparison.healthy, comparison.scores
    if not comparison.cases:
        cause = "No case is in both this run and the baseline."
        return Decision(
            verdict="undecided",
            method="stored_baseline",
            findings=(_doubt(COMPARABILITY, cause),),
            checks=tuple(_skipped(rule, cause) for rule in rules),
            changes=paired_changes(healthy, healthy),
        )
    applied, waiting = [], []
    for rule in rules:
        if rule.metric not in candidate.rejudged:
            applied.append(rule)
        elif (
            rule.stated
            and (again := measure_rule(rule, healthy)).values
            and (again.verdict != "too_tight" or replaces_case_tests(rule))
        ):
            applied.append(again)
        else:
            waiting.append(_skipped(rule, _WAITING))
    policy = dataclasses.replace(policy, cases_only=candidate.is_partial)
    policy = policy_in_force(candidate.terms, healthy, candidate.runs[0].fingerprint, policy)
    reruns = comparison.reruns if with_reruns else None
    decision = await decide(healthy, scores, applied, reruns, policy)
    weights = shape_of(candidate.runs[0], comparison.cases).weights
    return replace(
        decision,
        findings=tuple(_since_acceptance(candidate.terms, each) for each in decision.findings),
        checks=(*decision.checks, *waiting),
        changes=paired_changes(healthy, dataclasses.replace(scores, weights=weights)),
    )


def _accept_command(terms: GateTerms, decision: Decision) -> str:
    """A metric whose limit has moved before can only leave the gate."""
    record = terms.target.baseline if terms.target else terms.baseline
    tripped = (check.rule for check in decision.checks if check.verdict == "fail")
    spent = sorted({rule.metric for rule in tripped if was_loosened(rule, record)})
    words = ["doryang", "accept", *(["--base", terms.target.name] if terms.target else [])]
    words += ["--exclude", ",".join(spent)] if spent else []
    return f'{shlex.join(words)} --reason "…"'


def _since_acceptance(terms: GateTerms, finding: Finding) -> Finding:
    """A baseline's commit may hold edits from after the measurement, which nobody has accepted."""
    if not (terms.uses_own and finding.rule == BASELINE_VERSION and finding.metric):
        return finding
    worse = f"{finding.metric} got worse on {counted(len(finding.cases), 'case')}"
    message = f"{worse} after the change was accepted. Fix that, or accept it again."
    return replace(finding, verdict="fail", message=message)


def _unaccepted(
    candidate: Candidate, comparison: Comparison, pending: Sequence[str]
) -> Iterator[Finding]:
    if pending:
        message = f"This needs an acceptance: {'; '.join(in_words(pending))}."
        yield replace(_doubt(COMPARABILITY, message), cases=changed_cases(pending))
    if lost := ", ".join(n for n in candidate.rejudged if n not in comparison.healthy.rows):
        cause = f"There is no old version to score again, so this cannot be compared: {lost}."
        yield _doubt(COMPARABILITY, f"{_other_scorer(candidate)} {cause}")


def _other_runs(candidate: Candidate) -> Iterator[Finding]:
    """How the runs that were asked for do not fit the baseline, or each other."""
    first, terms = candidate.runs[0], candidate.terms
    split, smoke = terms.baseline.split, terms.project.settings.gate.smoke
    if candidate.is_partial and (split or candidate.evaluation.split != smoke):
        wanted = f"the split '{split}'" if split else "all cases, and not on a split"
        yield _doubt(COMPARABILITY, f"The baseline was measured on {wanted}.")
    for run in candidate.runs:
        if run.fingerprint.cases != first.fingerprint.cases:
            yield _doubt(COMPARABILITY, f"The run {run.id} has other cases than run {first.id}.")


def _other_scorer(candidate: Candidate) -> str:
    recorded, today = candidate.terms.baseline.fingerprint, candidate.runs[0].fingerprint
    if recorded is None:
        return "The baseline has no fingerprint, so its judges and metric versions are unknown."
    today = replace(today, split=recorded.split)
    causes = explain_differences(recorded, today, "The baseline", "this run")
    return " ".join([*causes, default_judge_advice(recorded, today.judges)]).strip()


def _notes(candidate: Candidate, comparison: Comparison) -> Iterator[Note]:
    terms, added = candidate.terms, candidate.differences.added
    if names := ", ".join(name for name in candidate.rejudged if name in comparison.healthy.rows):
        again = f"The old version was run and scored again on {names}."
        yield Note(f"{_other_scorer(candidate)} {again} `doryang baseline` ends that extra work.")
    if added:
        how = "compared with the old version" if comparison.stale.any() else "not gated"
        yield Note(f"New cases, {how} until the next baseline: {len(added):,}.", tuple(added))
    if terms.upcoming:
        yield Note("This change measures the baseline again. The target's applies until the merge.")
    if ungated := ungated_metrics(terms):
        yield Note(ungated)
    if (commit := comparison.old and comparison.old.commit) and is_behind(
        terms.project.root, commit
    ):
        yield Note(BEHIND)


def _doubt(rule: str, message: str) -> Finding:
    return Finding(rule=rule, verdict="undecided", message=message)


def _skipped(rule: MeasuredRule, cause: str) -> RuleCheck:
    return RuleCheck(rule=rule, value=None, verdict="skipped", message=cause)
