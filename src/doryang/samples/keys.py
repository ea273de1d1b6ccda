"""A mark of each key that users' pseudonyms have been made with, and when it was last in use."""

import time

from sqlalchemy import Connection, select

from doryang.store import Database, insert_rows
from doryang.store.schema import scoring_state

_PREFIX = "key "


def key_marks(database: Database) -> dict[str, float]:
    with database.transaction() as connection:
        return _marks(connection)


def touch_key_mark(database: Database, mark: str, *, adopt: bool = False) -> bool:
    """False if the store is shared and another key is in force, unless this one is adopted."""
    with database.exclusive("keys") as connection:
        marks = _marks(connection)
        latest = max(marks, key=marks.__getitem__, default=mark)
        if database.shared and latest != mark and not adopt:
            return False
        # The key in force is the last one used, whatever the hosts' clocks say.
        used = max(time.time(), marks.get(latest, 0) + 0.001)
        insert_rows(connection, scoring_state, [(_PREFIX + mark, str(used))])
    return True


def _marks(connection: Connection) -> dict[str, float]:
    query = select(*scoring_state.c["name", "body"]).where(scoring_state.c.name.startswith(_PREFIX))
    return {name.removeprefix(_PREFIX): float(used) for name, used in connection.execute(query)}
