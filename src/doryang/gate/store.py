"""The gate's results."""

import msgspec
from sqlalchemy import select

from doryang.gate.records import GateResult
from doryang.store import Database, to_json
from doryang.store.schema import gates


def save_gate(database: Database, result: GateResult) -> None:
    with database.transaction() as connection:
        connection.execute(gates.insert().values(result=to_json(result)))


def last_gate(database: Database) -> GateResult | None:
    with database.transaction() as connection:
        found = connection.scalar(select(gates.c.result).order_by(gates.c.key.desc()).limit(1))
    return msgspec.json.decode(found, type=GateResult) if found else None
