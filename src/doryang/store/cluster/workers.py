"""Which workers are alive."""

import secrets

from sqlalchemy import Connection, Double, cast, func, select

from doryang.records.hashes import value_hash
from doryang.store.database import Database, insert_rows, upsert
from doryang.store.schema import scoring_state, workers

NOW = cast(func.extract("epoch", func.clock_timestamp()), Double)
"""One clock for all machines."""
LIVING = select(workers.c.name).where(workers.c.alive_until > NOW)


def store_mark(database: Database) -> str:
    """The same at whatever address the store is reached, and another for any other store."""
    with database.transaction() as connection:
        row = ("mark", f'"{secrets.token_hex()}"')
        insert_rows(connection, scoring_state, [row], replace=False)
        # With the name, a copy made for testing does not pass for the original.
        query = select(scoring_state.c.body, func.current_database()).filter_by(name="mark")
        return value_hash(list(connection.execute(query).one()))


def report_alive(connection: Connection, name: str, seconds: float) -> None:
    until = {"alive_until": NOW + seconds}
    insert = upsert(connection, workers).values(name=name, **until)
    connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_=until))


def sign_off(connection: Connection, name: str) -> None:
    connection.execute(workers.delete().filter_by(name=name))


def living_workers(connection: Connection) -> list[str]:
    return list(connection.scalars(LIVING))
