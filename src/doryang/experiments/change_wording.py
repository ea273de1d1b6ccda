"""Phrases for how far a metric moved."""

from collections.abc import Iterable, Mapping

from doryang.records.runs import MetricInfo
from doryang.records.scores import Change
from doryang.render.wording import counted, number

CHANGE_HEADERS = ("Before", "After", "Change", "95% interval", "Paired", "Worse", "Better")


def signed(value: float | None, digits: int = 3, metric: str = "") -> str:
    if not value:
        return "–" if value is None else "0"
    return ("+" if value > 0 else "-") + number(abs(value), digits, metric)


def change_interval(change: Change, metric: str = "") -> str:
    if change.low is None:
        return "" if change.difference is None else "too few cases"
    return f"{signed(change.low, 3, metric)} to {signed(change.high, 3, metric)}"


def direction(change: Change, higher_is_better: bool) -> str:
    """`worse` or `better` where the interval leaves out 0, else nothing."""
    if change.low is None or change.high is None or change.low <= 0 <= change.high:
        return ""
    return "better" if (change.low > 0) == higher_is_better else "worse"


def moved(changes: Mapping[str, Change]) -> dict[str, Change]:
    """The metrics on which a case or a percentile moved, or that could not be compared on any."""
    return {
        name: c
        for name, c in changes.items()
        if c.worse or c.better or c.difference or not c.paired
    }


def unmoved(changes: Mapping[str, Change]) -> str:
    still = len(changes) - len(moved(changes))
    kind = "metric" if still == len(changes) else "other metric"
    return f"No score moved on {counted(still, kind)}." if still else ""


def lower_is_better(metrics: Iterable[MetricInfo]) -> set[str]:
    return {metric.name for metric in metrics if not metric.higher_is_better}
