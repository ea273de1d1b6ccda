"""Carry new labels into the judge's standing, which reports and the gate read."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from doryang.calibration import current_calibration, read_ahead, reviewed_runs
from doryang.project import Project
from doryang.store import Database, stored_calibrations

_PAUSE_SECONDS = 3
_LONGEST_LAG_SECONDS = 60
_HEAD_START_SECONDS = 1
"""For reading ahead, which would slow the first pages, but must not keep traffic out for long."""

_log = logging.getLogger(__name__)


@contextmanager
def refreshing_calibration(project: Project) -> Iterator[None]:
    """In a thread, so that no reviewer waits for it, and once more on leaving."""
    has_read, stopping = threading.Event(), threading.Event()
    known = _carried(project.database)

    def refresh() -> None:
        for run, version in reviewed_runs(project.database).items():
            if known.get(run) != version:
                known[run] = version  # First, so that a run that fails does not block the others.
                current_calibration(project, run)

    def work() -> None:
        with suppress(Exception):  # The first page that needs it will report the trouble.
            read_ahead(project)
        has_read.set()
        last = False
        while not last:
            last = stopping.wait(_PAUSE_SECONDS)
            try:
                refresh()
            except Exception as error:
                _log.warning("The judge's standing waits for the next label: %s", error)

    thread = threading.Thread(target=work, name="doryang-standing", daemon=True)
    thread.start()
    try:
        has_read.wait(_HEAD_START_SECONDS)
        yield
    finally:
        stopping.set()
        thread.join()


def _carried(database: Database) -> dict[str, tuple[int, float]]:
    """The runs whose last label a certificate followed, or a later calibration has superseded."""
    issued = {each.run: each.issued.timestamp() for each in stored_calibrations(database)}
    superseded = max(issued.values(), default=0) - _LONGEST_LAG_SECONDS
    return {
        run: (undone, time)
        for run, (undone, time) in reviewed_runs(database).items()
        if time < max(issued.get(run, 0) - _PAUSE_SECONDS, superseded)
    }
