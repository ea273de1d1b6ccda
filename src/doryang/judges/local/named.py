"""`local:NAME`: any NLI model as it comes, through PyTorch, with an embedder for relevancy.

It reads each statement alone, after its likeliest passages. For text in Latin letters the built-in
judge's support is mixed in. A chunk is useful by its wording or, across languages, if it supports a
statement of the reference. It marks no words, and takes every statement for a claim.
"""

import asyncio
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from doryang.judges.builtin.grounding import support_of
from doryang.judges.builtin.judge import ASPECTS, CaseJudge, judge_case
from doryang.judges.builtin.reasons import TOO_SHORT
from doryang.judges.builtin.sources import Sources
from doryang.judges.builtin.statements import Reading, Statement
from doryang.judges.case_text import question_readings
from doryang.judges.local.embedder import LocalEmbedder
from doryang.judges.local.entailment import Entailment
from doryang.judges.local.grounding import BY_SUPPORT, JudgedText, StatementScores, ground
from doryang.judges.local.passages import Passages
from doryang.judges.local.weights import Weights
from doryang.judges.protocol import Task
from doryang.judges.registry import JUDGE_KINDS
from doryang.providers import CallFailed, Embedder
from doryang.records.cases import Case
from doryang.records.runs import JudgeIdentity
from doryang.records.verdicts import (
    RELEVANCY,
    ChunkVerdict,
    Grounding,
    Rating,
    Unjudged,
    Usefulness,
    Verdicts,
)
from doryang.text import foreign_language, in_one_spelling, weight_of

_PREMISE_BYTES = (300, 700)
"""More text distracts such a model, so it gets the larger premise only if the first fails."""
_CERTAIN = 0.9
_LEXICAL_SHARE_A_WORD = 0.05
"""The model does worse as statements grow longer, so their wording counts for more."""
_MOST_LEXICAL_SHARE = 0.45
"""Below a half, so that wording cannot overrule a model that is certain."""


class NamedJudge:
    """Each model is loaded when a verdict first needs it. An `embedder` stays its owner's."""

    aspects = ASPECTS
    batch_size = 4
    concurrency = 1

    def __init__(self, name: str, model: str, embedder: Embedder | None, root: Path) -> None:
        self.name = name
        self._weights = Weights(model, root)
        self._entailment = Entailment(self._weights)
        self._embedder = embedder or LocalEmbedder(None, root)
        self._owns_embedder = embedder is None

    def embeds(self, aspects: Collection[str]) -> bool:
        return RELEVANCY in aspects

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
        model, loop = _Model(self._entailment), asyncio.get_running_loop()
        judge = partial(_CaseJudge, model=model, embedder=self._embedder, loop=loop)
        return [await asyncio.to_thread(judge_case, *task, judge) for task in tasks]

    async def close(self) -> None:
        self._entailment.close()
        if self._owns_embedder:
            await self._embedder.close()


class _Model:
    def __init__(self, entailment: Entailment) -> None:
        self._entailment = entailment

    def size(self, text: str) -> int:
        """Bytes track tokens across scripts better than characters do."""
        return len(text.encode(errors="replace"))

    def check(
        self,
        text: JudgedText,
        wanted: Collection[int],
        passages: Passages,
        among: Sequence[int] | None,
    ) -> dict[int, StatementScores]:
        return {at: self._check(text, at, passages, among) for at in wanted}

    def _check(
        self, text: JudgedText, at: int, passages: Passages, among: Sequence[int] | None
    ) -> StatementScores:
        statement, question = text.statements[at], text.question if text.is_short else ""
        hypothesis = f"{question} {statement.text}".strip()
        tried: dict[tuple[int, ...], StatementScores] = {}
        for room in _PREMISE_BYTES:
            for places in map(tuple, passages.evidence([statement], question, room, among)):
                if places not in tried:
                    premise = " ".join(passages.texts[place] for place in places)
                    support, against = self._entailment.infer(*in_one_spelling(premise, hypothesis))
                    tried[places] = StatementScores(support, against, [*places])
            if (best := max(tried.values(), key=BY_SUPPORT)).support >= _CERTAIN:
                break
        if foreign_language(statement.text, [passages.texts[place] for place in best.places]):
            return best
        gain = _lexical_share(statement) * (support_of(text.matches[at]) - best.support)
        closest = passages.choose([statement], 0, best.places)
        return best._replace(support=best.support + gain, places=closest, near=best.places)


class _CaseJudge(CaseJudge):
    def __init__(
        self, case: Case, model: _Model, embedder: Embedder, loop: asyncio.AbstractEventLoop
    ) -> None:
        super().__init__(case)
        self._model, self._embedder, self._loop = model, embedder, loop

    def ground(self, reading: Reading, sources: Sources, role: str) -> Grounding | Unjudged:
        try:
            return ground(reading, self.question.text, sources, role, self._model)
        except CallFailed as failure:
            return Unjudged("judge_failed", str(failure))

    def relevancy(self) -> Rating | Unjudged:
        """The cosine of the question with what the answer states."""
        if self.answer.refuses or not (self.answer.statements and self.question.content):
            return super().relevancy()
        if self.answer.is_short:
            return TOO_SHORT
        stated = " ".join(statement.text for statement in self.answer.statements)
        embedding = self._embedder.embed([*question_readings(self.case), stated])
        try:
            *readings, answered = asyncio.run_coroutine_threadsafe(embedding, self._loop).result()
        except CallFailed as failure:
            return Unjudged("judge_failed", str(failure))
        cosine = max(float(asked @ answered) for asked in readings)
        return Rating(
            round(min(1.0, max(0.0, cosine)), 4), f"cosine {cosine:.2f} with the question"
        )

    def usefulness(self) -> Usefulness | Unjudged:
        by_wording = CaseJudge(self.case).usefulness()
        if isinstance(by_wording, Usefulness):
            return by_wording
        verdicts = []
        for chunk in range(len(self.sources.chunks)):
            found = self.ground(self.reference, self.sources.alone(chunk), "reference")
            if isinstance(found, Unjudged):
                return found
            count = sum(claim.label == "supported" for claim in found.claims)
            reasoning = f"supports {count} of the reference's {len(found.claims)} statements"
            verdicts.append(ChunkVerdict(count > 0, reasoning))
        return Usefulness(tuple(verdicts))


def _lexical_share(statement: Statement) -> float:
    """Nothing outside the Latin script: on Korean, the model measured better by itself."""
    latin = weight_of([term for term in statement.content if term.text.isascii()])
    if latin < statement.weight / 2:
        return 0.0
    return min(_MOST_LEXICAL_SHARE, _LEXICAL_SHARE_A_WORD * statement.weight)
