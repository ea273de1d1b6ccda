"""The rulers that samples were scored with."""

import msgspec
from sqlalchemy import Connection, select

from doryang.records.runs import Fingerprint
from doryang.store import Database, to_json
from doryang.store.schema import rulers


def stored_scorers(database: Database) -> dict[int, Fingerprint]:
    """Every ruler that has scored a sample, by its key."""
    with database.transaction() as connection:
        return read_scorers(connection)


def read_scorers(connection: Connection) -> dict[int, Fingerprint]:
    rows = connection.execute(select(rulers.c.key, rulers.c.fingerprint).order_by(rulers.c.key))
    return {key: msgspec.json.decode(body, type=Fingerprint) for key, body in rows}


def add_scorer(connection: Connection, metric: str, ruler: Fingerprint) -> int:
    insert = rulers.insert().values(metric=metric, fingerprint=to_json(ruler))
    key: int = connection.execute(insert.returning(rulers.c.key)).scalar_one()
    return key
