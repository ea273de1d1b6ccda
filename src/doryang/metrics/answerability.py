"""Whether a case's question has an answer, as far as its gold data says."""

import re

from doryang.records.cases import Case

_LONGEST_REFUSAL = 400
# "No information is stored on our servers" reads like a refusal, yet it is an answer.
_OF_SPEAKER_OR_SOURCES = re.compile(
    r"\b(?:i|sorry|context|documents?|passages?|sources?|knowledge base|unanswerable|to answer"
    r"|be answered|ich|je|siento)\b|^no answer\W*$"
    r"|죄송|자료|문서|문맥|지문|답변|답을|모르겠|抱歉|我(?!们|們)|文[档檔]|[资資]料|上下文|回答|申し訳",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"(?:not answerable|(?:insufficient|not enough) information|알 ?수 ?없음|모름"
    r"|답변? ?(?:불가능?|없음)|(?:관련 )?정보 ?(?:없음|부족))[.!]?",
    re.IGNORECASE,
)
"""What data sets put in place of a reference."""


def is_answerable(case: Case) -> bool | None:
    """`None` where nothing says. An empty list of gold ids may only mean "not labelled yet"."""
    if case.answerable is not None:
        return case.answerable
    if any(grade > 0 for grade in (case.relevant_ids or {}).values()):
        return True
    if not (reference := (case.reference or "").strip()):
        return None
    if _LABEL.fullmatch(reference):
        return False
    return not (
        len(reference) <= _LONGEST_REFUSAL
        and _OF_SPEAKER_OR_SOURCES.search(reference)
        and _declines(reference)
    )


def is_known_miss(case: Case) -> bool:
    """Whether every labelled id is irrelevant, and nothing says that the question has no answer."""
    grades = case.relevant_ids
    return bool(grades and max(grades.values()) <= 0 and is_answerable(case) is not False)


def _declines(text: str) -> bool:
    from doryang.judges import read_statements  # slow to import

    return read_statements(text, lambda _: False).refuses


def if_rightly_declined(case: Case) -> str | None:
    """A refusal in the very words of the reference would pass for a correct claim."""
    declined = if_unanswerable(case) and _declines(case.answer or "")
    return "the answer declines to answer" if declined else None


def if_unanswerable(case: Case) -> str | None:
    """Rules out a metric by which declining would be a fault, whatever was answered."""
    return "the question is unanswerable" if is_answerable(case) is False else None
