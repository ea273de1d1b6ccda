"""Reviewers' edits of the evaluation set."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

LONG_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _add_review_edits()


def _add_review_edits() -> None:
    op.create_table(
        "review_edits",
        sa.Column("key", LONG_KEY, nullable=False),
        sa.Column("item", LONG_KEY, nullable=False),
        sa.Column("reviewer", sa.Text(), nullable=True),
        sa.Column("case_id", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["item"], ["review_items.key"]),
        sa.PrimaryKeyConstraint("key"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_review_edits_item", "review_edits", ["item"])
