"""Whether the corpus bears a question out.

The model says which chunks answer the question; the judges, which support the reference.
"""

import asyncio
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property, partial

from msgspec.structs import replace

from doryang.datasets.generating.corpus import Corpus
from doryang.datasets.generating.prompts import READING
from doryang.datasets.generating.records import MULTI, SINGLE, UNANSWERABLE
from doryang.datasets.generating.writing import Draft
from doryang.judges import (
    Asker,
    Judge,
    ModelJudge,
    both,
    checked_verdicts,
    numbered,
    numbered_sections,
    one_of,
    outcome,
    record,
)
from doryang.providers import CallFailed, TooLong
from doryang.records.cases import Case, Chunk
from doryang.records.verdicts import REFERENCE_SUPPORT, Grounding, Unjudged

_YES_OR_NO = one_of(("yes", "no"))
_EXTENT = one_of(("none", "part", "whole"))
_TOKENS_A_KEY = 10


@dataclass(frozen=True)
class _Reading:
    extents: dict[int, str]
    stands_alone: bool
    reference_fits: bool


@dataclass(frozen=True)
class Checker:
    asker: Asker
    judges: Sequence[Judge]
    corpus: Corpus

    async def check(self, draft: Draft) -> Draft | str:
        """The draft with all its gold chunks, or the reason to reject it."""
        if draft.kind != UNANSWERABLE and min(await self._support(draft, draft.gold)) < 1:
            return "unsupported"
        if draft.kind == MULTI:
            for at in draft.gold:
                if max(await self._support(draft, [at])) == 1:
                    return "one_chunk_suffices"
        reading = await self._read(draft, await self._candidates(draft))
        answering = {at: extent for at, extent in reading.extents.items() if extent != "none"}
        if not reading.stands_alone:
            return "not_standalone"
        if draft.kind == UNANSWERABLE:
            return "answerable" if answering else replace(draft, gold=())
        if draft.kind == MULTI and "whole" in answering.values():
            return "one_chunk_suffices"
        needed = "whole" if draft.kind == SINGLE else "part"
        if not reading.reference_fits or any(answering.get(at) != needed for at in draft.gold):
            return "not_answered"
        gold = list(draft.gold)
        for at in (at for at in answering if answering[at] == needed and at not in draft.gold):
            share = min(await self._support(draft, [at]))
            if draft.kind == SINGLE and share < 1:
                return "ambiguous"
            if share:
                gold.append(at)
        return replace(draft, gold=tuple(gold))

    async def estimate(self, draft: Draft) -> None:
        """In a dry run, put the calls that a sound draft needs on the meter."""
        await outcome(self._read(draft, await self._candidates(draft)))
        if draft.kind != UNANSWERABLE:
            for chunks in {draft.gold, *((at,) for at in draft.gold)}:
                await outcome(self._support(draft, chunks))

    @cached_property
    def _turns(self) -> dict[str, asyncio.Semaphore]:
        """A language model queues its own requests."""
        others = (judge for judge in self.judges if not isinstance(judge, ModelJudge))
        return {judge.name: asyncio.Semaphore(judge.concurrency) for judge in others}

    async def _candidates(self, draft: Draft) -> list[int]:
        """In the corpus's order, which does not tell the model which are gold."""
        nearest = await self.corpus.nearest(f"{draft.question} {draft.reference or ''}")
        return sorted({*draft.gold, *nearest})

    async def _support(self, draft: Draft, chunks: Sequence[int]) -> list[float]:
        """For each judge, the share of the reference's claims that these chunks support."""
        contexts = tuple(map(Chunk, self.corpus.texts(chunks)))
        case = Case(
            id="draft",
            question=draft.question,
            reference=draft.reference,
            answer=draft.reference,
            contexts=contexts,
        )
        task = case, frozenset({REFERENCE_SUPPORT})
        shares = []
        for judge in self.judges:
            async with self._turns.get(judge.name, nullcontext()):
                verdict = (await checked_verdicts(judge, [task]))[0][REFERENCE_SUPPORT]
            if isinstance(verdict, Unjudged) and verdict.status == "judge_failed":
                raise CallFailed(verdict.reason)
            claims = verdict.claims if isinstance(verdict, Grounding) else ()
            shares.append(sum(c.label == "supported" for c in claims) / max(len(claims), 1))
        return shares

    async def _read(self, draft: Draft, chunks: Sequence[int]) -> _Reading:
        keys = numbered("chunk", len(chunks))
        sections = numbered_sections("chunk", self.corpus.texts(chunks))
        sections.append(("question", draft.question))
        fields = dict.fromkeys(keys, _EXTENT) | {"stands_alone": _YES_OR_NO}
        if draft.reference:
            sections.append(("reference", draft.reference))
            fields["reference_fits"] = _YES_OR_NO
        try:
            reply = await self.asker.ask(
                READING, sections, record(**fields), _TOKENS_A_KEY * len(fields)
            )
        except TooLong as cause:
            if not (middle := len(chunks) // 2):
                raise
            halves = chunks[:middle], chunks[middle:]
            first, second = await both(cause, partial(self._read, draft), halves)
            return _Reading(
                first.extents | second.extents,
                first.stands_alone and second.stands_alone,
                first.reference_fits and second.reference_fits,
            )
        return _Reading(
            {at: reply[key] for at, key in zip(chunks, keys, strict=True)},
            reply["stands_alone"] == "yes",
            reply.get("reference_fits") == "yes",
        )
