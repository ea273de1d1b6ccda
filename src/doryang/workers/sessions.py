"""A worker's judges for one job, kept open from task to task."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from msgspec.structs import replace

from doryang.ingest import SampleScorer
from doryang.project import Project
from doryang.records.errors import JudgeError
from doryang.records.runs import Fingerprint, JudgeIdentity
from doryang.runs import JudgeSet, Scorer, Scoring, score_in_batches, scorer_differences
from doryang.workers import store as jobs, store as tasks
from doryang.workers.meter import SharedMeter
from doryang.workers.records import Job, WorkerTask

Session = Callable[[WorkerTask], None]


class TaskLost(Exception):
    """The task has gone to another worker, or is no longer wanted."""


def open_session(project: Project, job: Job, meter: SharedMeter, stack: ExitStack) -> Session:
    """What scores the job's tasks. It refuses unless the worker has the job's ruler."""
    settings = project.settings
    named = tuple(judge for judge in settings.judges if judge.called in job.judges)
    production = replace(
        settings.production, metrics=tuple(job.fingerprint.metrics), daily_budget=job.budget
    )
    chosen = project.with_settings(
        judges=named or settings.judges,
        cache=job.cache,
        disagreement=job.disagreement,
        production=production,
    )
    vars(chosen)["database"] = project.database  # One pool of connections serves all jobs.
    if job.run:
        return _RunSession(chosen, job, meter, stack).score
    scorer = stack.enter_context(SampleScorer(chosen, meter))
    _require_same(scorer_differences(job.fingerprint, scorer.fingerprint))

    def score(task: WorkerTask) -> None:
        try:
            scorer.score(task.items)
        finally:
            meter.count_judged(scorer.judged, scorer.cost)

    return score


class _RunSession:
    def __init__(self, project: Project, job: Job, meter: SharedMeter, stack: ExitStack) -> None:
        self._database = project.database
        self._hold_seconds = project.settings.cluster.lost_after
        self._run = jobs.run_of(self._database, job)
        self._runner = stack.enter_context(asyncio.Runner())
        meter.settle()
        self._judge_set = JudgeSet(project, meter=meter)
        stack.callback(lambda: self._runner.run(self._judge_set.aclose()))
        metrics = project.metrics(job.fingerprint.metrics)
        self._scorer = Scorer(metrics, self._judge_set)
        self._judges, _ = self._runner.run(self._judge_set.identify(metrics))
        versions = {metric.name: metric.version for metric in metrics}
        own = replace(job.fingerprint, metrics=versions, judges=self._judges)
        _require_same(scorer_differences(job.fingerprint, own))

    def score(self, task: WorkerTask) -> None:
        self._judge_set.hold_to(task.job.fingerprint.judges)
        settled = self._run.settled_positions(among=task.items)
        pending = [position for position in task.items if position not in settled]
        cases = dict(zip(pending, self._run.cases(pending), strict=True))

        async def save(positions: Sequence[int], scoring: Scoring) -> None:
            learnt = await self._judge_set.learnt(self._judges)
            with self._database.transaction() as connection:
                changed = learnt != self._judges
                job = jobs.read_job(connection, task.job.id, to_change=True) if changed else None
                if not tasks.hold(connection, task, self._hold_seconds):
                    raise TaskLost
                if job:
                    fingerprint = _with_learnt(job.fingerprint, learnt)
                    jobs.change_job(connection, replace(job, fingerprint=fingerprint))
            self._judges = learnt
            self._run.save_scores(positions, scoring.scores, scoring.verdicts)

        self._runner.run(score_in_batches(self._scorer, cases, save))


def _with_learnt(fingerprint: Fingerprint, learnt: Sequence[JudgeIdentity]) -> Fingerprint:
    """What one worker's judging has shown, added to what the others' has."""
    own, merged = {judge.name: judge for judge in learnt}, []
    for known in fingerprint.judges:
        judge = own[known.name]
        was, now = known.served_embedder, judge.served_embedder
        if was and now and was != now:
            _require_same([f"judge {known.name}: served embedder: {was} → {now}"])
        dropped_none = judge.settings == judge.initial_settings
        settings = known.settings if dropped_none else judge.settings
        merged.append(replace(judge, served_embedder=was or now, settings=settings))
    return replace(fingerprint, judges=tuple(merged))


def _require_same(differences: Sequence[str]) -> None:
    if differences:
        raise JudgeError(
            f"Its judges or metrics differ from those asked for ({'; '.join(differences)}). "
            "Give it the same doryang.toml and version of Doryang, and start it again."
        )
