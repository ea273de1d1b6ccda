"""Whether a set still stands for traffic: its age, drift, and strata that it misses."""

from collections.abc import Sequence
from datetime import date, timedelta

from doryang.datasets.drawing.strata import matching, stated_minimum
from doryang.datasets.drift.records import Drift
from doryang.datasets.records import CaseSet
from doryang.datasets.refresh.records import Check, Group

DAYS = {"quarterly": 91, "monthly": 30}
LEAST_SHARE = 0.01
_LEAST_QUERIES = 5
_NAMED = 5

WITH_TRAFFIC = "doryang cases check --traffic LOG"


def check_age(case_set: CaseSet, every: str, today: date, refresh: str) -> Check:
    """A set is as old as the traffic that it was drawn from, however late that was done."""
    manifest = case_set.manifest
    drawn = manifest.refreshed or manifest.built
    if drawn and manifest.traffic and manifest.traffic.last:
        drawn = min(drawn, manifest.traffic.last.date())
    drawn = drawn or max((case.time.date() for case in case_set.cases if case.time), default=None)
    if drawn is None:
        return Check("overdue", "not_checked", "Nothing says how old the cases are.", refresh)
    due = drawn + timedelta(DAYS[every])
    facts = f"It stands for traffic up to {drawn}, and is refreshed {every}"
    if today > due:
        return Check("overdue", "warning", f"Overdue since {due}. {facts}.", refresh)
    return Check("overdue", "passed", f"{facts}: next by {due}.")


def drift_check(drift: Drift | None, refresh: str) -> Check:
    if drift is None:
        return Check("drift", "not_checked", "No traffic was given.", WITH_TRAFFIC)
    if drift.verdict == "too_few":
        message = "There are too few queries or cases to tell. Give a longer log."
        return Check("drift", "not_checked", message, WITH_TRAFFIC)
    if not drift.drifted:
        message = f"No drift; a new topic would show from about {drift.detectable:.0%} of traffic."
        return Check("drift", "passed", message)
    message = (
        f"Traffic has drifted, so a refresh is due now: KL {drift.kl:.2f} by {drift.by}, "
        f"where chance gives {drift.chance_kl:.2f}."
    )
    if growing := [f"{c.topic} ({c.reference:.0%} → {c.window:.0%})" for c in drift.growing]:
        message += f" Growing: {_some(growing)}."
    return Check("drift", "warning", message, refresh)


def check_strata(
    case_set: CaseSet, groups: Sequence[Group] | None, queries: float, refresh: str
) -> Check:
    """`groups` are of today's traffic, which is as certain as `queries` independent ones."""
    least = max(LEAST_SHARE, _LEAST_QUERIES / queries) if groups else 1.0
    missed = [g for g in groups or () if not g.cases and g.traffic_share >= least]
    uncovered = sum(group.traffic_share for group in groups or () if not group.cases)
    problems, exhausted = _unmet_minimums(case_set)
    if missed or uncovered >= max(5 * LEAST_SHARE, least):
        missed = missed or [group for group in groups or () if not group.cases]
        listed = [
            f'{g.name} ({g.traffic_share:.1%}, such as "{g.examples[0][:80]}")' for g in missed
        ]
        problems.insert(0, f"No case for {uncovered:.1%} of traffic: {_some(listed)}.")
    if exhausted and not problems:
        return Check("strata", "warning", " ".join(exhausted))
    if problems:
        figures = {group.name: {"traffic_share": group.traffic_share} for group in missed}
        return Check("strata", "warning", " ".join(problems + exhausted), refresh, figures)
    if groups is None:
        return Check("strata", "not_checked", "No traffic was given.", WITH_TRAFFIC)
    if least > 10 * LEAST_SHARE:
        message = "There are too few queries to tell. Give a longer log."
        return Check("strata", "not_checked", message, WITH_TRAFFIC)
    return Check("strata", "passed", f"Every stratum with {least:.0%} of traffic has a case.")


def _unmet_minimums(case_set: CaseSet) -> tuple[list[str], list[str]]:
    """Those that a refresh can meet, and those that the last log had too few queries for."""
    recipe, traffic = case_set.manifest.recipe, case_set.manifest.traffic
    if recipe is None:
        return [], []
    segments = [case.segment or "" for case in case_set.cases]
    names, unmet, exhausted = list(dict.fromkeys(segments)), [], []
    for name, amount in recipe.minimums.items():
        within = {names[at] for at in matching(name, names, keywords=recipe.clustered)}
        count, least = sum(s in within for s in segments), stated_minimum(amount, recipe.size)
        if count >= least:
            continue
        facts = f"'{name}' has {count:,} of its stated minimum of {least:,} cases."
        strata = traffic.strata if traffic else ()
        if 0 < sum(stratum.cases for stratum in strata if stratum.name in within) < least:
            exhausted.append(
                f"{facts} The last log had no more different queries there, so write some by "
                "hand, or lower recipe.minimums in the manifest."
            )
        else:
            unmet.append(facts)
    return unmet, exhausted


def _some(items: Sequence[str]) -> str:
    more = f"; and {len(items) - _NAMED:,} more" if items[_NAMED:] else ""
    return "; ".join(items[:_NAMED]) + more
