"""All that differs between SQLite and PostgreSQL.

`postgresql.py` is imported only when it is used, as its driver comes with an extra.
"""

import re
from importlib.util import find_spec
from pathlib import Path

from sqlalchemy import Connection, Double, cast, func
from sqlalchemy.exc import DBAPIError, TimeoutError as PoolTimeout

from doryang.records.errors import InputError
from doryang.store.backends.base import Backend
from doryang.store.backends.sqlite import SQLite, file_of

SERVER_TIME = cast(func.extract("epoch", func.clock_timestamp()), Double)
"""Seconds since the epoch, by one clock for all hosts. Only a shared store has it."""
SERVER_DATABASE = func.current_database()
"""The database's name on its server. Only a shared store has it."""

_LOCK_WAIT_SECONDS = 60


def backend_at(address: str, root: Path) -> Backend:
    """The backend for an address. It does not connect yet."""
    if not is_postgresql(address):
        return SQLite(file_of(address, root), _LOCK_WAIT_SECONDS)
    if find_spec("psycopg") is None:
        raise InputError("A store in PostgreSQL needs an extra: pip install 'doryang[cluster]'")
    from doryang.store.backends.postgresql import PostgreSQL

    return PostgreSQL(address, _LOCK_WAIT_SECONDS)


def backend_class(connection: Connection) -> type[Backend]:
    if connection.dialect.name == "sqlite":
        return SQLite
    from doryang.store.backends.postgresql import PostgreSQL

    return PostgreSQL


def store_file(address: str, root: Path) -> Path | None:
    """The file of a store, or `None` if it is on a server or in memory."""
    return None if is_postgresql(address) else file_of(address, root)


def is_postgresql(address: str) -> bool:
    """True also of a malformed address. Taken for a file's name, it would show its password."""
    return bool(re.match(r"\s*(jdbc:)?postgres(ql)?(\+\w+)?:|.*\bpassword=", address, re.I))


def cause_of(error: Exception) -> str:
    """A driver's error in one line, which quotes no stored text."""
    if isinstance(error, PoolTimeout):
        return "all its connections are busy"
    cause = error.orig if isinstance(error, DBAPIError) else getattr(error, "strerror", error)
    if getattr(cause, "sqlite_errorname", "").startswith(("SQLITE_CANTOPEN", "SQLITE_IOERR")):
        return f"{cause}, as when the disk is full or the folder is read-only"
    # Further lines quote the statement and its values.
    return str(cause).partition("\n")[0].rstrip(".")
