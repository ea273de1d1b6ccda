"""Take in scores that were computed elsewhere."""

from collections.abc import Mapping, Sequence

from doryang.files.cases import read_scored_cases
from doryang.files.sources import Rows
from doryang.metrics.catalog import find_metric
from doryang.metrics.declaration import Metric
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.scores import Score, not_applicable, scored
from doryang.runs.recording import ScoredCases


def read_scores(
    rows: Rows, source: str, columns: Mapping[str, str], own_metrics: Sequence[str] = ()
) -> tuple[list[Metric], ScoredCases]:
    """Read columns named after metrics, and those in `own_metrics`, as scores from 0 to 1."""
    own = {name.casefold(): Metric(name=name, description="Imported") for name in own_metrics}
    metrics: dict[str, Metric] = {}

    def metric_name(header: str) -> str | None:
        try:
            metric = find_metric(header)
        except InputError:  # a column called "recall" names no cut-off
            metric = None
        metric = metric or own.get(header.strip().casefold())
        return metrics.setdefault(metric.name, metric).name if metric else None

    cases, values = read_scored_cases(rows, metric_name, columns)
    for name in own_metrics:
        if metric_name(name) not in values:
            raise InputError(f"{source} has no column '{name}'.")
    if not values:
        raise InputError(
            f"{source} has no column named after a metric, such as faithfulness or ndcg@10. "
            "Name other score columns with --metrics."
        )
    scores = {
        name: [_score(metrics[name], *pair, source) for pair in zip(cases, column, strict=True)]
        for name, column in values.items()
    }
    return [metrics[name] for name in values], ScoredCases(cases, scores)


def _score(metric: Metric, case: Case, value: float | None, source: str) -> Score:
    if value is None:
        if case.failure:
            return Score("app_failed", None, case.failure)
        return not_applicable("no score in the imported file")
    low, high = metric.bounds
    # Cosines and averages computed elsewhere overshoot a bound by rounding.
    if not low - 1e-6 <= value <= high + 1e-6:
        raise InputError(
            f"{source}, case '{case.id}', column '{metric.name}': {value:g} is outside "
            f"{low:g} to {high:g}. Rescale the column."
        )
    return scored(min(max(value, low), high))
