"""Answer and score suspect cases again, on the new version and the old."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack

from doryang.experiments import ScoreMatrix
from doryang.records.cases import Case
from doryang.runs import Application, Evaluation, fill_empty_rankings, fill_omitted, for_each
from doryang.stats import Indices


class LiveReruns:
    """`cases` are the candidate's answered cases, in the order of `healthy`.

    The old version is only started once it is needed, and stays up until `started` is closed.
    """

    def __init__(
        self,
        evaluation: Evaluation,
        healthy: ScoreMatrix,
        cases: Sequence[Case],
        new: Application,
        old: AbstractAsyncContextManager[Application] | None,
        started: AsyncExitStack,
    ) -> None:
        self._evaluation = evaluation
        self._healthy = healthy
        self._cases = cases
        self._new = new
        self._start_old = old
        self._old: Application | None = None
        self._started = started

    @property
    def has_baseline(self) -> bool:
        return self._start_old is not None

    async def candidate(self, positions: Indices) -> ScoreMatrix:
        [matrix] = await self._rerun([self._new], positions, 1)
        return matrix

    async def both(self, positions: Indices, repeats: int) -> tuple[ScoreMatrix, ScoreMatrix]:
        if self._old is None and self._start_old is not None:
            self._old = await self._started.enter_async_context(self._start_old)
        if self._old is None:
            raise RuntimeError("there is no old version to run")
        old, new = await self._rerun([self._old, self._new], positions, repeats)
        return old, new

    async def _rerun(
        self, versions: Sequence[Application], positions: Indices, repeats: int
    ) -> list[ScoreMatrix]:
        asked = [self._cases[position] for position in positions.tolist()]
        # Versions take turns on each case, so that whatever changes over time touches both alike.
        calls = [(version, case) for _ in range(repeats) for case in asked for version in versions]
        answers: dict[int, Case] = {}

        async def answer(number: int) -> None:
            version, case = calls[number]
            answers[number] = await version.answer(case)
            self._evaluation.progress("Confirming", len(answers), len(calls))

        await for_each(range(len(calls)), answer, self._new.concurrency)
        fresh = [answers[number] for number in range(len(calls))]
        filled = fill_empty_rankings(fill_omitted([*fresh, *self._cases]))[: len(fresh)]
        scores = await self._evaluation.scores_of(filled)
        healthy, step = self._healthy.take(positions), len(versions)
        size = len(asked) * step
        return [
            healthy.with_scores(
                [
                    {
                        name: column[start + turn : start + size : step]
                        for name, column in scores.items()
                    }
                    for start in range(0, len(calls), size)
                ]
            ).with_completion(healthy)
            for turn in range(step)
        ]
