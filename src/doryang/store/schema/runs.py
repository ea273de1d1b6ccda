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

# The cases that are copies of samples. The row stays when its case is erased, to keep it out.
sample_copies = Table(
    "sample_copies",
    metadata,
    Column("run", Integer, ForeignKey("runs.key"), primary_key=True),
    Column("position", Integer, primary_key=True),
    # The sample's id, until the case is erased.
    Column("sample", Text),
    # From then on, the case's `source` in `cache_batches`.
    Column("erased", Text),
    sqlite_with_rowid=False,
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
    # The cases that were being judged. Empty for none, and null where they are not known.
    Column("batch", Text, index=True),
)

cache_batches = Table(
    "cache_batches",
    metadata,
    # A hash of one case's id and question.
    Column("source", Text, primary_key=True),
    Column("batch", Text, primary_key=True),
    sqlite_with_rowid=False,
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
