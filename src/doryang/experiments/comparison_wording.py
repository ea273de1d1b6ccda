"""Phrases that both views of a comparison share."""

from doryang.experiments import change_wording
from doryang.experiments.comparison import RunComparison, ScorePair, StatusChange
from doryang.records.runs import MetricInfo
from doryang.records.scores import Change, Score
from doryang.render import wording
from doryang.runs import CAUSES, CaseDiagnosis, Cause


def conclusion(comparison: RunComparison) -> str:
    if comparison.doubts:
        return "Cannot tell."
    if not comparison.moved and not moved_metrics(comparison):
        return "No score moved."
    clear: dict[str, list[str]] = {"worse": [], "better": [], "": []}
    for metric in comparison.metrics:
        change = comparison.changes[metric.name]
        clear[change_wording.direction(change, metric.higher_is_better)].append(metric.name)
    sides = [f"{way} on {wording.some(names, 3)}" for way, names in clear.items() if way and names]
    means = f"B is {', and '.join(sides)}." if sides else "No mean clearly changed."
    failing = {id for c in comparison.status_changes if c.after == "app_failed" for id in c.cases}
    return (
        f"{means} B newly fails on {wording.counted(len(failing), 'case')}." if failing else means
    )


def tally(comparison: RunComparison) -> str:
    worse = sum(case.gain < 0 for case in comparison.moved)
    better = sum(case.gain > 0 for case in comparison.moved)
    size = wording.counted(
        len(comparison.ids), "weighted case" if comparison.b.weighted else "case"
    )
    mixed = len(comparison.moved) - worse - better
    rest = f", {mixed:,} otherwise changed" if mixed else ""
    return f"{size} compared: {worse:,} worse on balance, {better:,} better{rest}."


def moved_metrics(comparison: RunComparison) -> list[MetricInfo]:
    changes = comparison.changes
    moved = {name for name, c in changes.items() if c.worse or c.better or c.difference}
    return [metric for metric in comparison.metrics if metric.name in moved]


def direction(comparison: RunComparison, metric: MetricInfo, change: Change) -> str:
    """Neither side is called better where the two had different rulers."""
    alike = metric.name not in comparison.incomparable
    return change_wording.direction(change, metric.higher_is_better) if alike else ""


def status_change(change: StatusChange) -> str:
    return f"{change.before} → {change.after}".replace("_", " ")


def move(pair: ScorePair, metric: str = "") -> str:
    return f"{_score(pair.before, metric)} → {_score(pair.after, metric)}"


def _score(given: Score, metric: str) -> str:
    return (
        given.status.replace("_", " ")
        if given.value is None
        else wording.number(given.value, 2, metric)
    )


def causes(comparison: RunComparison) -> list[tuple[str, str, list[CaseDiagnosis]]]:
    """Each cause of a fall with its advice and its cases, worst first; the commonest first."""
    cases: dict[Cause, list[CaseDiagnosis]] = {}
    for moved in comparison.moved:
        if moved.gain < 0 and (found := comparison.causes.get(moved.id)):
            cases.setdefault(found.cause, []).append(found)
    ranked = sorted(cases.items(), key=lambda pair: -len(pair[1]))
    return [(*CAUSES[cause], own) for cause, own in ranked]
