"""What is remembered of traffic as it comes in."""

from sqlalchemy import BigInteger, Column, Double, Index, LargeBinary, String, Table

from doryang.store.schema.base import metadata

arrivals = Table(
    "arrivals",
    metadata,
    Column("id", String, primary_key=True),
    Column("time", Double, nullable=False, index=True),
    Column("probability", Double),
    Column("user", String),
    Column("parts", LargeBinary),
)
_undecided = arrivals.c.probability.is_(None)
Index("ix_arrivals_waiting", arrivals.c.time, sqlite_where=_undecided, postgresql_where=_undecided)

traffic = Table(
    "traffic",
    metadata,
    Column("hour", Double, primary_key=True),
    Column("dimension", String, primary_key=True),
    Column("segment", String, primary_key=True),
    Column("exchanges", BigInteger, nullable=False),
    Column("updated", Double, nullable=False, index=True),
)
