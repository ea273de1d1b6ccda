"""Which existing rules a new baseline keeps, so that limits cannot sink unnoticed."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence

from msgspec.structs import replace

from doryang.gate.records import Baseline, MeasuredRule, Rule
from doryang.gate.rules.measuring import bare, trips
from doryang.metrics import COMPLETED_CASES
from doryang.records.runs import MetricInfo, Note


def alike(one: Rule, other: Rule) -> bool:
    return (one.metric, one.kind) == (other.metric, other.kind)


def spans(wide: Rule, narrow: Rule) -> bool:
    """Whether `wide` is about every case that `narrow` is about."""
    return not wide.segments or (bool(narrow.segments) and {*wide.segments} >= {*narrow.segments})


def covers(new: Rule, old: Rule, existing: Sequence[Rule]) -> bool:
    """Whether `new` is at least as strict as `old`.

    More segments dilute a mean, so a wider rule counts only if it is stated and not `existing`.
    """
    strict = new.limit >= old.limit if old.kind == "floor" else new.limit <= old.limit
    widened = new.stated and spans(new, old) and all(new.name != rule.name for rule in existing)
    return alike(new, old) and strict and (new.segments == old.segments or widened)


def replaces_case_tests(rule: Rule) -> bool:
    """Whether the rule replaces the case tests for its metric and segments."""
    return rule.stated and rule.kind == "max_drop"


def gated_metrics(baseline: Baseline) -> list[str]:
    names = (*(metric.name for metric in baseline.metrics), COMPLETED_CASES)
    return [name for name in names if name not in baseline.excluded]


def rules_to_keep(previous: Baseline, new: Baseline, rejudged: Collection[str]) -> list[Rule]:
    """The rules in force, and the earlier rules of any metric that returns to the gate.

    Of a metric that another judge scores now, only the stated limits mean anything.
    """
    returning = set(gated_metrics(new)) - set(gated_metrics(previous))
    left = (each.was for each in previous.loosenings if each.was and each.leaves_gate)
    last = {(r.metric, r.kind, r.segments): r for r in left if r.metric in returning}
    return [
        replace(rule, anchor=None)
        if rule.metric in rejudged
        else _for_new_cases(rule, previous, new)
        for rule in (*map(bare, previous.rules), *last.values())
        if rule.stated or rule.metric not in rejudged
    ]


def _for_new_cases(rule: Rule, old: Baseline, new: Baseline) -> Rule:
    """Move a proposed limit as far as other cases and weights moved the mean, but no further."""
    info = next((metric for metric in new.metrics if metric.name == rule.metric), None)
    was, now = ({id: case.weight for id, case in side.cases.items()} for side in (old, new))
    if was == now or info is None or info.percentile or rule.segments:
        return rule
    shared = {id: weight for id, weight in was.items() if id in now}
    means = [_mean(*each, rule.metric) for each in ((old, was), (new, now))]
    by_application = _mean(new, shared, rule.metric) - _mean(old, shared, rule.metric)
    shift = means[1] - means[0] - (0 if math.isnan(by_application) else by_application)
    if math.isnan(shift):
        return rule
    if rule.kind == "max_drop":
        return replace(rule, anchor=None if rule.anchor is None else rule.anchor + shift)
    limit = min(max(round(rule.limit + round(shift, 2), 6), info.bounds[0]), info.bounds[1])
    return rule if rule.stated else replace(rule, limit=limit)


def _mean(baseline: Baseline, weights: Mapping[str, float | None], metric: str) -> float:
    scored = [
        (score, 1.0 if weight is None else weight)
        for id, weight in weights.items()
        for score in baseline.cases[id].scores.get(metric, ())
        if not isinstance(score, str)
    ]
    total = sum(weight for _, weight in scored)
    return sum(score * weight for score, weight in scored) / total if total else math.nan


def reconcile(
    existing: Sequence[Rule],
    stated: Sequence[Rule],
    proposed: Sequence[Rule],
    gated: Collection[str],
    is_outgrown: Callable[[Rule], bool],
    may_go: Callable[[Rule], bool],
) -> tuple[list[Rule], list[Note]]:
    """The rules of a new baseline.

    `gated` names the metrics that stay in the gate, and `is_outgrown` tells whether the new
    healthy runs cannot meet a rule. `may_go` is asked about such rules, and those no longer stated.
    """
    rules, notes = list(stated), []
    added = [rule for rule in stated if not any(rule.name == old.name for old in existing)]
    for old in existing:
        if old.metric not in gated or any(covers(rule, old, existing) for rule in stated):
            continue
        if any(alike(rule, old) if old.stated else _displaces(rule, old) for rule in added):
            continue
        if old.stated or is_outgrown(old):
            if may_go(old):
                continue
            why = "is no longer in the settings" if old.stated else "trips on these runs"
            notes.append(Note(f"'{old.name}' {why}, but is kept. Loosening needs --reason."))
        rules.append(old)
    rules += [
        rule
        for rule in proposed
        if rule.metric in gated and not any(_displaces(other, rule) for other in rules)
    ]
    return rules, notes


def anchored(rule: MeasuredRule, existing: Sequence[Rule], info: MetricInfo) -> MeasuredRule:
    """A drop rule remembers its best mean, so that many small falls add up to one loosening."""
    if rule.kind != "max_drop":
        return rule
    levels = [old.anchor for old in existing if alike(rule, old) and old.segments == rule.segments]
    held = [
        level
        for level in (rule.mean, *levels)
        if level is not None and (rule.mean is None or not trips(rule, rule.mean, level, info))
    ]
    return replace(rule, anchor=(max if info.higher_is_better else min)(held, default=None))


def _displaces(rule: Rule, proposal: Rule) -> bool:
    """Whether `rule` replaces a proposal. A rule on some segments leaves the overall limit."""
    if rule.metric != proposal.metric:
        return False
    if rule.segments:
        return replaces_case_tests(rule) and proposal.kind == "max_drop"
    return rule.stated or alike(rule, proposal)
