"""How often the application fails, how long it takes and what it costs."""

import re
from collections.abc import Iterable, Sequence

from doryang.metrics.declaration import ComputedMetric, case_by_case, metric, split_docstring
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.runs import MetricInfo, Note
from doryang.records.scores import Score, Summary, not_applicable, scored

PERCENTILE_FORMS = ("latency_p50", "latency_p95", "cost_p50", "cost_p95")
SECONDS, DOLLARS = "seconds", "dollars"

_AT_LEAST = "timed out, so it would have taken at least this long"
_NO_UPPER_BOUND = (0.0, 1e18)
"""A very large number, as JSON has no infinity."""
_NAME = re.compile(r"(latency|cost)_p([0-9]{1,6}(?:\.[0-9]{1,3})?)")
_TIMEOUT = re.compile(
    r"time[d ]{0,2}out(?!(?-i:[a-z]))(?: after ([0-9]{1,9}(?:\.[0-9]+)?) ?s)?", re.IGNORECASE
)


@metric(reads=(), lower_is_better=True, scores_failures=True)
def answer_failure_rate(case: Case) -> Score:
    """Share of cases with an exception, a timeout or an empty answer.

    These are the cases that other metrics mark `app_failed`. Any output counts as a success, so a
    retriever without answers has a rate too. A case without any output is `not_applicable`.
    """
    if case.failure:
        return scored(1.0, case.failure)
    return scored(0.0) if case.has_output else not_applicable("no output of the application")


ANSWER_FAILURE_RATE = answer_failure_rate


def _latency(case: Case) -> Score:
    """The case's `latency`, which `run` measures.

    A call that timed out counts as the time that it was given. Where such calls reach down to the
    percentile, a note says that it is a lower bound. Any other error is `app_failed`, so that
    failing fast does not look quick. A case without a latency is `not_applicable`.
    """
    timeout = _TIMEOUT.search(case.error or "")
    if timeout and (waited := max(case.latency or 0.0, float(timeout[1] or 0))):
        return scored(waited, _AT_LEAST)
    if case.error:
        return Score("app_failed", None, case.error)
    return not_applicable("no latency") if case.latency is None else scored(case.latency)


def _cost(case: Case) -> Score:
    """The case's `cost`, which the application reports.

    A failed call counts too if it has a cost, and otherwise is `app_failed`. Any other case without
    a cost is `not_applicable`.
    """
    if case.cost is not None:
        return scored(case.cost)
    return Score("app_failed", None, case.error) if case.error else not_applicable("no cost")


_PERCENTILE_DEFINITION = (
    "Any percentile between 0 and 100 may be named, such as `p99.9`. It is the least value that "
    "this share of the cases' weight does not exceed, without interpolation, and JSON has it under "
    "`mean`. Its interval has an upper end from 6 cases for a p50, 72 for a p95 and 368 for a p99. "
    "It takes no labels, and production is not watched by it."
)
_QUANTITIES = {"latency": (SECONDS, _latency), "cost": (DOLLARS, _cost)}


def percentile_metric(name: str) -> ComputedMetric | None:
    """The metric of a name such as `latency_p95`, or `None` if it names something else."""
    if not (parts := _NAME.fullmatch(name)):
        return None
    quantity, percentile = parts[1], float(parts[2])
    if not 0 < percentile < 100:
        raise InputError(f"{name}: a percentile lies between 0 and 100, as in {quantity}_p95.")
    unit, measure = _QUANTITIES[quantity]
    return ComputedMetric(
        name=f"{quantity}_p{percentile:g}",
        description=f"The {quantity} in {unit} that {percentile:g}% of cases do not exceed",
        definition=f"{_PERCENTILE_DEFINITION} {split_docstring(measure)[1]}",
        higher_is_better=False,
        bounds=_NO_UPPER_BOUND,
        percentile=percentile,
        unit=unit,
        compute=case_by_case(measure),
        scores_failures=True,
    )


def quantity_of(name: str) -> str | None:
    """`latency` or `cost`, for the name of one of their percentiles."""
    parts = _NAME.fullmatch(name)
    return parts[1] if parts else None


def format_value(name: str, value: float, digits: int) -> str:
    """A value of the named metric, in its unit if it has one."""
    if not (quantity := quantity_of(name)):
        return f"{value:.{digits}f}"
    # Three significant digits, as a cost may be a thousandth of a cent.
    places = min(max(2 - int(f"{value:e}".partition("e")[2]), 0), 8) if value else 0
    amount = f"{value:,.{places}f}"
    return f"{amount} s" if quantity == "latency" else f"${amount}"


def lower_bound_note(
    name: str, summary: Summary, ids: Sequence[str], scores: Sequence[Score]
) -> list[Note]:
    """A note that the percentile is a lower bound, if a timeout lies at or under it."""
    cut_off = tuple(
        id
        for id, score in zip(ids, scores, strict=True)
        if score.reason == _AT_LEAST and (score.value or 0) <= (summary.mean or 0)
    )
    message = f"{name} is a lower bound: calls that timed out count as the time allowed."
    return [Note(message, cut_off)] if cut_off else []


def refuse_percentiles(metrics: Iterable[MetricInfo], place: str) -> None:
    """Raise `InputError` for a percentile, in a `place` that works only on means."""
    for info in metrics:
        if info.percentile:
            raise InputError(
                f"{place}: {info.name} is a percentile, and production is watched by means. "
                "Watch the share of cases over your limit instead, with a metric of your own that "
                f"returns case.{quantity_of(info.name)} > LIMIT."
            )
