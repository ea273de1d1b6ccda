"""The ways in which one baseline lets more through than another.

Each needs a reason. A metric's limits can be loosened once, and the metric can always leave the
gate. `baseline` and `accept` record what `find_loosenings` finds, and `gate` checks that record.
"""

from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from doryang.gate.records import Baseline, Loosening, MeasuredRule, Rule
from doryang.gate.rules.measuring import bare, trips
from doryang.gate.rules.ratchet import (
    alike,
    covers,
    gated_metrics,
    replaces_case_tests,
    rules_to_keep,
    spans,
)
from doryang.records.errors import InputError

_MOST_MOVED = 1 / 3
"""The share of a rule's cases that may move to other segments without narrowing it."""


class LoosenedTwice(InputError):
    def __init__(self, again: Sequence[tuple[Loosening, Loosening]]) -> None:
        self.metrics = list(dict.fromkeys(now.metric or "" for now, _ in again))
        self.cause = " ".join(
            f"Refusing to {now.change}: {now.metric} was loosened once already, on {first.date} "
            f"({first.reason})."
            for now, first in {pair[0].metric: pair for pair in again}.values()
        )
        super().__init__(
            f"{self.cause} Fix the application, or take the metric out of the gate: add "
            f"--exclude {','.join(self.metrics)} to `doryang accept`."
        )


def find_loosenings(old: Baseline, new: Baseline, rejudged: Collection[str]) -> list[Loosening]:
    """How `new` is weaker than `old`, each with the reason that `new` records and that may stand.

    `rejudged` names the metrics that another judge scores now, whose limits are proposed anew.
    """
    recorded = {each.change: each for each in new.loosenings if each not in old.loosenings}
    return [
        found if _earlier(found, old) else recorded.get(found.change, found)
        for found in _weakenings(old, new, rejudged)
    ]


def record_loosenings(
    old: Baseline, new: Baseline, rejudged: Collection[str], reason: str
) -> Baseline:
    """`new`, with the record of `old` and a reason for each way in which it is weaker."""
    found = find_loosenings(old, new, rejudged)
    if again := [(each, first) for each in found if (first := _earlier(each, old))]:
        raise LoosenedTwice(again)
    if not reason and (changes := [each.change for each in found if not each.reason]):
        raise InputError(f'This baseline would {"; ".join(changes)}. Say why with --reason "…".')
    added = (replace(each, reason=each.reason or reason) for each in found)
    return replace(new, loosenings=(*old.loosenings, *added))


def _weakenings(old: Baseline, new: Baseline, rejudged: Collection[str]) -> Iterator[Loosening]:
    before, gated = gated_metrics(old), gated_metrics(new)
    rules = rules_to_keep(old, new, rejudged)
    if new.tolerance > old.tolerance:
        change = f"raise [gate] tolerance from {old.tolerance:g} to {new.tolerance:g}"
        yield Loosening(change=change)
    for name in before:
        if name not in gated:
            # Its rules are kept on record, to return with it.
            own: Sequence[Rule | None] = [rule for rule in rules if rule.metric == name]
            for rule in own or [None]:
                change = f"take {name} out of the gate" + (
                    f" (it had '{rule.name}')" if rule else ""
                )
                yield Loosening(metric=name, change=change, was=rule)
    for rule in rules:
        if rule.metric in gated:
            yield from _of_rule(rule, old, new)
    for now in filter(replaces_case_tests, new.rules):
        exempt = (rule for rule in rules if replaces_case_tests(rule) and rule.metric == now.metric)
        cases = _cases(now, old) | (_cases(now, new) & old.cases.keys())
        if now.metric in before and cases.difference(*(_cases(rule, old) for rule in exempt)):
            change = f"replace the case tests on {now.subject} with '{now.name}'"
            yield Loosening(metric=now.metric, change=change, now=bare(now))


def _of_rule(was: Rule, old: Baseline, new: Baseline) -> Iterator[Loosening]:
    def loosened(change: str, now: Rule | None) -> Loosening:
        return Loosening(metric=was.metric, change=change, was=was, now=now and bare(now))

    def likeness(rule: Rule) -> tuple[bool, ...]:
        return alike(rule, was), rule.segments == was.segments, spans(was, rule)

    now = next((rule for rule in new.rules if covers(rule, was, old.rules)), None)
    if now is None:
        known = {rule.name for rule in old.rules}
        added = [r for r in new.rules if r.metric == was.metric and r.name not in known]
        now = max(added, key=likeness, default=None)
        limit = f"{now.limit:g}" if now and now.subject == was.subject and alike(now, was) else ""
        successor = f" to {limit or repr(now.name)}" if now else ""
        yield loosened(f"{'loosen' if now else 'remove'} '{was.name}'{successor}", now)
        return
    cases = _cases(was, old)
    if len(moved := (cases & new.cases.keys()) - _cases(now, new)) > _MOST_MOVED * len(cases):
        how = f"moving {len(moved):,} of its {len(cases):,} cases to other segments"
        yield loosened(f"narrow '{was.name}' by {how}", now)
    if was.anchor is None or now.mean is None or _has_bound(now, new):
        return
    if now.segments == was.segments and trips(was, now.mean, was.anchor, new.info(was.metric)):
        yield loosened(f"measure '{was.name}' from {now.mean:.4g}, not {was.anchor:.4g}", now)


def _has_bound(drop: MeasuredRule, baseline: Baseline) -> bool:
    """Whether a floor or ceiling on the same quantity already limits how far it can sink."""
    return any(rule.kind != "max_drop" and rule.subject == drop.subject for rule in baseline.rules)


def _cases(rule: Rule, baseline: Baseline) -> set[str]:
    cases = baseline.cases.items()
    return {id for id, case in cases if not rule.segments or case.segment in rule.segments}


def was_loosened(rule: Rule, baseline: Baseline) -> bool:
    return _earlier(Loosening(metric=rule.metric, change="", was=rule), baseline) is not None


def _earlier(each: Loosening, old: Baseline) -> Loosening | None:
    """The loosening on record of a rule on the same metric and overlapping segments."""
    for past in old.loosenings:
        ours, theirs = (None if one.leaves_gate else one.was or one.now for one in (each, past))
        if not (ours and theirs and ours.metric == theirs.metric):
            continue
        if not (ours.segments and theirs.segments) or {*ours.segments} & {*theirs.segments}:
            return past
    return None
