"""Events, the rules that they triggered, and the outbox."""

from sqlalchemy import Column, Double, Index, Integer, Table, Text

from doryang.store.schema.base import LongKey, metadata

events = Table(
    "events",
    metadata,
    Column("subject", Text, primary_key=True),
    Column("change", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("time", Double, nullable=False, index=True),
    Column("body", Text, nullable=False),
)

firings = Table(
    "firings",
    metadata,
    Column("subject", Text, primary_key=True),
    Column("action", Text, primary_key=True),
)

outbox = Table(
    "outbox",
    metadata,
    Column("key", LongKey, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("subject", Text, nullable=False, index=True),
    Column("lane", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("due", Double, nullable=False),
    Column("tried", Double),
    # Until then nothing else goes to the same receiver.
    Column("quiet_until", Double),
    Column("detail", Text, nullable=False),
    Column("body", Text, nullable=False),
    Index("ix_outbox_state_lane", "state", "lane"),
    Index("ix_outbox_lane_quiet_until", "lane", "quiet_until"),
)
