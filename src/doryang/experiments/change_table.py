"""How far each metric moved, as the table that `compare` and the gate both show."""

from collections.abc import Collection, Iterable, Mapping

from doryang.records.runs import MetricInfo
from doryang.records.scores import Change
from doryang.render.view import Column, Line, Table, Text, Tone, View
from doryang.render.wording import counted, marked_name, number

_HEADERS = ("Before", "After", "Change", "95% interval", "Paired", "Worse", "Better")
TONES: dict[str, Tone] = {"worse": "bad", "better": "good", "": ""}


def net_change_view(changes: Mapping[str, Change], metrics: Iterable[MetricInfo]) -> list[View]:
    """A table of the metrics that moved, and a count of the others."""
    # A metric with no paired case is shown too, since nothing says that it held still.
    shown = {
        n: c for n, c in changes.items() if c.worse or c.better or c.difference or not c.paired
    }
    view: list[View] = [changes_table(shown, metrics)] if shown else []
    if rest := len(changes) - len(shown):
        others = counted(rest, "other metric" if shown else "metric")
        view.append(Text(f"No score moved on {others}.", "muted"))
    return view


def changes_table(
    changes: Mapping[str, Change],
    metrics: Iterable[MetricInfo],
    incomparable: Collection[str] = (),
) -> Table:
    """One row a change. An incomparable metric is marked, and called neither better nor worse."""
    known = {metric.name: metric for metric in metrics}
    rows: list[list[Line]] = []
    for name, change in changes.items():
        # The gate adds `completed_cases`, which is not among a run's metrics.
        metric = known.get(name, MetricInfo(name, ""))
        way = direction(change, metric, incomparable)
        difference = Text(signed(change.difference, 3, name), "strong")
        rows.append(
            [
                metric_name(metric, incomparable),
                number(change.before, 3, name),
                number(change.after, 3, name),
                (Text(way, TONES[way]), " ", difference) if way else difference,
                _interval(change, name),
                f"{change.paired:,}/{change.total:,}",
                Text(f"{len(change.worse):,}", "bad" if change.worse else "muted"),
                Text(f"{len(change.better):,}", "good" if change.better else "muted"),
            ]
        )
    return Table(["Metric", *(Column(header, "figure") for header in _HEADERS)], rows)


def metric_name(metric: MetricInfo, incomparable: Collection[str]) -> Line:
    name = marked_name(metric)
    return Text(f"{name} ≠", "warn") if metric.name in incomparable else name


def signed(value: float | None, digits: int = 3, metric: str = "") -> str:
    if not value:
        return "–" if value is None else "0"
    return ("+" if value > 0 else "-") + number(abs(value), digits, metric)


def direction(change: Change, metric: MetricInfo, incomparable: Collection[str] = ()) -> str:
    """`worse` or `better` if the metric is comparable and the interval leaves out 0, else empty."""
    low, high = change.low, change.high
    if metric.name in incomparable or low is None or high is None or low <= 0 <= high:
        return ""
    return "better" if (low > 0) == metric.higher_is_better else "worse"


def _interval(change: Change, metric: str) -> str:
    if change.low is None:
        return "" if change.difference is None else "too few cases"
    return f"{signed(change.low, 3, metric)} to {signed(change.high, 3, metric)}"
