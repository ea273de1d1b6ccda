"""Turns healthy runs into a baseline with proven rules.

It gathers the runs, proposes rules and merges them with the existing and the stated ones, records
any loosening, and then plants defects. The file is written only if all of this succeeds.
"""

import dataclasses
from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec.structs import replace

from doryang.experiments import ScoreMatrix
from doryang.gate.candidates import Answers, Evaluating, are_runs, has_application
from doryang.gate.healthy import Healthy, gather_healthy
from doryang.gate.records import Baseline, BaselineCase, MeasuredRule, Rule, RuleProof
from doryang.gate.rules.advice import rule_advice
from doryang.gate.rules.defects import DefectKind
from doryang.gate.rules.defects.occasional import own_defect
from doryang.gate.rules.loosenings import loosening, record_loosenings
from doryang.gate.rules.measuring import awaits_labels, measure_rule
from doryang.gate.rules.proof import try_defects
from doryang.gate.rules.proposals import propose_rules
from doryang.gate.rules.ratchet import alike, anchored, gated_metrics, reconcile, rules_to_keep
from doryang.gate.rules.sanity import sanity_notes
from doryang.gate.rules.stated import excluded_metrics, metric_name, stated_rules
from doryang.gate.terms.baseline_file import sealed, write_baseline
from doryang.gate.terms.recorded import RecordedBaseline, baseline_path, find_recorded_baseline
from doryang.metrics import COMPLETED_CASES, RIGHT_REFUSAL_RATE, quantity_of
from doryang.project import Project
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.runs import Note, Usage
from doryang.runs import (
    Results,
    calibration_note,
    case_hash,
    default_judge_advice,
    scorer_differences,
)


async def renew_baseline(
    project: Project,
    evaluating: Evaluating,
    runs: int,
    given: Sequence[Answers],
    split: str | None,
    reason: str,
) -> RuleProof:
    recorded, name = find_recorded_baseline(project), project.settings.gate.baseline
    if recorded.lost and not reason:
        raise InputError(
            f"{name} was damaged or edited by hand, and git has no intact version to take the "
            'rules from. Restore one, or go on without it by giving --reason "…".'
        )
    baseline, run = await measure(project, evaluating, runs, given, split, recorded, reason)
    write_baseline(baseline, baseline_path(project))
    return proof_of(baseline, run, name)


async def measure(
    project: Project,
    evaluating: Evaluating,
    runs: int,
    given: Sequence[Answers],
    split: str | None,
    recorded: RecordedBaseline,
    reason: str,
) -> tuple[Baseline, Results]:
    """A new baseline, and the first of its runs."""
    if runs < 1:
        raise InputError("A baseline needs at least one run.")
    _require_reachable(project)
    ruled = [metric_name(rule.metric) for rule in project.settings.gate.rules]
    wanted = [] if are_runs(given) else [name for name in ruled if name != COMPLETED_CASES]
    async with evaluating(project.with_settings(cache=False), None) as evaluation:
        also = project.metrics(
            ["answer_failure_rate", "abstention_rate", RIGHT_REFUSAL_RATE, *wanted]
        )
        evaluation = dataclasses.replace(evaluation, also=also, split=split, for_baseline=True)
        healthy = await gather_healthy(evaluation, runs, given)
        paid = {run.id for run in given if isinstance(run, Results)}
        spent = [use for run in healthy.runs if run.id not in paid for use in run.record.usage]
        spent += evaluation.judge_set.take_usage()
    baseline = _without_rules(project, healthy, recorded.baseline)
    gated = gated_metrics(baseline)
    existing = rules_to_keep(recorded.baseline, gated) if recorded.baseline else []
    baseline = _with_rules(baseline, project, healthy, existing, bool(reason), recorded.draft)
    baseline = _with_loosenings(baseline, recorded, reason)
    matrix, first = healthy.matrix, healthy.runs[0]
    baseline = await with_proof(
        baseline, _after(project, spent), evaluating, first, matrix, healthy.answered
    )
    baseline = _without_rules_that_cannot_fail(baseline, existing)
    advice = *rule_advice(baseline.rules, matrix, gated), *sanity_notes(matrix, healthy.answered)
    return sealed(replace(baseline, notes=(*baseline.notes, *advice))), first


def _past_timeout(project: Project, metric: str, ceiling: float) -> bool:
    """Whether a latency ceiling can never trip, because calls are cut off at the timeout first."""
    timed = has_application(project.settings) and quantity_of(metric) == "latency"
    return timed and ceiling >= project.settings.app.timeout


