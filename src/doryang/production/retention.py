"""Delete samples: when they are old, and when their user asks."""

import time

from msgspec import Struct

from doryang.production.intake import pseudonym
from doryang.records.errors import InputError, StoreError
from doryang.records.sample_scores import DAY
from doryang.runs.project import Project
from doryang.store import intake
from doryang.store.samples.deleting import delete_before, delete_of_user


class Forgotten(Struct, frozen=True):
    samples: int
    """Each with its scores, verdicts, reviews and labels."""
    arrivals: int
    """Recent traces and events, which could still have been added to."""


def delete_expired(project: Project) -> int:
    """Delete the samples that are older than `retention_days`. Their totals stay."""
    database = project.database
    cutoff = time.time() - project.settings.production.retention_days * DAY
    with database.transaction() as connection:
        intake.purge(connection, cutoff)
    if deleted := delete_before(database, cutoff):
        database.empty_log()
    return deleted


def forget(project: Project, user: str) -> Forgotten:
    if not user.strip():
        raise InputError("The user's id is empty. Give it as your application sends it.")
    database = project.open_database(create=False)
    if not database.exists:
        raise InputError(f"There is no store at {database.name}. Name yours with --store.")
    name = pseudonym(project, user)
    # Pending parts go first, or one could become a sample in between.
    with database.exclusive("intake") as connection:
        arrivals = intake.forget_user(connection, name)
    forgotten = Forgotten(delete_of_user(database, name), arrivals)
    if not database.empty_log():
        raise StoreError(
            f"The samples are deleted, but a long read keeps their text in {database.name}-wal. "
            "Repeat the command to erase it."
        )
    return forgotten
