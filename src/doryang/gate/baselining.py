"""Turns healthy runs into a baseline with proven rules.

It gathers the runs, proposes rules and merges them with the existing and the stated ones, records
any loosening, and then plants defects. The file is written only if all of this succeeds.
"""

import dataclasses
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import replace

from doryang.experiments import SCORED, ScoreMatrix
from doryang.gate.candidates import Answers, Evaluating, are_runs, has_application
from doryang.gate.healthy import Healthy, gather_healthy
from doryang.gate.records import Baseline, BaselineCase, MeasuredRule, Rule, RuleProof
from doryang.gate.rules.advice import rule_advice
from doryang.gate.rules.defects import DefectKind
from doryang.gate.rules.defects.occasional import own_defect
from doryang.gate.rules.loosenings import record_loosenings
from doryang.gate.rules.measuring import awaits_labels, measure_rule
from doryang.gate.rules.proof import try_defects
from doryang.gate.rules.proposals import propose_rules
from doryang.gate.rules.ratchet import alike, anchored, gated_metrics, reconcile, rules_to_keep
from doryang.gate.rules.sanity import sanity_notes
from doryang.gate.rules.stated import excluded_metrics, metric_name, stated_rules
from doryang.gate.terms.baseline_file import (
    baseline_path,
    measurement_of,
    parse_baseline,
    read_baseline,
    write_baseline,
)
from doryang.gate.terms.changes import rejudged_metrics
from doryang.gate.versions.history import HistoryMissing, can_be_committed, read_at_fork
from doryang.metrics import COMPLETED_CASES, RIGHT_REFUSAL_RATE, quantity_of
from doryang.project import Project
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.runs import Note, Usage
from doryang.runs import (
    STATUS_CODES,
    Results,
    calibration_note,
    case_hash,
    default_judge_advice,
    scorer_differences,
)


class EarlierBaselines(NamedTuple):
    """What a new baseline builds on."""

    previous: Baseline | None = None
    """The one whose rules are kept."""
    reference: Baseline | None = None
    """The one from which loosenings count. A first baseline has none until it is committed."""


def earlier_baselines(project: Project) -> EarlierBaselines:
    """Loosenings count from where the work began, so all that one branch tries is one."""
    path = baseline_path(project)
    own, first = read_baseline(path), None
    if not can_be_committed(project.root, path):
        return EarlierBaselines(own, own)
    with suppress(InputError, HistoryMissing):
        first = parse_baseline(read_at_fork(project.root, path) or b"", path.name)
    return EarlierBaselines(own or first, first)


async def renew_baseline(
    project: Project,
    evaluating: Evaluating,
    runs: int,
    given: Sequence[Answers],
    split: str | None,
    reason: str,
) -> RuleProof:
    earlier = earlier_baselines(project)
    healthy = await measure_healthy(project, evaluating, runs, given, split)
    baseline = with_rules(project, healthy, earlier, reason)
    baseline = await proven(baseline, project, evaluating, healthy, earlier, reason)
    write_baseline(baseline, baseline_path(project))
    return proof_of(baseline, healthy.runs[0], project.settings.gate.baseline)


async def measure_healthy(
    project: Project, evaluating: Evaluating, runs: int, given: Sequence[Answers], split: str | None
) -> Healthy:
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
        return await gather_healthy(evaluation, runs, given)


async def proven(
    baseline: Baseline,
    project: Project,
    evaluating: Evaluating,
    healthy: Healthy,
    earlier: EarlierBaselines,
    reason: str,
) -> Baseline:
    """With the results of planted defects, and without new proposals that none of them trips."""
    matrix, cases, existing = healthy.matrix, healthy.answered, _existing(earlier, baseline)
    project = _after(project, healthy.spent)
    baseline = await with_proof(baseline, project, evaluating, healthy.runs[0], matrix, cases)
    rules, notes = list(baseline.rules), list(baseline.notes)
    new = [r for r in rules if not (r.stated or any(alike(r, old) for old in existing))]
    if idle := [rule for rule in new if rule.verdict == "decoration"]:
        names, rules = ", ".join(r.name for r in idle), [r for r in rules if r not in idle]
        notes.append(Note(f"Not proposed, because no planted defect makes them fail: {names}."))
    notes += *rule_advice(rules, matrix, gated_metrics(baseline)), *sanity_notes(matrix, cases)
    return _with_loosenings(
        replace(baseline, rules=tuple(rules), notes=tuple(notes)), earlier, reason
    )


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