def _reachable(project: Project, proposed: Sequence[Rule]) -> tuple[list[Rule], list[Note]]:
    idle = [rule for rule in proposed if _past_timeout(project, rule.metric, rule.limit)]
    stated = {metric_name(rule.metric) for rule in project.settings.gate.rules}
    notes = [
        Note(
            f"Not proposed: {rule.name}, as calls are cut off at the [app] timeout of "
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
                f"[[gate.rules]] for {rule.metric}: calls are cut off at the [app] timeout of "
                f"{settings.app.timeout:g} s, so this ceiling cannot trip. Lower it, or raise the "
                "timeout."
            )


def _without_rules(project: Project, healthy: Healthy, previous: Baseline | None) -> Baseline:
    first, settings = healthy.runs[0], project.settings.gate
    return Baseline(
        measurement="",
        measured=datetime.now(UTC).replace(microsecond=0),
        commit=first.record.commit,
        uncommitted_changes=first.record.uncommitted_changes,
        runs=tuple(run.id for run in healthy.runs),
        fingerprint=first.fingerprint,
        metrics=healthy.metrics,
        excluded=excluded_metrics(settings, healthy.matrix),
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
    matrix = healthy.matrix

    def measured(rule: Rule) -> MeasuredRule:
        found = measure_rule(rule, matrix, healthy.earlier)
        return anchored(found, existing, matrix.info(rule.metric))

    def is_outgrown(rule: Rule) -> bool:
        found = measured(rule)
        return found.verdict == "too_tight" or not (found.values or awaits_labels(rule, matrix))

    proposed, left_out = _reachable(project, propose_rules(matrix, healthy.earlier))
    rules, notes = reconcile(
        existing,
        stated_rules(project.settings.gate, matrix),
        proposed,
        gated_metrics(baseline),
        is_outgrown,
        lambda rule: has_reason or (draft and rule.stated),
    )
    notes = [*baseline.notes, *notes, *left_out]
    if waiting := ", ".join(rule.name for rule in rules if awaits_labels(rule, matrix)):
        advice = "Run `doryang cases label`, then `doryang baseline` again."
        cause = "Kept, but not checked, as only cases with weight 0 have a score"
        notes.append(Note(f"{cause}: {waiting}. {advice}"))
    return replace(baseline, rules=tuple(map(measured, rules)), notes=tuple(notes))


def _with_loosenings(baseline: Baseline, recorded: RecordedBaseline, reason: str) -> Baseline:
    if recorded.lost:
        lost = loosening("lost_record", None, "go on without an intact record of the rules")
        baseline = replace(
            baseline, loosenings=(*baseline.loosenings, replace(lost, reason=reason))
        )
    # Small steps since the last commit may add up to a loosening, and the gate will see the sum.
    for old in () if recorded.draft else filter(None, (recorded.baseline, recorded.committed)):
        baseline = record_loosenings(old, baseline, reason)
    return baseline


def _without_rules_that_cannot_fail(baseline: Baseline, existing: Sequence[Rule]) -> Baseline:
    """Drop only new proposals, because dropping any other rule would be a loosening."""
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
            Note(f"Not proposed, because no planted defect makes them fail: {names}."),
        ),
    )


def _after(project: Project, spent: Sequence[Usage]) -> Project:
    """The project with what is left of its budget, since one budget covers the whole command."""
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


_UNPROVEN = "No defect was planted: these runs were not judged by the judges in the settings."


async def with_proof(
    baseline: Baseline,
    project: Project,
    evaluating: Evaluating,
    run: Results,
    healthy: ScoreMatrix,
    answered: Sequence[Case],
) -> Baseline:
    """Plant the defects. Rules stay unproven if today's judges differ from the baseline's."""
    recorded = baseline.fingerprint or run.fingerprint
    advice = ""
    if run.record.kind not in ("import", "retrieval"):
        async with evaluating(project, list(recorded.metrics)) as evaluation:
            judges, _ = await evaluation.judge_set.identify(evaluation.metrics or ())
            if not scorer_differences(recorded, replace(recorded, judges=judges)):
                score, own = evaluation.scores_of, _own_defects(project)
                rules, defects = await try_defects(baseline.rules, healthy, answered, score, own)
                notes = (*baseline.notes, *_unmoved_rubrics(project, rules))
                return replace(baseline, rules=tuple(rules), defects=tuple(defects), notes=notes)
            advice = default_judge_advice(recorded, judges)
    unproven = Note(f"{_UNPROVEN} {advice}".rstrip())
    return replace(baseline, defects=(), notes=(unproven, *baseline.notes))


def _own_defects(project: Project) -> list[DefectKind]:
    return [own_defect(*each) for each in project.own_defects()]


def _unmoved_rubrics(project: Project, rules: Sequence[MeasuredRule]) -> list[Note]:
    idle = {rule.metric for rule in rules if rule.verdict == "decoration"}
    return [
        Note(
            f"No built-in defect trips a rule on {each.name}. To prove one, write a function "
            "that returns an answer which it must notice. Name it in @doryang.metric(defect=…), "
            'or in a [[rubrics]] table as defect = "module:function".'
        )
        for each in project.own_metrics
        if each.name in idle and not each.defect
    ]


def proof_of(baseline: Baseline, run: Results, path: str | None = None) -> RuleProof:
    """The result to report. The note on calibration changes with time, so it is never stored."""
    return RuleProof(
        path=path,
        runs=baseline.distinct_runs,
        judges=tuple(j.name for j in baseline.fingerprint.judges) if baseline.fingerprint else (),
        rules=baseline.rules,
        defects=baseline.defects,
        loosenings=baseline.loosenings,
        notes=(*baseline.notes, *calibration_note(run.calibration_statuses)),
    )
