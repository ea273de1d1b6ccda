"""Workers, and what has been handed to them. Times are by the database's clock."""

from sqlalchemy import Boolean, Column, Double, Integer, Table, Text

from doryang.store.schema.base import metadata

workers = Table(
    "workers",
    metadata,
    Column("name", Text, primary_key=True),
    Column("alive_until", Double, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("lane", Text, nullable=False),
    Column("run", Text),
    Column("wanted_until", Double, nullable=False),
    Column("body", Text, nullable=False),
)

tasks = Table(
    "tasks",
    metadata,
    Column("id", Text, primary_key=True),
    Column("job", Text, nullable=False),
    Column("items", Text, nullable=False),
    Column("sent", Double, nullable=False),
    Column("held_until", Double, nullable=False),
    Column("attempt", Integer, nullable=False),
)

refusals = Table(
    "refusals",
    metadata,
    Column("job", Text, primary_key=True),
    Column("worker", Text, primary_key=True),
    Column("until", Double, nullable=False),
    Column("reason", Text, nullable=False),
)

# Each meter's running totals, so that writing them twice changes nothing.
ledger = Table(
    "ledger",
    metadata,
    Column("job", Text, primary_key=True),
    Column("meter", Text, primary_key=True),
    Column("worker", Text, nullable=False),
    Column("written", Double, nullable=False),
    Column("dollars", Double, nullable=False),
    # Whether `dollars` includes money that is not spent yet, and may come back.
    Column("advanced", Boolean, nullable=False),
    Column("judged", Integer, nullable=False),
    Column("cost", Double, nullable=False),
    Column("usage", Text, nullable=False),
)
