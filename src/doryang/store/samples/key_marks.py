"""A mark of each key that users' pseudonyms have been made with, and when it was last in use."""

import time

from sqlalchemy import func, select

from doryang.store.database import Database, insert_rows
from doryang.store.schema.samples import samples, scoring_state

_PREFIX = "key "


def key_marks(database: Database) -> dict[str, float]:
    query = select(*scoring_state.c["name", "body"]).where(scoring_state.c.name.startswith(_PREFIX))
    with database.transaction() as connection:
        return {name.removeprefix(_PREFIX): float(used) for name, used in connection.execute(query)}


def touch_key_mark(database: Database, mark: str) -> None:
    with database.transaction() as connection:
        insert_rows(connection, scoring_state, [(_PREFIX + mark, str(time.time()))])


def oldest_sample_time(database: Database) -> float | None:
    with database.transaction() as connection:
        oldest: float | None = connection.scalar(select(func.min(samples.c.time)))
    return oldest
