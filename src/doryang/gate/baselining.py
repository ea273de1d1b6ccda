"""Turn healthy runs into a baseline with proven rules."""

from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec.structs import replace

from doryang.gate.baseline_file import read_baseline, stored_trials
from doryang.gate.healthy import Healthy
from doryang.gate.measuring import measure_rule
from doryang.gate.proof import prove_rules
from doryang.gate.proposals import propose_rules
from doryang.gate.ratchet import enforce, reconcile
from doryang.gate.reference import baseline_path, committed_baseline
from doryang.gate.sanity import sanity_notes
from doryang.gate.stated import excluded_metrics, stated_rules
from doryang.gate.trials import Trials
from doryang.records.baselines import Baseline, BaselineCase, RuleProof
from doryang.records.cases import Case
from doryang.records.hashes import value_hash
from doryang.records.rules import Defect, MeasuredRule, Rule
from doryang.records.runs import Note
from doryang.runs.evaluation import Evaluation
from doryang.runs.project import Project
from doryang.runs.provenance import case_hash


def previous_baseline(project: Project) -> Baseline | None:
    """What a new baseline must honour. Editing or deleting the file does not reset its rules."""
    own, committed = read_baseline(baseline_path(project)), committed_baseline(project)
    if own is None or committed is None:
        return own or committed
    rules, granted, faults = enforce(committed, own)
    if not faults:
        return own
    trials = stored_trials(committed)
    measured = tuple(measure_rule(rule, trials) for rule in rules)
    return replace(committed, rules=measured, loosenings=(*committed.loosenings, *granted))


async def build_baseline(
    evaluation: Evaluation | None,
    project: Project,
    healthy: Healthy,
    previous: Baseline | None,
    reason: str | None,
) -> Baseline:
    """`evaluation` judges the planted defects; without one, the rules stay unproven."""
    trials, settings = healthy.trials, project.settings.gate
    excluded = excluded_metrics(settings, trials)
    proposed = propose_rules(trials, healthy.earlier)

    def measure(rule: Rule) -> MeasuredRule:
        return measure_rule(rule, trials, healthy.earlier)

    def is_outgrown(rule: Rule) -> bool:
        measured = measure(rule)
        return measured.verdict == "too_tight" or not measured.values

    gated = trials.rows.keys() - set(excluded)
    stated = stated_rules(settings, trials)
    found = reconcile(previous, stated, proposed, gated, is_outgrown, reason)
    rules, defects = await prove(
        evaluation, list(map(measure, found.rules)), trials, healthy.answered
    )
    kept = {rule.name for rule in (*stated, *(previous.rules if previous else ()))}
    kept |= {each.now.name for each in found.loosenings if each.now}
    idle = [rule for rule in rules if rule.verdict == "decoration" and rule.name not in kept]
    notes = [*map(Note, healthy.runs[0].record.caveats), *healthy.notes, *found.notes]
    if idle:
        names = ", ".join(dict.fromkeys(rule.name for rule in idle))
        notes.append(Note(f"Not proposed, as decoration that no defect trips: {names}."))
    first = healthy.runs[0]
    cases = _baseline_cases(healthy)
    return Baseline(
        measurement=value_hash([[run.id for run in healthy.runs], cases]),
        measured=datetime.now(UTC).replace(microsecond=0),
        commit=first.record.commit,
        uncommitted_changes=first.record.uncommitted_changes,
        runs=tuple(run.id for run in healthy.runs),
        one_set_of_answers=healthy.one_set_of_answers,
        fingerprint=first.fingerprint,
        metrics=healthy.metrics,
        excluded=excluded,
        rules=tuple(rule for rule in rules if rule not in idle),
        loosenings=found.loosenings,
        defects=tuple(defects),
        notes=(*notes, *sanity_notes(trials, healthy.answered)),
        cases=cases,
    )


async def prove(
    evaluation: Evaluation | None,
    rules: list[MeasuredRule],
    healthy: Trials,
    answered: Sequence[Case],
) -> tuple[list[MeasuredRule], list[Defect]]:
    if evaluation is None:
        return rules, []
    return await prove_rules(rules, healthy, answered, evaluation.scores_of)


def proof_of(baseline: Baseline, path: str | None = None) -> RuleProof:
    return RuleProof(
        path=path,
        runs=baseline.runs,
        judges=tuple(j.name for j in baseline.fingerprint.judges) if baseline.fingerprint else (),
        rules=baseline.rules,
        defects=baseline.defects,
        loosenings=baseline.loosenings,
        notes=baseline.notes,
    )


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
