"""The local judge's verdicts on a case."""

import asyncio
from collections.abc import Collection, Sequence
from pathlib import Path

from doryang.judges.builtin import BuiltinJudge, judge_case
from doryang.judges.builtin.correctness import TextPair
from doryang.judges.builtin.statements import read_statement
from doryang.judges.builtin.verbatim import with_copies
from doryang.judges.case_text import prose_of
from doryang.judges.local.embedder import LocalEmbedder
from doryang.judges.local.entailment import DEFAULT_MODEL, Entailment
from doryang.judges.local.grounding import Grounder
from doryang.judges.local.relevance import judge_chunks, judge_relevancy
from doryang.judges.local.weights import Weights
from doryang.judges.none_answers import verdicts_on_none
from doryang.judges.protocol import Task
from doryang.judges.registry import JUDGE_KINDS
from doryang.judges.stand_ins import with_stand_ins
from doryang.providers import CallFailed, Embedder
from doryang.records.cases import Case, Chunk
from doryang.records.runs import JudgeIdentity
from doryang.records.verdicts import (
    ABSTENTION,
    ANSWER_SUPPORT,
    CHUNK_USEFULNESS,
    GROUNDED,
    REFERENCE_SUPPORT,
    RELEVANCY,
    Grounding,
    Unjudged,
    Verdict,
    Verdicts,
)


class LocalJudge:
    """Each model is loaded when a verdict first needs it. An `embedder` stays its owner's."""

    aspects = BuiltinJudge.aspects
    batch_size = 4
    concurrency = 1

    def __init__(self, name: str, model: str | None, embedder: Embedder | None, root: Path) -> None:
        self.name = name
        self._weights = Weights(model or DEFAULT_MODEL, root)
        self._entailment = Entailment(self._weights)
        self._embedder = embedder or LocalEmbedder(None, root)
        self._owns_embedder = embedder is None
        self._grounder = Grounder(self._entailment, self._embedder)

    def embeds(self, aspects: Collection[str]) -> bool:
        return any(aspect != ABSTENTION for aspect in aspects)

    async def identify(self, aspects: Collection[str] | None = None) -> JudgeIdentity:
        embeds = aspects is None or self.embeds(aspects)
        return JudgeIdentity(
            self.name,
            JUDGE_KINDS["local"].version,
            model=self._weights.model,
            served=await asyncio.to_thread(lambda: self._weights.version),
            embedder=await asyncio.to_thread(lambda: self._embedder.name) if embeds else None,
        )

    async def judge(self, tasks: Sequence[Task]) -> list[Verdicts]:
        return await with_stand_ins(self._judge, tasks)

    async def _judge(self, tasks: Sequence[Task]) -> list[Verdicts]:
        # Texts never share a batch: its shape moves the model's last digits, and a verdict
        # may depend neither on other cases nor on the other aspects.
        return [
            {aspect: await self._verdict(case, aspect) for aspect in sorted(aspects)}
            for case, aspects in tasks
        ]

    async def close(self) -> None:
        self._entailment.close()
        if self._owns_embedder:
            await self._embedder.close()

    async def _held(self, pair: TextPair, question: str | None) -> Grounding | Unjudged:
        if settled := pair.settled():
            return settled
        other = [Chunk(text=pair.other.text)]
        found = await self._grounder.ground(pair.reading.text, question, other, pair.role)
        return pair.completed(found, read_statement(question or ""))

    async def _verdict(self, case: Case, aspect: str) -> Verdict:
        if settled := verdicts_on_none(case).get(aspect):
            return settled
        ground, chunks = self._grounder.ground, case.contexts or ()
        try:
            if aspect == ANSWER_SUPPORT:
                return await ground(prose_of(case), case.question, chunks, "answer")
            if aspect == REFERENCE_SUPPORT:
                reference, texts = case.reference or "", [chunk.text for chunk in chunks]
                found = await ground(reference, case.question, chunks, "reference")
                return with_copies(found, reference, case.question, texts)
            if aspect in GROUNDED:
                return await self._held(TextPair(case, aspect), case.question)
            if aspect == CHUNK_USEFULNESS:
                return await judge_chunks(case, self._grounder)
            if aspect == RELEVANCY:
                return await judge_relevancy(case, self._embedder)
        except CallFailed as failure:
            return Unjudged("judge_failed", str(failure))
        if aspect == ABSTENTION:
            return judge_case(case, [aspect])[aspect]
        raise ValueError(f"the local judge has no aspect {aspect!r}")
