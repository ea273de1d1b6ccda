"""How scoring is set up, and what stands in its way."""

from datetime import UTC, datetime

import msgspec
from sqlalchemy import Connection, select

from doryang.samples.records import Setup, Trouble
from doryang.store import Database, insert_rows, to_json
from doryang.store.schema import scoring_state


def current_setup(database: Database) -> Setup | None:
    """How the newest samples were scored; `None` before the first."""
    with database.transaction() as connection:
        return msgspec.json.decode(_read(connection, "setup"), type=Setup | None)


def save_setup(connection: Connection, setup: Setup) -> None:
    insert_rows(connection, scoring_state, [("setup", to_json(setup))])


def scoring_trouble(database: Database) -> Trouble | None:
    """Why the last attempt to score failed; `None` if it did not."""
    with database.transaction() as connection:
        return msgspec.json.decode(_read(connection, "trouble"), type=Trouble | None)


def record_trouble(database: Database, message: str, *, budget_spent: bool = False) -> None:
    now, known = datetime.now(UTC), scoring_trouble(database)
    since = known.since if known and known.budget_spent == budget_spent else now
    trouble = Trouble(message, since, now, budget_spent)
    with database.transaction() as connection:
        insert_rows(connection, scoring_state, [("trouble", to_json(trouble))])


def clear_trouble(connection: Connection) -> None:
    connection.execute(scoring_state.delete().filter_by(name="trouble"))


def _read(connection: Connection, name: str) -> str:
    return connection.scalar(select(scoring_state.c.body).filter_by(name=name)) or "null"
