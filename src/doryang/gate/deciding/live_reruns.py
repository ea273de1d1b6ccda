"""Answer and score cases again, on the new version and the old."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass, field

from doryang.experiments import ScoreMatrix
from doryang.records.cases import Case
from doryang.runs import Application, Evaluation, fill_empty_rankings, fill_omitted, for_each
from doryang.stats import Indices


@dataclass
class OldVersion:
    """It is started when it is first needed, and stays up until `started` is closed."""

    commit: str | None
    """`None` for `[gate.baseline_app]`."""
    start: AbstractAsyncContextManager[Application]
    started: AsyncExitStack
    answers: dict[str, Case] = field(default_factory=dict)
    """Its latest answer to each case that it was asked."""
    _application: Application | None = None

    @property
    def name(self) -> str:
        return self.commit or "[gate.baseline_app]"

    async def ask(self, cases: Sequence[Case]) -> None:
        application = await self.application()

        async def answer(case: Case) -> None:
            self.answers[case.id] = await application.answer(case)

        await for_each(cases, answer, application.concurrency)

    async def application(self) -> Application:
        if self._application is None:
            self._application = await self.started.enter_async_context(self.start)
        return self._application


@dataclass(frozen=True)
class LiveReruns:
    evaluation: Evaluation
    healthy: ScoreMatrix
    cases: Sequence[Case]
    """The candidate's answered cases, in the order of `healthy`."""
    new: Application
    old: OldVersion | None

    @property
    def has_baseline(self) -> bool:
        return self.old is not None

    async def candidate(self, positions: Indices) -> ScoreMatrix:
        [matrix] = await self._rerun([self.new], positions, 1)
        return matrix

    async def baseline(self, positions: Indices, repeats: int) -> ScoreMatrix:
        assert self.old is not None
        [matrix] = await self._rerun([await self.old.application()], positions, repeats)
        return matrix

    async def both(self, positions: Indices, repeats: int) -> tuple[ScoreMatrix, ScoreMatrix]:
        assert self.old is not None
        old, new = await self._rerun([await self.old.application(), self.new], positions, repeats)
        return old, new

    async def _rerun(
        self, versions: Sequence[Application], positions: Indices, repeats: int
    ) -> list[ScoreMatrix]:
        asked = [self.cases[position] for position in positions.tolist()]
        # Versions take turns on each case, so that whatever changes over time touches both alike.
        calls = [(version, case) for _ in range(repeats) for case in asked for version in versions]
        answers: dict[int, Case] = {}

        async def answer(number: int) -> None:
            version, case = calls[number]
            answers[number] = await version.answer(case)
            if self.old and version is not self.new:
                self.old.answers[case.id] = answers[number]
            self.evaluation.progress("Asking again", len(answers), len(calls))

        await for_each(range(len(calls)), answer, self.new.concurrency)
        fresh = [answers[number] for number in range(len(calls))]
        filled = fill_empty_rankings(fill_omitted([*fresh, *self.cases]))[: len(fresh)]
        scores = await self.evaluation.scores_of(filled)
        healthy, step = self.healthy.take(positions), len(versions)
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
