"""The connection to a store."""

import re
import weakref
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

import msgspec
from sqlalchemy import Connection, Table, bindparam
from sqlalchemy.dialects.sqlite import Insert
from sqlalchemy.exc import DBAPIError, TimeoutError as PoolTimeout

from doryang.records.errors import InputError, StoreError
from doryang.store.backends import sqlite

if TYPE_CHECKING:
    from doryang.store.backends.postgresql import PostgreSQL

Subject = Literal["alerts", "intake", "keys", "samples", "review", "runs", "tokens"]

Item = TypeVar("Item")

PAGE = 500
_BUSY_SECONDS = 60
# Scoring queues samples for review, and deleting them deletes their reviews.
_SAME_LOCK = {"review": "samples"}


class Database:
    """A store at `address`: a PostgreSQL or SQLite URL, or a file's path relative to `root`.

    Without `create`, a store that does not exist reads as empty and is not made.
    """

    name: str
    """For messages. It holds no password."""
    exists: bool
    """Whether it is more than an empty store in memory."""

    def __init__(
        self, address: str, root: Path, *, create: bool = True, project_root: Path | None = None
    ) -> None:
        self.project_root = project_root or root
        """The folder of the project that opened it, whose `calibration.json` counts beside it."""
        self.shared = is_postgresql(address)
        """Whether servers on several hosts can use it."""
        self._backend: sqlite.SQLite | PostgreSQL
        self._errors: tuple[type[Exception], ...] = (DBAPIError, PoolTimeout, OSError)
        with self._explained():
            if self.shared:
                self._backend = _postgresql(address)
                self._errors += self._backend.errors
                self.name = self._backend.name
                self.exists = create or self._backend.is_made()
            else:
                path = sqlite.file_of(address, root)
                self._backend = sqlite.SQLite(path, _BUSY_SECONDS)
                self.name = str(path or "in memory")
                self.exists = path is not None and (create or path.exists())
            if not self.exists:
                self._backend.close()
                self._backend = sqlite.SQLite(None, _BUSY_SECONDS)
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
            self._backend.exclude(connection, _SAME_LOCK.get(subject, subject))
            yield connection

    @contextmanager
    def intake(self, wait_seconds: float) -> Iterator[Connection]:
        """A durable, exclusive transaction for incoming traffic, with a short wait for its locks.

        The connection may keep these settings, so give intake a `Database` of its own.
        """
        with self.transaction(durable=True) as connection:
            self._backend.tune_for_intake(connection, wait_seconds)
            self._backend.exclude(connection, "intake")
            yield connection

    @contextmanager
    def try_lock(self, name: str) -> Iterator[bool]:
        """Hold a lock among processes, if it is free. It is freed after a kill.

        If it is lost with its connection, the holder's transactions fail, as does the block.
        """
        with ExitStack() as stack:
            with self._explained():
                held = stack.enter_context(self._backend.try_lock(name))
            yield held

    def rewrite(self, *, only_if_quick: bool = False) -> None:
        """Clear away what is left of deleted rows."""
        with self._explained():
            if not only_if_quick or self._backend.is_quick_to_rewrite():
                self._backend.rewrite()

    def empty_log(self) -> bool:
        """Empty the write-ahead log, which holds deleted text. False if a reader prevents it."""
        with self._explained():
            return self._backend.empty_log()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except self._errors as error:
            raise StoreError(
                f"Cannot use the store {self.name}: {_cause(error)}. What it held is kept. "
                "Mend the cause, or choose another place with --store."
            ) from error


def is_postgresql(address: str) -> bool:
    """Also if it is malformed: taken for a file's name, it would show its password."""
    return bool(re.match(r"\s*(jdbc:)?postgres(ql)?(\+\w+)?:|.*\bpassword=", address, re.I))


def extend_lock(connection: Connection, subject: Subject) -> None:
    """Make an exclusive transaction cover a further subject. "samples" always comes last."""
    if connection.dialect.name == "postgresql":
        from doryang.store.backends.advisory import exclude

        exclude(connection, _SAME_LOCK.get(subject, subject))


def insert_rows(
    connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]], *, replace: bool = True
) -> None:
    """Insert tuples in the table's column order. A row with the same key is replaced, or kept."""
    if not rows:
        return
    if connection.dialect.name == "postgresql":
        from doryang.store.backends import postgresql

        postgresql.insert_rows(connection, table, rows, replace)
    else:
        sqlite.insert_rows(connection, table, rows, replace)


def delete_rows(connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]]) -> None:
    """Delete by primary key, with which each row starts."""
    if rows:
        key = table.primary_key.columns
        statement = table.delete().where(*(column == bindparam(column.name) for column in key))
        names = key.keys()
        connection.execute(statement, [dict(zip(names, row, strict=False)) for row in rows])


def pages(items: Sequence[Item], size: int = PAGE) -> list[Sequence[Item]]:
    """Cut a sequence into batches. The default size suits the values of one `IN (...)`."""
    return [items[start : start + size] for start in range(0, len(items), size)]


def upsert(connection: Connection, table: Table) -> Insert:
    """An insert that offers `on_conflict_do_update` and `on_conflict_do_nothing`."""
    if connection.dialect.name == "postgresql":
        from sqlalchemy.dialects import postgresql

        return cast(Insert, postgresql.insert(table))
    return Insert(table)


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _postgresql(url: str) -> "PostgreSQL":
    if find_spec("psycopg") is None:
        raise InputError("A store in PostgreSQL needs an extra: pip install 'doryang[cluster]'")
    from doryang.store.backends.postgresql import PostgreSQL

    return PostgreSQL(url, _BUSY_SECONDS)


def _cause(error: Exception) -> str:
    if isinstance(error, PoolTimeout):
        return "all its connections are busy"
    cause = error.orig if isinstance(error, DBAPIError) else getattr(error, "strerror", error)
    if getattr(cause, "sqlite_errorname", "").startswith(("SQLITE_CANTOPEN", "SQLITE_IOERR")):
        return f"{cause}, as when the disk is full or the folder is read-only"
    # Further lines quote the statement and its values.
    return str(cause).partition("\n")[0].rstrip(".")
