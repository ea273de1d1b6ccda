"""The answer and the reference held to each other, where either is too little to search in.

A bare yes or no is settled only where the other text opens with one too. The local judge uses the
same rules.
"""

import re
from itertools import groupby

from msgspec.structs import replace

from doryang.judges.builtin.amounts import changed_quantity
from doryang.judges.builtin.names import names_in
from doryang.judges.builtin.reasons import declines
from doryang.judges.builtin.statements import Reading, Statement, beyond_question, read_statements
from doryang.judges.builtin.verbatim import commits_to, with_copies
from doryang.judges.case_text import prose_of
from doryang.records.cases import Case
from doryang.records.verdicts import GROUNDED, Claim, Grounding, Source, Unjudged
from doryang.text import (
    NAME,
    NEGATED,
    NUMBER,
    Term,
    forms_in_terms,
    forms_of,
    is_bare_none,
    is_yes_or_no,
    keys_of,
    read_sentences,
    split_sentences,
    weight_of,
)

_PAUSE = re.compile(r"[,.!，、。]| [-–—] ")
_NO = re.compile(
    r"\W*(?:n[oeã]|false|incorrect|нет|아[니뇨닙]|いいえ|不|否|لا|नहीं|ไม่)", re.IGNORECASE
)


class TextPair:
    """The text whose claims an aspect is about, and the `other` that it is held to."""

    def __init__(self, case: Case, aspect: str) -> None:
        self.role, self.other_role = GROUNDED[aspect]
        texts = {"answer": prose_of(case), "reference": case.reference or ""}
        text, other = texts[self.role], texts[self.other_role]
        self.reading, self.other = _read(text, other), _read(other, text)

    def settled(self) -> Grounding | Unjudged | None:
        """The verdict where one text declines, is empty, or is a bare yes or no."""
        reading, other = self.reading, self.other
        if reading.refuses:
            return declines(self.role)
        if self.other_role == "reference" and is_bare_none(other.text):
            return Unjudged("not_applicable", "the reference makes no claim")
        if reading.statements and other.statements and not other.refuses:
            return None
        stance, other_stance = _stance(reading.text), _stance(other.text)
        if not (reading.statements or stance):
            return Unjudged("not_applicable", f"the {self.role} makes no claim")
        spans = [(statement.start, statement.end) for statement in reading.statements]
        if other.refuses or not (other.statements or other_stance):
            if self.other_role == "reference" and not other.refuses:
                return Unjudged("not_applicable", "the reference makes no claim")
            why = f"the {self.other_role} gives no answer"
            return Grounding(tuple(_absent(spans or [(0, len(reading.text))], why)))
        if not (stance and other_stance):
            return Unjudged("not_applicable", "only one of the two texts says yes or no")
        (start, end, says), (left, right, other_says) = stance, other_stance
        opening = Claim(
            start,
            end,
            "supported" if says == other_says else "contradicted",
            float(says == other_says),
            (Source(0, left, right),),
            f"the {self.other_role} says {'yes' if other_says else 'no'}",
        )
        later = [span for span in spans if span[0] >= end]
        return Grounding((opening, *_absent(later, f"the {self.other_role} says no more")))

    def completed(self, verdict: Grounding | Unjudged, question: Statement) -> Grounding | Unjudged:
        """With the one claim that a few words make once they are read with their question."""
        if self.role == "reference":
            verdict = with_copies(verdict, self.reading.text, question.text, [self.other.text])
        if isinstance(verdict, Unjudged) or not (made := self._made_by_other(question)):
            return verdict
        short = self.other.statements[0]
        return Grounding(
            tuple(
                replace(
                    claim,
                    label="supported",
                    support=1.0,
                    sources=(Source(0, short.start, short.end),),
                    reasoning=f"the {self.other_role} gives it in a few words",
                )
                if made and claim.start == made.start and claim.label != "supported"
                else claim
                for claim in verdict.claims
            )
        )

    def _made_by_other(self, question: Statement) -> Statement | None:
        other, asked = self.other, forms_in_terms(question.content)
        if len(other.statements) != 1:
            return None
        [short] = other.statements
        is_phrase = other.is_short or not short.text.endswith((".", "。", "!"))
        may_quote = is_phrase and self.role == "answer"
        for statement in self.reading.statements:
            if other.is_short and _gives(short, statement, asked):
                return statement
            if may_quote and commits_to(statement.text, short.text, question.text):
                return statement
        return None


def _read(text: str, other: str) -> Reading:
    """What both texts say word for word is a claim, even if it sounds like a disclaimer."""
    sentences = {sentence.standalone for sentence in read_sentences(other)}
    return read_statements(text, sentences.__contains__, list(map(forms_of, sentences)))


def _stance(text: str) -> tuple[int, int, bool] | None:
    """The first sentence, if it opens with a yes or no, and whether that is a yes."""
    for start, end in split_sentences(text)[:1]:
        opening = _PAUSE.split(text[start:end], maxsplit=1)[0]
        if is_yes_or_no(opening):
            return start, end, not _NO.match(opening)
    return None


def _absent(spans: list[tuple[int, int]], why: str) -> list[Claim]:
    return [Claim(start, end, "not_found", 0.0, reasoning=why) for start, end in spans]


def _gives(short: Statement, statement: Statement, asked: set[str]) -> bool:
    """As "Paris" gives "The capital is Paris.": it adds nothing, and has every name and number."""
    if (NEGATED in keys_of(short.terms)) != (NEGATED in keys_of(statement.terms)):
        return False
    if changed_quantity(statement.terms, short.terms, ()):
        return False
    said = beyond_question(short, asked) or short.content
    if _found(said, forms_in_terms(statement.content)) != said:
        return False
    added = beyond_question(statement, asked) or statement.content
    offered = forms_in_terms(short.content)
    if facts := _facts(statement, set(added)):
        return all(_found(fact, offered) for fact in facts)
    return 2 * weight_of(_found(added, offered)) >= weight_of(added)


def _found(terms: list[Term], forms: set[str]) -> list[Term]:
    return [term for term in terms if not forms.isdisjoint(term.forms)]


def _facts(statement: Statement, added: set[Term]) -> list[list[Term]]:
    """Its numbers and names among `added`. Any word of a name, such as a surname, stands for it."""
    names = added.intersection(names_in(statement.terms))
    runs = groupby(statement.terms, key=lambda term: term.kind == NAME and term in added)
    capitalised = [list(run) for is_name, run in runs if is_name]
    return [run for run in capitalised if names.intersection(run)] + [
        [term] for term in added if term.kind == NUMBER
    ]
