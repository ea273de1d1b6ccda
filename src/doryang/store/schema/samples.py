"""Sampled production traffic, its scores, and their totals."""

from sqlalchemy import Boolean, Column, Double, ForeignKey, Index, Integer, Table, Text

from doryang.store.schema.base import LongKey, metadata

samples = Table(
    "samples",
    metadata,
    Column("key", LongKey, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("time", Double, nullable=False),
    Column("segment", Text),
    Column("probability", Double, nullable=False),
    # Of being scored, once kept: under 1 where the budget was short, and 0 if passed over.
    Column("chance", Double, nullable=False),
    Column("user", Text, index=True),
    Column("version", Text),
    Column("body", Text, nullable=False),
    Index("ix_samples_time", "time", "key"),
    # A deleted sample's key must never come to mean another sample.
    sqlite_autoincrement=True,
)

sample_segments = Table(
    "sample_segments",
    metadata,
    Column("dimension", Text, primary_key=True),
    Column("segment", Text, primary_key=True),
    Column("time", Double, primary_key=True),
    Column("sample", LongKey, primary_key=True),
    sqlite_with_rowid=False,
)

scoring_queue = Table(
    "scoring_queue",
    metadata,
    Column("sample", LongKey, primary_key=True, autoincrement=False),
    # Whether the budget has been granted for it.
    Column("admitted", Boolean, nullable=False),
    Column("due", Double, nullable=False),
    Column("attempts", Integer, nullable=False),
    Index("ix_scoring_queue_due", "admitted", "due"),
)

rulers = Table(
    "rulers",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("metric", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
)

sample_scores = Table(
    "sample_scores",
    metadata,
    Column("sequence", LongKey, primary_key=True),
    Column("sample", LongKey, ForeignKey("samples.key"), nullable=False),
    Column("metric", Text, nullable=False),
    Column("ruler", Integer, ForeignKey("rulers.key"), nullable=False),
    Column("status", Text, nullable=False),
    Column("value", Double),
    # The value, with the sign that makes the worst the greatest.
    Column("badness", Double),
    Column("weight", Double, nullable=False),
    Column("reason", Text),
    Column("panel", Text),
    Index("ix_sample_scores_sample", "sample", "metric", unique=True),
    sqlite_autoincrement=True,
)

sample_verdicts = Table(
    "sample_verdicts",
    metadata,
    Column("sample", LongKey, ForeignKey("samples.key"), primary_key=True, autoincrement=False),
    Column("body", Text, nullable=False),
)

# One metric in one segment. All traffic has the empty dimension and segment.
series = Table(
    "series",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("metric", Text, nullable=False),
    Column("dimension", Text, nullable=False),
    Column("segment", Text, nullable=False),
    Index("ix_series_name", "dimension", "segment", "metric", unique=True),
)

# Each day's scores in order, so that the worst of any period are found without a scan.
rankings = Table(
    "rankings",
    metadata,
    Column("series", Integer, primary_key=True),
    Column("day", Integer, primary_key=True),
    Column("badness", Double, primary_key=True),
    Column("sample", LongKey, primary_key=True),
    Column("time", Double, nullable=False),
    sqlite_with_rowid=False,
)

totals = Table(
    "totals",
    metadata,
    Column("seconds", Integer, primary_key=True),
    Column("series", Integer, ForeignKey("series.key"), primary_key=True),
    Column("start", Double, primary_key=True),
    Column("ruler", Integer, ForeignKey("rulers.key"), primary_key=True),
    Column("scored", Integer, nullable=False),
    Column("not_applicable", Integer, nullable=False),
    Column("app_failed", Integer, nullable=False),
    Column("judge_failed", Integer, nullable=False),
    Column("sum", Double, nullable=False),
    Column("squares", Double, nullable=False),
    Column("weight", Double, nullable=False),
    Column("weighted_sum", Double, nullable=False),
    Column("weighted_squares", Double, nullable=False),
    Column("squared_weights", Double, nullable=False),
    sqlite_with_rowid=False,
)

spending = Table(
    "spending",
    metadata,
    Column("day", Integer, primary_key=True, autoincrement=False),
    Column("samples", Integer, nullable=False),
    Column("dollars", Double, nullable=False),
    Column("passed_over", Integer, nullable=False),
)

scoring_state = Table(
    "scoring_state",
    metadata,
    Column("name", Text, primary_key=True),
    Column("body", Text, nullable=False),
)
