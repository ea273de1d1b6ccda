"""How far the chunks support each statement of a text, from 0 to 1.

1. A sentence copied from a chunk has support 1, without the model.
2. Up to three source sentences are chosen by their words. Where they hold less than half of the
   statement's content, the embedder chooses by meaning.
3. A statement that changes a unit, scale or currency of those is contradicted, without the model.
4. The model reads those and, unless it is 90% sure, the same with their neighbours. The higher
   probability of entailment counts. An answer of a few words is read after its question, and
   equal quantities are given one spelling.
5. For text in Latin letters, the built-in judge's support is mixed in, and more of it for longer
   statements. It is left out across languages.

A statement weighs as much as its content.
"""

import asyncio
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from doryang.judges.builtin.grounding import INVENTED, WRONG_CELL, ground
from doryang.judges.builtin.reasons import declines, no_statement
from doryang.judges.builtin.sources import Sources
from doryang.judges.builtin.statements import Reading, Statement, read_statement, read_statements
from doryang.judges.local.entailment import Entailment, Inference
from doryang.judges.local.passages import Passages
from doryang.providers import Embedder
from doryang.records.cases import Chunk
from doryang.records.verdicts import Claim, Grounding, Unjudged
from doryang.text import foreign_language, in_one_spelling, weight_of

_SUPPORTED = 0.5
_FOUND_BY_WORDS = 0.5
"""Where the closest sentences have less of a statement's content, the embedder searches too."""
_CERTAIN = 0.9
_LEXICAL_SHARE_A_WORD = 0.05
"""The model does worse as statements grow longer, so their wording counts for more."""
_MOST_LEXICAL_SHARE = 0.45
"""Below a half, so that wording cannot overrule a model that is certain."""


class _Finding(NamedTuple):
    """What is known of a statement before the model reads it."""

    statement: Statement
    hypothesis: str
    places: list[int]
    lexical: Claim | None
    """The built-in judge's verdict, unless the statement is in another language."""
    copied: bool
    misstated: str = ""
    """Why a quantity in it is clearly wrong."""


class Grounder:
    def __init__(self, entailment: Entailment, embedder: Embedder) -> None:
        self._entailment = entailment
        self._embedder = embedder

    async def ground(
        self, text: str, question: str | None, chunks: Sequence[Chunk], role: str
    ) -> Grounding | Unjudged:
        """`role` is what to call the text in a reason: "answer" or "reference"."""
        passages = await asyncio.to_thread(Passages, chunks)
        reading = read_statements(text, set(passages.texts).__contains__, passages.forms)
        if reading.refuses:
            return declines(role)
        if not reading.statements:
            return no_statement(role)

        findings = await asyncio.to_thread(_find_by_words, reading, question, chunks, passages)
        findings = await self._find_by_meaning(findings, passages)
        findings = [
            found._replace(misstated=passages.changed_quantity(found.statement, found.places))
            for found in findings
        ]
        inferences = await self._infer(findings, passages)
        claims = [_claim(found, inferences.get(i), passages) for i, found in enumerate(findings)]
        return Grounding(tuple(await self._with_every_source(claims, findings, passages)))

    async def _with_every_source(
        self, claims: list[Claim], findings: list[_Finding], passages: Passages
    ) -> list[Claim]:
        """Tries each supported claim on every likely chunk alone. Those that pass are its sources.

        Where none passes, it takes the passages together, and they stay.
        """
        single_chunks: list[tuple[int, _Finding]] = []
        passed: dict[int, list[int]] = {}
        for index, (claim, found) in enumerate(zip(claims, findings, strict=True)):
            if claim.label != "supported":
                continue
            groups = passages.by_chunk(found.places + passages.alike(found.statement, found.places))
            if len(passages.by_chunk(found.places)) == 1:
                passed[index] = groups.pop(0)
            for places in groups:
                copied = passages.joined(places) == found.statement.text
                if not passages.changed_quantity(found.statement, places):
                    single_chunks.append((index, found._replace(places=places, copied=copied)))
        inferences = (
            await self._infer([single for _, single in single_chunks], passages)
            if single_chunks
            else {}
        )
        for at, (index, single) in enumerate(single_chunks):
            if single.copied or inferences[at].entailment >= _SUPPORTED:
                passed.setdefault(index, []).extend(single.places)
        return [
            replace(claim, sources=tuple(passages.sources[place] for place in passed[index]))
            if index in passed
            else claim
            for index, claim in enumerate(claims)
        ]

    async def _infer(self, findings: list[_Finding], passages: Passages) -> dict[int, Inference]:
        """The sources alone, as more text distracts the model; failing that, with neighbours."""
        pairs = {
            index: (passages.joined(found.places), found.hypothesis)
            for index, found in enumerate(findings)
            if found.places and not found.copied and not found.misstated
        }
        best = dict(zip(pairs, await self._read(pairs.values()), strict=True))
        wider = {
            index: (premise, hypothesis)
            for index, (narrow, hypothesis) in pairs.items()
            if best[index].entailment < _CERTAIN
            and (premise := passages.with_neighbours(findings[index].places)) != narrow
        }
        for index, found in zip(wider, await self._read(wider.values()), strict=True):
            best[index] = max(best[index], found)
        return best

    async def _read(self, pairs: Iterable[tuple[str, str]]) -> Sequence[Inference]:
        return await self._entailment.infer([in_one_spelling(*pair) for pair in pairs])

    async def _find_by_meaning(
        self, findings: list[_Finding], passages: Passages
    ) -> list[_Finding]:
        lost = {
            index: found
            for index, found in enumerate(findings)
            if not found.copied and passages.share(found.statement, found.places) < _FOUND_BY_WORDS
        }
        closest = await passages.closest([f.hypothesis for f in lost.values()], self._embedder)
        findings = list(findings)
        for (index, found), places in zip(lost.items(), closest, strict=True):
            texts = [passages.texts[place] for place in places[:1]]
            findings[index] = found._replace(
                places=list(dict.fromkeys(places + found.places[:1])),
                lexical=None if foreign_language(found.statement.text, texts) else found.lexical,
            )
        return findings


