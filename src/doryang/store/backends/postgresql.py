"""PostgreSQL: a store that several hosts share.

libpq reads the URL, so its options and variables apply. Only `sslmode=verify-full` checks the
server's certificate and host name. The role must own the database, or the schema `doryang`.

The locks are advisory locks that belong to a session. Connect directly, or through a pooler in
session mode, not in transaction mode. A busy server opens up to about 40 connections.

Deleted rows are gone at once, but their bytes stay until the space is reused or VACUUM FULL runs,
and in the write-ahead log, replicas and backups for as long as those are kept.
"""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from hashlib import sha256
from operator import itemgetter
from typing import Any, cast

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Dumper, Loader
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import Format
from sqlalchemy import Connection, Engine, String, Table, create_engine, text
from sqlalchemy.dialects import postgresql

from doryang.records.batches import batches_of
from doryang.records.errors import InputError, StoreError
from doryang.store import schema
from doryang.store.backends.base import Upsert
from doryang.store.schema import make_current, stored_revision

_SCHEMA = "doryang"
"""Our own schema, as the database may already have tables named `sessions` or `runs`."""

# Either side gives up on a silent peer within a minute, which frees that peer's locks.
_CLIENT_OPTIONS = {"keepalives_idle": 20, "keepalives_interval": 5, "tcp_user_timeout": 40_000}
_SESSION_SETTINGS = {
    "tcp_keepalives_idle": 30,
    "tcp_keepalives_interval": 10,
    "tcp_keepalives_count": 3,
    "search_path": _SCHEMA,
    "default_transaction_isolation": "'read committed'",
    # Below 1, floats come back rounded, and a row is no longer found by its time.
    "extra_float_digits": 3,
    "jit": "off",
    "random_page_cost": 1.1,
}
_CONNECT_SECONDS = 5
_ROWS_AT_ONCE = 5000


class PostgreSQL:
    shared = persistent = True
    errors: tuple[type[Exception], ...] = (psycopg.Error,)

    def __init__(self, url: str, wait_seconds: float) -> None:
        address = _Address(url)
        self.name = address.name
        self.engine = _engine(partial(address.connect, wait_seconds), overflow=12)
        self._sessions = _engine(
            partial(address.connect, wait_seconds, autocommit=True), overflow=-1
        )

    def exists(self) -> bool:
        with self.engine.connect() as connection:
            return stored_revision(connection) is not None

    def prepare(self) -> None:
        with self.engine.begin() as connection:
            if stored_revision(connection) == schema.REVISION:
                return
        with self.engine.begin() as connection:
            connection.exec_driver_sql("SET LOCAL lock_timeout = 0")
            self.lock(connection, "schema")
            if (encoding := connection.scalar(text("SHOW server_encoding"))) != "UTF8":
                raise StoreError(
                    f"The database {self.name} has the encoding {encoding}, which cannot hold all "
                    "text. Make one with: createdb --encoding UTF8 --template template0 NAME"
                )
            # IF NOT EXISTS would need the right to create a schema, even if this one exists.
            if not connection.scalar(text(f"SELECT 1 FROM pg_namespace WHERE nspname='{_SCHEMA}'")):
                connection.exec_driver_sql(f"CREATE SCHEMA {_SCHEMA}")
            make_current(connection)
            _tune_text_columns(connection)

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self.engine.begin() as connection:
            yield connection
            for lock in _session_locks.get():
                if lock.taken and lock.store == self.name:
                    lock.guard_commit(connection)

    def make_durable(self, connection: Connection) -> None:
        """Every commit is durable already."""

    def tune_for_intake(self, connection: Connection, wait_seconds: float) -> None:
        connection.exec_driver_sql(f"SET LOCAL lock_timeout = {int(wait_seconds * 1000)}")

    def lock(self, connection: Connection, subject: str) -> None:
        self.extend_lock(connection, subject)

    @staticmethod
    def extend_lock(connection: Connection, subject: str) -> None:
        key = _lock_key(f"subject {subject}")
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({key})")

    @contextmanager
    def try_lock(self, name: str) -> Iterator[bool]:
        lock = _SessionLock(self.name, name, self._sessions)
        try:
            lock.take()
            _session_locks.set((*(other for other in _session_locks.get() if other.taken), lock))
            yield lock.taken
            if lock.taken:
                lock.confirm()
        finally:
            lock.release()

    @staticmethod
    def insert_rows(
        connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]], replace: bool
    ) -> None:
        """Sends a column as one array, so that a statement takes thousands of rows."""
        key = itemgetter(*(at for at, column in enumerate(table.c) if column.primary_key))
        # One statement may not hold a key twice. Writers that sort their keys cannot deadlock.
        by_key = {key(row): row for row in (rows if replace else reversed(rows))}
        ordered = [by_key[each] for each in sorted(by_key)]
        for batch in batches_of(ordered, _ROWS_AT_ONCE):
            columns = zip(*batch, strict=True)
            arrays = map(_array, (column.type.python_type for column in table.c), columns)
            connection.exec_driver_sql(_insert_sql(table, replace), tuple(arrays))

    @staticmethod
    def upsert(table: Table) -> Upsert:
        return cast(Upsert, postgresql.insert(table))

    def is_quick_to_rewrite(self) -> bool:
        """Never: routine cleaning is left to autovacuum."""
        return False

    def rewrite(self) -> None:
        """Frees deleted rows for reuse. VACUUM FULL would stop every server meanwhile."""
        tables = ", ".join(f'"{name}"' for name in schema.metadata.tables)
        with self._sessions.connect() as connection:
            connection.exec_driver_sql(f"VACUUM (SKIP_LOCKED) {tables}")

    def empty_log(self) -> bool:
        """The server recycles its log by itself."""
        return True

    def close(self) -> None:
        self.engine.dispose()
        self._sessions.dispose()


