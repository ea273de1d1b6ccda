"""Delete samples: when they are old, and when their user asks."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec import Struct

from doryang.production.drift import drop_drift
from doryang.production.intake import pseudonym
from doryang.production.intake.keys import key_mark
from doryang.records.errors import InputError, StoreError
from doryang.records.sample_scores import DAY, HOUR
from doryang.runs.project import Project
from doryang.runs.redacting import KEY_VARIABLE
from doryang.store import intake
from doryang.store.browsing import oldest_time
from doryang.store.database import Database
from doryang.store.events import delete_events_before
from doryang.store.samples.deleting import delete_before, delete_of_user
from doryang.store.samples.key_marks import key_marks

_AFTER_LAST_USE = DAY + 2 * HOUR
"""A key's use is noted hourly, and a sample's own time may be a day ahead."""
_EVENTS_KEPT_AT_LEAST = 90 * DAY


class Forgotten(Struct, frozen=True):
    samples: int
    """Each with its scores, verdicts, reviews and labels."""
    arrivals: int
    """Recent traces and events, which could still have been added to."""


def delete_expired(project: Project) -> int:
    """Delete the samples that are older than `retention_days`. Their totals stay."""
    database = project.database
    cutoff = time.time() - project.settings.production.retention_days * DAY
    with database.exclusive("intake") as connection:
        intake.purge(connection, cutoff)
    delete_events_before(database, min(cutoff, time.time() - _EVENTS_KEPT_AT_LEAST))
    if deleted := delete_before(database, cutoff):
        drop_drift(database)
        database.empty_log()
    return deleted


def forget(project: Project, users: Sequence[str]) -> Forgotten:
    if not users or not all(map(str.strip, users)):
        raise InputError("The user's id is empty. Give it as your application sends it.")
    database = project.existing_database()
    marks, own = key_marks(database), key_mark(project)
    if marks and own not in marks:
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
    _check_other_keys(database, [used for mark, used in marks.items() if mark != own], forgotten)
    return forgotten


def _check_other_keys(database: Database, last_used: list[float], forgotten: Forgotten) -> None:
    oldest = oldest_time(database)
    times = [
        f"{datetime.fromtimestamp(used, UTC):%Y-%m-%d %H:%M} UTC"
        for used in sorted(last_used)
        if oldest is not None and oldest <= used + _AFTER_LAST_USE
    ]
    if times:
        raise StoreError(
            f"Samples deleted under this key: {forgotten.samples}. More may remain under another "
            f"key, last used around {' and '.join(times)}. Run this once with each key as "
            f"{KEY_VARIABLE}. This message stays until the samples of that time have expired."
        )
