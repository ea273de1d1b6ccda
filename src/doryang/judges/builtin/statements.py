"""The sentences of an answer or a reference that state something. Each is one claim.

Headings, lead-ins, disclaimers ("The documents do not mention cats.") and courtesies are left out.
A courtesy that a comma joins to a statement is cut off, so "Sorry, there is a delay." is a claim.
A question back to the user is no claim for faithfulness. It still counts for relevancy and
correctness, so an application that only asks back scores low there.

A text refuses if it declines and gives nothing of substance. "No." is not a refusal, and neither is
a disclaimer that an answer follows.
"""

import re
from collections.abc import Callable
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from doryang.text import (
    CHARACTER,
    NUMBER,
    WORD,
    Term,
    is_courtesy,
    is_non_answer,
    is_referral,
    is_refusal,
    is_yes_or_no,
    split_at_but,
    split_sentences,
    terms_of,
    weight_of,
)

_SOURCE_LABEL = re.compile(
    r"(?:[Pp]assage|[Dd]ocument|[Ss]ource|[Cc]ontext|[Cc]hunk|문서|자료|출처|文档|资料"
    r"|資料)s? ?#?\d{1,2}"
    r"(?:(?:, and|,| and| &) \d{1,2}\b){0,9}(?!\w*\d)|Step \d{1,2}[:.]|\[\d{1,3}"
    r"(?:, \d{1,3}){1,9}\]"
    r"|\((?:[Ss]ources?|출처) ?:[^()]{1,200}\)"
)
_PAUSE = re.compile(r",(?: and| but)? | [-–—] |—|，")
_CONDITION = re.compile(r"^(?:if|should|when|wenn|falls|si\b|如)", re.IGNORECASE)
_FEW_WORDS = 3.0
_DIGIT_OR_COLON = re.compile(r"[\d:]")
_CLOCK_OR_PRICE = re.compile(r"\d:\d\d|[$€£]\d")
_LEAD_IN = re.compile(r"\bhere(?:'s|’s| is| are)\b|다음과 같|如下|以下の", re.IGNORECASE)
_ASKS_BACK = re.compile(
    r"^(?:(?:just )?to (?:clarify|confirm|be sure), )?(?:"
    r"(?:do|did) you mean|are you (?:asking|referring|looking|using|trying)"
    r"|(?:could|can|would) you (?:please )?(?:clarify|specify|confirm|describe|share|tell|let)"
    r"|(?:which|what|when|where|how) (?:[\w'’-]+ ){0,5}(?:are|were|do|did|have|would) you"
    r"|(?:which|what)(?: is|'s|’s) your)\b"
    r"|말씀(?:하시는|하신|이신)|(?:말씀해|알려) ?주(?:시겠|실)"
    r"|(?:어떤|어느|무슨|무엇|어디|언제|몇 ).{0,40}(?:[시셨]나요|신가요|십니까|세요)\W*$",
    re.IGNORECASE,
)
_SLIPS_IN = re.compile(
    r"[$€£%;]|\d원|\b(?:know that|aware|since|because|given|now that|as the)\b"
    r"|, (?:which|as|and|but)\b|아시|알고 계|(?:는데|인데|지만|므로|니까|니다)\b(?!\W*$)",
    re.IGNORECASE,
)


class Statement(Struct, frozen=True, gc=False):
    start: int
    end: int
    text: str
    terms: list[Term]
    content: list[Term]
    weight: float


class Reading(Struct, frozen=True, gc=False):
    text: str
    statements: list[Statement]
    refuses: bool
    """It declines, and gives nothing of substance besides."""

    @property
    def is_short(self) -> bool:
        """Whether it is a few words that need their question to mean anything."""
        return len(self.statements) == 1 and self.statements[0].weight <= _FEW_WORDS

    @property
    def is_short_but_for_units(self) -> bool:
        """As "오전 6시 40분" is, which says no more than "6:40 in the morning"."""
        if len(self.statements) != 1:
            return False
        content = self.statements[0].content
        units = [b for a, b in pairwise(content) if a.kind == NUMBER and b.kind == CHARACTER]
        return self.statements[0].weight - weight_of(units) <= _FEW_WORDS


def read_statement(text: str, start: int = 0) -> Statement:
    terms = terms_of(_SOURCE_LABEL.sub("", text) if _DIGIT_OR_COLON.search(text) else text)
    content = [term for term in terms if term.kind >= WORD]
    return Statement(start, start + len(text), text, terms, content, weight_of(content))


