"""Replies of judges and embedders, kept between runs, and the cases that they are about."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from sqlalchemy import Connection, Select, bindparam, select

from doryang.records.cases import Case
from doryang.records.hashes import value_hash
from doryang.store.database import Database, insert_rows
from doryang.store.schema import cache, cache_batches

_PAGE = 5000
_SELECT = select(cache.c.key, cache.c.value).where(cache.c.key.in_(bindparam("keys")))
_NO_CASE = ""

_judged: ContextVar[Sequence[Case]] = ContextVar("judged", default=())


@contextmanager
def replies_about(cases: Sequence[Case]) -> Iterator[None]:
    """What is cached in this block is deleted with any of these cases."""
    token = _judged.set(cases)
    try:
        yield
    finally:
        _judged.reset(token)


class StoredCache:
    """With `any_source` its texts may come from any sample, so its entries go when one does."""

    def __init__(self, database: Database, *, any_source: bool = False) -> None:
        self._database = database
        self._default_batch = None if any_source else _NO_CASE

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        with self._database.transaction() as connection:
            return {
                key: value
                for start in range(0, len(keys), _PAGE)
                for key, value in connection.execute(_SELECT, {"keys": keys[start : start + _PAGE]})
            }

    def delete(self, key: str) -> None:
        with self._database.transaction() as connection:
            connection.execute(cache.delete().where(cache.c.key == key))

    def put(self, entries: Mapping[str, bytes]) -> None:
        sources = sorted(map(source_of, _judged.get()))
        batch = value_hash(sources) if sources else self._default_batch
        with self._database.transaction() as connection:
            insert_rows(connection, cache, [(*entry, batch) for entry in entries.items()])
            insert_rows(connection, cache_batches, [(s, batch) for s in sources], replace=False)


def source_of(case: Case) -> str:
    """The same for a sample and for its copies, also where their answers were changed."""
    return value_hash([case.id, case.question])


def forget_replies(connection: Connection, sources: "Select[Any] | Sequence[str]") -> None:
    """The replies about cases that were judged together with these go too."""
    theirs = cache_batches.c.source.in_(sources)
    batches = select(cache_batches.c.batch).where(theirs)
    connection.execute(cache.delete().where(cache.c.batch.in_(batches)))
    connection.execute(cache_batches.delete().where(theirs))


def forget_unknown_replies(connection: Connection) -> None:
    connection.execute(cache.delete().where(cache.c.batch.is_(None)))
