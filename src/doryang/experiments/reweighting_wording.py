"""Phrases that both views of a reweighted comparison share."""

from collections.abc import Iterator

from doryang.datasets import Group, Reweighted
from doryang.experiments import comparison_wording
from doryang.experiments.comparison import RunComparison
from doryang.render import wording

MOST_GROUPS = 8
_FEW_CASES = 3
_LARGE_SHARE = 0.05
_WINNERS = {"better": "B", "worse": "A", "": "neither clearly"}


def title(today: Reweighted) -> str:
    by = today.by or "topics found in the text"
    return f"Reweighted to {today.queries:,} queries in {today.source}, by {by}"


def conclusion(comparison: RunComparison, today: Reweighted) -> str:
    if not any(today.covered.values()):
        return "The set covers none of this traffic, so it says nothing about it."
    if comparison.doubts:
        return "Cannot tell on this traffic either."
    if not today.reversed:
        return "Reweighting reverses no winner."
    sides = []
    for metric in comparison.metrics:
        if metric.name in today.reversed:
            was, now = (
                _WINNERS[comparison_wording.direction(comparison, metric, changes[metric.name])]
                for changes in (comparison.changes, today.metrics)
            )
            sides.append(f"{metric.name} ({was} wins on the set, {now} on traffic)")
    return f"Reweighting reverses the winner on {wording.some(sides, 3)}."


def caveats(today: Reweighted) -> Iterator[str]:
    """What the reweighted figures do not speak for."""
    if today.uncovered:
        yield (
            f"The set has no case for {today.uncovered:.1%} of this traffic. The figures leave "
            "that part out, and it may favour either run. `doryang cases refresh` adds cases."
        )
    if today.by is None:
        yield (
            "Found in text, the share without a case is often too low: new queries worded like "
            "old ones count as covered. `doryang drift` tests for them."
        )
    for name, covered in today.covered.items():
        if covered < 1 - today.uncovered - 1e-9:
            yield f"{name} has scores for only {covered:.1%} of this traffic."
    for group in today.groups:
        if 0 < group.cases < _FEW_CASES and group.traffic_share >= _LARGE_SHARE:
            cases = wording.counted(group.cases, "case")
            yield f"{group.name} is {group.traffic_share:.0%} of traffic, and rests on {cases}."


def shifted(today: Reweighted) -> list[Group]:
    """The covered groups whose share changed most."""
    covered = (group for group in today.groups if group.cases)
    return sorted(covered, key=lambda g: -abs(g.traffic_share - g.set_share))[:MOST_GROUPS]


def uncovered(today: Reweighted) -> list[Group]:
    return [group for group in today.groups if not group.cases][:MOST_GROUPS]
