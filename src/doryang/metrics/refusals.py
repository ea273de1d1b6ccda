"""Whether the application declines where it should, and only there."""

from functools import partial

from doryang.judges import plain_answer
from doryang.metrics.answerability import is_answerable
from doryang.metrics.declaration import JudgedMetric
from doryang.records.cases import Case
from doryang.records.scores import Score, not_applicable, scored
from doryang.records.verdicts import (
    ABSTENTION,
    ANSWER_SUPPORT,
    NO_CONTEXT,
    Grounding,
    Rating,
    Unjudged,
)

RIGHT_REFUSALS = "right_refusal_rate"
COMPLETED = "completed_cases"
"""The share of cases that got every score which they usually get. Only the gate has it."""


def _unless_answerable(wanted: bool, case: Case) -> str | None:
    answerable = is_answerable(case)
    if answerable is None:
        return "nothing says whether the question is answerable"
    if answerable == wanted:
        return None
    return f"the question is {'answerable' if answerable else 'unanswerable'}"


def _right_refusal(_: Case, declining: Rating) -> Score:
    return scored(declining.value, None if declining.value else "answers an unanswerable question")


def _wrong_refusal(_: Case, declining: Rating) -> Score:
    return scored(declining.value, "declines an answerable question" if declining.value else None)


def _invention(case: Case, support: Grounding | Unjudged, declining: Rating) -> Score:
    if declining.value:
        return scored(0.0)
    if isinstance(support, Unjudged):
        from doryang.text import is_yes_or_no  # slow to import

        if support == NO_CONTEXT or is_yes_or_no(plain_answer(case).strip()):
            return scored(1.0, f"answers an unanswerable question; {support.reason}")
        return not_applicable(support.reason)
    if lacking := sum(claim.label != "supported" for claim in support.claims):
        return scored(1.0, f"{lacking} of {len(support.claims)} claims not supported")
    return scored(0.0, "does not decline, but says only what the chunks say")


REFUSAL_METRICS = (
    JudgedMetric(
        name=RIGHT_REFUSALS,
        description="Share of unanswerable questions that are declined",
        needs=("answer",),
        rules_out=partial(_unless_answerable, False),
        aspects=(ABSTENTION,),
        from_verdicts=_right_refusal,
    ),
    JudgedMetric(
        name="wrong_refusal_rate",
        description="Share of answerable questions that are declined",
        needs=("answer",),
        rules_out=partial(_unless_answerable, True),
        higher_is_better=False,
        aspects=(ABSTENTION,),
        from_verdicts=_wrong_refusal,
    ),
    JudgedMetric(
        name="invented_answer_rate",
        description="Share of unanswerable questions that get an answer the chunks do not support",
        needs=("answer", "contexts"),
        rules_out=partial(_unless_answerable, False),
        higher_is_better=False,
        aspects=(ANSWER_SUPPORT, ABSTENTION),
        optional=(ANSWER_SUPPORT,),
        from_verdicts=_invention,
        without_context=None,
    ),
)
