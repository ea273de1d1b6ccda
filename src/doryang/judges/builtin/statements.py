"""The sentences of an answer or a reference that state something."""

from msgspec import Struct

from doryang.text.refusals import clauses, is_courtesy, is_referral, is_refusal, is_yes_or_no
from doryang.text.sentences import split_sentences
from doryang.text.terms import WORD, Term, terms_of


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


def read_statement(text: str, start: int = 0) -> Statement:
    terms = terms_of(text)
    content = [term for term in terms if term.kind >= WORD]
    weight = sum([term.weight for term in content])
    return Statement(start, start + len(text), text, terms, content, weight)


def read_statements(text: str) -> Reading:
    """Leaves out disclaimers, courtesies and a bare yes or no."""
    statements = []
    declined = answered = False
    for start, end in split_sentences(text):
        sentence = text[start:end]
        parts = [(0, len(sentence))]
        if is_refusal(sentence):
            declined = True
            parts = clauses(sentence)
            kept = [part for part in parts if not is_refusal(sentence[slice(*part)])]
            parts = kept if len(kept) < len(parts) else []
        for left, right in parts:
            part = sentence[left:right]
            if is_yes_or_no(part):
                answered = True
            elif not is_courtesy(part) and (found := read_statement(part, start + left)).content:
                statements.append(found)
    refuses = declined and not answered and all(map(_only_refers, statements))
    return Reading(text, statements, refuses)


def _only_refers(statement: Statement) -> bool:
    return is_referral(statement.text) or statement.text.endswith(("?", "？"))
