"""A store that several hosts share."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache, partial
from operator import itemgetter
from typing import Any

import psycopg
from sqlalchemy import Connection, Engine, String, Table, create_engine, text
from sqlalchemy.dialects import postgresql

from doryang.records.errors import StoreError
from doryang.store import schema
from doryang.store.backends import advisory
from doryang.store.backends.connecting import SCHEMA, Address
from doryang.store.versions import make_current, stored_revision

_ROWS_AT_ONCE = 5000


class PostgreSQL:
    errors = (psycopg.Error,)

    def __init__(self, url: str, patience: float) -> None:
        address = Address(url)
        self.name = address.name
        self.engine = _engine(partial(address.connect, patience), overflow=12)
        self._sessions = _engine(partial(address.connect, patience, autocommit=True), overflow=-1)

    def is_made(self) -> bool:
        with self.engine.connect() as connection:
            return stored_revision(connection) is not None

    def prepare(self) -> None:
        with self.engine.begin() as connection:
            if stored_revision(connection) == schema.REVISION:
                return
        with self.engine.begin() as connection:
            connection.exec_driver_sql("SET LOCAL lock_timeout = 0")
            advisory.exclude(connection, "schema")
            if (encoding := connection.scalar(text("SHOW server_encoding"))) != "UTF8":
                raise StoreError(
                    f"The database {self.name} has the encoding {encoding}, which cannot hold all "
                    "text. Make one with: createdb --encoding UTF8 --template template0 NAME"
                )
            # Asked first, as IF NOT EXISTS wants the right to create even if it exists.
            if not connection.scalar(text(f"SELECT 1 FROM pg_namespace WHERE nspname='{SCHEMA}'")):
                connection.exec_driver_sql(f"CREATE SCHEMA {SCHEMA}")
            make_current(connection)
            _tune_text_columns(connection)

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self.engine.begin() as connection:
            yield connection
            advisory.clear_commit(self.name, connection)

    def make_durable(self, connection: Connection) -> None:
        """Every commit is durable already."""

    def tune_for_intake(self, connection: Connection, wait_seconds: float) -> None:
        connection.exec_driver_sql(f"SET LOCAL lock_timeout = {int(wait_seconds * 1000)}")

    def exclude(self, connection: Connection, subject: str) -> None:
        advisory.exclude(connection, subject)

    def try_lock(self, name: str) -> AbstractContextManager[bool]:
        return advisory.try_lock(self.name, name, self._sessions)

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


def insert_rows(
    connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]], replace: bool
) -> None:
    """Sends a column as one array, so that a statement takes thousands of rows."""
    key = itemgetter(*(at for at, column in enumerate(table.c) if column.primary_key))
    # A statement may not meet a key twice, and writers that go in one order cannot deadlock.
    by_key = {key(row): row for row in (rows if replace else reversed(rows))}
    ordered = [by_key[each] for each in sorted(by_key)]
    for start in range(0, len(ordered), _ROWS_AT_ONCE):
        columns = zip(*ordered[start : start + _ROWS_AT_ONCE], strict=True)
        arrays = map(_array, (column.type.python_type for column in table.c), columns)
        connection.exec_driver_sql(_insert_sql(table, replace), tuple(arrays))


def _array(kind: type, values: Sequence[Any]) -> list[Any] | None:
    """Of one type, as the driver wants. `unnest` fills a missing array with nulls."""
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


def _engine(connect: Any, overflow: int) -> Engine:
    return create_engine(
        "postgresql+psycopg://",
        creator=connect,
        pool_size=3,
        max_overflow=overflow,
        pool_pre_ping=True,
        use_native_hstore=False,
    )


def _tune_text_columns(connection: Connection) -> None:
    """Text sorts by code point, as in SQLite and Python, whatever the database's locale."""
    untuned = text(
        "SELECT table_name, column_name FROM information_schema.columns "
        f"WHERE table_schema = '{SCHEMA}' AND collation_name IS NULL"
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
