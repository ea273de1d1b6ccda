"""What is remembered of traffic as it comes in."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    String,
    Table,
)

from doryang.store.schema.base import metadata

arrivals = Table(
    "arrivals",
    metadata,
    Column("id", String, primary_key=True),
    Column("time", Double, nullable=False),
    Column("probability", Double),
    Column("user", String),
    Column("parts", LargeBinary),
    Column("waiting", Boolean, nullable=False),
    Column("user_length", Integer),
    Index("ix_arrivals_waiting_time", "waiting", "time"),
)

traffic = Table(
    "traffic",
    metadata,
    Column("hour", Double, primary_key=True),
    Column("dimension", String, primary_key=True),
    Column("segment", String, primary_key=True),
    Column("exchanges", BigInteger, nullable=False),
    Column("updated", Double, nullable=False, index=True),
)