def with_rules(
    project: Project, healthy: Healthy, earlier: EarlierBaselines, reason: str
) -> Baseline:
    """A baseline with the stated rules, the existing ones that may stay, and proposals."""
    first, settings, matrix = healthy.runs[0], project.settings.gate, healthy.matrix
    baseline = Baseline(
        measurement="",
        measured=datetime.now(UTC).replace(microsecond=0),
        commit=first.record.commit,
        uncommitted_changes=first.record.uncommitted_changes,
        runs=healthy.run_ids,
        fingerprint=first.fingerprint,
        metrics=healthy.metrics,
        excluded=excluded_metrics(settings, matrix),
        tolerance=settings.tolerance,
        rules=(),
        loosenings=earlier.previous.loosenings if earlier.previous else (),
        cases=_baseline_cases(healthy),
    )
    existing = _existing(earlier, baseline)

    def measured(rule: Rule) -> MeasuredRule:
        found = measure_rule(rule, matrix, healthy.earlier)
        return anchored(found, existing, matrix.info(rule.metric))

    def is_outgrown(rule: Rule) -> bool:
        found = measured(rule)
        return found.verdict == "too_tight" or not (found.values or awaits_labels(rule, matrix))

    proposed, left_out = _reachable(project, propose_rules(matrix, healthy.earlier))
    rules, notes = reconcile(
        existing,
        stated_rules(settings, matrix),
        proposed,
        gated_metrics(baseline),
        is_outgrown,
        lambda rule: bool(reason) or (earlier.reference is None and rule.stated),
    )
    notes = [*map(Note, first.record.caveats), *healthy.notes, *notes, *left_out]
    if waiting := ", ".join(rule.name for rule in rules if awaits_labels(rule, matrix)):
        advice = "Run `doryang cases label`, then `doryang baseline` again."
        cause = "Kept, but not checked, as only cases with weight 0 have a score"
        notes.append(Note(f"{cause}: {waiting}. {advice}"))
    baseline = replace(
        baseline,
        measurement=measurement_of(baseline),
        rules=tuple(map(measured, rules)),
        notes=tuple(notes),
    )
    return _with_loosenings(baseline, earlier, reason)


def _existing(earlier: EarlierBaselines, new: Baseline) -> list[Rule]:
    """The rules to keep. One that has only followed new cases so far does so in a single step."""

    def kept(old: Baseline | None, later: Baseline) -> dict[tuple[str, str], Rule]:
        rules = rules_to_keep(old, later, rejudged_metrics(old, later.fingerprint)) if old else ()
        return {(rule.subject, rule.kind): rule for rule in rules}

    previous, reference = earlier
    if previous is None:
        return []
    names, direct = {rule.name for rule in previous.rules}, kept(reference, new)
    followed = {key for key, rule in kept(reference, previous).items() if rule.name in names}
    return [
        direct[key] if key in followed and key in direct and not rule.stated else rule
        for key, rule in kept(previous, new).items()
    ]


def _with_loosenings(new: Baseline, earlier: EarlierBaselines, reason: str) -> Baseline:
    if (old := earlier.reference) is None:
        return new
    return record_loosenings(old, new, rejudged_metrics(old, new.fingerprint), reason)


def _after(project: Project, spent: Sequence[Usage]) -> Project:
    """The project with what is left of its budget, since one budget covers the whole command."""
    if project.settings.budget is None:
        return project
    dollars = sum(usage.dollars or 0 for usage in spent)
    return project.with_settings(budget=max(project.settings.budget - dollars, 0))


def _baseline_cases(healthy: Healthy) -> dict[str, BaselineCase]:
    matrix, statuses, cases = (
        healthy.matrix,
        {code: name for name, code in STATUS_CODES.items()},
        {},
    )
    values, codes = (array.T.tolist() for array in (matrix.values, matrix.statuses))
    for case, own_values, own_codes in zip(healthy.answered, values, codes, strict=True):
        scores = {
            metric.name: tuple(
                value if code == SCORED else statuses[code]
                for value, code in zip(own_values[row], own_codes[row], strict=True)
            )
            for row, metric in enumerate(healthy.metrics)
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
