"""Where "None" is the right answer, and no stock non-answer. Every judge follows these rules."""

from doryang.judges.case_text import plain_answer
from doryang.records.cases import Case
from doryang.records.verdicts import (
    ABSTENTION,
    ANSWER_IN_REFERENCE,
    REFERENCE_IN_ANSWER,
    RELEVANCY,
    Claim,
    Grounding,
    Rating,
    Source,
    Verdicts,
)
from doryang.text import agrees_with_none, is_bare_none, split_sentences

_REASON = "the answer and the reference both say that there is none"


def verdicts_on_none(case: Case) -> Verdicts:
    """The verdicts on a bare "None" that the reference agrees with. Empty for any other answer.

    Faithfulness is not among them, since it may not depend on the reference.
    """
    if not (case.reference and is_bare_none(answer := plain_answer(case))):
        return {}
    sentences = split_sentences(case.reference)
    if not (sentences and agrees_with_none(case.reference[slice(*sentences[0])], answer)):
        return {}
    whole, (first, *later) = (0, len(case.answer or "")), sentences
    left_out = (Claim(*span, "not_found", 0.0, (), "the answer says no more") for span in later)
    return {
        ABSTENTION: Rating(0.0, _REASON),
        RELEVANCY: Rating(1.0, _REASON),
        ANSWER_IN_REFERENCE: Grounding((_agreed(whole, first),)),
        REFERENCE_IN_ANSWER: Grounding((_agreed(first, whole), *left_out)),
    }


def _agreed(span: tuple[int, int], source: tuple[int, int]) -> Claim:
    return Claim(*span, "supported", 1.0, (Source(0, *source),), _REASON)
