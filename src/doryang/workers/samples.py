"""Admit production's samples, and hand them to the workers."""

import sys
import time
from contextlib import closing
from typing import NoReturn

from msgspec.structs import replace

from doryang.ingest import BudgetSpent, SampleScorer, admit_due
from doryang.project import Project
from doryang.records.hashes import value_hash
from doryang.samples import due_keys, record_trouble
from doryang.workers.broker import Broker, BrokerDown
from doryang.workers.dispatching import Dispatcher, NoAnswer, Outlook, Refused, new_job
from doryang.workers.store import cost_of_one

_POLL_SECONDS = 0.2
_OUTAGE_POLL_SECONDS = 2


def keep_dispatching(project: Project, scorer: SampleScorer) -> NoReturn:
    """`scorer` judges nothing here. It tells the ruler that the workers must have."""
    database, dollars = project.database, project.settings.production.daily_budget
    job = new_job(project, "", None, scorer.fingerprint, dollars)
    # The same job after a restart, so that the tasks that are out stay valid.
    job = replace(job, id=value_hash(job))
    scorer.record_dollars()

    def admitted(outlook: Outlook) -> list[int]:
        limit = len(outlook.unfinished) + outlook.room
        with database.transaction() as connection:
            due = due_keys(connection, time.time(), admitted=True, limit=limit)
        return [key for key in due if key not in outlook.unfinished][: outlook.room]

    def choose(outlook: Outlook) -> list[int]:
        if not outlook.room:
            return []
        if keys := admitted(outlook):
            return keys
        with database.transaction() as connection:
            cost = cost_of_one(connection, job)
        budget = replace(scorer.budget(), cost=cost, unpaid=len(outlook.unfinished))
        admit_due(database, budget, time.time())
        return admitted(outlook)

    with closing(Broker(project)) as broker:
        dispatcher = Dispatcher(project, broker, job, scorer.round_size)
        said = None
        while True:
            try:
                dispatcher.step(choose)
                said = None
                time.sleep(_POLL_SECONDS)
            except (NoAnswer, BrokerDown) as error:
                # Asking costs nothing, so scoring goes on as soon as they are back.
                record_trouble(database, str(error))
                if said is not type(error):
                    said = type(error)
                    print(f"Samples are not being scored: {error}", file=sys.stderr, flush=True)
                time.sleep(_OUTAGE_POLL_SECONDS)
            except Refused as refusal:
                spent = BudgetSpent(dollars)
                raise (spent if refusal.reason == str(spent) else refusal) from None
