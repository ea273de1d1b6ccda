"""Have the workers score a run, and wait for them."""

import asyncio
import secrets
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from doryang.project import Project
from doryang.records.errors import StoreError
from doryang.records.runs import Usage
from doryang.runs import JudgeSet, StoredRun, total_usage
from doryang.workers import store as jobs, store as ledger
from doryang.workers.broker import Broker, BrokerDown
from doryang.workers.dispatching import Dispatcher, Outlook, new_job

_POLL_SECONDS = 0.05
_OUTAGE_POLL_SECONDS = 0.5


async def score_on_workers(
    project: Project,
    judge_set: JudgeSet,
    broker: Broker,
    run: StoredRun,
    positions: Sequence[int],
    task_size: int,
    progress: Callable[[int], None],
) -> None:
    batch = _Batch(project, run, positions)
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
                await asyncio.sleep(_OUTAGE_POLL_SECONDS)
            progress(batch.done)
            await asyncio.sleep(_POLL_SECONDS)
    finally:
        with suppress(StoreError):
            batch.record()
            with project.database.transaction() as connection:
                jobs.close_job(connection, batch.job.id)


class _Batch:
    def __init__(self, project: Project, run: StoredRun, positions: Sequence[int]) -> None:
        record, budget = run.record, project.settings.budget
        self.job = new_job(project, secrets.token_hex(8), record.id, record.fingerprint, budget)
        self.done = 0
        self._run = run
        self._earlier_usage = record.usage
        self._positions = positions
        self._handed_out = self._offered = 0

    def charge(self, usage: tuple[Usage, ...]) -> None:
        """What this process has spent on identifying the judges comes out of the same budget."""
        dollars = sum(each.dollars or 0.0 for each in usage)
        entry = ledger.Entry(meter="", worker="", dollars=dollars, usage=usage)
        with self._run.database.transaction() as connection:
            ledger.write_entry(connection, self.job, entry, time.time())

    def next_positions(self, outlook: Outlook) -> Sequence[int]:
        # After an error, the last offer may have been stored or not. It is made again, less what
        # is known to be out; a worker passes over what is scored already.
        doubtful = self._positions[self._handed_out : self._offered]
        done = self._handed_out - len(outlook.unfinished.difference(doubtful))
        if done > self.done:
            self.record()
            self.done = done
        self._offered = min(
            max(self._offered, self._handed_out + outlook.room), len(self._positions)
        )
        offer = self._positions[self._handed_out : self._offered]
        return [position for position in offer if position not in outlook.unfinished]

    def confirm(self) -> None:
        self._handed_out = self._offered

    def record(self) -> None:
        """Put what the workers have spent, and learnt of their judges, into the run's record."""
        with self._run.database.transaction() as connection:
            job = jobs.read_job(connection, self.job.id)
            usage = total_usage([*self._earlier_usage, *ledger.usage_of(connection, self.job)])
        if job:
            self._run.update(fingerprint=job.fingerprint, usage=usage)
