"""Whether a case's question has an answer, as far as its gold data says."""

import re

from doryang.judges.builtin.statements import read_statements
from doryang.records.cases import Case

_LONGEST_REFUSAL = 400
# "No information is stored on our servers" reads like a refusal, yet it is an answer.
_OF_SPEAKER_OR_SOURCES = re.compile(
    r"\b(?:i|sorry|context|documents?|passages?|sources?|knowledge base|unanswerable|to answer"
    r"|be answered|ich|je|siento)\b|^no answer\W*$"
    r"|죄송|자료|문서|문맥|지문|답변|답을|모르겠|抱歉|我(?!们|們)|文[档檔]|[资資]料|上下文|回答|申し訳",
    re.IGNORECASE,
)


def is_answerable(case: Case) -> bool | None:
    """`None` where nothing says. An empty list of gold ids may only mean "not labelled yet"."""
    if case.answerable is not None:
        return case.answerable
    if any(grade > 0 for grade in (case.relevant_ids or {}).values()):
        return True
    if not (reference := (case.reference or "").strip()):
        return None
    return not (
        len(reference) <= _LONGEST_REFUSAL
        and _OF_SPEAKER_OR_SOURCES.search(reference)
        and read_statements(reference, lambda _: False).refuses
    )


def if_unanswerable(case: Case) -> str | None:
    """Rules out a metric by which declining would be a fault, whatever was answered."""
    return "the question is unanswerable" if is_answerable(case) is False else None
