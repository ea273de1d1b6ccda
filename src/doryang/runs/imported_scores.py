"""Reads scores that were computed elsewhere.

A blank or NaN is `not_applicable`, or `app_failed` if the case has an error. A column such as
`faithfulness_status`, which `export` writes, overrides both.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from doryang.files import Rows, read_scored_cases
from doryang.metrics import Metric, find_metric, rubric_metric
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.scores import Score, not_applicable, scored
from doryang.records.settings import RubricSettings
from doryang.runs.records import ScoredCases

# ragas computes these differently from Doryang's nearest metric, so they keep their own names.
_RAGAS_ONLY = (
    "ragas_answer_correctness",
    "ragas_context_utilization",
    "ragas_context_relevance",
    "factual_correctness",
    "factual_correctness(mode=f1)",
    "factual_correctness(mode=recall)",
)
_COSINES = ("semantic_similarity", "answer_relevancy")


def read_scores(
    rows: Rows,
    source: str,
    columns: Mapping[str, str],
    higher_is_better: Sequence[str] = (),
    lower_is_better: Sequence[str] = (),
) -> tuple[list[Metric], ScoredCases]:
    """Read columns named after metrics, and those listed, as scores from 0 to 1."""
    own_metrics = (*higher_is_better, *lower_is_better)
    listed = imported_metrics([*_RAGAS_ONLY, *higher_is_better], lower_is_better)
    own = {each.name.casefold(): each for each in listed}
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
        if metric_name(name) not in values and f"ragas_{name}" not in values:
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


def imported_metrics(
    higher_is_better: Sequence[str], lower_is_better: Sequence[str]
) -> list[Metric]:
    """A metric for each column that the user says holds scores from 0 to 1."""
    return [
        replace(
            rubric_metric(RubricSettings(name=name, criteria="Imported")),
            higher_is_better=name not in lower_is_better,
        )
        for name in (*higher_is_better, *lower_is_better)
    ]


def _score(metric: Metric, case: Case, value: float | None, source: str) -> Score:
    if value is None:
        status, reason = (case.metadata.get(f"{metric.name}_{x}") for x in ("status", "reason"))
        if status in ("not_applicable", "app_failed", "judge_failed"):
            return Score(status, None, str(reason or "no reason in the imported file"))
        if case.failure:
            return Score("app_failed", None, case.failure)
        return not_applicable("no score in the imported file")
    if metric.name in _COSINES and -1 <= value < 0:
        return scored(0.0, f"a negative cosine, {value:g}")
    low, high = metric.bounds
    # Cosines and averages computed elsewhere overshoot a bound by rounding.
    if not low - 1e-6 <= value <= high + 1e-6:
        raise InputError(
            f"{source}, case '{case.id}', column '{metric.name}': {value:g} is outside "
            f"{low:g} to {high:g}. Rescale the column."
        )
    return scored(min(max(value, low), high))
