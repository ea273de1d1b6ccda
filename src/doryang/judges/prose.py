"""An answer as its claims are judged."""

import re

from doryang.records.cases import Case
from doryang.text.citations import read_citations

_MAY_CITE = re.compile(r"[\[［【(（:：\n]")


def prose_of(case: Case) -> str:
    """The answer with spaces for its citation marks, so that they cannot move a verdict."""
    answer = case.answer or ""
    if not _MAY_CITE.search(answer):
        return answer
    ids = [*(chunk.id for chunk in case.contexts or ()), *(case.retrieved_ids or ())]
    prose = read_citations(answer, ids).prose
    return answer if prose.isspace() else prose
