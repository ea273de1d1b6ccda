"""Which questions have an answer, and whether the application declines exactly the others."""

import re
from functools import lru_cache

import doryang.judges
import doryang.text
from doryang.metrics.declaration import metric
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

RIGHT_REFUSAL_RATE = "right_refusal_rate"
COMPLETED_CASES = "completed_cases"
"""The share of cases that got every score which they usually get. Only the gate has it."""

_NOT_KNOWN = "nothing says whether the question is answerable"
_LONGEST_REFUSAL = 400
# "No information is stored on our servers" reads like a refusal, yet it is an answer.
_OF_SPEAKER_OR_SOURCES = re.compile(
    r"\b(?:i|sorry|context|documents?|passages?|sources?|knowledge base|unanswerable|to answer"
    r"|be answered|ich|je|siento)\b"
    r"|죄송|자료|문서|문맥|지문|답변|답을|모르겠|抱歉|我(?!们|們)|文[档檔]|[资資]料|上下文|回答|申し訳",
    re.IGNORECASE,
)


def is_answerable(case: Case) -> bool | None:
    """Whether the gold data says that the question has an answer; `None` where it does not say.

    An empty list of gold ids says nothing, as it may only mean "not labelled yet". Neither does the
    reference "None", which may be the right answer or a missing value.
    """
    if case.answerable is not None:
        return case.answerable
    if any(grade > 0 for grade in (case.relevant_ids or {}).values()):
        return True
    if not (reference := (case.reference or "").strip()):
        return None
    if doryang.text.is_non_answer(reference):
        return None if doryang.text.is_bare_none(reference) else False
    return not (len(reference) <= _LONGEST_REFUSAL and _is_refusal(reference))


@lru_cache(maxsize=4096)  # Most metrics ask, for each case of a batch.
def _is_refusal(reference: str) -> bool:
    return bool(_OF_SPEAKER_OR_SOURCES.search(reference)) and _declines(reference)


def is_known_miss(case: Case) -> bool:
    """Whether all labelled ids are irrelevant, though the question may have an answer."""
    grades = case.relevant_ids
    return bool(grades and max(grades.values()) <= 0 and is_answerable(case) is not False)


def if_unanswerable(case: Case) -> str | None:
    """A `rules_out` for metrics that would count a right refusal as a fault."""
    return "the question is unanswerable" if is_answerable(case) is False else None


def if_rightly_declined(case: Case) -> str | None:
    """A `rules_out` for metrics that would count a right refusal as a correct claim."""
    declined = if_unanswerable(case) and _declines(case.answer or "")
    return "the answer declines to answer" if declined else None


def _unless_answerable(case: Case) -> str | None:
    return _NOT_KNOWN if is_answerable(case) is None else if_unanswerable(case)


def _unless_unanswerable(case: Case) -> str | None:
    return {None: _NOT_KNOWN, True: "the question is answerable", False: None}[is_answerable(case)]


def _declines(text: str) -> bool:
    return doryang.judges.read_statements(text, lambda _: False).refuses


@metric(reads="answer", aspects=ABSTENTION, rules_out=_unless_unanswerable)
def right_refusal_rate(_: Case, declining: Rating) -> Score:
    """Share of unanswerable questions that are declined.

    The case's `answerable` field says which questions those are. Without it, a question with a
    relevant id is answerable. So is one with a reference, unless the reference itself declines
    ("The documents do not say.", "No answer"). Answerable questions, and those of which nothing is
    known, are `not_applicable`.
    """
    return scored(declining.value, None if declining.value else "answers an unanswerable question")


@metric(reads="answer", aspects=ABSTENTION, lower_is_better=True, rules_out=_unless_answerable)
def wrong_refusal_rate(_: Case, declining: Rating) -> Score:
    """Share of answerable questions that are declined.

    Unlike `abstention_rate`, it counts only questions that the gold data shows to be answerable
    (see `right_refusal_rate`).
    """
    return scored(declining.value, "declines an answerable question" if declining.value else None)


@metric(
    reads=("answer", "contexts"),
    aspects=(ANSWER_SUPPORT, ABSTENTION),
    optional=ANSWER_SUPPORT,
    without_context=None,
    lower_is_better=True,
    rules_out=_unless_unanswerable,
)
def invented_answer_rate(case: Case, support: Grounding | Unjudged, declining: Rating) -> Score:
    """Share of unanswerable questions that get an answer the chunks do not support.

    A case scores 1 for any unsupported claim, for a bare yes or no, and for any answer without
    chunks. It scores 0 if the answer declines, or only repeats the chunks. Any other answer without
    a claim to check is `not_applicable`, as is every question not known to be unanswerable.
    """
    if declining.value:
        return scored(0.0)
    if isinstance(support, Unjudged):
        if support == NO_CONTEXT or doryang.text.is_yes_or_no(
            doryang.judges.plain_answer(case).strip()
        ):
            return scored(1.0, f"answers an unanswerable question; {support.reason}")
        return not_applicable(support.reason)
    if lacking := sum(claim.label != "supported" for claim in support.claims):
        return scored(1.0, f"{lacking} of {len(support.claims)} claims not confirmed")
    return scored(0.0, "does not decline, but says only what the chunks say")
