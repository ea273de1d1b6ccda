"""The rules and the tolerance in force: the baseline's, which settings can only make stricter."""

import dataclasses
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from doryang.experiments import ScoreMatrix
from doryang.gate.deciding.decision import Policy
from doryang.gate.records import MeasuredRule
from doryang.gate.rules.measuring import healthy_mean, measure_rule
from doryang.gate.rules.ratchet import covers, replaces_case_tests
from doryang.gate.rules.stated import is_measured, measurable_rules, metric_name, stated_rules
from doryang.gate.terms.baseline_file import healthy_scores
from doryang.gate.terms.governing import GateTerms
from doryang.records.runs import Fingerprint, Note
from doryang.records.settings import DEFAULT_JUDGE, INSTANT_JUDGE, GateSettings

_UNTIL = "which holds until `doryang accept` records the change."


def rules_in_force(
    terms: GateTerms, healthy: ScoreMatrix, *, with_looser: bool = False
) -> tuple[list[MeasuredRule], list[Note]]:
    """The baseline's rules and those stated since, each with the mean of the stored scores."""
    baseline, settings = terms.baseline, terms.project.settings.gate
    rules = [replace(rule, mean=healthy_mean(rule, healthy)) for rule in baseline.rules]
    recorded, notes = {rule.name for rule in rules}, list(_deferred(terms, healthy))
    stated = measurable_rules(settings, healthy, baseline.excluded)
    if idle := sorted({metric_name(rule.metric) for rule in settings.rules} & {*baseline.excluded}):
        notes.append(Note(f"Excluded from the gate, although a rule is stated: {', '.join(idle)}."))
    for rule in stated:
        stricter = next((old for old in rules if covers(old, rule, rules)), None)
        if stricter and stricter.name == rule.name:
            rules[rules.index(stricter)] = replace(stricter, stated=True)
            continue
        looser = stricter is not None and stricter.limit != rule.limit
        if stricter and looser and stricter.name in recorded - {each.name for each in stated}:
            notes.append(Note(f"'{rule.name}' is looser than '{stricter.name}', {_UNTIL}"))
        if with_looser or not looser:
            rules.append(measure_rule(rule, healthy))
    if settings.tolerance > baseline.tolerance:
        notes.append(
            Note(f"[gate] tolerance is above the {baseline.tolerance:g} on record, {_UNTIL}")
        )
    return rules, notes


def ungated_metrics(terms: GateTerms) -> str | None:
    """A message on the metrics that the settings list and the newest baseline lacks, if any."""
    settings, baseline = terms.project.settings, terms.upcoming or terms.baseline
    listed = terms.project.metrics(settings.metrics) if settings.metrics else []
    known = {*(m.name for m in baseline.metrics), *map(metric_name, settings.gate.exclude)}
    if names := ", ".join(metric.name for metric in listed if metric.name not in known):
        return f"New metrics, not gated until `doryang baseline` is run: {names}."
    return None


def policy_in_force(
    terms: GateTerms, healthy: ScoreMatrix, scorer: Fingerprint, asked: Policy
) -> Policy:
    """A `max_drop` exempts its cases from the case tests only once it is in the baseline."""
    exempt = {}
    for name in healthy.rows:
        traded = terms.traded(name)
        cases = np.array([id in traded for id in healthy.ids], dtype=bool)
        for rule in terms.baseline.rules:
            if rule.metric == name and replaces_case_tests(rule):
                cases |= healthy.within(rule.segments)
        exempt[name] = cases | (name in terms.baseline.excluded)
    settings = terms.project.settings
    tolerance = min(terms.baseline.tolerance, settings.gate.tolerance)
    is_ours = {j.name for j in scorer.judges if not j.sole_metric} <= {DEFAULT_JUDGE, INSTANT_JUDGE}
    judged = [m.name for m in healthy.metrics if m.by_model and m.name != "semantic_similarity"]
    return dataclasses.replace(
        asked,
        deterministic=settings.app.deterministic,
        tolerance=tolerance,
        exempt=exempt,
        repeatable=judged if is_ours else (),
    )


def _deferred(terms: GateTerms, healthy: ScoreMatrix) -> Iterator[Note]:
    """Notes on rules that only this change's baseline measures. Those that none measures raise."""
    stated = terms.project.settings.gate.rules
    if waiting := tuple(rule for rule in stated if not is_measured(rule, healthy)):
        later = healthy_scores(terms.upcoming) if terms.upcoming else healthy
        for rule in stated_rules(GateSettings(rules=waiting), later):
            cause = "the target's baseline lacks its metric or one of its segments"
            yield Note(f"'{rule.name}' applies once this change is merged: {cause}.")
