"""Deletes samples with all their copies in the store: when they are old, and when a user asks.

With a sample go its scores, verdicts, reviews and labels, its cases in runs made from production,
the cached replies about it, and its mentions in alerts, events and messages. The store is then
rewritten, so that no text stays in its free space or log. Users' own files are never changed.
"""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec import Struct

from doryang.actions import delete_events_before
from doryang.datasets import delete_stored_drift, manifest_path, manifest_questions
from doryang.files import read_cases
from doryang.ingest import store
from doryang.ingest.masking import key_mark, pseudonym
from doryang.project import Project
from doryang.records.cases import Case
from doryang.records.errors import InputError, StoreError
from doryang.runs import KEY_VARIABLE, StoredRun, erasing, update_erased_runs
from doryang.samples import (
    DAY,
    HOUR,
    delete_samples_before,
    delete_samples_of_user,
    key_marks,
    oldest_sample_time,
    utc_time,
)
from doryang.store import Database
from doryang.text import question_key

_KEY_USE_MARGIN = DAY + 2 * HOUR
"""A sample may be dated this much after its key's last use, which is noted only hourly."""
_EVENTS_KEPT_AT_LEAST = 90 * DAY


class Forgotten(Struct, frozen=True):
    """What `forget_user` erased, and where the user's text remains."""

    samples: int
    """How many were erased, each with its scores, verdicts, reviews and labels."""
    arrivals: int
    """How many recent traces and posted cases were emptied, including incomplete ones."""
    runs: dict[str, int] = {}
    """How many cases each run lost. One that lost all is deleted."""
    files: tuple[str, ...] = ()
    """Files that are known to hold the user's text. They are yours, and are not changed."""
    set_cases: tuple[str, ...] = ()
    """The ids of the cases in the case set that ask one of the user's questions."""
    set_runs: tuple[str, ...] = ()
    """The runs of those cases. They were made from your file, and are not changed."""
    manifest_lines: tuple[int, ...] = ()
    """The lines of the set's manifest that hold one of the user's questions."""


def delete_expired(project: Project) -> int:
    """Delete the samples older than `retention_days`, and return their number. Their totals stay.

    A large SQLite store is not rewritten, so a stray copy may last there until its page is reused.
    """
    database = project.database
    cutoff = time.time() - project.settings.production.retention_days * DAY
    with database.exclusive("intake") as connection:
        store.purge(connection, cutoff)
    delete_events_before(database, min(cutoff, time.time() - _EVENTS_KEPT_AT_LEAST))
    deleted = delete_samples_before(database, cutoff)
    if _erase_copies(database) or deleted:
        # A judge's error may quote a sample for up to a day after it came in.
        _erase_mentions(database, cutoff + DAY)
        database.rewrite(only_if_quick=True)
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
        arrivals = sum(store.forget_user(connection, name) for name in names)
    erased: list[Case] = []
    deleted = sum(delete_samples_of_user(database, name, erased.append) for name in names)
    for name in names:
        erasing.unlink_user(database, name)
    changed = _erase_copies(database, erased.append)
    _erase_mentions(database, time.time())
    database.rewrite()
    if not database.empty_log():
        raise StoreError(
            f"The samples are deleted, but a long read keeps their text in {database.name}-wal. "
            "Repeat the command to erase it."
        )
    in_set, in_manifest = _copies_in_case_set(project, erased)
    sources = (project.root / run.record.source for run, _ in changed)
    files = [*filter(os.path.isfile, sources), *([project.set_file] if in_set else [])]
    files += [manifest_path(project.set_file)] if in_manifest else []
    forgotten = Forgotten(
        deleted,
        arrivals,
        runs={run.record.id: lost for run, lost in changed},
        files=tuple(dict.fromkeys(map(str, files))),
        set_cases=tuple(case.id for case in in_set),
        set_runs=tuple(erasing.runs_that_ask(database, in_set)),
        manifest_lines=tuple(in_manifest),
    )
    _check_other_keys(database, [used for mark, used in marks.items() if mark != own], forgotten)
    return forgotten


def _erase_copies(
    database: Database, erased: Callable[[Case], object] = lambda case: None
) -> list[tuple[StoredRun, int]]:
    changed = erasing.erase_copies(database, erased)
    update_erased_runs(changed)
    return changed


def _erase_mentions(database: Database, errors_before: float) -> None:
    delete_stored_drift(database)
    erasing.erase_replies(database)
    erasing.erase_mentions(database, errors_before)


def _copies_in_case_set(project: Project, erased: Sequence[Case]) -> tuple[list[Case], list[int]]:
    """The case set's cases, and the lines of its manifest, that ask one of these questions.

    They may have been added in review, drawn from production, or written by hand.
    """
    cases: list[Case] = []
    lines: set[int] = set()
    if questions := {question_key(case.question) for case in erased} - {""}:
        with suppress(InputError):  # A missing or broken set must not fail the erasure.
            every = read_cases(project.set_file, project.settings.columns)
            cases = [case for case in every if question_key(case.question) in questions]
        with suppress(OSError, ValueError):
            written = manifest_questions(project.set_file)
            lines = {line for line, question in written if question_key(question) in questions}
    return cases, sorted(lines)


def _check_other_keys(database: Database, last_used: list[float], forgotten: Forgotten) -> None:
    """Fail while samples are stored whose users may have been hashed with another key."""
    oldest = oldest_sample_time(database)
    times = [
        f"{utc_time(used):%Y-%m-%d %H:%M} UTC"
        for used in sorted(last_used)
        if oldest is not None and oldest <= used + _KEY_USE_MARGIN
    ]
    if times:
        raise StoreError(
            f"Samples deleted under this key: {forgotten.samples}. More may remain under another "
            f"key, last used around {' and '.join(times)}. Run this once with each key as "
            f"{KEY_VARIABLE}. This message stays until the samples of that time have expired."
        )
