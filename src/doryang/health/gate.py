"""The check of the gate: whether its baseline fits today's project, and its rules are proven."""

from collections.abc import Iterator, Sequence

from doryang.gate import (
    GateTerms,
    MeasuredRule,
    baseline_path,
    find_differences,
    find_gate_terms,
    healthy_scores,
    in_split,
    in_words,
    one_run_advice,
    rules_in_force,
    ungated_metrics,
)
from doryang.health.case_set import current_set
from doryang.health.records import Evidence, HealthContext
from doryang.health.scorer import changes_since
from doryang.project import Project
from doryang.runs import prompt_hashes

_MEASURE = "doryang baseline"
_WITH_REASON = 'doryang baseline --reason "WHY"'
_ACCEPT = 'doryang accept --reason "WHY"'
_RULE_FAULTS = {
    "too_tight": "Too tight, so healthy runs would fail",
    "decoration": "Tripped by no planted defect",
}
_NAMED = 3


def is_proven(context: HealthContext) -> Iterator[Evidence]:
    project = context.project
    if not baseline_path(project).exists():
        yield Evidence("no", "There is no baseline.", (_MEASURE,))
        return
    terms = find_gate_terms(project, base="")
    baseline = terms.baseline
    if baseline.fingerprint and (changes := changes_since(project, baseline.fingerprint)):
        yield Evidence("no", f"Changed since the baseline: {changes}", (_MEASURE,))
    yield from _cases(project, terms)
    if ungated := ungated_metrics(terms):
        yield Evidence("no", ungated, (_MEASURE,))
    if len(baseline.distinct_runs) == 1 and not project.settings.app.deterministic:
        yield Evidence("unknown", one_run_advice(project.settings))
    yield from _rules(rules_in_force(terms, healthy_scores(baseline))[0])


def _cases(project: Project, terms: GateTerms) -> Iterator[Evidence]:
    baseline, case_set = terms.baseline, current_set(project)
    measured = f"The baseline of {baseline.measured:%Y-%m-%d} has {len(baseline.cases):,} cases"
    if case_set is None:
        yield Evidence("unknown", f"{measured}, but the settings name none to compare them with.")
        return
    cases = in_split(case_set.cases, baseline.split)
    prompts = prompt_hashes(project.root, project.settings.app.prompts)
    differences = find_differences(baseline, cases, prompts)
    moved = [
        case
        for case in cases
        if (was := baseline.cases.get(case.id))
        and (was.weight, was.segment) != (case.weight, case.segment)
    ]
    if pending := terms.pending(differences.changes):
        yield Evidence("no", f"Not accepted: {'; '.join(in_words(pending))}.", (_ACCEPT,))
    elif differences.added or moved:
        new = f"{len(differences.added):,} new, {len(moved):,} with another weight or segment"
        yield Evidence("no", f"The rules do not reflect today's cases: {new}.", (_MEASURE,))
    else:
        yield Evidence("yes", f"{measured}, comparable with today's.")


def _rules(rules: Sequence[MeasuredRule]) -> Iterator[Evidence]:
    if not rules:
        message = "The baseline has no rule. Add cases, or state one under [[gate.rules]]."
        yield Evidence("no", message, (_MEASURE,))
    for verdict, fault in _RULE_FAULTS.items():
        if names := _names(rules, verdict):
            message = f"{fault}: {names}. Correct the limit in the settings, and record why."
            yield Evidence("no", message, ("doryang prove", _WITH_REASON))
    if names := _names(rules, "unproven"):
        unscored = any(rule.mean is None for rule in rules)
        cause = " Some have no scored case with a weight, and may lack labels." if unscored else ""
        commands = ("doryang cases label", _MEASURE) if unscored else (_MEASURE,)
        yield Evidence("no", f"Not proven: {names}.{cause}", commands)
    if sound := sum(rule.verdict == "sound" for rule in rules):
        message = (
            f"Rules that pass healthy runs and catch planted defects: {sound} of {len(rules)}."
        )
        yield Evidence("yes", message)


def _names(rules: Sequence[MeasuredRule], verdict: str) -> str:
    names = [rule.name for rule in rules if rule.verdict == verdict]
    return "; ".join(names[:_NAMED]) + (
        f" and {len(names) - _NAMED} more" if names[_NAMED:] else ""
    )
