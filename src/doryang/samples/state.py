"""What production remembers between restarts: its scorers, last failure, spending and keys."""

import time
from datetime import UTC, datetime

import msgspec
from sqlalchemy import Connection, select

from doryang.records.runs import Fingerprint
from doryang.samples.records import DAY, ScoringFailure, ScoringSetup, Spending
from doryang.store import Database, insert_rows, to_json, upsert
from doryang.store.schema import rulers, scoring_state, spending

_KEY_PREFIX = "key "
_SPENDING_COLUMNS = Spending.__struct_fields__


def current_setup(database: Database) -> ScoringSetup | None:
    """How the newest samples were scored; `None` before the first."""
    with database.transaction() as connection:
        return msgspec.json.decode(_read(connection, "setup"), type=ScoringSetup | None)


def save_setup(connection: Connection, setup: ScoringSetup) -> None:
    insert_rows(connection, scoring_state, [("setup", to_json(setup))])


def stored_scorers(database: Database) -> dict[int, Fingerprint]:
    """Every scorer that has scored a sample, by its key."""
    with database.transaction() as connection:
        return read_scorers(connection)


def read_scorers(connection: Connection) -> dict[int, Fingerprint]:
    rows = connection.execute(select(rulers.c.key, rulers.c.fingerprint).order_by(rulers.c.key))
    return {key: msgspec.json.decode(body, type=Fingerprint) for key, body in rows}


def add_scorer(connection: Connection, metric: str, scorer: Fingerprint) -> int:
    insert = rulers.insert().values(metric=metric, fingerprint=to_json(scorer))
    key: int = connection.execute(insert.returning(rulers.c.key)).scalar_one()
    return key


def scoring_failure(database: Database) -> ScoringFailure | None:
    """Why the last attempt to score failed; `None` if it did not."""
    with database.transaction() as connection:
        return msgspec.json.decode(_read(connection, "trouble"), type=ScoringFailure | None)


def record_scoring_failure(database: Database, message: str, *, budget_spent: bool = False) -> None:
    """Note why scoring failed. A failure of the same kind as the last keeps that one's `since`."""
    now, known = datetime.now(UTC), scoring_failure(database)
    since = known.since if known and known.budget_spent == budget_spent else now
    failure = ScoringFailure(message, since, now, budget_spent)
    with database.transaction() as connection:
        insert_rows(connection, scoring_state, [("trouble", to_json(failure))])


def clear_scoring_failure(connection: Connection) -> None:
    connection.execute(scoring_state.delete().filter_by(name="trouble"))


def _read(connection: Connection, name: str) -> str:
    return connection.scalar(select(scoring_state.c.body).filter_by(name=name)) or "null"


def spending_on(database: Database, day: datetime) -> Spending:
    with database.transaction() as connection:
        return read_spending(connection, day.timestamp())


def read_spending(connection: Connection, time: float) -> Spending:
    """The spending of the day that this time is in."""
    row = connection.execute(
        select(*spending.c[_SPENDING_COLUMNS]).filter_by(day=int(time // DAY))
    ).first()
    return Spending(*row or ())


def add_spending(connection: Connection, time: float, spent: Spending) -> None:
    insert = upsert(connection, spending).values(
        day=int(time // DAY), **msgspec.structs.asdict(spent)
    )
    added = {name: spending.c[name] + insert.excluded[name] for name in _SPENDING_COLUMNS}
    connection.execute(insert.on_conflict_do_update(index_elements=["day"], set_=added))


def key_marks(database: Database) -> dict[str, float]:
    """The mark of each redaction key that has made pseudonyms, with the time of its last use."""
    with database.transaction() as connection:
        return _key_marks(connection)


def record_key_use(database: Database, mark: str, *, adopt: bool = False) -> bool:
    """Note that a key is in use now.

    On a shared store all servers must use one key. If that is another key, nothing is noted and the
    result is false, unless `adopt` makes this key the one in force.
    """
    with database.exclusive("keys") as connection:
        marks = _key_marks(connection)
        latest = max(marks, key=marks.__getitem__, default=mark)
        if database.shared and latest != mark and not adopt:
            return False
        # The key in force is the last one used, whatever the hosts' clocks say.
        used = max(time.time(), marks.get(latest, 0) + 0.001)
        insert_rows(connection, scoring_state, [(_KEY_PREFIX + mark, str(used))])
    return True


def _key_marks(connection: Connection) -> dict[str, float]:
    query = select(*scoring_state.c["name", "body"]).where(
        scoring_state.c.name.startswith(_KEY_PREFIX)
    )
    return {name.removeprefix(_KEY_PREFIX): float(used) for name, used in connection.execute(query)}
