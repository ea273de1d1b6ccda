"""The connection to a store."""

import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
from sqlalchemy import URL, Connection, StaticPool, Table, bindparam, create_engine, event, make_url
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError

from doryang.records.errors import InputError, StoreError
from doryang.store import schema
from doryang.store.versions import make_current, stored_revision

Subject = Literal["alerts", "intake", "samples", "review", "tokens"]

Item = TypeVar("Item")

PAGE = 500
_BUSY_SECONDS = 60


class Database:
    """A store at `address`: a SQLite URL or a file's path, relative to `root`.

    Without `create`, a store that does not exist reads as empty and is not made.
    """

    def __init__(self, address: str, root: Path, *, create: bool = True) -> None:
        path = _sqlite_file(address, root)
        self.name = str(path or "in memory")
        self._path = path if path and (create or path.exists()) else None
        self._engine = create_engine(
            URL.create("sqlite", database=str(self._path or ":memory:")),
            connect_args={"timeout": _BUSY_SECONDS, "check_same_thread": False},
            poolclass=None if self._path else StaticPool,
        )
        event.listen(self._engine, "connect", _tune)
        weakref.finalize(self, self._engine.dispose)
        self._prepare()

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self._explained(), self._engine.begin() as connection:
            yield connection

    @contextmanager
    def exclusive(self, subject: Subject) -> Iterator[Connection]:
        """A transaction that may read and then write: no other on this subject runs meanwhile."""
        with self.transaction() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    @contextmanager
    def try_lock(self, name: str) -> Iterator[bool]:
        """Hold a lock among processes, if it is free. The system frees it after a kill."""
        from filelock import FileLock, Timeout

        if self._path is None:
            yield True
            return
        lock = FileLock(Path(f"{self._path}-locks", name), thread_local=False)
        with self._explained(), suppress(Timeout):
            lock.acquire(blocking=False)
        try:
            yield lock.is_locked
        finally:
            lock.release()

    @property
    def exists(self) -> bool:
        """Whether it is more than an empty store in memory."""
        return self._path is not None

    def rewrite(self) -> None:
        """Deletion zeroes a row, but not the copies left where it was moved between pages."""
        with self.transaction() as connection:
            connection.exec_driver_sql("VACUUM")

    def empty_log(self) -> bool:
        """Empty the write-ahead log, which holds deleted text. False if a reader prevents it."""
        with self.transaction() as connection:
            return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()

    def _prepare(self) -> None:
        if self._path:
            with self._explained():
                _make_folder(self._path.parent)
        with self.transaction() as connection:
            if stored_revision(connection) == schema.REVISION:
                return
            # Two processes that switch modes at once are refused without waiting; one suffices.
            with suppress(OperationalError):
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            make_current(connection)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, OSError) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error.strerror
            raise StoreError(
                f"Cannot use the store {self.name}: {cause}. What it held is kept. "
                "Mend the cause, or choose another place with --store."
            ) from error


def insert_rows(
    connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]], *, replace: bool = True
) -> None:
    """Insert tuples in the table's column order. A row with the same key is replaced, or kept."""
    if rows:
        # Passing tuples to the driver is three times as fast as binding mappings.
        connection.exec_driver_sql(_insert_sql(table, replace), list(rows))


def delete_rows(connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]]) -> None:
    """Delete by primary key, with which each row starts."""
    if rows:
        key = table.primary_key.columns
        statement = table.delete().where(*(column == bindparam(column.name) for column in key))
        names = key.keys()
        connection.execute(statement, [dict(zip(names, row, strict=False)) for row in rows])


def pages(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[start : start + PAGE] for start in range(0, len(items), PAGE))


def upsert(connection: Connection, table: Table) -> sqlite.Insert:
    """An insert that offers `on_conflict_do_update` and `on_conflict_do_nothing`."""
    return sqlite.insert(table)


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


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


def _sqlite_file(address: str, root: Path) -> Path | None:
    file: str | None = address
    if "://" in address:
        try:
            url = make_url(address)
        except (ArgumentError, ValueError):
            raise InputError("The store's address is not a URL.") from None
        if url.get_backend_name() != "sqlite":
            raise InputError(
                f"The store must be SQLite, such as sqlite:///.doryang/doryang.db, "
                f"not {url.get_backend_name()}."
            )
        file = url.database
    return None if not file or file == ":memory:" else root / Path(file).expanduser()


def _make_folder(folder: Path) -> None:
    # A folder that exists is the user's, and must not be hidden from git.
    with suppress(FileExistsError):
        folder.mkdir(parents=True)
        (folder / ".gitignore").write_text("*\n")


def _tune(connection: Any, _: object) -> None:
    connection.execute("PRAGMA synchronous = NORMAL")
    # Otherwise the text of a deleted sample would linger in the file.
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("PRAGMA cache_size = -65536")
