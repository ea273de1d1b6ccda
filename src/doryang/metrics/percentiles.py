"""The application's latency and cost, summarised by a percentile instead of a mean."""

import re
from collections.abc import Iterable, Sequence

from doryang.metrics.declaration import ComputedMetric, case_by_case
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.runs import MetricInfo, Note
from doryang.records.scores import Score, Summary, not_applicable, scored

PERCENTILE_FORMS = ("latency_p50", "latency_p95", "cost_p50", "cost_p95")
SECONDS, DOLLARS = "seconds", "dollars"

_AT_LEAST = "timed out, so it would have taken at least this long"
_OPEN_SCALE = (0.0, 1e18)
"""JSON has no infinity."""
_NAME = re.compile(r"(latency|cost)_p([0-9]{1,6}(?:\.[0-9]{1,3})?)")
_TIMEOUT = re.compile(
    r"time[d ]{0,2}out(?!(?-i:[a-z]))(?: after ([0-9]{1,9}(?:\.[0-9]+)?) ?s)?", re.IGNORECASE
)


def _latency(case: Case) -> Score:
    timeout = _TIMEOUT.search(case.error or "")
    if timeout and (waited := max(case.latency or 0.0, float(timeout[1] or 0))):
        return scored(waited, _AT_LEAST)
    if case.error:
        # Failing fast must not make the application look quick.
        return Score("app_failed", None, case.error)
    return not_applicable("no latency") if case.latency is None else scored(case.latency)


def _cost(case: Case) -> Score:
    if case.cost is not None:
        return scored(case.cost)
    return Score("app_failed", None, case.error) if case.error else not_applicable("no cost")


_QUANTITIES = {"latency": (SECONDS, _latency), "cost": (DOLLARS, _cost)}


def percentile_metric(name: str) -> ComputedMetric | None:
    if not (parts := _NAME.fullmatch(name)):
        return None
    quantity, percentile = parts[1], float(parts[2])
    if not 0 < percentile < 100:
        raise InputError(f"{name}: a percentile lies between 0 and 100, as in {quantity}_p95.")
    unit, measure = _QUANTITIES[quantity]
    return ComputedMetric(
        name=f"{quantity}_p{percentile:g}",
        description=f"The {quantity} in {unit} that {percentile:g}% of cases do not exceed",
        higher_is_better=False,
        bounds=_OPEN_SCALE,
        percentile=percentile,
        unit=unit,
        compute=case_by_case(measure),
        scores_failures=True,
    )


def quantity_of(metric: str) -> str | None:
    """`latency` or `cost`, for the name of one of their percentiles."""
    parts = _NAME.fullmatch(metric)
    return parts[1] if parts else None


def figure(metric: str, value: float, digits: int) -> str:
    """A value of the named metric, in its unit if it has one."""
    if not (quantity := quantity_of(metric)):
        return f"{value:.{digits}f}"
    # Three significant digits, as a cost may be a thousandth of a cent.
    places = min(max(2 - int(f"{value:e}".partition("e")[2]), 0), 8) if value else 0
    amount = f"{value:,.{places}f}"
    return f"{amount} s" if quantity == "latency" else f"${amount}"


def cut_off_note(
    metric: str, summary: Summary, ids: Sequence[str], scores: Sequence[Score]
) -> list[Note]:
    """Where a timeout lies at or under the percentile, the true one may be higher."""
    cut_off = tuple(
        id
        for id, score in zip(ids, scores, strict=True)
        if score.reason == _AT_LEAST and (score.value or 0) <= (summary.mean or 0)
    )
    message = f"{metric} is a lower bound: calls that timed out count as the time allowed."
    return [Note(message, cut_off)] if cut_off else []


def refuse_percentiles(metrics: Iterable[MetricInfo], place: str) -> None:
    """For what works on means of bounded scores only."""
    for metric in metrics:
        if metric.percentile:
            raise InputError(
                f"{place}: {metric.name} is a percentile, and production is watched by means. "
                "Watch the share of cases over your limit instead, with a rubric whose function "
                f"returns case.{quantity_of(metric.name)} > LIMIT (see docs/own-metrics.md)."
            )
