"""Delete samples: when they are old, and when their user asks."""

import time
from collections.abc import Sequence

from msgspec import Struct

from doryang.production.drift import drop_drift
from doryang.production.intake import pseudonym
from doryang.records.errors import InputError, StoreError
from doryang.records.sample_scores import DAY
from doryang.runs.project import Project
from doryang.runs.redacting import KEY_VARIABLE
from doryang.store import intake
from doryang.store.samples.deleting import delete_before, delete_of_user
from doryang.store.samples.state import add_key_mark, key_marks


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
        drop_drift(database)
        database.empty_log()
    return deleted


def remember_key(project: Project) -> None:
    """Under another key, `forget` would find nobody, and seem to have done its work."""
    add_key_mark(project.database, _key_mark(project))


def _key_mark(project: Project) -> str:
    return pseudonym(project, "")


def forget(project: Project, users: Sequence[str]) -> Forgotten:
    if not users or not all(map(str.strip, users)):
        raise InputError("The user's id is empty. Give it as your application sends it.")
    database = project.open_database(create=False)
    if not database.exists:
        raise InputError(f"There is no store at {database.name}. Name yours with --store.")
    if (marks := key_marks(database)) and _key_mark(project) not in marks:
        raise InputError(
            f"The users in {database.name} were pseudonymised with another key. Run this in the "
            f"server's project folder, with the server's {KEY_VARIABLE} if it has one."
        )
    names = [pseudonym(project, user) for user in users]
    # Pending parts go first, or one could become a sample in between.
    with database.exclusive("intake") as connection:
        arrivals = sum(intake.forget_user(connection, name) for name in names)
    forgotten = Forgotten(sum(delete_of_user(database, name) for name in names), arrivals)
    drop_drift(database)
    database.rewrite()
    if not database.empty_log():
        raise StoreError(
            f"The samples are deleted, but a long read keeps their text in {database.name}-wal. "
            "Repeat the command to erase it."
        )
    return forgotten
