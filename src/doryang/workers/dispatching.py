"""Hands out the scoring of a run, or of production's samples, to the workers.

Only a few tasks for each worker exist at a time. A task whose worker is silent for `lost_after`
seconds is sent again. Each case or sample is still stored once, however often it is delivered.
"""

import asyncio
import secrets
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import NoReturn

from msgspec.structs import replace

from doryang.ingest import BudgetSpent, SampleScorer, admit_due
from doryang.project import Project
from doryang.records.batches import batches_of
from doryang.records.errors import StoreError
from doryang.records.hashes import value_hash
from doryang.records.runs import Fingerprint, Usage
from doryang.runs import JudgeSet, StoredRun, total_usage
from doryang.samples import due_keys, record_scoring_failure
from doryang.workers import store
from doryang.workers.broker import Broker, BrokerDown, ClusterError
from doryang.workers.store import ScoringJob

_TASKS_PER_WORKER = 3
"""One in progress, and enough in the queue that the worker never waits for the next."""
_FIRST_WAIT_SECONDS = 10
"""How long to wait if no worker has been seen at all."""
_RUN_POLL_SECONDS = 0.05
_RUN_OUTAGE_POLL_SECONDS = 0.5
_SAMPLES_POLL_SECONDS = 0.2
_SAMPLES_OUTAGE_POLL_SECONDS = 2


@dataclass(frozen=True)
class Workload:
    unfinished: set[int]
    """The items that have been handed out and are not done."""
    room: int
    """How many more items the workers can take."""


class _NoWorkerAnswers(ClusterError):
    """Tasks wait, and no worker takes them."""


class _AllWorkersRefuse(ClusterError):
    """No worker will do the job."""

    def __init__(self, reasons: dict[str, str]) -> None:
        worker, self.reason = min(reasons.items())
        super().__init__(f"No worker can do this scoring. {worker} says: {self.reason}")


async def score_on_workers(
    project: Project,
    judge_set: JudgeSet,
    broker: Broker,
    run: StoredRun,
    positions: Sequence[int],
    task_size: int,
    progress: Callable[[int], None],
) -> None:
    """Have the workers score these positions of a run, and wait for them."""
    batch = _RunProgress(project, run, positions)
    dispatcher = Dispatcher(project, broker, batch.job, task_size)
    batch.charge(judge_set.take_usage())
    answered = time.monotonic()
    try:
        while batch.done < len(positions):
            try:
                dispatcher.step(batch.next_positions)
                batch.confirm()
                answered = time.monotonic()
            except (StoreError, BrokerDown):
                if time.monotonic() - answered > project.settings.cluster.patience:
                    raise
                await asyncio.sleep(_RUN_OUTAGE_POLL_SECONDS)
            progress(batch.done)
            await asyncio.sleep(_RUN_POLL_SECONDS)
    finally:
        with suppress(StoreError):
            batch.record()
            with project.database.transaction() as connection:
                store.close_job(connection, batch.job.id)


def keep_dispatching(project: Project, scorer: SampleScorer) -> NoReturn:
    """Admit production's samples within the budget, and hand them to the workers.

    `scorer` judges nothing here. It gives the fingerprint that the workers must match.
    """
    database, dollars = project.database, project.settings.production.daily_budget
    job = new_job(project, "", None, scorer.fingerprint, dollars)
    # The same job after a restart, so that the tasks that are out stay valid.
    job = replace(job, id=value_hash(job))
    scorer.record_dollars()

    def admitted(workload: Workload) -> list[int]:
        limit = len(workload.unfinished) + workload.room
        with database.transaction() as connection:
            due = due_keys(connection, time.time(), admitted=True, limit=limit)
        return [key for key in due if key not in workload.unfinished][: workload.room]

    def choose(workload: Workload) -> list[int]:
        if not workload.room:
            return []
        if keys := admitted(workload):
            return keys
        with database.transaction() as connection:
            cost = store.cost_per_sample(connection, job)
        budget = replace(scorer.budget(), cost=cost, unpaid=len(workload.unfinished))
        admit_due(database, budget, time.time())
        return admitted(workload)

    with closing(Broker(project)) as broker:
        dispatcher = Dispatcher(project, broker, job, scorer.round_size)
        reported = None
        while True:
            try:
                dispatcher.step(choose)
                reported = None
                time.sleep(_SAMPLES_POLL_SECONDS)
            except (_NoWorkerAnswers, BrokerDown) as error:
                # Keep trying, so that scoring goes on as soon as they are back.
                record_scoring_failure(database, str(error))
                if reported is not type(error):
                    reported = type(error)
                    print(f"Samples are not being scored: {error}", file=sys.stderr, flush=True)
                time.sleep(_SAMPLES_OUTAGE_POLL_SECONDS)
            except _AllWorkersRefuse as refusal:
                spent = BudgetSpent(dollars)
                raise (spent if refusal.reason == str(spent) else refusal) from None


