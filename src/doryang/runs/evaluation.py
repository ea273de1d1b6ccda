"""Answer and score a set of cases, saving each step as it arrives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from msgspec.structs import replace

from doryang.judges.protocol import Judge
from doryang.metrics.declaration import Metric
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.hashes import value_hash
from doryang.records.runs import JudgeIdentity
from doryang.runs.project import Project
from doryang.runs.provenance import code_hash, content_hash
from doryang.runs.recording import new_record, recording
from doryang.runs.scorer import Scorer, default_metrics
from doryang.runs.workers import for_each
from doryang.store.runs import StoredRun

if TYPE_CHECKING:
    from doryang.runs.applications import Application

Progress = Callable[[str, int, int], None]
"""Told a stage's name, how many cases it has done, and how many there are."""


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """How to evaluate: with which judge and metrics, into which project's store."""

    project: Project
    judge: Judge
    metrics: Sequence[Metric] | None = None
    """By default, the core metrics that the cases and the judge allow."""
    resume: bool = True
    progress: Progress = lambda stage, done, total: None

    async def score(self, cases: Sequence[Case], source: str) -> StoredRun:
        """Score cases that hold their answers."""
        if not any(case.failure or case.has_output for case in cases):
            raise InputError(
                f"{source} has no answers, contexts or retrieved ids to score. Name such a column "
                "with --column answer=HEADER, or get answers from your application with "
                "`doryang run`."
            )
        scorer = self._scorer(cases)
        judges = await _identify(scorer)
        record = new_record(self.project, "score", source, cases, scorer.metrics, judges)
        inputs = [content_hash(cases), record.fingerprint, record.commit, self.project.settings]
        with recording(self.project, record, value_hash(inputs) if self.resume else None) as run:
            saved = {position for position, *_ in run.index()}
            run.save_cases({at: case for at, case in enumerate(cases) if at not in saved})
            await self._score(run, cases, scorer)
        return run

    async def run(self, cases: Sequence[Case], application: "Application") -> StoredRun:
        """Get the application's answers, then score them."""
        for case in cases:
            if case.question is None:
                raise InputError(f"Case '{case.id}' has no question to ask the application.")
        # A judge that cannot work should say so before the application is paid for.
        judges = await _identify(Scorer(self.metrics or self._offered(), self.judge))
        record = new_record(
            self.project, "run", application.name, cases, self.metrics or (), judges
        )
        inputs = [content_hash(cases), record.fingerprint, self.project.settings]
        resume_key = value_hash([inputs, code_hash(self.project.root)]) if self.resume else None
        with recording(self.project, record, resume_key) as run:
            answered = await self._answer(run, cases, application)
            scorer = self._scorer(answered)
            run.update(
                metrics=tuple(metric.info for metric in scorer.metrics),
                fingerprint=replace(
                    record.fingerprint,
                    metrics={metric.name: metric.version for metric in scorer.metrics},
                    judges=judges if scorer.judges else (),
                ),
            )
            await self._score(run, answered, scorer)
        return run

    def _scorer(self, cases: Sequence[Case]) -> Scorer:
        return Scorer(self.metrics or default_metrics(cases, self.judge), self.judge)

    def _offered(self) -> list[Metric]:
        with_every_field = Case(id="", question="", reference="", answer="", contexts=())
        return default_metrics([with_every_field], self.judge)

    async def _answer(
        self, run: StoredRun, cases: Sequence[Case], application: "Application"
    ) -> list[Case]:
        saved = [position for position, *_ in run.index()]
        answered = dict(zip(saved, run.cases(saved), strict=True))

        async def answer(position: int) -> None:
            answered[position] = await application.answer(cases[position])
            run.save_cases({position: answered[position]})
            self.progress("Answering", len(answered), len(cases))

        self.progress("Answering", len(answered), len(cases))
        pending = [position for position in range(len(cases)) if position not in answered]
        await for_each(pending, answer, application.concurrency)
        return [answered[position] for position in range(len(cases))]

    async def _score(self, run: StoredRun, cases: Sequence[Case], scorer: Scorer) -> None:
        done = set(run.scores(scorer.metrics[0].name))

        async def score(positions: list[int]) -> None:
            scoring = await scorer.score([cases[position] for position in positions])
            run.save_scores(positions, scoring.scores, scoring.verdicts)
            done.update(positions)
            self.progress("Scoring", len(done), len(cases))

        self.progress("Scoring", len(done), len(cases))
        pending = [position for position in range(len(cases)) if position not in done]
        size = scorer.batch_size
        batches = [pending[start : start + size] for start in range(0, len(pending), size)]
        await for_each(batches, score, scorer.concurrency)


async def _identify(scorer: Scorer) -> tuple[JudgeIdentity, ...]:
    return tuple([await judge.identify() for judge in scorer.judges])
