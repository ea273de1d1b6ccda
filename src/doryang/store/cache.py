"""Replies of judges and embedders, kept between runs."""

from collections.abc import Mapping, Sequence

from sqlalchemy import bindparam, select

from doryang.store.database import Database, insert_rows
from doryang.store.schema.runs import cache

_PAGE = 5000
_SELECT = select(cache).where(cache.c.key.in_(bindparam("keys")))


class StoredCache:
    def __init__(self, database: Database) -> None:
        self._database = database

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
        with self._database.transaction() as connection:
            insert_rows(connection, cache, list(entries.items()))
