"""The server's two child processes, and the periodic jobs of each.

One process scores samples, settles traces and deletes old data. The other monitors and acts. They
are separate so that a judge that crashes its process cannot also stop the alert about that.
"""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import Literal, Self

import msgspec

# Exports load on first use, so each process loads only the code of its own jobs.
from doryang import actions, health, ingest, monitor, workers
from doryang.periodic import Backoff, PeriodicJob
from doryang.project import Project
from doryang.records.errors import DoryangError, StoreError
from doryang.records.settings import Settings
from doryang.samples import HOUR, backlog, record_scoring_failure

ProcessKind = Literal["scoring", "monitoring"]

_IDLE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 300
_NICENESS = 10


def _monitoring_jobs(project: Project) -> list[PeriodicJob]:
    return [
        PeriodicJob(work=partial(work, project), every=every, failure=failure, throttled=True)
        for work, every, failure in (
            (monitor.check_stored_traffic, 3, "Alerts are not being checked for"),
            (health.run_due_checks, 3, "A scheduled check failed"),
            (actions.dispatch_due, _IDLE_SECONDS, "Actions are not being carried out"),
        )
    ]


def _scoring_jobs(project: Project) -> list[PeriodicJob]:
    backoff = Backoff(_LONGEST_PAUSE_SECONDS)
    # Loaded now, so that several threads do not import at once.
    remember_key, delete_expired = ingest.check_redaction_key, ingest.delete_expired

    def delete_old_data() -> None:
        remember_key(project)
        delete_expired(project)

    return [
        PeriodicJob(
            work=partial(_score_samples, project, backoff),
            every=_IDLE_SECONDS,
            failure="Samples are not being scored",
            backoff=backoff,
            on_failure=partial(_record_scoring_failure, project),
        ),
        PeriodicJob(
            work=partial(ingest.decide_overdue_traces, project),
            every=2,
            failure="Traces without a root span are not being settled",
        ),
        PeriodicJob(work=delete_old_data, every=HOUR, failure="Old data is not being deleted"),
    ]


def _score_samples(project: Project, backoff: Backoff) -> None:
    """Once there is a backlog, it keeps the judges open and ends only with an error."""
    # Of several servers on one store, one scores, so that the budget is spent once.
    with project.database.try_lock("scoring") as held:
        if held and backlog(project.database):
            with ingest.SampleScorer(project) as scorer:
                if workers.broker_url(project):
                    workers.keep_dispatching(project, scorer)
                while True:
                    if scorer.score_due():
                        backoff.reset()
                    else:
                        time.sleep(_IDLE_SECONDS)


def _record_scoring_failure(project: Project, error: Exception, message: str) -> float | None:
    """Store it for the monitor and the front page. A spent budget waits for the next hour."""
    spent = isinstance(error, ingest.BudgetSpent)
    with suppress(StoreError):
        record_scoring_failure(project.database, message, budget_spent=spent)
    return HOUR - time.time() % HOUR if spent else None


class Background:
    """Keeps one child process running for the length of a `with` block.

    The child ends when its standard input closes, which happens however the parent ends.
    """

    def __init__(self, project: Project, kind: ProcessKind = "scoring") -> None:
        # A misspelt metric, or a broker that can never work, should stop the server from starting.
        ingest.named_production_metrics(project)
        if workers.broker_url(project):
            workers.Broker(project).close()
        self._project, self._kind = project, kind
        self._stopping = threading.Event()
        self.child: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self._supervisor = PeriodicJob(
            work=self._run_child,
            every=0,
            failure="A background process is down",
            backoff=Backoff(_LONGEST_PAUSE_SECONDS),
            on_failure=self._record_failure,
        ).start(self._stopping)
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self._stopping.set()
        self._supervisor.join()

    def _run_child(self) -> None:
        project = self._project
        arguments = _ChildArguments(self._kind, project.settings, str(project.root), project.store)
        command = [sys.executable, "-P", "-m", __name__]
        try:
            # In a session of its own, Ctrl-C reaches only the parent, which then ends it.
            with subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=2, bufsize=0, start_new_session=True
            ) as child:
                assert child.stdin
                self.child = child
                child.stdin.write(msgspec.json.encode(arguments) + b"\n")
                while child.poll() is None and not self._stopping.wait(0.2):
                    pass
                child.kill()
            ending = f"ended with status {child.returncode}"
        except OSError as error:
            ending = f"could not be started: {error}"
        if not self._stopping.is_set():
            raise DoryangError(f"The {self._kind} process {ending}.")

    def _record_failure(self, error: Exception, message: str) -> None:
        if self._kind == "scoring":
            _record_scoring_failure(self._project, error, message)


class _ChildArguments(msgspec.Struct):
    kind: ProcessKind
    settings: Settings
    root: str
    store: str | None


def _child_main() -> None:
    if sys.platform != "win32":
        os.nice(_NICENESS)
    given = msgspec.json.decode(sys.stdin.buffer.readline(), type=_ChildArguments)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    project = Project(given.settings, Path(given.root), given.store)
    first, *others = (_scoring_jobs if given.kind == "scoring" else _monitoring_jobs)(project)
    for job in others:
        job.start()
    # In the main thread, a judge that calls `sys.exit` ends the process, which is then restarted.
    first.repeat()


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    _child_main()
