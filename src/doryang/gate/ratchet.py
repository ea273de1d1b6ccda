"""No creeping floors: a rule stays until it is loosened with a reason, and that only once."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from doryang.records.baselines import Baseline
from doryang.records.errors import InputError
from doryang.records.rules import Loosening, Rule
from doryang.records.runs import Note


@dataclass(frozen=True)
class Reconciled:
    rules: list[Rule]
    loosenings: tuple[Loosening, ...]
    notes: tuple[Note, ...]


def bare(rule: Rule) -> Rule:
    """The rule without its measurements."""
    return Rule(**{field: getattr(rule, field) for field in Rule.__struct_fields__})


def covers(new: Rule, old: Rule) -> bool:
    """Whether `new` is at least as strict as `old`, on at least its segments."""
    strict = new.limit >= old.limit if old.kind == "floor" else new.limit <= old.limit
    wide = not new.segments or (bool(old.segments) and set(new.segments) >= set(old.segments))
    return _alike(new, old) and strict and wide


def reconcile(
    previous: Baseline | None,
    stated: Sequence[Rule],
    proposed: Sequence[Rule],
    gated: Collection[str],
    is_outgrown: Callable[[Rule], bool],
    reason: str | None,
) -> Reconciled:
    """The rules of a new baseline.

    `gated` names the metrics that stay in the gate, and `is_outgrown` tells whether the new
    healthy runs cannot meet a rule.
    """
    history = list(previous.loosenings) if previous else []
    existing = _standing(previous, gated) if previous else []
    rules, notes = list(stated), []
    for old in existing:
        if any(covers(rule, old) for rule in stated):
            continue
        fresh = next((rule for rule in proposed if _alike(rule, old) and not old.segments), None)
        if old.metric not in gated:
            history.append(_loosen(old, None, reason, history, removal=True))
        elif successor := _successor(old, stated, existing):
            history.append(_loosen(old, successor, reason, history))
        elif reason and (old.stated or is_outgrown(old)):
            if not (fresh and covers(fresh, old)):
                history.append(_loosen(old, fresh, reason, history))
        else:
            rules.append(old)
            if old.stated or is_outgrown(old):
                why = "is no longer in the settings" if old.stated else "trips on these runs"
                notes.append(Note(f"'{old.name}' {why}, but is kept. Loosening needs --reason."))
    rules += [
        rule
        for rule in proposed
        if rule.metric in gated and not any(_displaces(other, rule) for other in rules)
    ]
    return Reconciled(rules, tuple(history), tuple(notes))


def enforce(
    trusted: Baseline, own: Baseline | None
) -> tuple[list[Rule], list[Loosening], list[str]]:
    """Hold a changed baseline file to the one that it came from.

    Returns the trusted rules after the loosenings that `own` rightly records, those loosenings,
    and what it has weakened without one.
    """
    rules: list[Rule] = list(trusted.rules)
    if own is None:
        return rules, [], ["it was deleted"]
    history, granted, faults = list(trusted.loosenings), [], []
    if not set(history) <= set(own.loosenings):
        faults.append("its record of loosenings was cut")
    for loosening in own.loosenings:
        old = next((rule for rule in rules if rule.name == loosening.was.name), None)
        if loosening in history or old is None or not loosening.reason.strip():
            continue
        removal = loosening.now is None and not any(r.metric == old.metric for r in own.rules)
        if removal or not _earlier(old, history):
            rules.remove(old)
            if loosening.now and not any(rule.name == loosening.now.name for rule in rules):
                rules.append(loosening.now)
            history.append(loosening)
            granted.append(loosening)
    faults += [
        f"'{old.name}' was loosened or removed"
        for old in rules
        if not any(covers(rule, old) for rule in own.rules)
    ]
    return rules, granted, faults


def _standing(previous: Baseline, gated: Collection[str]) -> list[Rule]:
    """The rules in force, and those of a metric that returns to the gate, as it left them."""
    rules = [bare(rule) for rule in previous.rules]
    returning = {name for name in gated if not any(rule.metric == name for rule in rules)}
    left = (each.was for each in previous.loosenings if each.now is None)
    return rules + list(
        {(r.metric, r.kind, r.segments): r for r in left if r.metric in returning}.values()
    )


def _alike(one: Rule, other: Rule) -> bool:
    return (one.metric, one.kind) == (other.metric, other.kind)


def _displaces(rule: Rule, proposal: Rule) -> bool:
    """Stated rules take precedence, and a stated tolerance is undercut by no proposal."""
    if rule.metric != proposal.metric:
        return False
    if rule.stated and (rule.kind == "max_drop" or not rule.segments):
        return True
    return _alike(rule, proposal) and not rule.segments


def _successor(old: Rule, stated: Sequence[Rule], existing: Sequence[Rule]) -> Rule | None:
    """The newly stated rule that is meant to take the place of `old`."""
    added = [rule for rule in stated if not any(rule.name == each.name for each in existing)]
    if old.stated:
        return next((rule for rule in added if _alike(rule, old)), None)
    return next((rule for rule in added if _displaces(rule, old)), None)


def _earlier(rule: Rule, history: Sequence[Loosening]) -> Loosening | None:
    """The loosening that this rule came from. Leaving the gate and returning is none."""
    for each in history:
        if each.now and _alike(each.now, rule):
            before, now = set(each.now.segments), set(rule.segments)
            if not before or not now or before & now:
                return each
    return None


def _loosen(
    old: Rule,
    new: Rule | None,
    reason: str | None,
    history: Sequence[Loosening],
    *,
    removal: bool = False,
) -> Loosening:
    change = f"loosen '{old.name}' to '{new.name}'" if new else f"remove '{old.name}'"
    if not removal and (earlier := _earlier(old, history)):
        raise InputError(
            f"Refusing to {change}: it was loosened once already, on {earlier.date} "
            f"({earlier.reason}). A rule that keeps moving guards nothing. Mend the application, "
            f'or take the metric out of the gate with [gate] exclude = ["{old.metric}"].'
        )
    if not reason:
        raise InputError(f'This baseline would {change}. Say why with --reason "…".')
    return Loosening(was=old, now=new, reason=reason, date=datetime.now(UTC).date())
