"""Locks that hold among all hosts on one PostgreSQL database."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from hashlib import sha256

import psycopg
from sqlalchemy import Connection, Engine

from doryang.records.errors import StoreError


class _Hold:
    """A lock lasts as long as its session, so it is held while the session answers."""

    def __init__(self, store: str, name: str, sessions: Engine) -> None:
        self.store, self.name = store, name
        self.taken = False
        self._pooled = sessions.raw_connection()
        self._session: psycopg.Connection[tuple[object]] = self._pooled.driver_connection  # type: ignore[assignment]

    def take(self) -> None:
        self.taken = self._ask("pg_try_advisory_lock", f"job {self.name}")
        if self.taken:
            # Wait for a commit that a holder who lost the lock had already been cleared for.
            self._ask("pg_advisory_xact_lock", f"commit {self.name}")

    def clear_commit(self, connection: Connection) -> None:
        key = _key(f"commit {self.name}")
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
                self._ask("pg_advisory_unlock", f"job {self.name}")
        except psycopg.Error:
            self._pooled.invalidate()
        finally:
            self._pooled.close()

    def _ask(self, function: str, subject: str) -> bool:
        return self._session.execute(f"SELECT {function}({_key(subject)})").fetchone() == (True,)


_holds: ContextVar[tuple[_Hold, ...]] = ContextVar("holds", default=())


@contextmanager
def try_lock(store: str, name: str, sessions: Engine) -> Iterator[bool]:
    hold = _Hold(store, name, sessions)
    try:
        hold.take()
        _holds.set((*(other for other in _holds.get() if other.taken), hold))
        yield hold.taken
        if hold.taken:
            hold.confirm()
    finally:
        hold.release()


def clear_commit(store: str, connection: Connection) -> None:
    """Refuse the transaction of a thread or task that has lost a lock."""
    for hold in _holds.get():
        if hold.taken and hold.store == store:
            hold.clear_commit(connection)


def exclude(connection: Connection, subject: str) -> None:
    """The lock and the transaction end together, however they end."""
    connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_key(f'subject {subject}')})")


def _key(name: str) -> int:
    return int.from_bytes(sha256(f"doryang {name}".encode()).digest()[:8]) >> 1
