"""The endless loops of the background process. No error ends them."""

import sys
import time
from contextlib import suppress
from typing import NoReturn

from doryang.production import intake
from doryang.production.intake.keys import remember_key
from doryang.production.retention import delete_expired
from doryang.production.scoring import BudgetSpent, SampleScorer
from doryang.records.errors import DoryangError, StoreError
from doryang.records.sample_scores import HOUR
from doryang.runs.project import Project
from doryang.store.samples import backlog
from doryang.store.samples.state import record_trouble
from doryang.text.secrets import masked

_IDLE_SECONDS = 0.5
_SETTLING_SECONDS = 2
_FIRST_PAUSE_SECONDS = 2
_LONGEST_PAUSE_SECONDS = 300


def keep_scoring(project: Project) -> NoReturn:
    pause = _FIRST_PAUSE_SECONDS
    while True:
        try:
            # Of several servers on one store, one scores, so that the budget is spent once.
            with project.database.try_lock("scoring") as held:
                if held and backlog(project.database):
                    with SampleScorer(project) as scorer:
                        while True:
                            if scorer.score_due():
                                pause = _FIRST_PAUSE_SECONDS
                            else:
                                time.sleep(_IDLE_SECONDS)
            time.sleep(_IDLE_SECONDS)
        except Exception as error:
            message = _report("Samples are not being scored", error)
            with suppress(StoreError):
                record_trouble(project.database, message)
            time.sleep(HOUR - time.time() % HOUR if isinstance(error, BudgetSpent) else pause)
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
            intake.settle_pending(project)
        except Exception as error:
            _report("Traces are not being settled or deleted", error)
            time.sleep(_LONGEST_PAUSE_SECONDS / 10)
        time.sleep(_SETTLING_SECONDS)


def _report(subject: str, error: Exception) -> str:
    message = masked(str(error) if isinstance(error, DoryangError) else repr(error), ())
    print(f"{subject}: {message}", file=sys.stderr, flush=True)
    return message
