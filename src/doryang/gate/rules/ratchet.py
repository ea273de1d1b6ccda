"""Which existing rules a new baseline keeps, so that limits cannot sink unnoticed."""

from collections.abc import Callable, Collection, Sequence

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


def is_tolerance(rule: Rule) -> bool:
    """Whether the rule replaces the case tests for its metric and segments."""
    return rule.stated and rule.kind == "max_drop"


def gated_metrics(baseline: Baseline) -> list[str]:
    names = (*(metric.name for metric in baseline.metrics), COMPLETED_CASES)
    return [name for name in names if name not in baseline.excluded]


def rules_to_keep(previous: Baseline, gated: Collection[str]) -> list[Rule]:
    """The rules in force, and the earlier rules of any metric that returns to the gate."""
    returning = set(gated) - set(gated_metrics(previous))
    left = (each.was for each in previous.loosenings if each.kind == "exclusion" and each.was)
    last = {(r.metric, r.kind, r.segments): r for r in left if r.metric in returning}
    return [*map(bare, previous.rules), *last.values()]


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
        return is_tolerance(rule) and proposal.kind == "max_drop"
    return rule.stated or alike(rule, proposal)
