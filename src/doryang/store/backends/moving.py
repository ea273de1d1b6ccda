"""Copy a SQLite store into PostgreSQL."""

from typing import Any

from sqlalchemy import Connection, Table, column, func, select, table

from doryang.records.batches import batches_within
from doryang.records.errors import InputError, StoreError
from doryang.store import schema
from doryang.store.backends import is_postgresql
from doryang.store.database import Database
from doryang.store.rows import insert_rows

_BATCH_ROWS = 5000
_BATCH_CHARACTERS = 4_000_000
_last_keys = table("sqlite_sequence", column("name"), column("seq"))


def check_move(source: str, target: str) -> None:
    """Refuse addresses other than a SQLite source and a PostgreSQL target, before any is opened."""
    if not is_postgresql(target):
        raise InputError("A store moves to PostgreSQL. Give a URL: postgresql://HOST/DATABASE")
    if is_postgresql(source):
        raise InputError(
            "The project's store is PostgreSQL already. Name the SQLite file with --store, "
            "or use pg_dump to copy one PostgreSQL database to another."
        )


def copy_store(source: Database, target: Database) -> dict[str, int]:
    """Copy every table in one transaction, so the target gets everything or nothing.

    Nothing else can write to either store meanwhile. Returns the number of rows of each table.
    """
    tables = schema.metadata.sorted_tables
    with source.exclusive("intake") as reading, target.transaction() as writing:
        names = ", ".join(f'"{each.name}"' for each in tables)
        writing.exec_driver_sql(f"LOCK TABLE {names} IN EXCLUSIVE MODE")
        if used := [each.name for each in tables if _count(writing, each)]:
            raise InputError(
                f"{target.name} already holds data ({', '.join(used)}), and stores cannot be "
                "merged. Nothing was copied. Move to a new database, before any server uses it."
            )
        counts = {each.name: _copy(reading, writing, each) for each in tables}
        for each in tables:
            if counts[each.name]:
                # Otherwise the first queries would be planned as if the table were empty.
                writing.exec_driver_sql(f'ANALYZE "{each.name}"')
            _continue_keys(reading, writing, each)
    return counts


def _copy(reading: Connection, writing: Connection, copied: Table) -> int:
    with reading.execute(select(copied).order_by(*copied.primary_key)) as result:
        for rows in batches_within(map(tuple, result), _BATCH_ROWS, _BATCH_CHARACTERS, _characters):
            insert_rows(writing, copied, rows, replace=False)
    expected, arrived = _count(reading, copied), _count(writing, copied)
    if arrived != expected:
        raise StoreError(
            f"Of the {expected:,} rows of {copied.name}, {arrived:,} arrived, so the move was "
            "undone. Check the file with SQLite's PRAGMA integrity_check."
        )
    return arrived


def _characters(row: tuple[Any, ...]) -> int:
    return sum(len(value) for value in row if isinstance(value, str | bytes))


def _continue_keys(reading: Connection, writing: Connection, copied: Table) -> None:
    """Start new keys after the last one ever given, so that a deleted row's key is not reused."""
    if (key := copied.autoincrement_column) is None:
        return
    given = reading.scalar(select(_last_keys.c.seq).where(_last_keys.c.name == copied.name))
    if last := max(given or 0, reading.scalar(select(func.max(key))) or 0):
        sequence = func.pg_get_serial_sequence(copied.name, key.name)
        writing.execute(select(func.setval(sequence, last)))


def _count(connection: Connection, counted: Table) -> int:
    return connection.execute(select(func.count()).select_from(counted)).scalar_one()
