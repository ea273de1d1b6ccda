"""The rules that users state in the settings."""

from collections.abc import Iterator, Sequence
from typing import get_args

from doryang.experiments import ScoreMatrix
from doryang.gate.records import Rule, RuleKind
from doryang.metrics import find_metric
from doryang.records.errors import InputError, did_you_mean
from doryang.records.settings import GateSettings, RuleSettings


def stated_rules(settings: GateSettings, matrix: ScoreMatrix) -> list[Rule]:
    """One rule for each limit on a gated metric, checked against what was measured."""
    rules = [rule for stated in settings.rules for rule in _rules(stated, matrix)]
    excluded = excluded_metrics(settings, matrix)
    seen = set()
    for rule in rules:
        if (key := (rule.metric, rule.kind, rule.segments)) in seen:
            raise InputError(f"[[gate.rules]]: '{rule.name}' repeats another rule. Remove one.")
        seen.add(key)
    return [rule for rule in rules if rule.metric not in excluded]


def is_measured(stated: RuleSettings, matrix: ScoreMatrix) -> bool:
    """Whether the runs have the rule's metric and each of its segments."""
    return metric_name(stated.metric) in matrix.rows and {*stated.segments} <= {*matrix.segments}


def measurable_rules(
    settings: GateSettings, matrix: ScoreMatrix, excluded: Sequence[str]
) -> list[Rule]:
    rules = tuple(rule for rule in settings.rules if is_measured(rule, matrix))
    return [r for r in stated_rules(GateSettings(rules=rules), matrix) if r.metric not in excluded]


def excluded_metrics(settings: GateSettings, matrix: ScoreMatrix) -> tuple[str, ...]:
    return tuple(measured_name(name, matrix, "[gate] exclude") for name in settings.exclude)


def metric_name(spelling: str) -> str:
    metric = find_metric(spelling)
    return metric.name if metric else spelling


def measured_name(spelling: str, matrix: ScoreMatrix, place: str) -> str:
    name = metric_name(spelling)
    if name not in matrix.rows:
        advice = did_you_mean(name, matrix.rows) or " Add it to metrics and run `doryang baseline`."
        raise InputError(f"{place}: the baseline does not measure '{name}'.{advice}")
    return name


def _rules(stated: RuleSettings, matrix: ScoreMatrix) -> Iterator[Rule]:
    info = matrix.info(measured_name(stated.metric, matrix, "[[gate.rules]]"))
    place, (low, high) = f"[[gate.rules]] for {info.name}", info.bounds
    known = {segment for segment in matrix.segments.tolist() if segment is not None}
    for segment in stated.segments:
        if segment not in known:
            raise InputError(f"{place}: no case is in '{segment}'.{did_you_mean(segment, known)}")
    wrong, right = ("ceiling", "floor") if info.higher_is_better else ("floor", "ceiling")
    if getattr(stated, wrong) is not None:
        better = "higher" if info.higher_is_better else "lower"
        raise InputError(f"{place}: {better} is better here, so set a {right}, not a {wrong}.")
    for kind in get_args(RuleKind):
        if (limit := getattr(stated, kind)) is None:
            continue
        if info.percentile and not low <= limit <= high:
            raise InputError(f"{place}: {kind} {limit:g} is not a valid amount of {info.unit}.")
        if not (limit <= high - low if kind == "max_drop" else low <= limit <= high):
            raise InputError(f"{place}: {kind} {limit:g} is off the scale of {low:g} to {high:g}.")
        segments = tuple(sorted(set(stated.segments)))
        yield Rule(
            metric=info.name,
            kind=kind,
            limit=limit,
            segments=segments,
            stated=True,
            reason=stated.reason,
        )
