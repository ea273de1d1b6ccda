"""Turn healthy runs into a baseline with proven rules."""

import dataclasses
from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec.structs import replace

from doryang.gate.candidates import Answers, Evaluating, are_runs, has_application
from doryang.gate.healthy import Healthy, gather_healthy
from doryang.gate.proving import proof_of, with_proof
from doryang.gate.records import Baseline, BaselineCase, MeasuredRule, Rule, RuleProof
from doryang.gate.reference.baseline_file import sealed, write_baseline
from doryang.gate.reference.recorded import RecordedBaseline, baseline_path, find_recorded_baseline
from doryang.gate.rules.advice import rule_advice
from doryang.gate.rules.loosenings import loosening, record_loosenings
from doryang.gate.rules.measuring import awaits_labels, measure_rule
from doryang.gate.rules.proposals import propose_rules
from doryang.gate.rules.ratchet import alike, anchored, gated_metrics, reconcile, standing_rules
from doryang.gate.rules.sanity import sanity_notes
from doryang.gate.rules.stated import excluded_metrics, metric_name, stated_rules
from doryang.metrics import COMPLETED, RIGHT_REFUSALS, quantity_of
from doryang.project import Project
from doryang.records.errors import InputError
from doryang.records.runs import Note, Usage
from doryang.runs import Results, case_hash


async def renew_baseline(
    project: Project,
    evaluating: Evaluating,
    runs: int,
    given: Sequence[Answers],
    split: str | None,
    reason: str,
) -> RuleProof:
    precedent, name = find_recorded_baseline(project), project.settings.gate.baseline
    if precedent.lost and not reason:
        raise InputError(
            f"{name} was damaged or edited by hand, and git has no intact version to take the "
            'rules from. Restore one, or say why not with --reason "…".'
        )
    baseline, run = await measure(project, evaluating, runs, given, split, precedent, reason)
    write_baseline(baseline, baseline_path(project))
    return proof_of(baseline, run, name)


async def measure(
    project: Project,
    evaluating: Evaluating,
    runs: int,
    given: Sequence[Answers],
    split: str | None,
    precedent: RecordedBaseline,
    reason: str,
) -> tuple[Baseline, Results]:
    """A new baseline, and the first of its runs."""
    if runs < 1:
        raise InputError("A baseline needs at least one run.")
    _require_reachable(project)
    ruled = [metric_name(rule.metric) for rule in project.settings.gate.rules]
    wanted = [] if are_runs(given) else [name for name in ruled if name != COMPLETED]
    async with evaluating(project.with_settings(cache=False), None) as evaluation:
        also = project.metrics(["answer_failure_rate", "abstention_rate", RIGHT_REFUSALS, *wanted])
        evaluation = dataclasses.replace(evaluation, also=also, split=split, for_baseline=True)
        healthy = await gather_healthy(evaluation, runs, given)
        paid = {run.id for run in given if isinstance(run, Results)}
        spent = [use for run in healthy.runs if run.id not in paid for use in run.record.usage]
        spent += evaluation.judge_set.take_usage()
    baseline = _unruled(project, healthy, precedent.baseline)
    gated = gated_metrics(baseline)
    existing = standing_rules(precedent.baseline, gated) if precedent.baseline else []
    baseline = _with_rules(baseline, project, healthy, existing, bool(reason), precedent.draft)
    baseline = _with_loosenings(baseline, precedent, reason)
    trials, first = healthy.trials, healthy.runs[0]
    baseline = await with_proof(
        baseline, _after(project, spent), evaluating, first, trials, healthy.answered
    )
    baseline = _without_decoration(baseline, existing)
    advice = *rule_advice(baseline.rules, trials, gated), *sanity_notes(trials, healthy.answered)
    return sealed(replace(baseline, notes=(*baseline.notes, *advice))), first


def _past_timeout(project: Project, metric: str, ceiling: float) -> bool:
    """A call is cut off at the timeout, so a ceiling from there up could never trip."""
    timed = has_application(project.settings) and quantity_of(metric) == "latency"
    return timed and ceiling >= project.settings.app.timeout


def _reachable(project: Project, proposed: Sequence[Rule]) -> tuple[list[Rule], list[Note]]:
    idle = [rule for rule in proposed if _past_timeout(project, rule.metric, rule.limit)]
    stated = {metric_name(rule.metric) for rule in project.settings.gate.rules}
    notes = [
        Note(
            f"Not proposed: {rule.name}, as no call outlasts the [app] timeout of "
            f"{project.settings.app.timeout:g} s. State a lower ceiling, or raise the timeout."
        )
        for rule in idle
        if rule.metric not in stated
    ]
    return [rule for rule in proposed if rule not in idle], notes


