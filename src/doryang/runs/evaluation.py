"""The steps of a run: answer the cases, score them, and save each result as it arrives."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from msgspec.structs import replace

from doryang.metrics import CORE_METRICS, Metric, get_metrics
from doryang.project import Project
from doryang.records.batches import batches_of
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.hashes import value_hash
from doryang.records.runs import RunKind, RunRecord, Usage
from doryang.records.scores import Score
from doryang.runs.concurrency import for_each
from doryang.runs.fingerprints import content_hash
from doryang.runs.judge_set import JudgeSet
from doryang.runs.preparation import (
    case_notes,
    fill_empty_rankings,
    fill_omitted,
    typically_answered,
    with_conversations,
)
from doryang.runs.recording import new_record, recording
from doryang.runs.records import total_usage
from doryang.runs.scorer import (
    Scorer,
    Scoring,
    applicable_metrics,
    cases_per_task,
    score_in_batches,
)
from doryang.runs.store import StoredRun
from doryang.runs.working_tree import code_hash

if TYPE_CHECKING:
    from doryang.runs.applications import Application

Progress = Callable[[str, int, int], None]
"""Takes a stage's name, the number of cases done, and the number of all cases."""

Delegate = Callable[[StoredRun, Sequence[int], int, Callable[[int], None]], Awaitable[None]]
"""Has workers score a run. Takes the run, the positions to score, the number of cases in a task,
and a function that is told how many are done."""


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """How to evaluate: with which judges and metrics, and into which project's store."""

    project: Project
    judge_set: JudgeSet
    metrics: Sequence[Metric] | None = None
    """By default, the core metrics that the cases and the judges allow."""
    also: Sequence[Metric] = ()
    """Further metrics, each added if the cases and the judges allow it."""
    split: str | None = None
    """The part of the case set that is evaluated, for the fingerprint."""
    for_baseline: bool = False
    """Refuse a judge that may be of the application's own model family."""
    resume: bool = True
    progress: Progress = lambda stage, done, total: None
    delegate: Delegate | None = None

    async def run(self, cases: Sequence[Case], application: "Application") -> StoredRun:
        """Get the application's answers, then score them."""
        for case in cases:
            if case.question is None:
                raise InputError(f"Case '{case.id}' has no question to ask the application.")
        cases = with_conversations(cases)
        # The metrics depend on the answers. Guess them now, so that a judge that cannot work is
        # refused before the application is paid for.
        expected = self._metrics([typically_answered(case) for case in cases[:100]])
        record = await self._new_record("run", application.name, cases, expected)
        code = code_hash(self.project.root) if self.resume else None
        with self._recording(record, [content_hash(cases), code]) as (run, lock):
            run.mark_copies(cases)
            answered = await self._answer(run, cases, application)
            actual = await self._new_record("run", application.name, cases, self._metrics(answered))
            resume_notes = (note for note in run.record.notes if note not in record.notes)
            run.update(
                metrics=actual.metrics,
                fingerprint=replace(actual.fingerprint, prompts=record.fingerprint.prompts),
                caveats=actual.caveats,
                unchecked=actual.unchecked,
                notes=(*resume_notes, *actual.notes),
            )
            await self._complete_locked(run, answered, lock)
        return run

    async def score(self, cases: Sequence[Case], source: str) -> StoredRun:
        """Score cases that hold their answers."""
        _require_outputs(cases, source)
        cases = with_conversations(fill_empty_rankings(cases))
        record = await self._new_record("score", source, cases, self._metrics(cases))
        with self._recording(record, [content_hash(cases), record.commit]) as (run, lock):
            saved = {entry.position for entry in run.index()}
            run.save_cases({at: case for at, case in enumerate(cases) if at not in saved})
            await self._complete_locked(run, cases, lock)
        return run

    async def complete(self, run: StoredRun, cases: Sequence[Case]) -> None:
        """Score the run's cases that have no scores yet, or on which a judge failed."""
        scorer = Scorer(self._metrics(cases), self.judge_set)
        done = run.settled_positions()

        def report_progress(done_by_workers: int = 0) -> None:
            self.progress("Scoring", len(done) + done_by_workers, len(cases))

        async def save(positions: Sequence[int], scoring: Scoring) -> None:
            await self._refresh_judges(run)
            run.save_scores(positions, scoring.scores, scoring.verdicts)
            done.update(positions)
            report_progress()

        report_progress()
        pending = {position: case for position, case in enumerate(cases) if position not in done}
        if self.delegate:
            await self.delegate(run, list(pending), cases_per_task(scorer), report_progress)
        else:
            await score_in_batches(scorer, pending, save)
            await self._refresh_judges(run)
        run.update(notes=tuple(dict.fromkeys((*run.record.notes, *case_notes(cases)))))

    async def scores_of(self, cases: Sequence[Case]) -> dict[str, list[Score]]:
        """Score cases without storing anything."""
        scorer = Scorer(self._metrics(cases), self.judge_set)
        batches: dict[int, Scoring] = {}
        done: set[int] = set()

        async def keep(positions: Sequence[int], scoring: Scoring) -> None:
            batches[positions[0]] = scoring
            done.update(positions)
            self.progress("Scoring", len(done), len(cases))

        self.progress("Scoring", 0, len(cases))
        await score_in_batches(scorer, dict(enumerate(cases)), keep)
        in_order = [batches[first].scores for first in sorted(batches)]
        return {
            metric.name: [score for batch in in_order for score in batch[metric.name]]
            for metric in scorer.metrics
        }

    async def estimate(self, cases: Sequence[Case], source: str) -> tuple[Usage, ...]:
        """What scoring would spend. The judges must have been opened with `dry_run`."""
        _require_outputs(cases, source)
        scorer = Scorer(self._metrics(cases), self.judge_set)
        await self.judge_set.identify(scorer.metrics)
        for judge in filter(self.judge_set.is_metered, scorer.judges):
            for batch in batches_of(cases, judge.batch_size):
                await scorer.ask(judge, batch)
        return self.judge_set.take_usage()

    async def _answer(
        self, run: StoredRun, cases: Sequence[Case], application: "Application"
    ) -> Sequence[Case]:
        """All cases with their answers. Only those that the run has not saved are asked."""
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

    def _metrics(self, cases: Sequence[Case]) -> Sequence[Metric]:
        chosen = self.metrics or applicable_metrics(
            [*get_metrics(CORE_METRICS), *self.project.own_metrics], cases, self.judge_set
        )
        every = (*chosen, *applicable_metrics(self.also, cases, self.judge_set))
        return list({metric.name: metric for metric in every}.values())

    async def _new_record(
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
        left_out = self.judge_set.missing_metric_notes() if judges and not self.metrics else ()
        return replace(
            record,
            fingerprint=replace(record.fingerprint, split=self.split),
            notes=(*record.notes, *left_out),
            caveats=independence.caveats,
            unchecked=independence.unchecked,
        )

    @contextmanager
    def _recording(
        self, record: RunRecord, inputs: object
    ) -> Iterator[tuple[StoredRun, ExitStack]]:
        """The run and its lock. It resumes if `inputs`, fingerprint and settings are the same."""
        key = value_hash([inputs, record.fingerprint, self.project.settings])
        with recording(self.project, record, key if self.resume else None) as (run, lock):
            self.judge_set.hold_to(run.record.fingerprint.judges)
            try:
                yield run, lock
            finally:
                if spent := self.judge_set.take_usage():
                    run.update(usage=total_usage([*run.record.usage, *spent]))

    async def _complete_locked(
        self, run: StoredRun, cases: Sequence[Case], lock: ExitStack
    ) -> None:
        if self.delegate:
            # Workers outlast a restart of the store, and the lock would not. The delegate notices
            # for itself when another process takes the run over.
            lock.close()
        await self.complete(run, cases)

    async def _refresh_judges(self, run: StoredRun) -> None:
        judges = await self.judge_set.refresh_identities(run.record.fingerprint.judges)
        if judges != run.record.fingerprint.judges:
            run.update(fingerprint=replace(run.record.fingerprint, judges=judges))


def _require_outputs(cases: Sequence[Case], source: str) -> None:
    if not any(case.failure or case.has_output for case in cases):
        raise InputError(
            f"{source} has no answers, contexts or retrieved ids to score. Name such a column "
            "with --column answer=HEADER, or get answers from your application with `doryang run`."
        )
