"""Means and intervals of one metric, over all cases or the segments that a column splits them into.

A mean covers only the `scored` cases, and is weighted if the cases have weights. Its 95% interval
counts each conversation once. Latency and cost have a percentile in place of the mean.
"""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar, get_args

import msgspec
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from doryang.records.cases import Case
from doryang.records.errors import InputError, did_you_mean
from doryang.records.runs import MetricInfo
from doryang.records.scores import PanelScore, PanelSummary, Score, Status, Summary
from doryang.stats import Clusters, Floats, mean_interval, percentile_interval

Positions = NDArray[np.intp] | slice
Values = TypeVar("Values", float, Floats)
STATUS_CODES = {status: code for code, status in enumerate(get_args(Status))}
NO_SEGMENT = "(none)"
_SPLITTABLE = ("id", "question", "segment", "weight", "route")
_SPLITTABLE_IF_GIVEN = ("conversation", "answerable")


class ScoreColumn:
    """One metric's scores as arrays. NaN stands for "no value" in them, but never in a summary."""

    def __init__(
        self,
        metric: MetricInfo,
        scores: Sequence[Score],
        weights: Floats,
        clusters: Clusters | None = None,
    ) -> None:
        self.clusters = clusters
        self.metric = metric
        self.values = np.array([score.value for score in scores], dtype=np.float64)
        if metric.percentile:
            # Seconds and dollars have no worst value, so cases are placed on this run's own scale.
            largest = float(np.fmax.reduce(self.values, initial=0.0))
            self.metric = replace(metric, bounds=(0.0, largest or 1.0))
        self._statuses = np.array([STATUS_CODES[score.status] for score in scores], dtype=np.intp)
        self._weights = weights

    def summary(self, positions: Positions = slice(None)) -> Summary:
        statuses = self._statuses[positions]
        tally = np.bincount(statuses, minlength=len(STATUS_CODES)).tolist()
        counts = dict(zip(STATUS_CODES, tally, strict=True))
        values, weights = self.values[positions], self._weights[positions]
        counted = ~np.isnan(values) & (weights > 0)
        if not counted.any():
            return Summary(None, None, None, total=len(statuses), **counts)
        clusters = None if self.clusters is None else self.clusters[positions][counted]
        if percentile := self.metric.percentile:
            ends = percentile_interval(values[counted], weights[counted], percentile, clusters)
            return Summary(*ends, total=len(statuses), **counts)
        mean, low, high = mean_interval(
            values[counted], weights[counted], self.metric.bounds, clusters
        )
        return Summary(mean, low, high, total=len(statuses), **counts)

    def has_status(self, status: Status) -> NDArray[np.bool_]:
        return np.equal(self._statuses, STATUS_CODES[status])

    def shortfall(self, value: Values) -> Values:
        return shortfall(self.metric, value)

    def shortfalls(self) -> Floats:
        return self.shortfall(self.values)


def shortfall(metric: MetricInfo, value: Values) -> Values:
    """The distance from the best score, as a share of the scale."""
    low, high = metric.bounds
    return (high - value if metric.higher_is_better else value - low) / (high - low)


def member_columns(
    metric: MetricInfo, scores: Sequence[Score], weights: Floats, clusters: Clusters | None
) -> dict[str, ScoreColumn]:
    """Each panel member's own scores; empty where one judge scored."""
    members = next((score.judges for score in scores if isinstance(score, PanelScore)), {})
    return {
        judge: ScoreColumn(
            metric,
            [s.judges[judge] if isinstance(s, PanelScore) else s for s in scores],
            weights,
            clusters,
        )
        for judge in members
    }


def summarise_panel(
    metric: MetricInfo,
    ids: Sequence[str],
    scores: Sequence[Score],
    weights: Floats,
    clusters: Clusters | None,
) -> PanelSummary | None:
    """`None` where no case was scored by a panel."""
    shared = {id: s for id, s in zip(ids, scores, strict=True) if isinstance(s, PanelScore)}
    if not shared:
        return None
    columns = member_columns(metric, scores, weights, clusters)
    judges = {judge: column.summary() for judge, column in columns.items()}
    gaps = [score.disagreement for score in shared.values() if score.disagreement is not None]
    review = tuple(id for id, score in shared.items() if score.review)
    return PanelSummary(judges, sum(gaps) / len(gaps) if gaps else None, review)


def segments_of(cases: Iterable[Case], name: str | None) -> list[str]:
    """Each case's segment: its value in the column `name`, which is `segment` by default.

    Letter case is ignored, and a dot reaches into a mapping, as in `user.plan`.
    """
    if name is None:
        return [segment_name(case.segment) for case in cases]
    wanted, values = name.strip().casefold(), []
    known: set[str] = set()
    for case in cases:
        own = {name: getattr(case, name) for name in _SPLITTABLE}
        own |= {n: value for n in _SPLITTABLE_IF_GIVEN if (value := getattr(case, n)) is not None}
        if case.expected_route:
            own["expected_route"] = " or ".join(case.expected_route)
        fields = _flatten(own | case.metadata)
        known.update(fields)
        values.append(segment_name(fields.get(wanted)))
    if wanted not in known:
        columns = ", ".join(sorted(known)[:20])
        advice = did_you_mean(wanted, known) or f" Columns: {columns}."
        raise InputError(f"The cases have no column '{name}' to split by.{advice}")
    return values


def segment_name(value: object) -> str:
    if value is None or value == "":
        return NO_SEGMENT
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def group_positions(labels: Sequence[str]) -> dict[str, NDArray[np.intp]]:
    """For each distinct name, in sorted order, the positions at which it stands."""
    groups: dict[str, list[int]] = {}
    for position, label in enumerate(labels):
        groups.setdefault(label, []).append(position)
    return {label: np.array(groups[label], dtype=np.intp) for label in sorted(groups)}


def _flatten(fields: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for key, value in fields.items():
        path = prefix + key.strip().casefold()
        flat[path] = value
        if isinstance(value, dict):
            flat.update(_flatten(value, f"{path}."))
    return flat
