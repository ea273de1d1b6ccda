"""An answer without its citation marks, so that they cannot move a verdict."""

import re

from doryang.records.cases import Case
from doryang.text import read_citations

_MAY_CITE = re.compile(r"[\[［【(（:：\n]")
_GAP = re.compile(r" {3,}([.,;:!?。]?)")
"""What a citation mark leaves."""


def prose_of(case: Case) -> str:
    """The answer with spaces for its marks, so that a claim's position still holds."""
    return _blanked(case.answer or "", case)


def plain_answer(case: Case) -> str:
    return without_marks(case.answer or "", case)


def without_marks(text: str, case: Case) -> str:
    """One of the case's texts as if it had never cited anything."""
    prose = _blanked(text, case)
    return text if prose == text else without_gaps(prose).strip()


def without_gaps(prose: str) -> str:
    return _GAP.sub(lambda gap: gap[1] or " ", prose)


def _blanked(text: str, case: Case) -> str:
    """Marks stay where they are all there is, as in the list "[2, 3]"."""
    if not _MAY_CITE.search(text):
        return text
    ids = [*(chunk.id for chunk in case.contexts or ()), *(case.retrieved_ids or ())]
    prose = read_citations(text, ids).prose
    return prose if any(map(str.isalnum, prose)) else text
