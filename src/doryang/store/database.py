"""The connection to a store: its transactions and locks."""

import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Literal

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError, TimeoutError as PoolTimeout

from doryang.records.errors import StoreError
from doryang.store.backends import backend_at, backend_class, cause_of

Subject = Literal["alerts", "intake", "keys", "samples", "review", "runs", "tokens"]
"""What an exclusive transaction locks."""

# Scoring queues samples for review, and deleting them deletes their reviews.
_SAME_LOCK = {"review": "samples"}
_ERRORS: tuple[type[Exception], ...] = (DBAPIError, PoolTimeout, OSError)


class Database:
    """A store at `address`: a PostgreSQL or SQLite URL, or a file's path relative to `root`.

    Opening it creates or migrates the tables. Without `create`, a store that does not exist reads
    as empty and is not made. Any failure of the database is raised as a `StoreError`.
    """

    name: str
    """For messages. It holds no password."""
    exists: bool
    """False if it is only in memory."""
    shared: bool
    """Whether processes on several hosts can use it."""
    project_root: Path
    """The folder of the project that opened it, whose `calibration.json` is read along with it."""

    def __init__(
        self, address: str, root: Path, *, create: bool = True, project_root: Path | None = None
    ) -> None:
        self.project_root = project_root or root
        self._backend = backend_at(address, root)
        self.name, self.shared = self._backend.name, self._backend.shared
        with self._explained():
            self.exists = self._backend.persistent and (create or self._backend.exists())
            if not self.exists:
                self._backend.close()
                self._backend = backend_at(":memory:", root)
            weakref.finalize(self, self._backend.close)
            self._backend.prepare()

    @contextmanager
    def transaction(self, *, durable: bool = False) -> Iterator[Connection]:
        """Commits when the block ends. A `durable` commit also survives a power cut."""
        with self._explained(), self._backend.transaction() as connection:
            if durable:
                self._backend.make_durable(connection)
            yield connection

    @contextmanager
    def exclusive(self, subject: Subject) -> Iterator[Connection]:
        """A transaction that may read and then write: no other on this subject runs meanwhile."""
        with self.transaction() as connection:
            self._backend.lock(connection, _SAME_LOCK.get(subject, subject))
            yield connection

    @contextmanager
    def intake(self, wait_seconds: float) -> Iterator[Connection]:
        """A durable, exclusive transaction for incoming traffic, with a short wait for its locks.

        The connection may keep these settings, so give intake a `Database` of its own.
        """
        with self.transaction(durable=True) as connection:
            self._backend.tune_for_intake(connection, wait_seconds)
            self._backend.lock(connection, "intake")
            yield connection

    @contextmanager
    def try_lock(self, name: str) -> Iterator[bool]:
        """Take a named lock among all processes, if it is free. Yields whether it was taken.

        A killed process frees its lock. If the lock is lost with its connection, the holder's
        transactions fail, and so does the block.
        """
        with ExitStack() as stack:
            with self._explained():
                held = stack.enter_context(self._backend.try_lock(name))
            yield held

    def rewrite(self, *, only_if_quick: bool = False) -> None:
        """Clear away the bytes of deleted rows, as far as the database allows."""
        with self._explained():
            if not only_if_quick or self._backend.is_quick_to_rewrite():
                self._backend.rewrite()

    def empty_log(self) -> bool:
        """Empty the write-ahead log, which holds deleted text. False if a reader prevents it."""
        with self._explained():
            return self._backend.empty_log()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        errors = _ERRORS + self._backend.errors
        try:
            yield
        except errors as error:
            raise StoreError(
                f"Cannot use the store {self.name}: {cause_of(error)}. What it held is kept. "
                "Fix the cause, or choose another place with --store."
            ) from error


def extend_lock(connection: Connection, subject: Subject) -> None:
    """Make an exclusive transaction cover a further subject.

    Lock "samples" or "review" last, so that two transactions cannot deadlock.
    """
    backend_class(connection).extend_lock(connection, _SAME_LOCK.get(subject, subject))
