"""The ways in which one baseline is weaker than another.

Each needs a reason. A second loosening of one metric on overlapping segments is refused, and so is
a second rise of the tolerance. Taking a metric out of the gate is always allowed.

`baseline` records what `find_loosenings` finds, and `gate` checks the record with the same
function.
"""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from msgspec.structs import replace

from doryang.gate.records import Baseline, Loosening, LooseningKind, MeasuredRule, Rule
from doryang.gate.rules.measuring import bare, trips
from doryang.gate.rules.ratchet import (
    alike,
    covers,
    gated_metrics,
    is_tolerance,
    rules_to_keep,
    spans,
)
from doryang.records.errors import InputError
from doryang.records.runs import MetricInfo

_MOST_RELABELLED = 1 / 3
"""The share of a rule's cases that may move to other segments without narrowing it."""


def loosening(
    kind: LooseningKind,
    metric: str | None,
    change: str,
    was: Rule | None = None,
    now: Rule | None = None,
) -> Loosening:
    """A loosening that is dated today, and has no reason yet."""
    today = datetime.now(UTC).date()
    return Loosening(
        kind=kind, metric=metric, change=change, was=was, now=now, reason="", date=today
    )


def find_loosenings(old: Baseline, new: Baseline) -> list[Loosening]:
    """How `new` is weaker than `old`. Each loosening has the reason that `new` records, if any."""
    known = set(old.loosenings)
    recorded = [each for each in new.loosenings if each not in known]
    return [
        replace(found, reason=next((r.reason.strip() for r in recorded if _same(r, found)), ""))
        for found in _weakenings(old, new)
    ]


def record_loosenings(old: Baseline, new: Baseline, reason: str) -> Baseline:
    """`new`, with the reason on record wherever it is weaker than `old`."""
    pending = [each for each in find_loosenings(old, new) if not each.reason]
    for each in pending:
        if earlier := _earlier(each, old.loosenings):
            way_out = f'[gate] exclude = ["{each.metric or "…"}"]'
            raise InputError(
                f"Refusing to {each.change}: {each.metric or 'it'} was loosened once already, on "
                f"{earlier.date} ({earlier.reason}). A second loosening is not allowed. "
                f"Fix the application, or take the metric out of the gate with {way_out}."
            )
    if pending and not reason:
        changes = "; ".join(dict.fromkeys(each.change for each in pending))
        raise InputError(f'This baseline would {changes}. Say why with --reason "…".')
    added = (replace(each, reason=reason) for each in pending)
    return replace(new, loosenings=(*new.loosenings, *added))


def review_loosenings(old: Baseline, new: Baseline) -> tuple[list[Loosening], list[str]]:
    """The valid loosenings that `new` records, and a description of each invalid one."""
    granted, faults = [], []
    if not set(old.loosenings) <= set(new.loosenings):
        faults.append("cut the record of loosenings")
    for each in find_loosenings(old, new):
        if each.reason and not _earlier(each, old.loosenings):
            granted.append(each)
        else:
            faults.append(each.change + (", as a second loosening" if each.reason else ""))
    return granted, faults


def _weakenings(old: Baseline, new: Baseline) -> Iterator[Loosening]:
    before, gated = gated_metrics(old), gated_metrics(new)
    rules = rules_to_keep(old, gated)
    if new.tolerance > old.tolerance:
        change = f"raise [gate] tolerance from {old.tolerance:g} to {new.tolerance:g}"
        yield loosening("tolerance", None, change)
    for name in before:
        if name not in gated:
            # Its rules are kept on record, to return with it.
            own: Sequence[Rule | None] = [rule for rule in rules if rule.metric == name]
            for rule in own or [None]:
                with_rule = f", with '{rule.name}'" if rule else ""
                yield loosening("exclusion", name, f"take {name} out of the gate{with_rule}", rule)
    for rule in rules:
        if rule.metric in gated:
            yield from _of_rule(rule, old, new)
    for now in filter(is_tolerance, new.rules):
        exempt = (rule for rule in rules if is_tolerance(rule) and rule.metric == now.metric)
        if now.metric in before and _cases(now, old).difference(*(_cases(r, old) for r in exempt)):
            change = f"leave to '{now.name}' what the case tests have guarded"
            yield loosening("rule", now.metric, change, None, bare(now))


def _of_rule(was: Rule, old: Baseline, new: Baseline) -> Iterator[Loosening]:
    now = next((rule for rule in new.rules if covers(rule, was, old.rules)), None)
    if now is None:
        yield _replaced(was, old, new)
        return
    cases = _cases(was, old)
    if len(moved := (cases & new.cases.keys()) - _cases(now, new)) > _MOST_RELABELLED * len(cases):
        change = f"narrow '{was.name}' by relabelling {len(moved):,} of its {len(cases):,} cases"
        yield loosening("rule", was.metric, change, was, bare(now))
    if was.anchor is None or now.mean is None or _has_bound(now, new):
        return
    info = next((m for m in new.metrics if m.name == was.metric), MetricInfo(was.metric, ""))
    if now.segments == was.segments and trips(was, now.mean, was.anchor, info):
        change = f"move the reference of '{was.name}' from {was.anchor:.4g} to {now.mean:.4g}"
        # The same bound, as seen from the old mean.
        widened = replace(was, limit=round(was.limit + abs(was.anchor - now.mean), 6))
        yield loosening("level", was.metric, change, was, widened)


def _replaced(was: Rule, old: Baseline, new: Baseline) -> Loosening:
    known = {rule.name for rule in old.rules}
    added = [r for r in new.rules if r.metric == was.metric and r.name not in known]
    now = max(added, key=lambda rule: (alike(rule, was), spans(was, rule)), default=None)
    change = f"loosen '{was.name}' to '{now.name}'" if now else f"remove '{was.name}'"
    return loosening("rule", was.metric, change, was, bare(now) if now else None)


def _has_bound(drop: MeasuredRule, baseline: Baseline) -> bool:
    """Whether a floor or ceiling on the same quantity already limits how far it can sink."""
    return any(
        rule.kind != "max_drop" and (rule.metric, rule.segments) == (drop.metric, drop.segments)
        for rule in baseline.rules
    )


def _cases(rule: Rule, baseline: Baseline) -> set[str]:
    cases = baseline.cases.items()
    return {id for id, case in cases if not rule.segments or case.segment in rule.segments}


def _counts(each: Loosening) -> bool:
    """Whether it uses up the one loosening that a metric is allowed."""
    return each.kind not in ("exclusion", "lost_record")


def _segments(each: Loosening) -> set[str]:
    rule = each.was or each.now
    return set(rule.segments) if rule else set()


def _same(one: Loosening, other: Loosening) -> bool:
    """Whether both are about one metric and overlapping segments, whatever their kinds of rule."""
    first, second = _segments(one), _segments(other)
    overlap = not first or not second or bool(first & second)
    return one.metric == other.metric and _counts(one) == _counts(other) and overlap


def _earlier(each: Loosening, history: Sequence[Loosening]) -> Loosening | None:
    return next((past for past in history if _counts(past) and _same(past, each)), None)
