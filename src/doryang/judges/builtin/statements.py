"""The sentences of an answer or a reference that state something. Each is one claim.

Disclaimers ("The documents do not mention cats."), courtesies and asides such as headings are left
out. A courtesy that a comma joins to a statement is cut off, so "Sorry, there is a delay." is a
claim. A text of nothing but asides keeps them, so an application that only asks back scores low on
relevancy and correctness. For faithfulness, a question back is never a claim.

A text refuses if it declines and gives nothing of substance. "No." is not a refusal, and neither is
a disclaimer that an answer follows.
"""

import re
from collections.abc import Callable, Sequence
from itertools import compress, pairwise

from msgspec import Struct
from msgspec.structs import replace

from doryang.text import (
    CHARACTER,
    NEGATED,
    NUMBER,
    WORD,
    Sentence,
    Term,
    asks_back,
    decoded,
    find_asides,
    is_courtesy,
    is_non_answer,
    is_referral,
    is_refusal,
    is_yes_or_no,
    read_sentences,
    split_at_but,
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
_ON_TOPIC = 0.6


class Statement(Struct, frozen=True, gc=False):
    start: int
    end: int
    text: str
    terms: list[Term]
    content: list[Term]
    weight: float
    sentence: Sentence | None = None
    """What it was read from, unless that is plain prose."""

    @property
    def rewording(self) -> str | None:
        """Its text, if that has words from outside its span: headers or a lead-in."""
        found = self.sentence
        return self.text if found and (found.cells or found.needs_lead) else None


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


def read_statements(
    text: str, is_quoted: Callable[[str], bool], offered: Sequence[set[str]] = ()
) -> Reading:
    """Leaves out disclaimers, courtesies, asides and a bare yes or no.

    A sentence that only looks like one is kept if it `is_quoted` from the chunks, or if it is close
    to one of their sentences, whose forms are `offered`.
    """
    if is_non_answer(text) and not is_quoted(text.strip()):
        return Reading(text, [], refuses=True)
    sentences = read_sentences(text)
    asides = find_asides(sentences, lambda said: _is_on_topic(said, offered))
    statements: list[Statement] = []
    talk: list[Statement] = []
    declined = answered = False
    for at, sentence in enumerate(sentences):
        quoted = is_quoted(sentence.standalone)
        is_aside = at in asides and (not quoted or sentence.kind == "heading")
        declines = not (quoted or sentence.cells) and is_refusal(sentence.text)
        declined |= declines
        for part in [sentence] if quoted or sentence.cells else _parts(sentence, text, declines):
            if is_yes_or_no(part.text):
                answered = True
            elif quoted or not is_courtesy(part.text) or is_quoted(part.text):
                (talk if is_aside else statements).extend(_stated(part))
    refuses = declined and not answered and all(map(_only_refers, statements))
    claims = [statement for statement in statements if not _introduces(statement)]
    return Reading(text, claims or statements or ([] if answered else talk), refuses)


def may_refuse(text: str) -> bool:
    """A quick test that every text passes whose reading `refuses`."""
    return is_non_answer(text) or any(is_refusal(found.text) for found in read_sentences(text))


def _parts(sentence: Sentence, text: str, declines: bool) -> list[Sentence]:
    """What is left of a sentence of `text` without its disclaimer or its courtesies."""
    start, written = sentence.start, text[sentence.start : sentence.end]
    if declines:
        clauses = split_at_but(written)
        kept = [(a, b) for a, b in clauses if not is_refusal(written[a:b])]
        spans = kept if len(kept) < len(clauses) else []
    else:
        spans = [_between_courtesies(written)]
    if spans == [(0, len(written))]:
        return [sentence]
    return [Sentence(start + a, start + b, decoded(written[a:b])) for a, b in spans]


def _stated(sentence: Sentence) -> list[Statement]:
    """The sentence as a statement, or nothing if it has no content of its own."""
    found = read_statement(sentence.text, sentence.start)
    if not found.content:
        return []
    if sentence.needs_lead:
        found = read_statement(sentence.with_lead, sentence.start)
    if sentence.lead or sentence.cells or found.end != sentence.end:
        found = replace(found, end=sentence.end, sentence=sentence)
    return [found]


def _is_on_topic(text: str, offered: Sequence[set[str]]) -> bool:
    statement = read_statement(text)
    least = max(2.0, _ON_TOPIC * statement.weight)
    return statement.weight >= least and any(
        weight_of([term for term in statement.content if not forms.isdisjoint(term.forms)]) >= least
        for forms in offered
    )


def narrowed(statement: Statement, forms: set[str]) -> Statement:
    """Without the words of its headers or lead-in that a source with these forms lacks.

    The writer chose them to arrange the answer, as with "Details" or "Your options".
    """
    if not (statement.sentence and statement.rewording):
        return statement
    cells = statement.sentence.cells
    # A cell that says only yes or no makes its header the claim.
    stated = [cell.value if cell.value in statement.text else cell.header for cell in cells]
    own = set(terms_of(" ".join(stated) or statement.sentence.text))
    terms = statement.terms
    kept = [
        term in own or (term.kind >= WORD and not forms.isdisjoint(term.forms)) for term in terms
    ]
    for at, term in enumerate(terms):
        if term.key == NEGATED:  # It stays with the word that it denies, or with a whole row.
            kept[at] |= bool(cells) or any(kept[max(0, at - 1) : at + 3])
    terms = list(compress(terms, kept))
    content = [term for term in terms if term.kind >= WORD]
    if not content:
        return statement
    return replace(statement, terms=terms, content=content, weight=weight_of(content))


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


def _introduces(statement: Statement) -> bool:
    """Whether it only announces what follows."""
    if not statement.text.rstrip("*").endswith((":", "：")):
        return False
    is_label = statement.weight <= _FEW_WORDS and all(t.kind != NUMBER for t in statement.content)
    return is_label or bool(_LEAD_IN.search(statement.text))


def _only_refers(statement: Statement) -> bool:
    if statement.text.endswith(("?", "？")):
        return True
    return is_referral(statement.text) and not _CLOCK_OR_PRICE.search(statement.text)
