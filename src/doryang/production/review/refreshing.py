"""Carry new labels into the judge's standing, which reports and the gate read."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from doryang.production.review.current import current_calibration
from doryang.runs.project import Project
from doryang.store.review import labelled_runs

_PAUSE_SECONDS = 3

_log = logging.getLogger(__name__)


@contextmanager
def refreshing_standing(project: Project) -> Iterator[None]:
    """In a thread, so that no reviewer waits for it, and once more on leaving."""
    stopping = threading.Event()
    known = labelled_runs(project.database)

    def refresh() -> None:
        for run, version in labelled_runs(project.database).items():
            if known.get(run) != version:
                known[run] = version  # First, so that a run that fails does not block the others.
                current_calibration(project, run)

    def work() -> None:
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
        yield
    finally:
        stopping.set()
        thread.join()
