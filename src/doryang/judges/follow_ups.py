"""A follow-up such as "And on Sundays?" with the questions that give it its subject."""

import re

from doryang.records.cases import Case
from doryang.text import WORD, terms_of, weight_of

_FEW_WORDS = 2.0
_MOST_EARLIER = 3
_POINTS_BACK = re.compile(
    r"^\W{0,3}(?:(?:and|but|so|also|then|what about|how about|und|et|y)\b"
    r"|그럼|그러면|그리고|那|では|じゃあ)"
    r"|\b(?:it|its|they|them|their|he|him|his|she|her|these|those)\b"
    r"|\b(?:this|that|there|one)\W{0,3}$|그거|그것|그건|거기|它|それ",
    re.IGNORECASE,
)


def _leans_on_earlier(question: str) -> bool:
    content = [term for term in terms_of(question) if term.kind >= WORD]
    return weight_of(content) <= _FEW_WORDS or _POINTS_BACK.search(question) is not None


def question_readings(case: Case) -> list[str]:
    """The question as asked and, if it leans on earlier ones, also after them.

    A question that stands alone is read alone: an answer that stays with the previous subject
    must not gain from that.
    """
    asked = [case.question or ""]
    earlier = [turn.content for turn in case.history if turn.role == "user"][-_MOST_EARLIER:]
    while earlier and asked[0].strip() and _leans_on_earlier(asked[0]):
        asked.insert(0, earlier.pop())
    return list(dict.fromkeys([asked[-1], " ".join(asked)]))
