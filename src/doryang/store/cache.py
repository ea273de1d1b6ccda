"""Replies of judges and embedders, kept between runs."""

from collections.abc import Mapping, Sequence

from sqlalchemy import bindparam, select
from sqlalchemy.dialects.sqlite import insert

from doryang.store.database import Database
from doryang.store.schema import cache

_PAGE = 5000
_SELECT = select(cache).where(cache.c.key.in_(bindparam("keys")))
_UPSERT = insert(cache).on_conflict_do_update(
    index_elements=[cache.c.key], set_={"value": insert(cache).excluded.value}
)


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

    def put(self, entries: Mapping[str, bytes]) -> None:
        if entries:
            rows = [{"key": key, "value": value} for key, value in entries.items()]
            with self._database.transaction() as connection:
                connection.execute(_UPSERT, rows)
