"""A process that scores the tasks that it is sent, one at a time.

It takes its judges from its own doryang.toml. If they or its metrics differ from a job's
fingerprint, it refuses that job and leaves it to the other workers.
"""

import asyncio
import logging
import os
import secrets
import socket
import threading
import time
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass

from msgspec.structs import replace
from sqlalchemy import Connection

from doryang.ingest import SampleScorer
from doryang.periodic import PeriodicJob
from doryang.project import Project
from doryang.records.errors import JudgeError, StoreError, error_text
from doryang.records.runs import Fingerprint, JudgeIdentity
from doryang.runs import JudgeSet, Scorer, Scoring, score_in_batches, scorer_differences
from doryang.workers import store
from doryang.workers.broker import LANES, TASK, Broker
from doryang.workers.meter import SharedMeter
from doryang.workers.store import ScoringJob, WorkerTask

_RETRY_SECONDS = 0.5
_MOST_OPEN_JOBS = 4
_MOST_STORE_ERRORS = 5
_log = logging.getLogger("doryang.worker")

_ScoreTask = Callable[[WorkerTask], None]


class _TaskLost(Exception):
    """The task has gone to another worker, or is no longer wanted."""


@dataclass
class _OpenJob:
    """A job's meter and judges, kept open from task to task."""

    meter: SharedMeter
    stack: ExitStack
    score: _ScoreTask | None = None


def work(project: Project, ready: Callable[[str], object]) -> None:
    """Take tasks until SIGINT or SIGTERM. The task in progress is finished first."""
    with closing(Broker(project)) as broker, closing(_TaskRunner(project, broker)) as worker:
        from celery import signals

        broker.check()
        _log_to_stderr(broker)
        # This warning advises an option that `doryang worker` does not have.
        warnings.filterwarnings("ignore", "You're running the worker with superuser")
        # With a receiver here, Celery leaves the process's logging as it is.
        signals.setup_logging.connect(lambda **_: None, weak=False)

        def start(**_: object) -> None:
            worker.start_heartbeat()
            ready(worker.name)

        def take(id: str) -> None:
            worker.take(id)

        signals.worker_ready.connect(start)
        broker.app.task(name=TASK, shared=False)(take)
        # Judges work on many cases at once in one event loop, so there is no pool to fill.
        broker.app.Worker(
            pool_cls="solo",
            concurrency=1,
            queues=LANES,
            quiet=True,
            redirect_stdouts=False,
            without_gossip=True,
            without_heartbeat=True,
            without_mingle=True,
        ).start()


