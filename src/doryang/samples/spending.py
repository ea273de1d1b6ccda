"""What production has spent on models, by day."""

from datetime import datetime

import msgspec
from sqlalchemy import Connection, select

from doryang.samples.records import DAY, Spending
from doryang.store import Database, upsert
from doryang.store.schema import spending

_AMOUNTS = Spending.__struct_fields__


def spending_on(database: Database, day: datetime) -> Spending:
    with database.transaction() as connection:
        return read_spending(connection, day.timestamp())


def read_spending(connection: Connection, time: float) -> Spending:
    """Of the day that this time is in."""
    row = connection.execute(select(*spending.c[_AMOUNTS]).filter_by(day=int(time // DAY))).first()
    return Spending(*row or ())


def add_spending(connection: Connection, time: float, spent: Spending) -> None:
    insert = upsert(connection, spending).values(
        day=int(time // DAY), **msgspec.structs.asdict(spent)
    )
    added = {name: spending.c[name] + insert.excluded[name] for name in _AMOUNTS}
    connection.execute(insert.on_conflict_do_update(index_elements=["day"], set_=added))
