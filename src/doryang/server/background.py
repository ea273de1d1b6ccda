"""The server's child processes: one scores, settles and deletes; one monitors and acts.

They are apart so that a judge which crashes its process cannot also silence the alert about it.
"""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Literal, Self

import msgspec

from doryang.ingest import named_metrics
from doryang.project import Project
from doryang.records.errors import StoreError
from doryang.records.settings import Settings
from doryang.samples import record_trouble
from doryang.workers import Broker, broker_url

_RESTART_SECONDS = 2
_LONGEST_RESTART_SECONDS = 300
_NICENESS = 10

Duty = Literal["scoring", "monitoring"]


class _Orders(msgspec.Struct):
    duty: Duty
    settings: Settings
    root: str
    store: str | None


class Background:
    """Keeps the child running for the length of a `with` block.

    The child ends when its standard input closes, which the system sees to however the parent ends.
    """

    def __init__(self, project: Project, duty: Duty = "scoring") -> None:
        named_metrics(project)  # A misspelt or unfit name should stop the server from starting.
        if broker_url(project):
            Broker(project).close()  # So should a broker that can never work.
        self._project, self._duty = project, duty
        self._stopping = threading.Event()
        self._supervisor = threading.Thread(target=self._supervise, daemon=True)
        self.child: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self._supervisor.start()
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self._stopping.set()
        self._supervisor.join()

    def _supervise(self) -> None:
        pause = _RESTART_SECONDS
        while True:
            started = time.monotonic()
            try:
                message = f"The {self._duty} process ended with status {self._run_child()}."
            except OSError as error:
                message = f"The {self._duty} process could not be started: {error}."
            if self._stopping.is_set():
                return
            if time.monotonic() - started > _LONGEST_RESTART_SECONDS:
                pause = _RESTART_SECONDS
            print(f"{message} Trying again in {pause} seconds.", file=sys.stderr, flush=True)
            if self._duty == "scoring":
                with suppress(StoreError):
                    record_trouble(self._project.database, message)
            if self._stopping.wait(pause):
                return
            pause = min(2 * pause, _LONGEST_RESTART_SECONDS)

    def _run_child(self) -> int:
        project = self._project
        orders = _Orders(self._duty, project.settings, str(project.root), project.store)
        command = [sys.executable, "-P", "-m", __name__]
        # In a session of its own, Ctrl-C reaches only the parent, which then ends it.
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=2, bufsize=0, start_new_session=True
        ) as child:
            assert child.stdin
            self.child = child
            child.stdin.write(msgspec.json.encode(orders) + b"\n")
            while child.poll() is None and not self._stopping.wait(0.2):
                pass
            child.kill()
        return child.returncode


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(0)


def _work() -> None:
    if sys.platform != "win32":
        os.nice(_NICENESS)
    orders = msgspec.json.decode(sys.stdin.buffer.readline(), type=_Orders)
    threading.Thread(target=_end_with_parent, daemon=True).start()

    from doryang.server.chores import keep_monitoring, keep_scoring, keep_tidy

    project = Project(orders.settings, Path(orders.root), orders.store)
    if orders.duty == "monitoring":
        keep_monitoring(project)
    threading.Thread(target=keep_tidy, args=(project,), daemon=True).start()
    keep_scoring(project)


if __name__ == "__main__":
    _work()