class _SessionLock:
    """A named lock among all hosts. It is held for as long as its own connection lives."""

    def __init__(self, store: str, name: str, sessions: Engine) -> None:
        self.store, self.name = store, name
        self.taken = False
        self._pooled = sessions.raw_connection()
        self._session: psycopg.Connection[tuple[object]] = self._pooled.driver_connection  # type: ignore[assignment]

    def take(self) -> None:
        self.taken = self._call("pg_try_advisory_lock", f"job {self.name}")
        if self.taken:
            # An earlier holder may have passed `guard_commit` just before it lost the lock.
            # Wait for that commit.
            self._call("pg_advisory_xact_lock", f"commit {self.name}")

    def guard_commit(self, connection: Connection) -> None:
        """Refuse to commit if the lock was lost. Otherwise the next holder waits for the commit."""
        key = _lock_key(f"commit {self.name}")
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock_shared({key})")
        self.confirm()

    def confirm(self) -> None:
        try:
            self._session.execute("SELECT 1")
        except psycopg.Error:
            raise StoreError(
                f"The connection to {self.store} was lost, and with it the lock on this work, "
                "which another process may have taken over. What was saved before is kept; "
                "repeat the command to go on."
            ) from None

    def release(self) -> None:
        try:
            if self.taken:
                self.taken = False
                self._call("pg_advisory_unlock", f"job {self.name}")
        except psycopg.Error:
            self._pooled.invalidate()
        finally:
            self._pooled.close()

    def _call(self, function: str, subject: str) -> bool:
        return self._session.execute(f"SELECT {function}({_lock_key(subject)})").fetchone() == (
            True,
        )


_session_locks: ContextVar[tuple[_SessionLock, ...]] = ContextVar("session_locks", default=())
"""The locks that this thread or task holds."""


def _lock_key(name: str) -> int:
    return int.from_bytes(sha256(f"doryang {name}".encode()).digest()[:8]) >> 1


class _Address:
    """A parsed URL. Its `name` holds no user or password."""

    def __init__(self, url: str) -> None:
        self._parts = _parse_url(url)
        host, port, database = (self._parts.get(part, "") for part in ("host", "port", "dbname"))
        self.name = f"postgresql://{host}{port and ':'}{port}/{database}"

    def connect(self, wait_seconds: float, *, autocommit: bool = False) -> psycopg.Connection[Any]:
        defaults: dict[str, Any] = {
            **_CLIENT_OPTIONS,
            "connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", _CONNECT_SECONDS),
            "fallback_application_name": "doryang",
        }
        parts = {**defaults, **self._parts, "client_encoding": "UTF8"}
        # No prepared statements: a plan made for an empty table is slow once the table has grown.
        connection = psycopg.connect(autocommit=True, prepare_threshold=None, **parts)
        session = {**_SESSION_SETTINGS, "lock_timeout": int(wait_seconds * 1000)}
        connection.execute("; ".join(f"SET {name} = {value}" for name, value in session.items()))
        connection.autocommit = autocommit
        for dumper in (_BinaryTextDumper, _TextDumper):
            connection.adapters.register_dumper(str, dumper)
        for kind in ("text", "varchar"):
            connection.adapters.register_loader(kind, _TextLoader)
        return connection


