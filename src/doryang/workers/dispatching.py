"""Keep the workers supplied with one job's tasks."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from doryang.project import Project
from doryang.records.runs import Fingerprint
from doryang.workers import store as jobs, store as tasks
from doryang.workers.broker import Broker, ClusterError
from doryang.workers.records import Job
from doryang.workers.store import living_workers

_TASKS_A_WORKER = 3
"""One in hand, and enough in the queue that it never waits for the next."""
_FIRST_WAIT_SECONDS = 10


class NoAnswer(ClusterError):
    """Tasks wait, and no worker takes them."""


class Refused(ClusterError):
    """No worker will do the job."""

    def __init__(self, reasons: dict[str, str]) -> None:
        worker, self.reason = min(reasons.items())
        super().__init__(f"No worker can do this scoring. {worker} says: {self.reason}")


@dataclass(frozen=True)
class Outlook:
    unfinished: set[int]
    """The items that have been handed out and are not done."""
    room: int
    """For how many more items there are workers."""


def new_job(
    project: Project, id: str, run: str | None, fingerprint: Fingerprint, budget: float | None
) -> Job:
    settings = project.settings
    return Job(
        id=id,
        run=run,
        fingerprint=fingerprint,
        judges=tuple(judge.called for judge in settings.judges),
        budget=budget,
        cache=settings.cache,
        disagreement=settings.disagreement,
    )


class Dispatcher:
    def __init__(self, project: Project, broker: Broker, job: Job, task_size: int) -> None:
        self._database = project.database
        self._settings = project.settings.cluster
        self._broker = broker
        self._job = job
        self._size = task_size
        self._handed_out: set[int] = set()
        self._met_a_worker = False
        self._last_sign = time.monotonic()
        with self._database.transaction() as connection:
            jobs.open_job(connection, job)

    def step(self, choose: Callable[[Outlook], Sequence[int]]) -> None:
        """Hand out the items that `choose` gives, and send what the broker lacks."""
        with self._database.transaction() as connection:
            if not jobs.keep_job(connection, self._job.id, self._settings.lost_after):
                raise ClusterError("Another process has taken over this scoring.")
            workers = living_workers(connection)
            reasons = jobs.refusals_of(connection, self._job.id)
            parts = tasks.open_parts(connection, self._job.id)
            busy = tasks.any_held(connection)
        if workers and reasons.keys() >= set(workers):
            raise Refused(reasons)
        unfinished = {item for part in parts for item in part}
        room = max(_TASKS_A_WORKER * max(len(workers), 1) - len(parts), 0) * self._size
        if items := choose(Outlook(unfinished, room)):
            starts = range(0, len(items), self._size)
            with self._database.transaction() as connection:
                tasks.add_tasks(
                    connection, self._job.id, (items[at : at + self._size] for at in starts)
                )
        self._send_missing()
        self._met_a_worker |= bool(workers)
        if busy or not unfinished or self._handed_out - unfinished:
            self._last_sign = time.monotonic()
        self._handed_out = unfinished.union(items)
        self._check_for_silence(workers)

    def _send_missing(self) -> None:
        """New tasks, a lost worker's and those that Redis forgot all lack a message.

        The queue never holds more messages than tasks wait, however slow the workers are. It is
        served in order, so the tasks that lack one are those that were sent longest ago.
        """
        lane = self._job.lane
        queued = self._broker.queued(lane)
        with self._database.transaction() as connection:
            waiting = tasks.waiting_tasks(connection, lane)
        for task in waiting[: max(len(waiting) - queued, 0)]:
            with self._database.transaction() as connection:
                tasks.mark_sent(connection, task)
            self._broker.send(lane, task)

    def _check_for_silence(self, workers: Sequence[str]) -> None:
        patience = self._settings.patience
        limit = patience if self._met_a_worker else min(patience, _FIRST_WAIT_SECONDS)
        if time.monotonic() - self._last_sign > limit:
            advice = (
                f"Some are running: check that they can reach the broker {self._broker.name}."
                if workers
                else "Start `doryang worker` with the same store and broker."
            )
            raise NoAnswer(f"No worker has answered for {limit:g} seconds. {advice}")
