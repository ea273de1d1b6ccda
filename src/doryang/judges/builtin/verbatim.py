"""Finds a reference where it stands word for word in another text.

A few words such as "the north pier" are too little to weigh, so a copy settles them. It does not
count inside a longer word or number, or where it is negated and the question is not. A bare number
also needs a text that has a word of the question, since any text may hold a "3". The local judge
uses the same rules.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from doryang.records.verdicts import Claim, Grounding, Source, Unjudged
from doryang.text import (
    NEGATED,
    NEGATION,
    NUMBER,
    TRAILING_NEGATION,
    WORD,
    Span,
    forms_of,
    terms_of,
    weight_of,
)

_AROUND = " \t\r\n.。!\"'“”‘’*"
_CLAUSE_END = re.compile(r"[.,;:!?] |[\n。，()]| but ")
_REACH = 40
"""How many characters on either side of a copy are read."""
_NEGATION_REACH = 3
"""How many terms away a negation still applies, as in "not true that"."""
# Korean, Chinese and Japanese join particles to a word, so only other letters lengthen it.
_LETTER = r"[^\W\d_\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]"
_INSIDE_A_WORD = re.compile(
    rf"(?<={_LETTER}){_LETTER}|(?<=\d)[.,:]?\d|(?<=\d[.,:])\d|(?<=\bnon-)\w", re.IGNORECASE
)
_INSIDE_A_KOREAN_WORD = re.compile(r"(?<=[가-힣])[가-힣]")
_OR = re.compile(r"\bor\b|또는|혹은|아니면|或|または")
_DIGITS = re.compile(r"\d+")


def _copies_of(phrase: str, text: str, question: str) -> Iterator[Span]:
    """Where the text asserts the phrase, whatever its letter case and spacing."""
    words = phrase.strip(_AROUND).lower().split()
    # Compiling a pattern is slow, and most texts fail this test.
    if not words or not all(map(text.lower().__contains__, words)):
        return
    for found in re.finditer(r"\s+".join(map(re.escape, words)), text, re.IGNORECASE):
        start, end = found.span()
        if not (
            _INSIDE_A_WORD.match(text, start)
            or _INSIDE_A_KOREAN_WORD.match(text, start)
            or _INSIDE_A_WORD.match(text, end)
            or (_is_negated(text, start, end) and NEGATED not in forms_of(question))
        ):
            yield start, end


def with_copies(
    verdict: Grounding | Unjudged, reference: str, question: str | None, texts: Sequence[str]
) -> Grounding | Unjudged:
    """The verdict on a reference, with full support for each claim that one of the texts copies."""
    if isinstance(verdict, Unjudged):
        return verdict

    def settled(claim: Claim) -> Claim:
        phrase = reference[claim.start : claim.end]
        if claim.support == 1 or not (source := _best_copy(phrase, question or "", texts)):
            return claim
        sources = claim.sources if claim.label == "supported" else (source,)
        copied = replace(claim, label="supported", support=1.0, sources=sources, unsupported=())
        return replace(copied, reasoning="copied from its source")

    return Grounding(tuple(map(settled, verdict.claims)))


def commits_to(sentence: str, phrase: str, question: str) -> bool:
    """Whether the sentence has the phrase and no rival: "or Lyon", or "$5" beside "$15"."""
    if not (span := next(_copies_of(phrase, sentence, question), None)):
        return False
    copy, before, after = sentence[slice(*span)], sentence[: span[0]], sentence[span[1] :]
    if _OR.search(" ".join([*before.split()[-2:], *after.split()[:3]])):
        return False
    like_it = _DIGITS.sub(r"\\d+", re.escape(copy))
    return set(re.findall(like_it, sentence)) == {copy}


def _best_copy(phrase: str, question: str, texts: Sequence[str]) -> Source | None:
    """The copy in the text that has most of the question."""
    copies = [
        Source(index, *span)
        for index, text in enumerate(texts)
        if (span := next(_copies_of(phrase, text, question), None))
    ]
    if not copies:
        return None
    topic = [term for term in terms_of(question) if term.kind >= WORD]

    def shared(copy: Source) -> float:
        forms = forms_of(texts[copy.chunk])
        return weight_of([term for term in topic if not forms.isdisjoint(term.forms)])

    best = max(copies, key=shared)
    is_number = all(term.kind == NUMBER for term in terms_of(phrase) if term.kind >= WORD)
    return None if is_number and topic and not shared(best) else best


def _is_negated(text: str, start: int, end: int) -> bool:
    before = terms_of(_CLAUSE_END.split(text[max(0, start - _REACH) : start])[-1])
    after = terms_of(_CLAUSE_END.split(text[end : end + _REACH])[0])
    return any(term.kind == NEGATION for term in before[-_NEGATION_REACH:]) or any(
        term.kind == TRAILING_NEGATION for term in after[:_NEGATION_REACH]
    )
