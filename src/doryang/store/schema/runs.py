"""Runs, and what was made from them."""

from sqlalchemy import Boolean, Column, Double, ForeignKey, Integer, LargeBinary, Table, Text

from doryang.store.schema.base import metadata

runs = Table(
    "runs",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("finished", Boolean, nullable=False),
    Column("resume_key", Text),
    Column("last_saved", Double),
    Column("record", Text, nullable=False),
)

cases = Table(
    "cases",
    metadata,
    Column("run", Integer, ForeignKey("runs.key"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("id", Text, nullable=False),
    Column("segment", Text),
    Column("weight", Double),
    Column("body", Text, nullable=False),
    Column("conversation", Text),
)

passages = Table(
    "passages",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("text", Text, nullable=False),
)

scores = Table(
    "scores",
    metadata,
    Column("run", Integer, ForeignKey("runs.key"), primary_key=True),
    Column("metric", Text, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("status", Text, nullable=False),
    Column("value", Double),
    Column("reason", Text),
    Column("panel", Text),
    sqlite_with_rowid=False,
)

verdicts = Table(
    "verdicts",
    metadata,
    Column("run", Integer, ForeignKey("runs.key"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("body", Text, nullable=False),
)

cache = Table(
    "cache",
    metadata,
    Column("key", Text, primary_key=True),
    Column("value", LargeBinary, nullable=False),
)

gates = Table(
    "gates",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("result", Text, nullable=False),
)

labels = Table(
    "labels",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("metric", Text, nullable=False, index=True),
    Column("item", Text, nullable=False),
    Column("body", Text, nullable=False),
)

calibrations = Table(
    "calibrations",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("body", Text, nullable=False),
)