def _parse_url(url: str) -> dict[str, Any]:
    # libpq would take the rest of a password with @ or / for a host's name, and quote it.
    if match := re.fullmatch(r"postgres[\w+]*://((?:[^@/]*@)?[^@]*)", url):
        try:
            return conninfo_to_dict(f"postgresql://{match[1]}")
        except (psycopg.Error, UnicodeError):
            pass
    raise InputError(
        "The store's address is not a URL like postgresql://USER:PASSWORD@HOST:5432/DATABASE. "
        "In a password, write @ as %40, / as %2F and % as %25, or put it in PGPASSWORD."
    )


def _engine(connect: Any, overflow: int) -> Engine:
    return create_engine(
        "postgresql+psycopg://",
        creator=connect,
        pool_size=3,
        max_overflow=overflow,
        pool_pre_ping=True,
        use_native_hstore=False,
    )


class _TextDumper(Dumper):
    """PostgreSQL's text cannot hold the byte 0. So 0 is stored as 1 1, and 1 as 1 2."""

    def dump(self, obj: str) -> bytes:
        return obj.replace("\1", "\1\2").replace("\0", "\1\1").encode()


class _BinaryTextDumper(_TextDumper):
    format = Format.BINARY
    oid = psycopg.postgres.types["text"].oid


class _TextLoader(Loader):
    def load(self, data: Buffer) -> str:
        text = str(data, "utf-8")
        return text.replace("\1\1", "\0").replace("\1\2", "\1") if "\1" in text else text


def _tune_text_columns(connection: Connection) -> None:
    """Make text sort by code point, as in SQLite and Python, whatever the database's locale."""
    untuned = text(
        "SELECT table_name, column_name FROM information_schema.columns "
        f"WHERE table_schema = '{_SCHEMA}' AND collation_name IS NULL"
    )
    found = {tuple(row) for row in connection.execute(untuned)}
    for table in schema.metadata.sorted_tables:
        indexed = {c.name for group in (*table.indexes, *table.constraints) for c in group.columns}  # type: ignore[attr-defined]
        changes = []
        for column in table.c:
            if isinstance(column.type, String) and (table.name, column.name) in found:
                kind = column.type.compile(connection.dialect)
                changes.append(f'ALTER "{column.name}" TYPE {kind} COLLATE "C"')
                if column.name not in indexed:
                    # The planner's statistics would keep copies of text that has been deleted.
                    changes.append(f'ALTER "{column.name}" SET STATISTICS 0')
        if changes:
            connection.exec_driver_sql(f'ALTER TABLE "{table.name}" {", ".join(changes)}')


def _array(kind: type, values: Sequence[Any]) -> list[Any] | None:
    """A column's values in one type, as the driver needs. `unnest` reads `None` as all nulls."""
    if all(value is None for value in values):
        return None
    return [value if value is None else kind(value) for value in values]


@cache
def _insert_sql(table: Table, replace: bool) -> str:
    dialect = postgresql.dialect()  # type: ignore[no-untyped-call]
    names = ", ".join(f'"{column.name}"' for column in table.c)
    arrays = ", ".join(f"%b::{column.type.compile(dialect)}[]" for column in table.c)
    conflict = "DO NOTHING"
    if replace:
        key = ", ".join(f'"{column.name}"' for column in table.primary_key)
        new = ", ".join(f'"{c.name}" = excluded."{c.name}"' for c in table.c if not c.primary_key)
        conflict = f"({key}) DO UPDATE SET {new}"
    rows = f"SELECT * FROM unnest({arrays})"
    return f'INSERT INTO "{table.name}" ({names}) {rows} ON CONFLICT {conflict}'
