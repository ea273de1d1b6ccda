"""How far the chunks support each statement of a text, from 0 to 1.

1. A sentence copied from a chunk has support 1, without the model.
2. The model reads the other statements after the passages that have most of their words.
3. A statement that it takes for small talk is left out, unless it gives a quantity or an address.
4. Rules overrule it on what it is poor at: a changed unit, scale or currency, a value from the
   wrong cell of a table, and a phone number or the like that is in no chunk.
5. Supported claims are tried on each other chunk that resembles them, to find all their sources.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from math import exp
from operator import attrgetter
from statistics import fmean
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from doryang.judges.builtin.amounts import changed_quantity
from doryang.judges.builtin.features import SourceMatch
from doryang.judges.builtin.grounding import (
    INVENTED,
    SUPPORTED,
    WRONG_CELL,
    claim_weight,
    compare_all,
    support_of,
)
from doryang.judges.builtin.reasons import declines, no_statement
from doryang.judges.builtin.sources import Sources
from doryang.judges.builtin.statements import Reading, Statement
from doryang.judges.local.marks import marked_words
from doryang.judges.local.passages import Passages
from doryang.records.verdicts import Claim, Grounding, Source, Unjudged
from doryang.text import Span, is_identifier, terms_of

_NO_CLAIM = 0.5
_SURELY_NO_CLAIM = 0.9
"""The model must be this sure to leave out a whole text, or any part of a reference."""
_MOST_FURTHER_CHUNKS = 8
_WORST = 0.25
"""The share of an answer's weight that goes to its worst claim, so that length cannot hide it."""


class JudgedText(NamedTuple):
    """An answer or a reference, with the statements to judge and their closest wordings."""

    text: str
    question: str
    statements: list[Statement]
    matches: list[SourceMatch]
    is_short: bool


class StatementScores(NamedTuple):
    """What a model makes of one statement. Each number is a probability."""

    support: float
    contradiction: float
    """If it is unsupported, the chance that the chunks contradict it."""
    places: list[int]
    """The passages that it rests on, best first."""
    near: Sequence[int] = ()
    """Other passages that may support it."""
    no_claim: float = 0.0
    wrong_words: Sequence[tuple[Span, float]] = ()


BY_SUPPORT = attrgetter("support")


class Model(Protocol):
    def size(self, text: str) -> int:
        """In tokens."""

    def check(
        self,
        text: JudgedText,
        wanted: Collection[int],
        passages: Passages,
        among: Sequence[int] | None,
    ) -> dict[int, StatementScores]:
        """For each statement that is `wanted`, on all the passages or those `among` them."""


def probability(logit: float) -> float:
    return 1 / (1 + exp(-max(logit, -50)))


def ground(
    reading: Reading, question: str, sources: Sources, role: str, model: Model
) -> Grounding | Unjudged:
    """`role` is what to call the text in a reason: "answer" or "reference"."""
    if reading.refuses:
        return declines(role)
    statements = reading.statements
    matches = compare_all(statements, sources)
    text = JudgedText(reading.text, question, statements, matches, reading.is_short)
    passages = Passages(sources, model.size)
    wanted = [at for at, match in enumerate(matches) if not match.copied and passages.texts]
    findings = model.check(text, wanted, passages, None) if wanted else {}

    talk = [
        findings[at].no_claim if at in findings and not _has_hard_fact(statement) else 0.0
        for at, statement in enumerate(statements)
    ]
    if all(each >= _SURELY_NO_CLAIM for each in talk):
        return no_statement(role)
    bar = _NO_CLAIM if role == "answer" else _SURELY_NO_CLAIM
    kept = [at for at, each in enumerate(talk) if each < bar] or range(len(statements))
    claims = {at: _claim(text, at, findings.get(at), sources, passages) for at in kept}
    for at, further in _further_sources(text, claims, findings, sources, passages, model).items():
        claims[at] = replace(claims[at], sources=(*claims[at].sources, *further))
    if role == "answer":
        worst = min(claims, key=lambda at: claims[at].support)
        extra = sum(claim.weight for claim in claims.values()) * _WORST / (1 - _WORST)
        claims[worst] = replace(claims[worst], weight=round(claims[worst].weight + extra, 2))
    return Grounding(tuple(claims.values()))


