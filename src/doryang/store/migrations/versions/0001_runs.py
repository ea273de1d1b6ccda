"""Runs, with their cases, passages, scores and verdicts, cached replies and gate results."""

from typing import Any

from alembic import op
from sqlalchemy import Boolean, Column, Double, ForeignKey, Integer, LargeBinary, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "runs",
        Column("key", Integer, primary_key=True),
        Column("id", Text, nullable=False, unique=True),
        Column("finished", Boolean, nullable=False),
        Column("resume_key", Text),
        Column("last_saved", Double),
        Column("record", Text, nullable=False),
    )
    op.create_table(
        "cases",
        _run_column(),
        Column("position", Integer, primary_key=True),
        Column("id", Text, nullable=False),
        Column("segment", Text),
        Column("weight", Double),
        Column("body", Text, nullable=False),
    )
    op.create_table(
        "passages", Column("hash", Text, primary_key=True), Column("text", Text, nullable=False)
    )
    op.create_table(
        "scores",
        _run_column(),
        Column("metric", Text, primary_key=True),
        Column("position", Integer, primary_key=True),
        Column("status", Text, nullable=False),
        Column("value", Double),
        Column("reason", Text),
        Column("panel", Text),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "verdicts",
        _run_column(),
        Column("position", Integer, primary_key=True),
        Column("body", Text, nullable=False),
    )
    op.create_table(
        "cache", Column("key", Text, primary_key=True), Column("value", LargeBinary, nullable=False)
    )
    op.create_table(
        "gates", Column("key", Integer, primary_key=True), Column("result", Text, nullable=False)
    )


def _run_column() -> Column[Any]:
    return Column("run", Integer, ForeignKey("runs.key"), primary_key=True)
