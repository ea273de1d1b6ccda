"""Answer and score a set of cases, saving each step as it arrives."""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from msgspec.structs import replace

from doryang.metrics import CORE_METRICS, Metric, get_metrics
from doryang.project import Project
from doryang.records.cases import Case, Chunk
from doryang.records.errors import InputError
from doryang.records.hashes import value_hash
from doryang.records.runs import RunKind, RunRecord, Usage
from doryang.records.scores import Score
from doryang.runs.conversations import with_conversations
from doryang.runs.hints import hints
from doryang.runs.judge_set import JudgeSet
from doryang.runs.outputs import fill_empty_rankings, fill_omitted
from doryang.runs.provenance import code_hash, content_hash
from doryang.runs.recording import new_record, recording
from doryang.runs.scorer import Scorer, Scoring, applicable
from doryang.runs.store import StoredRun
from doryang.runs.usage import total_usage
from doryang.runs.workers import batches_of, for_each

if TYPE_CHECKING:
    from doryang.runs.applications import Application

Progress = Callable[[str, int, int], None]
"""Told a stage's name, how many cases it has done, and how many there are."""

Delegate = Callable[[StoredRun, Sequence[int], int, Callable[[int], None]], Awaitable[None]]
"""Has the cases at these positions scored elsewhere, in parts of this size, with progress."""


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """How to evaluate: with which judges and metrics, into which project's store."""

    project: Project
    judge_set: JudgeSet
    metrics: Sequence[Metric] | None = None
    """By default, the core metrics that the cases and the judges allow."""
    also: Sequence[Metric] = ()
    """Further metrics, each added where the cases and the judges allow it."""
    split: str | None = None
    for_baseline: bool = False
    resume: bool = True
    progress: Progress = lambda stage, done, total: None
    delegate: Delegate | None = None

    async def score(self, cases: Sequence[Case], source: str) -> StoredRun:
        """Score cases that hold their answers."""
        _require_outputs(cases, source)
        cases = with_conversations(fill_empty_rankings(cases))
        record = await self._record("score", source, cases, self._metrics(cases))
        lock = ExitStack()
        with self._recording(record, [content_hash(cases), record.commit], lock) as run:
            saved = {entry.position for entry in run.index()}
            run.save_cases({at: case for at, case in enumerate(cases) if at not in saved})
            await self._finish(run, cases, lock)
        return run

    async def run(self, cases: Sequence[Case], application: "Application") -> StoredRun:
        """Get the application's answers, then score them."""
        for case in cases:
            if case.question is None:
                raise InputError(f"Case '{case.id}' has no question to ask the application.")
        cases = with_conversations(cases)
        # A judge that cannot work should say so before the application is paid for.
        expected = self._metrics([typically_answered(case) for case in cases[:100]])
        record = await self._record("run", application.name, cases, expected)
        code = code_hash(self.project.root) if self.resume else None
        lock = ExitStack()
        with self._recording(record, [content_hash(cases), code], lock) as run:
            run.mark_copies(cases)
            answered = await self._answer(run, cases, application)
            actual = await self._record("run", application.name, cases, self._metrics(answered))
            resumed = (note for note in run.record.notes if note not in record.notes)
            run.update(
                metrics=actual.metrics,
                fingerprint=replace(actual.fingerprint, prompts=record.fingerprint.prompts),
                caveats=actual.caveats,
                unchecked=actual.unchecked,
                notes=(*resumed, *actual.notes),
            )
            await self._finish(run, answered, lock)
        return run

    async def estimate(self, cases: Sequence[Case], source: str) -> tuple[Usage, ...]:
        """What scoring would spend. The judge_set must be on a dry run."""
        _require_outputs(cases, source)
        scorer = Scorer(self._metrics(cases), self.judge_set)
        await self.judge_set.identify(scorer.metrics)
        for judge in scorer.judges:
            if self.judge_set.is_metered(judge):
                for batch in batches_of(cases, judge.batch_size):
                    await scorer.ask(judge, batch)
        return self.judge_set.take_usage()

    def _metrics(self, cases: Sequence[Case]) -> Sequence[Metric]:
        chosen = self.metrics or applicable(
            [*get_metrics(CORE_METRICS), *self.project.own_metrics], cases, self.judge_set
        )
        every = (*chosen, *applicable(self.also, cases, self.judge_set))
        return list({metric.name: metric for metric in every}.values())

    async def _record(
        self, kind: RunKind, source: str, cases: Sequence[Case], metrics: Sequence[Metric]
    ) -> RunRecord:
        judges, independence = await self.judge_set.identify(metrics)
        if self.for_baseline and independence.unchecked:
            raise InputError(
                "No baseline may rest on a lone model judge while the application's model family "
                "is unknown. Set model or family under [app], or add a second judge "
                "that can score the same metrics."
            )
        record = new_record(self.project, kind, source, cases, metrics, judges)
        omissions = self.judge_set.omissions() if judges and not self.metrics else ()
        return replace(
            record,
            fingerprint=replace(record.fingerprint, split=self.split),
            notes=(*record.notes, *omissions),
            caveats=independence.caveats,
            unchecked=independence.unchecked,
        )

    @contextmanager
    def _recording(self, record: RunRecord, inputs: object, lock: ExitStack) -> Iterator[StoredRun]:
        key = value_hash([inputs, record.fingerprint, self.project.settings])
        with recording(self.project, record, key if self.resume else None, lock) as run:
            self.judge_set.hold_to(run.record.fingerprint.judges)
            try:
                yield run
            finally:
                if spent := self.judge_set.take_usage():
                    run.update(usage=total_usage([*run.record.usage, *spent]))

    async def _answer(
        self, run: StoredRun, cases: Sequence[Case], application: "Application"
    ) -> Sequence[Case]:
        saved = [entry.position for entry in run.index()]
        answered = dict(zip(saved, run.cases(saved), strict=True))

        async def answer(position: int) -> None:
            answered[position] = await application.answer(cases[position])
            run.save_cases({position: answered[position]})
            self.progress("Answering", len(answered), len(cases))

        self.progress("Answering", len(answered), len(cases))
        pending = [position for position in range(len(cases)) if position not in answered]
        await for_each(pending, answer, application.concurrency)
        filled = fill_empty_rankings(fill_omitted([answered[at] for at in range(len(cases))]))
        run.save_cases({at: case for at, case in enumerate(filled) if case is not answered[at]})
        return filled

    async def scores_of(self, cases: Sequence[Case]) -> dict[str, list[Score]]:
        """Score cases without storing anything."""
        scorer = Scorer(self._metrics(cases), self.judge_set)
        batches, found = batches_of(cases, scorer.batch_size), {}

        async def score(number: int) -> None:
            found[number] = (await scorer.score(batches[number])).scores

        await for_each(range(len(batches)), score, scorer.concurrency)
        return {
            metric.name: [score for at in range(len(batches)) for score in found[at][metric.name]]
            for metric in scorer.metrics
        }

    async def _finish(self, run: StoredRun, cases: Sequence[Case], lock: ExitStack) -> None:
        if self.delegate:
            # The lock would not outlast a restart of the store. The delegate notices a takeover.
            lock.close()
        await self.complete(run, cases)

    async def complete(self, run: StoredRun, cases: Sequence[Case]) -> None:
        """Score the run's cases that have no scores yet, or a failed judgement."""
        scorer = Scorer(self._metrics(cases), self.judge_set)
        done = run.settled_positions()

        def advance(more: int) -> None:
            self.progress("Scoring", len(done) + more, len(cases))

        async def save(positions: Sequence[int], scoring: Scoring) -> None:
            await self._refresh_judges(run)
            run.save_scores(positions, scoring.scores, scoring.verdicts)
            done.update(positions)
            advance(0)

        advance(0)
        pending = {position: case for position, case in enumerate(cases) if position not in done}
        if self.delegate:
            await self.delegate(run, list(pending), round_size(scorer), advance)
        else:
            await score_in_batches(scorer, pending, save)
            await self._refresh_judges(run)
        run.update(notes=tuple(dict.fromkeys((*run.record.notes, *hints(cases)))))

    async def _refresh_judges(self, run: StoredRun) -> None:
        judges = await self.judge_set.learnt(run.record.fingerprint.judges)
        if judges != run.record.fingerprint.judges:
            run.update(fingerprint=replace(run.record.fingerprint, judges=judges))


