"""How close the answer is to the reference as a text, without a look at its claims."""

from collections import Counter

import doryang.judges
import doryang.text
from doryang.metrics.declaration import metric
from doryang.metrics.refusals import if_unanswerable
from doryang.records.cases import Case
from doryang.records.scores import Score, not_applicable
from doryang.records.verdicts import SIMILARITY, Rating

_NO_WORDS = not_applicable("the reference has no words")


@metric(reads=("answer", "reference"), rules_out=if_unanswerable, version=3)
def exact_match(case: Case) -> Score | bool:
    """Whether the answer is the reference, but for case, punctuation and articles.

    Citation markers are ignored too. Unlike SQuAD's scoring, it splits words at hyphens and
    compares numbers by value: `1,000` equals `1000`, and `1.5` is not `15`. A phone number or an
    e-mail address is one word. Korean, Chinese, Japanese and Thai are compared by character.
    `$12` equals `12 dollars` and `12`, but not `€12`. Arabic and Hebrew vowel marks are ignored.
    An unanswerable question, or a reference without words, is `not_applicable`.
    """
    answer, reference = _words(case)
    return answer == reference if reference else _NO_WORDS


@metric(reads=("answer", "reference"), rules_out=if_unanswerable, version=3)
def token_f1(case: Case) -> Score | float:
    """F1 of the words that the answer shares with the reference.

    Words and edge rules are those of `exact_match`. It does not know what is true: a negation
    barely moves it.
    """
    answer, reference = _words(case)
    shared = (Counter(answer) & Counter(reference)).total()
    return 2 * shared / (len(answer) + len(reference)) if reference else _NO_WORDS


@metric(reads=("answer", "reference"), aspects=SIMILARITY, rules_out=if_unanswerable)
def semantic_similarity(_: Case, cosine: Rating) -> float:
    """Cosine of the embeddings of the answer and the reference.

    A negative cosine scores 0. It needs an `[embedder]`, and no language model. A negation barely
    moves it. An unanswerable question, or an empty reference, is `not_applicable`.
    """
    return cosine.value


def _words(case: Case) -> list[list[str]]:
    """Those of the answer, and those of the reference."""
    case = doryang.judges.StandIns(case).case
    both = [
        doryang.text.tokens_of(doryang.judges.without_marks(text or "", case))
        for text in (case.answer, case.reference)
    ]
    # A currency counts only against another one, as the question often names it.
    bare = [doryang.text.without_currencies(tokens) or tokens for tokens in both]
    return both if bare[0] != both[0] and bare[1] != both[1] else bare