def _has_hard_fact(statement: Statement) -> bool:
    return any(
        is_identifier(term) or (term.quantity and term.quantity.certain)
        for term in statement.content
    )


def _claim(
    text: JudgedText, at: int, finding: StatementScores | None, sources: Sources, passages: Passages
) -> Claim:
    statement, match = text.statements[at], text.matches[at]
    marks: tuple[Span, ...] = ()
    share = 0.0
    if finding is None:
        support, conflict = float(match.copied), False
        found = list(map(sources.source, match.evidence))
        evidence = [term for place in match.evidence for term in sources.terms(place)]
        reason = "copied from its source" if match.copied else ""
    else:
        support, conflict = finding.support, finding.contradiction > 0.5
        found = [passages.sources[place] for place in finding.places]
        evidence = [term for place in finding.places for term in terms_of(passages.texts[place])]
        reason = ""
    misstated = changed_quantity(statement.terms, evidence, sources.forms)
    unknown = [term.text for term in match.missing if is_identifier(term)]
    if match.wrong_cell or misstated:
        support, conflict = min(support, INVENTED), True
        reason = WRONG_CELL if match.wrong_cell else misstated
    elif unknown:
        support = min(support, INVENTED)
        reason = f"{_nowhere(sources)}: {', '.join(unknown)}"
    elif finding and finding.wrong_words and support < SUPPORTED:
        right = fmean(1 - wrong for _, wrong in finding.wrong_words)
        share = support + (1 - support) * (1 - finding.contradiction) ** 2 * right
    if support < SUPPORTED:
        found_at = (
            (text.text.find(word, statement.start, statement.end), word) for word in unknown
        )
        certain = [((start, start + len(word)), 1.0) for start, word in found_at if start >= 0]
        marks = marked_words(text.text, [*certain, *(finding.wrong_words if finding else ())])
    return Claim(
        statement.start,
        statement.end,
        "supported" if support >= SUPPORTED else "contradicted" if conflict else "not_found",
        round(support, 4),
        tuple(dict.fromkeys(found)),
        reason,
        statement.rewording,
        weight=round(claim_weight(statement.weight, support), 2),
        unsupported=marks,
        partial=round(share, 4),
    )


def _nowhere(sources: Sources) -> str:
    return f"not in the {sources.role}" if sources.role else "in no chunk"


def _further_sources(
    text: JudgedText,
    claims: dict[int, Claim],
    findings: dict[int, StatementScores],
    sources: Sources,
    passages: Passages,
    model: Model,
) -> dict[int, list[Source]]:
    """For each supported claim, passages of other chunks that would support it by themselves."""
    further: dict[int, list[Source]] = defaultdict(list)
    to_try: dict[int, list[int]] = defaultdict(list)
    for at, claim in claims.items():
        if claim.label != "supported":
            continue
        known = {source.chunk for source in claim.sources}
        near = {passages.sources[p].chunk for p in findings[at].near} if at in findings else set()
        likely = sorted(near.union(sources.chunks_like(text.statements[at], known)) - known)
        own = {sources.chunks[each.chunk][each.start : each.end] for each in claim.sources}
        for chunk in likely[:_MOST_FURTHER_CHUNKS]:
            spans = sorted((start := sources.chunks[chunk].find(s), start + len(s)) for s in own)
            if spans[0][0] >= 0:  # Chunks often overlap, and then the model need not read again.
                further[at] += [Source(chunk, *span) for span in spans]
            else:
                to_try[chunk].append(at)
    for chunk, positions in sorted(to_try.items()):
        alone, statements = sources.alone(chunk), [text.statements[at] for at in positions]
        part = text._replace(statements=statements, matches=compare_all(statements, alone))
        # A copy of one chunk is held to the others by its wording, and so never needs the model.
        wanted = [
            n for n, at in enumerate(positions) if at in findings and not part.matches[n].copied
        ]
        read = model.check(part, wanted, passages, passages.of_chunk(chunk)) if wanted else {}
        for number, at in enumerate(positions):
            tried, match = (
                _claim(part, number, read.get(number), alone, passages),
                part.matches[number],
            )
            by_wording = number not in read and tried.label != "contradicted"
            if (support_of(match) if by_wording else tried.support) >= SUPPORTED:
                further[at] += [replace(source, chunk=chunk) for source in tried.sources]
    return further