async def score_in_batches(
    scorer: Scorer,
    cases: Mapping[int, Case],
    save: Callable[[Sequence[int], Scoring], Awaitable[None]],
) -> None:
    """Score cases, given by position, and save each batch as it is done."""

    async def score(positions: Sequence[int]) -> None:
        await save(positions, await scorer.score([cases[position] for position in positions]))

    await for_each(batches_of(list(cases), scorer.batch_size), score, scorer.concurrency)


def round_size(scorer: Scorer) -> int:
    """Enough cases to keep the judges busy for a while."""
    return 2 * scorer.batch_size * scorer.concurrency


def typically_answered(case: Case) -> Case:
    """The case with a stand-in of typical size: five chunks of 120 words, an answer of 80."""
    sentence = f"Case {case.id} " + " ".join(["words"] * 14) + ". "
    chunks = tuple(Chunk(f"{rank} {sentence * 8}") for rank in range(5))
    return replace(case, answer=sentence * 5, contexts=chunks, error=None)


def _require_outputs(cases: Sequence[Case], source: str) -> None:
    if not any(case.failure or case.has_output for case in cases):
        raise InputError(
            f"{source} has no answers, contexts or retrieved ids to score. Name such a column "
            "with --column answer=HEADER, or get answers from your application with `doryang run`."
        )
