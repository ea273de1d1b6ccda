"""The endless loops of the background processes. No error ends them."""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from doryang.actions import dispatch_due
from doryang.health import run_due_checks
from doryang.ingest import BudgetSpent, SampleScorer, delete_expired, remember_key, settle_pending
from doryang.monitor import check_now
from doryang.project import Project
from doryang.records.errors import StoreError, error_text
from doryang.samples import HOUR, backlog, record_trouble
from doryang.text import masked
from doryang.workers import broker_url, keep_dispatching

_IDLE_SECONDS = 0.5
_SETTLING_SECONDS = 2
_FIRST_PAUSE_SECONDS = 2
_LONGEST_PAUSE_SECONDS = 300
_CHECK_SECONDS = 3
_LONGEST_CHECK_PAUSE_SECONDS = 60


def keep_scoring(project: Project) -> NoReturn:
    pause = _FIRST_PAUSE_SECONDS
    while True:
        started = time.monotonic()
        try:
            # Of several servers on one store, one scores, so that the budget is spent once.
            with project.database.try_lock("scoring") as held:
                if held and backlog(project.database):
                    with SampleScorer(project) as scorer:
                        if broker_url(project):
                            keep_dispatching(project, scorer)
                        while True:
                            if scorer.score_due():
                                pause = _FIRST_PAUSE_SECONDS
                            else:
                                time.sleep(_IDLE_SECONDS)
            time.sleep(_IDLE_SECONDS)
        except Exception as error:
            if time.monotonic() - started > _LONGEST_PAUSE_SECONDS:
                pause = _FIRST_PAUSE_SECONDS
            message = _report("Samples are not being scored", error)
            spent = isinstance(error, BudgetSpent)
            with suppress(StoreError):
                record_trouble(project.database, message, budget_spent=spent)
            time.sleep(HOUR - time.time() % HOUR if spent else pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)


def keep_tidy(project: Project) -> NoReturn:
    """Settle traces whose root never came, and delete what is past its time."""
    deleted_at = 0.0
    while True:
        try:
            if time.time() - deleted_at > HOUR:
                remember_key(project)
                delete_expired(project)
                deleted_at = time.time()
            settle_pending(project)
        except Exception as error:
            _report("Traces are not being settled or deleted", error)
            time.sleep(_LONGEST_PAUSE_SECONDS / 10)
        time.sleep(_SETTLING_SECONDS)


def keep_monitoring(project: Project) -> NoReturn:
    """Each job has a thread, so that a slow receiver or check holds up no other."""
    for job in (
        (dispatch_due, "Actions are not being carried out", _IDLE_SECONDS),
        (run_due_checks, "A scheduled check failed", _CHECK_SECONDS),
    ):
        threading.Thread(target=_repeat, args=(project, *job), daemon=True).start()
    _repeat(project, check_now, "Alerts are not being checked for", _CHECK_SECONDS)


def _repeat(
    project: Project, job: Callable[[Project], object], failure: str, every: float
) -> NoReturn:
    failures = 0
    while True:
        started = time.thread_time()
        try:
            job(project)
            failures = 0
        except Exception as error:
            _report(failure, error)
            failures += 1
        # A job takes a twentieth of a core at most, unless it would then be over a minute late.
        rest = max(every * (1 + failures) ** 2, 20 * (time.thread_time() - started))
        time.sleep(min(rest, _LONGEST_CHECK_PAUSE_SECONDS))


def _report(subject: str, error: Exception) -> str:
    message = masked(error_text(error), ())
    print(f"{subject}: {message}", file=sys.stderr, flush=True)
    return message
