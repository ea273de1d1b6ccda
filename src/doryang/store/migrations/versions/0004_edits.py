"""Reviewers' edits of the evaluation set."""

import json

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
    # An item's one edit named no reviewer. Where only one was handed the item, it is theirs.
    connection = op.get_bind()
    promoted = sa.text(
        "SELECT key AS item, promoted AS body,"
        " (SELECT CASE count(DISTINCT reviewer) WHEN 1 THEN min(reviewer) END"
        " FROM reviews WHERE item = review_items.key) AS reviewer"
        " FROM review_items WHERE promoted IS NOT NULL ORDER BY key"
    )
    insert = sa.text(
        "INSERT INTO review_edits (item, reviewer, case_id, body)"
        " VALUES (:item, :reviewer, :case_id, :body)"
    )
    for row in connection.execute(promoted).mappings().all():
        connection.execute(insert, {**row, "case_id": json.loads(row["body"])["after"]["id"]})
    op.drop_index("ix_review_items_promoted", "review_items")
    op.drop_column("review_items", "promoted")
