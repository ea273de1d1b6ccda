"""The embedder as the judge of `semantic_similarity`, and wrappers that delay opening it."""

import asyncio
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from doryang.judges.case_text import without_marks
from doryang.judges.protocol import Judge, Task
from doryang.judges.registry import JUDGE_KINDS
from doryang.judges.stand_ins import with_stand_ins
from doryang.providers import DRY_RUN, CallFailed, Embedder, TooLong
from doryang.records.cases import Case
from doryang.records.runs import EMBEDDER_JUDGE, JudgeIdentity
from doryang.records.verdicts import SIMILARITY, Rating, Unjudged, Verdict, Verdicts


class SimilarityJudge(Judge):
    """Rates the cosine of the answer and the reference. It does not close the `embedder`."""

    name = EMBEDDER_JUDGE
    aspects: Mapping[str, tuple[str, ...]] = {SIMILARITY: ("answer", "reference")}
    batch_size = 50

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    def embeds(self, aspects: Collection[str]) -> bool:
        return SIMILARITY in aspects

    async def identify(self, aspects: Collection[str] | None = None) -> JudgeIdentity:
        embedder = await asyncio.to_thread(lambda: self._embedder.name)
        return JudgeIdentity(self.name, JUDGE_KINDS[self.name].version, embedder=embedder)

    async def judge(self, tasks: Sequence[Task]) -> list[Verdicts]:
        return await with_stand_ins(self._judge, tasks)

    async def _judge(self, tasks: Sequence[Task]) -> list[Verdicts]:
        cases = [case for case, _ in tasks]
        rated = iter(await self._rate([case for case in cases if _has_reference(case)]))
        blank = Unjudged("not_applicable", "the reference is empty")
        return [{SIMILARITY: next(rated) if _has_reference(case) else blank} for case in cases]

    async def _rate(self, cases: Sequence[Case]) -> list[Verdict]:
        texts = [
            without_marks(text or "", case)
            for case in cases
            for text in (case.answer, case.reference)
        ]
        try:
            vectors = await self._embedder.embed(texts) if texts else ()
        except CallFailed as failure:
            if isinstance(failure, TooLong) and len(cases) > 1:  # Find the case that is too long.
                return [verdict for case in cases for verdict in await self._rate([case])]
            return [Unjudged("judge_failed", str(failure))] * len(cases)
        cosines = (float(a @ b) for a, b in zip(vectors[::2], vectors[1::2], strict=True))
        return [Rating(min(max(round(cosine, 6), 0.0), 1.0)) for cosine in cosines]


def _has_reference(case: Case) -> bool:
    return bool((case.reference or "").strip())


if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from doryang.providers import Embedder


class DeferredEmbedder:
    """Opened at its first use, so one that no metric uses needs no key, price or extra."""

    def __init__(self, opener: Callable[[], "Embedder"]) -> None:
        self._opener = opener
        self._opened: Embedder | None = None

    def open(self) -> "Embedder":
        self._opened = self._opened or self._opener()
        return self._opened

    @property
    def name(self) -> str:
        return self.open().name

    @property
    def served(self) -> str | None:
        return self._opened.served if self._opened else None

    def hold_to(self, served: str) -> None:
        self.open().hold_to(served)

    async def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        return await self.open().embed(texts)

    async def close(self) -> None:
        if self._opened:
            await self._opened.close()


class UnloadedEmbedder:
    """A local embedder on a dry run: it costs nothing, so it is neither downloaded nor run."""

    name = "local"
    served = None

    def hold_to(self, served: str) -> None:
        """It makes no vectors."""

    async def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        raise CallFailed(DRY_RUN)

    async def close(self) -> None:
        """There is nothing to release."""
