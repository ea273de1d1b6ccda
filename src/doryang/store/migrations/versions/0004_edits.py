"""Reviewers' edits of the evaluation set, and where copies of samples are."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

LONG_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _add_review_edits()
    _add_sample_copies()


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


def _add_sample_copies() -> None:
    op.create_table(
        "sample_copies",
        sa.Column("run", sa.Integer(), sa.ForeignKey("runs.key"), primary_key=True),
        sa.Column("position", sa.Integer(), primary_key=True),
        sa.Column("sample", sa.Text()),
        sa.Column("erased", sa.Text()),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "cache_batches",
        sa.Column("source", sa.Text(), primary_key=True),
        sa.Column("batch", sa.Text(), primary_key=True),
        sqlite_with_rowid=False,
    )
    op.add_column("cache", sa.Column("batch", sa.Text()))
    connection = op.get_bind()
    traffic = ("samples", "totals", "traffic", "scoring_state")
    if any(connection.scalar(sa.text(f"SELECT 1 FROM {name} LIMIT 1")) for name in traffic):
        _find_copies(connection)
    else:  # No reply can be about a sample.
        op.execute("UPDATE cache SET batch = ''")
    op.create_index("ix_cache_batch", "cache", ["batch"])


def _find_copies(connection: sa.Connection) -> None:
    """The cases that came from `production`: directly, by way of other runs, or in an export."""
    marked = sa.text(
        "SELECT cases.position, cases.id, cases.body, samples.body FROM cases "
        "LEFT JOIN samples ON samples.id = cases.id WHERE run = :run AND cases.body LIKE :mark"
    )
    insert = sa.text("INSERT INTO sample_copies (run, position, sample) VALUES (:run, :at, :id)")
    copied: dict[str, set[str]] = {}
    runs = connection.execute(sa.text("SELECT key, id, record FROM runs ORDER BY key")).all()
    for key, name, record in runs:
        source = json.loads(record)["source"]
        rows = [
            {"run": key, "at": at, "id": id}
            for at, id, case, sample in connection.execute(
                marked, {"run": key, "mark": '%"probability":%'}
            )
            if source == "run production"
            or id in copied.get(source, ())
            or (sample and _question(json.loads(sample)["case"]) == _question(json.loads(case)))
        ]
        if rows:
            connection.execute(insert, rows)
            copied[f"run {name}"] = {row["id"] for row in rows}


def _question(case: dict[str, object]) -> object:
    return case.get("question")