def _find_by_words(
    reading: Reading, question: str | None, chunks: Sequence[Chunk], passages: Passages
) -> list[_Finding]:
    verdict = ground(reading, read_statement(question or ""), Sources(chunks), "answer")
    claims = {c.start: c for c in verdict.claims} if isinstance(verdict, Grounding) else {}
    findings = []
    for statement in reading.statements:
        lexical = claims.get(statement.start)
        places = passages.within(lexical.sources, statement) if lexical else []
        copied = lexical is not None and lexical.support == 1
        lead = f"{question} " if question and reading.is_short else ""
        findings.append(_Finding(statement, lead + statement.text, places, lexical, copied))
    return findings


def _lexical_share(statement: Statement) -> float:
    """Nothing outside the Latin script: on Korean, the model measured better by itself."""
    latin = weight_of([term for term in statement.content if term.text.isascii()])
    if latin < statement.weight / 2:
        return 0.0
    return min(_MOST_LEXICAL_SHARE, _LEXICAL_SHARE_A_WORD * statement.weight)


def _claim(found: _Finding, inference: Inference | None, passages: Passages) -> Claim:
    if found.copied and found.lexical:
        return found.lexical
    support, against = inference or (0.0, 0.0)
    reasons = [f"entailment {support:.0%}, contradiction {against:.0%}"] if inference else []
    if found.misstated:
        against, reasons = 1.0, [found.misstated]
    elif found.lexical:
        support += _lexical_share(found.statement) * (found.lexical.support - support)
        reasons += [f"wording {found.lexical.support:.0%}", found.lexical.reasoning]
    if passages.lack_an_identifier(found.statement):  # The model overlooks a changed digit.
        support = min(support, INVENTED)
    if found.lexical and WRONG_CELL in found.lexical.reasoning:  # It is poor at tables too.
        support, against = min(support, INVENTED), 1.0
    return Claim(
        found.statement.start,
        found.statement.end,
        "supported" if support >= _SUPPORTED else "contradicted" if against > 0.5 else "not_found",
        round(support, 4),
        tuple(passages.sources[place] for place in found.places),
        "; ".join(filter(None, reasons)),
        found.statement.rewording,
        weight=round(found.statement.weight, 2),
    )
