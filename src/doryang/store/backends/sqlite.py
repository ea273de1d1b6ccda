"""SQLite: a store in one file, or in memory."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, StaticPool, Table, create_engine, event, make_url
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import ArgumentError, OperationalError

from doryang.records.errors import InputError
from doryang.records.folders import make_hidden_folder
from doryang.store.backends.base import Upsert
from doryang.store.schema import REVISION, make_current, stored_revision

_QUICK_TO_REWRITE = 200_000_000
"""Bytes. Rewriting a larger file every hour would keep traffic out for too long."""


class SQLite:
    shared = False
    errors: tuple[type[Exception], ...] = ()

    def __init__(self, path: Path | None, wait_seconds: float) -> None:
        self._path = path
        self.name, self.persistent = str(path or "in memory"), path is not None
        self.engine = create_engine(
            URL.create("sqlite", database=str(path or ":memory:")),
            connect_args={"timeout": wait_seconds, "check_same_thread": False},
            poolclass=None if path else StaticPool,
        )
        event.listen(self.engine, "connect", _tune)

    def exists(self) -> bool:
        return self._path is not None and self._path.exists()

    def prepare(self) -> None:
        if self._path:
            make_hidden_folder(self._path.parent)
        with self.engine.begin() as connection:
            if stored_revision(connection) == REVISION:
                return
            # Two processes that switch modes at once are refused without waiting; one suffices.
            with suppress(OperationalError):
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            make_current(connection)

    def transaction(self) -> AbstractContextManager[Connection]:
        return self.engine.begin()

    def make_durable(self, connection: Connection) -> None:
        """By default SQLite may lose its last commits. The connection keeps this setting."""
        connection.exec_driver_sql("PRAGMA synchronous = FULL")

    def tune_for_intake(self, connection: Connection, wait_seconds: float) -> None:
        connection.exec_driver_sql("PRAGMA cache_size = -16384")
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {int(wait_seconds * 1000)}")

    def lock(self, connection: Connection, subject: str) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    @staticmethod
    def extend_lock(connection: Connection, subject: str) -> None:
        """SQLite has one lock for all subjects, which the transaction holds already."""

    @contextmanager
    def try_lock(self, name: str) -> Iterator[bool]:
        from filelock import FileLock, Timeout

        if self._path is None:
            yield True
            return
        lock = FileLock(Path(f"{self._path}-locks", name), thread_local=False)
        with suppress(Timeout):
            lock.acquire(blocking=False)
        try:
            yield lock.is_locked
        finally:
            lock.release()

    @staticmethod
    def insert_rows(
        connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]], replace: bool
    ) -> None:
        # Passing tuples to the driver is three times as fast as binding mappings.
        connection.exec_driver_sql(_insert_sql(table, replace), list(rows))

    @staticmethod
    def upsert(table: Table) -> Upsert:
        return sqlite.insert(table)

    def is_quick_to_rewrite(self) -> bool:
        size = "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()"
        with self.engine.begin() as connection:
            return int(connection.exec_driver_sql(size).scalar_one()) < _QUICK_TO_REWRITE

    def rewrite(self) -> None:
        """Deleting zeroes a row, but not the copies that it left when it moved between pages.

        This needs free space of twice the store's size, and keeps writers out meanwhile.
        """
        with self.engine.begin() as connection:
            connection.exec_driver_sql("VACUUM")

    def empty_log(self) -> bool:
        with self.engine.begin() as connection:
            return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()

    def close(self) -> None:
        self.engine.dispose()


def file_of(address: str, root: Path) -> Path | None:
    """The file that an address names, or `None` for a store in memory."""
    file: str | None = address
    if "://" in address:
        try:
            url = make_url(address)
        except (ArgumentError, ValueError):
            raise InputError("The store's address is not a URL.") from None
        if url.get_backend_name() != "sqlite":
            raise InputError(
                "The store must be SQLite, such as sqlite:///.doryang/doryang.db, or PostgreSQL, "
                f"such as postgresql://HOST/DATABASE, not {url.get_backend_name()}."
            )
        file = url.database
    return None if not file or file == ":memory:" else root / Path(file).expanduser()


@cache
def _insert_sql(table: Table, replace: bool) -> str:
    statement = sqlite.insert(table)
    if replace:
        new = {c.name: statement.excluded[c.name] for c in table.columns if not c.primary_key}
        statement = statement.on_conflict_do_update(
            index_elements=list(table.primary_key), set_=new
        )
    else:
        statement = statement.on_conflict_do_nothing()
    return str(statement.compile(dialect=sqlite.dialect()))


def _tune(connection: Any, _: object) -> None:
    connection.execute("PRAGMA synchronous = NORMAL")
    # Otherwise the text of a deleted sample would linger in the file.
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("PRAGMA cache_size = -65536")
