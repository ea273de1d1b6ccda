"""A process that scores the tasks that it is sent, one at a time."""

import logging
import os
import secrets
import socket
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass

from sqlalchemy import Connection

from doryang.project import Project
from doryang.records.errors import StoreError, error_text
from doryang.workers import store as jobs, store as tasks, store as workers
from doryang.workers.broker import LANES, TASK, Broker
from doryang.workers.meter import SharedMeter
from doryang.workers.records import WorkerTask
from doryang.workers.sessions import Session, TaskLost, open_session

_RETRY_SECONDS = 0.5
_MOST_OPEN_JOBS = 4
_MOST_STORE_ERRORS = 5
_log = logging.getLogger("doryang.worker")


@dataclass
class _OpenJob:
    meter: SharedMeter
    stack: ExitStack
    score: Session | None = None


def work(project: Project, ready: Callable[[str], object]) -> None:
    """Until SIGINT or SIGTERM, after which the task in hand is finished."""
    with closing(Broker(project)) as broker, closing(_Worker(project, broker)) as worker:
        from celery import signals

        broker.check()
        _log_to_stderr(broker)
        # Its advice names an option that `doryang worker` does not have.
        warnings.filterwarnings("ignore", "You're running the worker with superuser")
        # With a receiver here, Celery leaves the process's logging as it is.
        signals.setup_logging.connect(lambda **_: None, weak=False)

        def start(**_: object) -> None:
            worker.start_beating()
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


class _Worker:
    def __init__(self, project: Project, broker: Broker) -> None:
        self.name = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(2)}"
        self._project = project
        self._broker = broker
        self._lost_after = project.settings.cluster.lost_after
        self._open: dict[str, _OpenJob] = {}
        self._task: WorkerTask | None = None
        self._stopping = threading.Event()
        self._heart = threading.Thread(target=self._beat, daemon=True)

    def start_beating(self) -> None:
        self._write(lambda c: workers.report_alive(c, self.name, self._lost_after))
        self._heart.start()

    def close(self) -> None:
        self._stopping.set()
        if self._heart.is_alive():
            self._heart.join()
        for job in list(self._open):
            self._close_job(job)
        with suppress(StoreError):
            self._write(lambda connection: workers.sign_off(connection, self.name))

    def take(self, id: str) -> None:
        """Whatever is left undone here stays in the store, and is sent again from there."""
        try:
            with self._project.database.transaction() as connection:
                self._task = tasks.claim(connection, id, self.name, self._lost_after)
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
                job.score = open_session(self._project, task.job, job.meter, job.stack)
                job.meter.settle()
            job.score(task)
        except Exception as error:
            self._patiently(job.meter.settle)
            # Its judges may have given up, so the next task gets new ones.
            self._close_job(task.job.id)
            self._give_back(task, error)
        else:
            self._patiently(job.meter.settle)
            self._patiently(lambda: self._write(lambda c: tasks.finish(c, task)))

    def _give_back(self, task: WorkerTask, error: Exception) -> None:
        reason = self._broker.masked(error_text(error))
        if not isinstance(error, TaskLost):
            _log.warning("A task goes back: %s", reason)

        def give_back(connection: Connection) -> None:
            # An error of the store is no reason to refuse, unless it keeps coming back.
            passing = isinstance(error, StoreError) and task.attempt <= _MOST_STORE_ERRORS
            if not (passing or isinstance(error, TaskLost)):
                jobs.refuse(connection, task.job.id, self.name, reason)
            tasks.release(connection, task)

        self._patiently(lambda: self._write(give_back))

    def _open_job(self, task: WorkerTask) -> _OpenJob:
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
        while not self._stopping.wait(self._lost_after / 5):
            with suppress(StoreError), self._project.database.transaction() as connection:
                workers.report_alive(connection, self.name, self._lost_after)
                if task := self._task:
                    tasks.hold(connection, task, self._lost_after)

    def _write(self, change: Callable[[Connection], object]) -> None:
        with self._project.database.transaction() as connection:
            change(connection)

    def _patiently(self, write: Callable[[], None]) -> None:
        deadline = time.monotonic() + self._project.settings.cluster.patience
        while time.monotonic() < deadline:
            with suppress(StoreError):
                return write()
            time.sleep(_RETRY_SECONDS)
        return write()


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