def new_job(
    project: Project, id: str, run: str | None, fingerprint: Fingerprint, budget: float | None
) -> ScoringJob:
    settings = project.settings
    return ScoringJob(
        id=id,
        run=run,
        fingerprint=fingerprint,
        judges=tuple(judge.called for judge in settings.judges),
        budget=budget,
        cache=settings.cache,
        disagreement=settings.disagreement,
    )


class Dispatcher:
    """Keeps the workers supplied with one job's tasks."""

    def __init__(self, project: Project, broker: Broker, job: ScoringJob, task_size: int) -> None:
        self._database = project.database
        self._settings = project.settings.cluster
        self._broker = broker
        self._job = job
        self._size = task_size
        self._handed_out: set[int] = set()
        self._met_a_worker = False
        self._last_progress = time.monotonic()
        with self._database.transaction() as connection:
            store.open_job(connection, job)

    def step(self, choose: Callable[[Workload], Sequence[int]]) -> None:
        """Hand out the items that `choose` gives, and send what the broker lacks."""
        with self._database.transaction() as connection:
            if not store.keep_job(connection, self._job.id, self._settings.lost_after):
                raise ClusterError("Another process has taken over this scoring.")
            workers = store.living_workers(connection)
            reasons = store.refusals_of(connection, self._job.id)
            parts = store.unfinished_items(connection, self._job.id)
            busy = store.any_held(connection)
        if workers and reasons.keys() >= set(workers):
            raise _AllWorkersRefuse(reasons)
        unfinished = {item for part in parts for item in part}
        room = max(_TASKS_PER_WORKER * max(len(workers), 1) - len(parts), 0) * self._size
        if items := choose(Workload(unfinished, room)):
            with self._database.transaction() as connection:
                store.add_tasks(connection, self._job.id, batches_of(items, self._size))
        self._send_missing()
        self._met_a_worker |= bool(workers)
        if busy or not unfinished or self._handed_out - unfinished:
            self._last_progress = time.monotonic()
        self._handed_out = unfinished.union(items)
        self._check_for_silence(workers)

    def _send_missing(self) -> None:
        """Send a message for each waiting task that lacks one: new, abandoned, or lost by Redis.

        The queue never holds more messages than there are waiting tasks, however slow the workers
        are. It is served in order, so the tasks that lack a message are those sent longest ago.
        """
        lane = self._job.lane
        queued = self._broker.queued(lane)
        with self._database.transaction() as connection:
            waiting = store.waiting_tasks(connection, lane)
        for task in waiting[: max(len(waiting) - queued, 0)]:
            with self._database.transaction() as connection:
                store.mark_sent(connection, task)
            self._broker.send(lane, task)

    def _check_for_silence(self, workers: Sequence[str]) -> None:
        patience = self._settings.patience
        limit = patience if self._met_a_worker else min(patience, _FIRST_WAIT_SECONDS)
        if time.monotonic() - self._last_progress > limit:
            advice = (
                f"Some are running: check that they can reach the broker {self._broker.name}."
                if workers
                else "Start `doryang worker` with the same store and broker."
            )
            raise _NoWorkerAnswers(f"No worker has answered for {limit:g} seconds. {advice}")


class _RunProgress:
    """Tracks which of a run's positions have been handed out and which are done."""

    def __init__(self, project: Project, run: StoredRun, positions: Sequence[int]) -> None:
        record, budget = run.record, project.settings.budget
        self.job = new_job(project, secrets.token_hex(8), record.id, record.fingerprint, budget)
        self.done = 0
        self._run = run
        self._earlier_usage = record.usage
        self._positions = positions
        self._handed_out = self._offered = 0

    def charge(self, usage: tuple[Usage, ...]) -> None:
        """Charge the job's budget with what this process spent on identifying the judges."""
        dollars = sum(each.dollars or 0.0 for each in usage)
        entry = store.LedgerEntry(meter="", worker="", dollars=dollars, usage=usage)
        with self._run.database.transaction() as connection:
            store.write_entry(connection, self.job, entry, time.time())

    def next_positions(self, workload: Workload) -> Sequence[int]:
        # After an error, the last offer may or may not have been stored. It is made again, without
        # the items that are known to be handed out. A worker skips what is already scored.
        unconfirmed = self._positions[self._handed_out : self._offered]
        done = self._handed_out - len(workload.unfinished.difference(unconfirmed))
        if done > self.done:
            self.record()
            self.done = done
        self._offered = min(
            max(self._offered, self._handed_out + workload.room), len(self._positions)
        )
        offer = self._positions[self._handed_out : self._offered]
        return [position for position in offer if position not in workload.unfinished]

    def confirm(self) -> None:
        self._handed_out = self._offered

    def record(self) -> None:
        """Put what the workers have spent, and learnt of their judges, into the run's record."""
        with self._run.database.transaction() as connection:
            job = store.read_job(connection, self.job.id)
            usage = total_usage([*self._earlier_usage, *store.usage_of(connection, self.job)])
        if job:
            self._run.update(fingerprint=job.fingerprint, usage=usage)
