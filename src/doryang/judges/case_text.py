"""A case's texts as judges read them.

An answer is read without its thinking blocks and citation marks, so that they cannot move a
verdict. A follow-up question, such as "And on Sundays?", is also read with the questions that give
it its subject.

A follow-up is recognised by its wording: it is very short, opens like "And", or points back with a
pronoun. The cues are mostly English. The better reading counts, so with an embedder an answer that
only repeats the previous one can score well on relevancy.
"""

import re

from doryang.records.cases import Case
from doryang.text import WORD, blank_thinking, read_citations, terms_of, weight_of

_MAY_CITE = re.compile(r"[\[［【(（:：\n]")
_GAP = re.compile(r" {3,}([.,;:!?。]?)")
"""The spaces that a removed citation mark leaves."""

_FEW_WORDS = 2.0
_MOST_EARLIER = 3
_POINTS_BACK = re.compile(
    r"^\W{0,3}(?:(?:and|but|so|also|then|what about|how about|und|et|y)\b"
    r"|그럼|그러면|그리고|那|では|じゃあ)"
    r"|\b(?:it|its|they|them|their|he|him|his|she|her|these|those)\b"
    r"|\b(?:this|that|there|one)\W{0,3}$|그거|그것|그건|거기|它|それ",
    re.IGNORECASE,
)


def prose_of(case: Case) -> str:
    """The answer with spaces for its marks, so that a claim's position still holds."""
    return _blanked(case.answer or "", case)


def plain_answer(case: Case) -> str:
    """The answer with its marks removed, so positions in it differ."""
    return without_marks(case.answer or "", case)


def without_marks(text: str, case: Case) -> str:
    """One of the case's texts as if it had never cited anything."""
    prose = _blanked(text, case)
    return text if prose == text else without_gaps(prose).strip()


def without_gaps(prose: str) -> str:
    return _GAP.sub(lambda gap: gap[1] or " ", prose)


def _blanked(text: str, case: Case) -> str:
    """The text with spaces for its marks, unless it is nothing but marks, like "[2, 3]"."""
    text = blank_thinking(text)
    if not _MAY_CITE.search(text):
        return text
    ids = [*(chunk.id for chunk in case.contexts or ()), *(case.retrieved_ids or ())]
    prose = read_citations(text, ids, [chunk.text for chunk in case.contexts or ()]).prose
    return prose if any(map(str.isalnum, prose)) else text


def _is_follow_up(question: str) -> bool:
    content = [term for term in terms_of(question) if term.kind >= WORD]
    return weight_of(content) <= _FEW_WORDS or _POINTS_BACK.search(question) is not None


def question_readings(case: Case) -> list[str]:
    """The question as asked and, if it is a follow-up, also after the earlier questions.

    A question that stands alone is read alone: an answer that stays with the previous subject
    must not gain from that.
    """
    asked = [case.question or ""]
    earlier = [turn.content for turn in case.history if turn.role == "user"][-_MOST_EARLIER:]
    while earlier and asked[0].strip() and _is_follow_up(asked[0]):
        asked.insert(0, earlier.pop())
    return list(dict.fromkeys([asked[-1], " ".join(asked)]))
