"""The cached replies of judges and embedders.

A reply may quote a case, so it must be deleted when that case is erased. Each entry therefore
records the batch of cases that was being judged when it was stored.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from sqlalchemy import Connection, Select, bindparam, select

from doryang.records.batches import batches_of
from doryang.records.cases import Case
from doryang.records.hashes import value_hash
from doryang.store.database import Database
from doryang.store.rows import insert_rows
from doryang.store.schema import cache, cache_batches

_KEYS_AT_ONCE = 5000
_SELECT = select(cache.c.key, cache.c.value).where(cache.c.key.in_(bindparam("keys")))
_NO_CASE = ""

_judged: ContextVar[Sequence[Case]] = ContextVar("judged", default=())


@contextmanager
def replies_about(cases: Sequence[Case]) -> Iterator[None]:
    """Link what is cached in this block to these cases, so that it is deleted with any of them."""
    token = _judged.set(cases)
    try:
        yield
    finally:
        _judged.reset(token)


class StoredCache:
    """Replies by key.

    Set `any_source` if the cached texts may come from any sample. Such entries are all deleted
    whenever a sample is.
    """

    def __init__(self, database: Database, *, any_source: bool = False) -> None:
        self._database = database
        self._default_batch = None if any_source else _NO_CASE

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        with self._database.transaction() as connection:
            return {
                key: value
                for page in batches_of(keys, _KEYS_AT_ONCE)
                for key, value in connection.execute(_SELECT, {"keys": page})
            }

    def delete(self, key: str) -> None:
        with self._database.transaction() as connection:
            connection.execute(cache.delete().where(cache.c.key == key))

    def put(self, entries: Mapping[str, bytes]) -> None:
        sources = sorted(map(cache_source, _judged.get()))
        batch = value_hash(sources) if sources else self._default_batch
        with self._database.transaction() as connection:
            insert_rows(connection, cache, [(*entry, batch) for entry in entries.items()])
            insert_rows(connection, cache_batches, [(s, batch) for s in sources], replace=False)


def cache_source(case: Case) -> str:
    """A key that a sample shares with its copies in runs, even if their answers were changed."""
    return value_hash([case.id, case.question])


def forget_replies(connection: Connection, sources: "Select[Any] | Sequence[str]") -> None:
    """Delete the replies about these cases, and about the cases judged in one batch with them."""
    theirs = cache_batches.c.source.in_(sources)
    batches = select(cache_batches.c.batch).where(theirs)
    connection.execute(cache.delete().where(cache.c.batch.in_(batches)))
    connection.execute(cache_batches.delete().where(theirs))


def forget_unknown_replies(connection: Connection) -> None:
    """Delete the entries whose cases are not known, such as those stored with `any_source`."""
    connection.execute(cache.delete().where(cache.c.batch.is_(None)))
