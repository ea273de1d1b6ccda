"""How often the application fails."""

from doryang.metrics.declaration import ComputedMetric, case_by_case
from doryang.records.cases import Case
from doryang.records.scores import Score, not_applicable, scored


def _failed(case: Case) -> Score:
    if case.failure:
        return scored(1.0, case.failure)
    # A pure retriever has no answer, yet its successes belong in the denominator.
    if case.has_output:
        return scored(0.0)
    return not_applicable("no output of the application")


ANSWER_FAILURE_RATE = ComputedMetric(
    name="answer_failure_rate",
    description="Share of cases with an exception, a timeout or an empty answer",
    higher_is_better=False,
    compute=case_by_case(_failed),
    scores_failures=True,
)
