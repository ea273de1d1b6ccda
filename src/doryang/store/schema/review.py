"""The queue of answers for people to label."""

from sqlalchemy import Boolean, Column, Double, ForeignKey, Index, Integer, Table, Text

from doryang.store.schema.base import LongKey, metadata

review_items = Table(
    "review_items",
    metadata,
    Column("key", LongKey, primary_key=True),
    Column("run", Text, nullable=False),
    # The case's position in its run, or the sample's key.
    Column("place", LongKey, nullable=False),
    Column("probability", Double),
    Column("draw", Text),
    Column("population", Text),
    Column("rank", Double, nullable=False),
    Column("seats", Integer, nullable=False),
    # The rank while a seat is free, so that one index finds the next item.
    Column("waiting", Double, index=True),
    Index("ix_review_items_place", "run", "place", unique=True),
    sqlite_autoincrement=True,
)

reviews = Table(
    "reviews",
    metadata,
    Column("key", LongKey, primary_key=True),
    Column("item", LongKey, ForeignKey("review_items.key"), nullable=False),
    Column("reviewer", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("time", Double, nullable=False),
    # When it was handed out: the newest item's key, and the rank of the next in line.
    Column("horizon", LongKey, nullable=False),
    Column("frontier", Double, nullable=False),
    Column("levels", Text),
    Column("note", Text),
    Column("flagged", Boolean, nullable=False, default=False),
    Index("ix_reviews_item", "item", "reviewer", "state"),
    Index("ix_reviews_state", "state", "reviewer"),
    sqlite_autoincrement=True,
)

review_labels = Table(
    "review_labels",
    metadata,
    Column("review", LongKey, ForeignKey("reviews.key"), primary_key=True),
    Column("label", Integer, ForeignKey("labels.key"), primary_key=True),
)

review_edits = Table(
    "review_edits",
    metadata,
    Column("key", LongKey, primary_key=True),
    Column("item", LongKey, ForeignKey("review_items.key"), nullable=False, index=True),
    # Null where a store of format 0003 does not tell who made the edit.
    Column("reviewer", Text),
    Column("case_id", Text, nullable=False),
    # The case of the evaluation set, before and after.
    Column("body", Text, nullable=False),
    sqlite_autoincrement=True,
)