def read_statements(text: str, is_quoted: Callable[[str], bool]) -> Reading:
    """Leaves out disclaimers, courtesies, headings and a bare yes or no.

    A sentence that only looks like a disclaimer is kept if it `is_quoted` from the chunks.
    """
    if is_non_answer(text) and not is_quoted(text.strip()):
        return Reading(text, [], refuses=True)
    statements = []
    declined = answered = False
    for start, end in split_sentences(text):
        sentence = text[start:end]
        parts = [(0, len(sentence))]
        if is_refusal(sentence) and not is_quoted(sentence):
            declined = True
            parts = split_at_but(sentence)
            kept = [part for part in parts if not is_refusal(sentence[slice(*part)])]
            parts = kept if len(kept) < len(parts) else []
        elif not is_quoted(sentence):
            parts = [_between_courtesies(sentence)]
        for left, right in parts:
            part = sentence[left:right]
            if is_yes_or_no(part):
                answered = True
            elif (not is_courtesy(part) or is_quoted(part)) and (
                found := read_statement(part, start + left)
            ).content:
                statements.append(found)
    refuses = declined and not answered and all(map(_only_refers, statements))
    stated = [statement for statement in statements if not _introduces(statement, text)]
    return Reading(text, stated or statements, refuses)


def may_refuse(text: str) -> bool:
    """A quick test that every text passes whose reading `refuses`."""
    sentences = (text[start:end] for start, end in split_sentences(text))
    return is_non_answer(text) or any(map(is_refusal, sentences))


def rejoin(terms: list[Term]) -> str:
    """The terms as words, with characters that were neighbours put together again."""
    text = last = ""
    for term in terms:
        spelling = term.word or term.text
        if not term.word and term.kind == CHARACTER and last + spelling in term.forms:
            text += spelling
        elif spelling != last:
            text += f" {spelling}"
        last = spelling
    return text.strip()


def beyond_question(statement: Statement, asked: set[str]) -> list[Term]:
    """Its content that is not among the forms `asked`."""
    return [t for t in statement.content if t.key not in asked and asked.isdisjoint(t.forms)]


def without_lead_ins(statements: list[Statement], asked: set[str]) -> list[Statement]:
    """Leaves out "To reset your password, do this:", which only takes up the question."""

    def leads_in(statement: Statement) -> bool:
        if not statement.text.rstrip("*").endswith((":", "：")):
            return False
        added = beyond_question(statement, asked)
        return weight_of(added) < _FEW_WORDS and all(term.kind != NUMBER for term in added)

    return [statement for statement in statements[:-1] if not leads_in(statement)] + statements[-1:]


def without_questions_back(reading: Reading) -> Reading:
    """Leaves out "Which pass do you mean?", unless it slips in a price or a further clause."""

    def asks_back(text: str) -> bool:
        asks = text.endswith(("?", "？")) and _ASKS_BACK.search(text)
        return bool(asks) and not _SLIPS_IN.search(text)

    kept = [statement for statement in reading.statements if not asks_back(statement.text)]
    return replace(reading, statements=kept)


def _between_courtesies(sentence: str) -> tuple[int, int]:
    """The span that is left of "Thanks for asking, it opens at nine, hope this helps"."""
    start, end = 0, len(sentence)
    pauses = list(_PAUSE.finditer(sentence))
    if pauses and not is_courtesy(sentence):
        for pause in pauses[:2]:
            # "If you need help, call us" depends on its first part.
            opening = sentence[start : pause.start()]
            if _CONDITION.search(opening) or not is_courtesy(opening):
                break
            start = pause.end()
        closing = sentence[pauses[-1].end() :]
        if pauses[-1].start() > start and not _CONDITION.match(closing) and is_courtesy(closing):
            end = pauses[-1].start()
    return start, end


def _introduces(statement: Statement, text: str) -> bool:
    """Whether it is a short heading, or only announces what follows."""
    announces = statement.text.rstrip("*").endswith((":", "："))
    if announces and _LEAD_IN.search(statement.text):
        return True
    heading = announces or text.endswith("# ", 0, statement.start)
    return (
        heading
        and statement.weight <= _FEW_WORDS
        and all(t.kind != NUMBER for t in statement.content)
    )


def _only_refers(statement: Statement) -> bool:
    if statement.text.endswith(("?", "？")):
        return True
    return is_referral(statement.text) and not _CLOCK_OR_PRICE.search(statement.text)