class _TaskRunner:
    def __init__(self, project: Project, broker: Broker) -> None:
        self.name = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(2)}"
        self._project = project
        self._broker = broker
        self._lost_after = project.settings.cluster.lost_after
        self._open: dict[str, _OpenJob] = {}
        self._task: WorkerTask | None = None
        self._stopping = threading.Event()
        self._heartbeat: threading.Thread | None = None

    def start_heartbeat(self) -> None:
        self._write(lambda c: store.report_alive(c, self.name, self._lost_after))
        every = self._lost_after / 5
        self._heartbeat = PeriodicJob(
            work=self._beat,
            every=every,
            failure="The worker cannot report that it is alive",
            on_failure=lambda error, message: every,  # Any longer, and its task would be taken.
        ).start(self._stopping)

    def close(self) -> None:
        self._stopping.set()
        if self._heartbeat:
            self._heartbeat.join()
        for job in list(self._open):
            self._close_job(job)
        with suppress(StoreError):
            self._write(lambda connection: store.sign_off(connection, self.name))

    def take(self, id: str) -> None:
        """Do one task. If it is left undone it stays in the store, and is sent again from there."""
        try:
            with self._project.database.transaction() as connection:
                self._task = store.claim(connection, id, self.name, self._lost_after)
            if self._task:
                self._attempt(self._task)
        except StoreError as error:
            _log.warning("%s", error)
        finally:
            self._task = None

    def _attempt(self, task: WorkerTask) -> None:
        job = self._open_job(task)
        try:
            if job.score is None:
                job.score = _open_scorer(self._project, task.job, job.meter, job.stack)
                job.meter.settle()
            job.score(task)
        except Exception as error:
            self._with_retries(job.meter.settle)
            # Its judges may have given up, so the next task gets new ones.
            self._close_job(task.job.id)
            self._give_back(task, error)
        else:
            self._with_retries(job.meter.settle)
            self._with_retries(lambda: self._write(lambda c: store.finish(c, task)))

    def _give_back(self, task: WorkerTask, error: Exception) -> None:
        reason = self._broker.masked(error_text(error))
        if not isinstance(error, _TaskLost):
            _log.warning("A task goes back: %s", reason)

        def give_back(connection: Connection) -> None:
            # An error of the store is no reason to refuse, unless it keeps coming back.
            transient = isinstance(error, StoreError) and task.attempt <= _MOST_STORE_ERRORS
            if not (transient or isinstance(error, _TaskLost)):
                store.refuse(connection, task.job.id, self.name, reason)
            store.release(connection, task)

        self._with_retries(lambda: self._write(give_back))

    def _open_job(self, task: WorkerTask) -> _OpenJob:
        """The task's job. Only the most recently used jobs stay open."""
        job = self._open.pop(task.job.id, None) or _OpenJob(
            SharedMeter(self._project.database, task.job, self.name), ExitStack()
        )
        self._open[task.job.id] = job
        for unused in list(self._open)[:-_MOST_OPEN_JOBS]:
            self._close_job(unused)
        return job

    def _close_job(self, id: str) -> None:
        with suppress(StoreError):
            self._open.pop(id).stack.close()

    def _beat(self) -> None:
        with suppress(StoreError), self._project.database.transaction() as connection:
            store.report_alive(connection, self.name, self._lost_after)
            if task := self._task:
                store.renew_hold(connection, task, self._lost_after)

    def _write(self, change: Callable[[Connection], object]) -> None:
        with self._project.database.transaction() as connection:
            change(connection)

    def _with_retries(self, write: Callable[[], None]) -> None:
        """Repeat a write while the store is down, for up to `patience` seconds."""
        deadline = time.monotonic() + self._project.settings.cluster.patience
        while time.monotonic() < deadline:
            with suppress(StoreError):
                return write()
            time.sleep(_RETRY_SECONDS)
        return write()


def _open_scorer(
    project: Project, job: ScoringJob, meter: SharedMeter, stack: ExitStack
) -> _ScoreTask:
    """The function that scores a job's tasks. Raises unless this worker has the job's scorer."""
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
        return _RunScorer(chosen, job, meter, stack).score
    scorer = stack.enter_context(SampleScorer(chosen, meter))
    _require_same(scorer_differences(job.fingerprint, scorer.fingerprint))

    def score(task: WorkerTask) -> None:
        try:
            scorer.score(task.items)
        finally:
            meter.count_judged(scorer.judged, scorer.cost)

    return score


class _RunScorer:
    def __init__(
        self, project: Project, job: ScoringJob, meter: SharedMeter, stack: ExitStack
    ) -> None:
        self._database = project.database
        self._hold_seconds = project.settings.cluster.lost_after
        self._run = store.run_of(self._database, job)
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
            identities = await self._judge_set.refresh_identities(self._judges)
            with self._database.transaction() as connection:
                changed = identities != self._judges
                job = store.read_job(connection, task.job.id, to_change=True) if changed else None
                if not store.renew_hold(connection, task, self._hold_seconds):
                    raise _TaskLost
                if job:
                    fingerprint = _merge_identities(job.fingerprint, identities)
                    store.change_job(connection, replace(job, fingerprint=fingerprint))
            self._judges = identities
            self._run.save_scores(positions, scoring.scores, scoring.verdicts)

        self._runner.run(score_in_batches(self._scorer, cases, save))


def _merge_identities(fingerprint: Fingerprint, identities: Sequence[JudgeIdentity]) -> Fingerprint:
    """Add what this worker has learnt about the judges to what the other workers have."""
    own, merged = {judge.name: judge for judge in identities}, []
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


def _log_to_stderr(broker: Broker) -> None:
    class Masking(logging.Formatter):
        def format(self, record: logging.LogRecord) -> str:
            cause = f" ({record.exc_info[1]!r})" if record.exc_info else ""
            return broker.masked(record.getMessage().strip() + cause)

    handler = logging.StreamHandler()
    handler.setFormatter(Masking())
    for name in ("celery", "kombu", _log.name):
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [handler], False