def _require_reachable(project: Project) -> None:
    settings = project.settings
    for rule in settings.gate.rules:
        if _past_timeout(project, metric_name(rule.metric), rule.ceiling or 0):
            raise InputError(
                f"[[gate.rules]] for {rule.metric}: no call outlasts the [app] timeout of "
                f"{settings.app.timeout:g} s, so this ceiling cannot trip. Lower it, or raise that."
            )


def _unruled(project: Project, healthy: Healthy, previous: Baseline | None) -> Baseline:
    first, settings = healthy.runs[0], project.settings.gate
    return Baseline(
        measurement="",
        measured=datetime.now(UTC).replace(microsecond=0),
        commit=first.record.commit,
        uncommitted_changes=first.record.uncommitted_changes,
        runs=tuple(run.id for run in healthy.runs),
        fingerprint=first.fingerprint,
        metrics=healthy.metrics,
        excluded=excluded_metrics(settings, healthy.trials),
        tolerance=settings.tolerance,
        rules=(),
        loosenings=previous.loosenings if previous else (),
        notes=(*map(Note, first.record.caveats), *healthy.notes),
        cases=_baseline_cases(healthy),
    )


def _with_rules(
    baseline: Baseline,
    project: Project,
    healthy: Healthy,
    existing: Sequence[Rule],
    has_reason: bool,
    draft: bool,
) -> Baseline:
    trials = healthy.trials

    def measured(rule: Rule) -> MeasuredRule:
        found = measure_rule(rule, trials, healthy.earlier)
        return anchored(found, existing, trials.info(rule.metric))

    def is_outgrown(rule: Rule) -> bool:
        found = measured(rule)
        return found.verdict == "too_tight" or not (found.values or awaits_labels(rule, trials))

    proposed, left_out = _reachable(project, propose_rules(trials, healthy.earlier))
    rules, notes = reconcile(
        existing,
        stated_rules(project.settings.gate, trials),
        proposed,
        gated_metrics(baseline),
        is_outgrown,
        lambda rule: has_reason or (draft and rule.stated),
    )
    notes = [*baseline.notes, *notes, *left_out]
    if waiting := ", ".join(rule.name for rule in rules if awaits_labels(rule, trials)):
        advice = "Run `doryang cases label`, then `doryang baseline` again."
        cause = "Kept, but not checked, as only cases with weight 0 have a score"
        notes.append(Note(f"{cause}: {waiting}. {advice}"))
    return replace(baseline, rules=tuple(map(measured, rules)), notes=tuple(notes))


def _with_loosenings(baseline: Baseline, precedent: RecordedBaseline, reason: str) -> Baseline:
    if precedent.lost:
        lost = loosening("lost_record", None, "go on without an intact record of the rules")
        baseline = replace(
            baseline, loosenings=(*baseline.loosenings, replace(lost, reason=reason))
        )
    # Small steps since the last commit may add up to a loosening, and the gate will see the sum.
    for old in () if precedent.draft else filter(None, (precedent.baseline, precedent.committed)):
        baseline = record_loosenings(old, baseline, reason)
    return baseline


def _without_decoration(baseline: Baseline, existing: Sequence[Rule]) -> Baseline:
    """Only new proposals go: dropping any other rule would be a loosening."""
    idle = [
        rule
        for rule in baseline.rules
        if rule.verdict == "decoration"
        and not (rule.stated or any(alike(rule, old) for old in existing))
    ]
    if not idle:
        return baseline
    names = ", ".join(rule.name for rule in idle)
    return replace(
        baseline,
        rules=tuple(rule for rule in baseline.rules if rule not in idle),
        notes=(
            *baseline.notes,
            Note(f"Not proposed, as decoration that no defect trips: {names}."),
        ),
    )


def _after(project: Project, spent: Sequence[Usage]) -> Project:
    """One budget covers the whole command."""
    if project.settings.budget is None:
        return project
    dollars = sum(usage.dollars or 0 for usage in spent)
    return project.with_settings(budget=max(project.settings.budget - dollars, 0))


def _baseline_cases(healthy: Healthy) -> dict[str, BaselineCase]:
    by_run = [({id: at for at, id in enumerate(run.ids)}, run.scores) for run in healthy.runs]
    cases = {}
    for case in healthy.answered:
        scores = {
            metric.name: tuple(
                score.status if score.value is None else score.value
                for score in (scores[metric.name][at[case.id]] for at, scores in by_run)
            )
            for metric in healthy.metrics
        }
        cases[case.id] = BaselineCase(
            hash=case_hash(case), segment=case.segment, weight=case.weight, scores=scores
        )
    return cases
