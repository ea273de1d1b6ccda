"""What `Database` asks of a backend."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypeAlias

from sqlalchemy import Connection, Table
from sqlalchemy.dialects import sqlite

Upsert: TypeAlias = sqlite.Insert
"""PostgreSQL's insert has the same methods."""


class Backend(Protocol):
    """A method without a docstring is described in `Database` or in `rows.py`."""

    name: str
    shared: bool
    persistent: bool
    """False for a store in memory."""
    errors: tuple[type[Exception], ...]
    """The driver's errors that SQLAlchemy does not wrap."""

    def exists(self) -> bool:
        """Whether the store has been created."""

    def prepare(self) -> None:
        """Create or migrate the tables. Several processes may do so at once."""

    def transaction(self) -> AbstractContextManager[Connection]: ...

    def make_durable(self, connection: Connection) -> None: ...

    def tune_for_intake(self, connection: Connection, wait_seconds: float) -> None: ...

    def lock(self, connection: Connection, subject: str) -> None:
        """Wait for the subject's lock, and hold it until the transaction ends."""

    @staticmethod
    def extend_lock(connection: Connection, subject: str) -> None: ...

    def try_lock(self, name: str) -> AbstractContextManager[bool]: ...

    @staticmethod
    def insert_rows(
        connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]], replace: bool
    ) -> None: ...

    @staticmethod
    def upsert(table: Table) -> Upsert: ...

    def is_quick_to_rewrite(self) -> bool: ...

    def rewrite(self) -> None: ...

    def empty_log(self) -> bool: ...

    def close(self) -> None: ...
