"""How close the answer is to the reference as a text, without a look at its claims."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from doryang.judges import StandIns, without_marks
from doryang.metrics.answerability import if_unanswerable
from doryang.metrics.declaration import ComputedMetric, JudgedMetric, case_by_case
from doryang.metrics.judged import rated
from doryang.records.cases import Case
from doryang.records.scores import Score, not_applicable, scored
from doryang.records.verdicts import SIMILARITY
from doryang.text import tokens_of

_Match = Callable[[list[str], list[str]], float]


def _exact(answer: list[str], reference: list[str]) -> float:
    return float(answer == reference)


def _f1(answer: list[str], reference: list[str]) -> float:
    shared = (Counter(answer) & Counter(reference)).total()
    return 2 * shared / (len(answer) + len(reference))


def _matched(match: _Match, case: Case) -> Score:
    case = StandIns(case).case
    texts = (without_marks(text or "", case) for text in (case.answer, case.reference))
    answer, reference = map(tokens_of, texts)
    if not reference:
        return not_applicable("the reference has no words")
    return scored(match(answer, reference))


MATCHING_METRICS = (
    ComputedMetric(
        name="exact_match",
        description="Whether the answer is the reference, but for case, punctuation and articles",
        needs=("answer", "reference"),
        rules_out=if_unanswerable,
        compute=case_by_case(partial(_matched, _exact)),
        version=2,
    ),
    ComputedMetric(
        name="token_f1",
        description="F1 of the words that the answer shares with the reference",
        needs=("answer", "reference"),
        rules_out=if_unanswerable,
        compute=case_by_case(partial(_matched, _f1)),
        version=2,
    ),
    JudgedMetric(
        name="semantic_similarity",
        description="Cosine of the embeddings of the answer and the reference",
        needs=("answer", "reference"),
        rules_out=if_unanswerable,
        aspects=(SIMILARITY,),
        from_verdicts=rated,
    ),
)
