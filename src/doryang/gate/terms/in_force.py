"""The rules and the tolerance in force: the baseline's, which settings can only make stricter."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from doryang.experiments import ScoreMatrix
from doryang.gate.records import MeasuredRule, Rule
from doryang.gate.rules.measuring import healthy_mean, measure_rule
from doryang.gate.rules.ratchet import covers, is_tolerance
from doryang.gate.rules.stated import is_measured, metric_name, stated_rules
from doryang.gate.terms.baseline_file import healthy_scores
from doryang.gate.terms.governing import GateTerms
from doryang.project import Project
from doryang.records.runs import Note
from doryang.records.settings import GateSettings
from doryang.stats import Flags

_UNTIL = "which holds until `doryang baseline --reason` records the change."


def rules_in_force(
    project: Project, terms: GateTerms, healthy: ScoreMatrix, *, with_looser: bool = False
) -> tuple[list[MeasuredRule], list[Note]]:
    """The baseline's rules and those stated since, each with the mean of the stored scores."""
    baseline, settings = terms.baseline, project.settings.gate
    rules = [replace(rule, mean=healthy_mean(rule, healthy)) for rule in baseline.rules]
    recorded, notes = {rule.name for rule in rules}, list(_deferred(settings, terms, healthy))
    named = {rule.name for rule in _measurable(settings, healthy)}
    for rule in _stated_since(settings, terms, healthy):
        stricter = next((old for old in rules if covers(old, rule, rules)), None)
        if stricter and stricter.name == rule.name:
            rules[rules.index(stricter)] = replace(stricter, stated=True)
            continue
        looser = stricter is not None and stricter.limit != rule.limit
        if stricter and looser and stricter.name in recorded and stricter.name not in named:
            notes.append(Note(f"'{rule.name}' is looser than '{stricter.name}', {_UNTIL}"))
        if with_looser or not looser:
            rules.append(measure_rule(rule, healthy))
    if settings.tolerance > baseline.tolerance:
        notes.append(
            Note(f"[gate] tolerance is above the {baseline.tolerance:g} on record, {_UNTIL}")
        )
    return rules, list(dict.fromkeys(notes))


def ungated_metrics(project: Project, terms: GateTerms) -> str | None:
    """A message on the metrics that the settings list and the newest baseline lacks, if any."""
    settings, baseline = project.settings, terms.upcoming or terms.baseline
    listed = project.metrics(settings.metrics) if settings.metrics else []
    known = {*(m.name for m in baseline.metrics), *map(metric_name, settings.gate.exclude)}
    if names := ", ".join(metric.name for metric in listed if metric.name not in known):
        return f"New metrics, not gated until `doryang baseline` is run: {names}."
    return None


def tolerance_in_force(project: Project, terms: GateTerms) -> float:
    limits = [terms.baseline.tolerance, project.settings.gate.tolerance]
    if not any(each.kind == "tolerance" for each in terms.granted):
        limits.append(terms.settings.gate.tolerance)
    return min(limits)


def exempt_cases(terms: GateTerms, healthy: ScoreMatrix) -> dict[str, Flags]:
    """By metric, the cases that the case tests leave out.

    A `max_drop` exempts its cases only once it is in the baseline. Until then it is an extra rule.
    """
    exempt = {}
    for name in healthy.rows:
        traded = terms.traded(name)
        cases = np.array([id in traded for id in healthy.ids], dtype=bool)
        for rule in terms.baseline.rules:
            if rule.metric == name and is_tolerance(rule):
                cases |= healthy.within(rule.segments)
        exempt[name] = cases | (name in terms.baseline.excluded)
    return exempt


def _stated_since(own: GateSettings, terms: GateTerms, healthy: ScoreMatrix) -> Iterator[Rule]:
    """The target's rules that this change has not loosened, then its own."""
    loosened = {each.was.name: each.kind for each in terms.granted if each.was}
    if terms.target:
        for rule in _measurable(terms.settings.gate, healthy):
            if rule.name not in loosened and rule.metric not in terms.baseline.excluded:
                yield rule
    yield from (rule for rule in _measurable(own, healthy) if loosened.get(rule.name) != "level")


def _measurable(settings: GateSettings, healthy: ScoreMatrix) -> list[Rule]:
    rules = tuple(rule for rule in settings.rules if is_measured(rule, healthy))
    return stated_rules(GateSettings(rules=rules), healthy)


def _deferred(own: GateSettings, terms: GateTerms, healthy: ScoreMatrix) -> Iterator[Note]:
    """Notes on rules that only this change's baseline measures. Those that none measures raise."""
    if waiting := tuple(rule for rule in own.rules if not is_measured(rule, healthy)):
        later = healthy_scores(terms.upcoming) if terms.upcoming else healthy
        for rule in stated_rules(GateSettings(rules=waiting), later):
            cause = "the target's baseline lacks its metric or one of its segments"
            yield Note(f"'{rule.name}' applies once this change is merged: {cause}.")
