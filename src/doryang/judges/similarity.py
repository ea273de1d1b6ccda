"""The embedder as the judge of how alike the answer and the reference are."""

import asyncio
from collections.abc import Collection, Mapping, Sequence

from doryang.judges import versions
from doryang.judges.prose import without_marks
from doryang.judges.protocol import Task
from doryang.judges.stand_ins import with_stand_ins
from doryang.providers import CallFailed, Embedder, TooLong
from doryang.records.cases import Case
from doryang.records.runs import EMBEDDER_JUDGE, JudgeIdentity
from doryang.records.verdicts import SIMILARITY, Rating, Unjudged, Verdict, Verdicts


class SimilarityJudge:
    """The `embedder` stays its owner's."""

    name = EMBEDDER_JUDGE
    aspects: Mapping[str, tuple[str, ...]] = {SIMILARITY: ("answer", "reference")}
    batch_size = 50
    concurrency = 1

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    def embeds(self, aspects: Collection[str]) -> bool:
        return SIMILARITY in aspects

    async def identify(self, aspects: Collection[str] | None = None) -> JudgeIdentity:
        embedder = await asyncio.to_thread(lambda: self._embedder.name)
        return JudgeIdentity(self.name, versions.EMBEDDER, embedder=embedder)

    async def judge(self, tasks: Sequence[Task]) -> list[Verdicts]:
        return await with_stand_ins(self._judge, tasks)

    async def _judge(self, tasks: Sequence[Task]) -> list[Verdicts]:
        cases = [case for case, _ in tasks]
        rated = iter(await self._rate([case for case in cases if _has_reference(case)]))
        blank = Unjudged("not_applicable", "the reference is empty")
        return [{SIMILARITY: next(rated) if _has_reference(case) else blank} for case in cases]

    async def close(self) -> None:
        """There is nothing to release."""

    async def _rate(self, cases: Sequence[Case]) -> list[Verdict]:
        texts = [
            without_marks(text or "", case)
            for case in cases
            for text in (case.answer, case.reference)
        ]
        try:
            vectors = await self._embedder.embed(texts) if texts else ()
        except CallFailed as failure:
            if isinstance(failure, TooLong) and len(cases) > 1:  # It must not fail the others.
                return [verdict for case in cases for verdict in await self._rate([case])]
            return [Unjudged("judge_failed", str(failure))] * len(cases)
        cosines = (float(a @ b) for a, b in zip(vectors[::2], vectors[1::2], strict=True))
        return [Rating(min(max(round(cosine, 6), 0.0), 1.0)) for cosine in cosines]


def _has_reference(case: Case) -> bool:
    return bool((case.reference or "").strip())
