"""Production traffic, review, access, alerts, actions, workers and conversations."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

LONG_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "alerts",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("resolved", sa.Double(), nullable=True),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_alerts_at", "alerts", ["at"])
    op.create_index("ix_alerts_resolved", "alerts", ["resolved"])
    op.create_table(
        "arrivals",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("probability", sa.Double(), nullable=True),
        sa.Column("user", sa.String(), nullable=True),
        sa.Column("parts", sa.LargeBinary(), nullable=True),
        sa.Column("waiting", sa.Boolean(), nullable=False),
        sa.Column("user_length", sa.Integer(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_arrivals_waiting_time", "arrivals", ["waiting", "time"])
    op.create_table(
        "events",
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("change", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("subject", "change"),
    )
    op.create_index("ix_events_time", "events", ["time"])
    op.create_table(
        "firings",
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("subject", "action"),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("lane", sa.Text(), nullable=False),
        sa.Column("run", sa.Text(), nullable=True),
        sa.Column("wanted_until", sa.Double(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "ledger",
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("meter", sa.Text(), nullable=False),
        sa.Column("worker", sa.Text(), nullable=False),
        sa.Column("written", sa.Double(), nullable=False),
        sa.Column("dollars", sa.Double(), nullable=False),
        sa.Column("advanced", sa.Boolean(), nullable=False),
        sa.Column("judged", sa.Integer(), nullable=False),
        sa.Column("cost", sa.Double(), nullable=False),
        sa.Column("usage", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("job", "meter"),
    )
    op.create_table(
        "monitor_state",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "outbox",
        sa.Column("key", LONG_KEY, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("lane", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("due", sa.Double(), nullable=False),
        sa.Column("tried", sa.Double(), nullable=True),
        sa.Column("quiet_until", sa.Double(), nullable=True),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
        sa.UniqueConstraint("id"),
    )
    op.create_index("ix_outbox_lane_quiet_until", "outbox", ["lane", "quiet_until"])
    op.create_index("ix_outbox_state_lane", "outbox", ["state", "lane"])
    op.create_index("ix_outbox_subject", "outbox", ["subject"])
    op.create_table(
        "rankings",
        sa.Column("series", sa.Integer(), nullable=False),
        sa.Column("day", sa.Integer(), nullable=False),
        sa.Column("badness", sa.Double(), nullable=False),
        sa.Column("sample", LONG_KEY, nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("series", "day", "badness", "sample"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "refusals",
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("worker", sa.Text(), nullable=False),
        sa.Column("until", sa.Double(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("job", "worker"),
    )
    op.create_table(
        "review_items",
        sa.Column("key", LONG_KEY, nullable=False),
        sa.Column("run", sa.Text(), nullable=False),
        sa.Column("place", LONG_KEY, nullable=False),
        sa.Column("probability", sa.Double(), nullable=True),
        sa.Column("draw", sa.Text(), nullable=True),
        sa.Column("population", sa.Text(), nullable=True),
        sa.Column("rank", sa.Double(), nullable=False),
        sa.Column("seats", sa.Integer(), nullable=False),
        sa.Column("waiting", sa.Double(), nullable=True),
        sa.Column("promoted", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("key"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_review_items_place", "review_items", ["run", "place"], unique=True)
    op.create_index("ix_review_items_promoted", "review_items", ["promoted"])
    op.create_index("ix_review_items_waiting", "review_items", ["waiting"])
    op.create_table(
        "rulers",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("metric", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "sample_segments",
        sa.Column("dimension", sa.Text(), nullable=False),
        sa.Column("segment", sa.Text(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("sample", LONG_KEY, nullable=False),
        sa.PrimaryKeyConstraint("dimension", "segment", "time", "sample"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "samples",
        sa.Column("key", LONG_KEY, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("segment", sa.Text(), nullable=True),
        sa.Column("probability", sa.Double(), nullable=False),
        sa.Column("chance", sa.Double(), nullable=False),
        sa.Column("user", sa.Text(), nullable=True),
        sa.Column("version", sa.Text(), nullable=True),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
        sa.UniqueConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_samples_time", "samples", ["time", "key"])
    op.create_index("ix_samples_user", "samples", ["user"])
    op.create_table(
        "scoring_queue",
        sa.Column("sample", LONG_KEY, autoincrement=False, nullable=False),
        sa.Column("admitted", sa.Boolean(), nullable=False),
        sa.Column("due", sa.Double(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("sample"),
    )
    op.create_index("ix_scoring_queue_due", "scoring_queue", ["admitted", "due"])
    op.create_table(
        "scoring_state",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "series",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("metric", sa.Text(), nullable=False),
        sa.Column("dimension", sa.Text(), nullable=False),
        sa.Column("segment", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index("ix_series_name", "series", ["dimension", "segment", "metric"], unique=True)
    op.create_table(
        "sessions",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("token", sa.Text(), nullable=True),
        sa.Column("expires", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "spending",
        sa.Column("day", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("samples", sa.Integer(), nullable=False),
        sa.Column("dollars", sa.Double(), nullable=False),
        sa.Column("passed_over", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("day"),
    )
    op.create_table(
        "tasks",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("items", sa.Text(), nullable=False),
        sa.Column("sent", sa.Double(), nullable=False),
        sa.Column("held_until", sa.Double(), nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "tokens",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
        sa.UniqueConstraint("digest"),
    )
    op.create_table(
        "traffic",
        sa.Column("hour", sa.Double(), nullable=False),
        sa.Column("dimension", sa.String(), nullable=False),
        sa.Column("segment", sa.String(), nullable=False),
        sa.Column("exchanges", sa.BigInteger(), nullable=False),
        sa.Column("updated", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("hour", "dimension", "segment"),
    )
    op.create_index("ix_traffic_updated", "traffic", ["updated"])
    op.create_table(
        "workers",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("alive_until", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "reviews",
        sa.Column("key", LONG_KEY, nullable=False),
        sa.Column("item", LONG_KEY, nullable=False),
        sa.Column("reviewer", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("horizon", LONG_KEY, nullable=False),
        sa.Column("frontier", sa.Double(), nullable=False),
        sa.Column("levels", sa.Text(), nullable=True),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("flagged", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["item"],
            ["review_items.key"],
        ),
        sa.PrimaryKeyConstraint("key"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_reviews_item", "reviews", ["item", "reviewer", "state"])
    op.create_index("ix_reviews_state", "reviews", ["state", "reviewer"])
    op.create_table(
        "sample_scores",
        sa.Column("sequence", LONG_KEY, nullable=False),
        sa.Column("sample", LONG_KEY, nullable=False),
        sa.Column("metric", sa.Text(), nullable=False),
        sa.Column("ruler", sa.Integer(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("value", sa.Double(), nullable=True),
        sa.Column("badness", sa.Double(), nullable=True),
        sa.Column("weight", sa.Double(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("panel", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["ruler"],
            ["rulers.key"],
        ),
        sa.ForeignKeyConstraint(
            ["sample"],
            ["samples.key"],
        ),
        sa.PrimaryKeyConstraint("sequence"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_sample_scores_sample", "sample_scores", ["sample", "metric"], unique=True)
    op.create_table(
        "sample_verdicts",
        sa.Column("sample", LONG_KEY, autoincrement=False, nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["sample"],
            ["samples.key"],
        ),
        sa.PrimaryKeyConstraint("sample"),
    )
    op.create_table(
        "totals",
        sa.Column("seconds", sa.Integer(), nullable=False),
        sa.Column("series", sa.Integer(), nullable=False),
        sa.Column("start", sa.Double(), nullable=False),
        sa.Column("ruler", sa.Integer(), nullable=False),
        sa.Column("scored", sa.Integer(), nullable=False),
        sa.Column("not_applicable", sa.Integer(), nullable=False),
        sa.Column("app_failed", sa.Integer(), nullable=False),
        sa.Column("judge_failed", sa.Integer(), nullable=False),
        sa.Column("sum", sa.Double(), nullable=False),
        sa.Column("squares", sa.Double(), nullable=False),
        sa.Column("weight", sa.Double(), nullable=False),
        sa.Column("weighted_sum", sa.Double(), nullable=False),
        sa.Column("weighted_squares", sa.Double(), nullable=False),
        sa.Column("squared_weights", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["ruler"],
            ["rulers.key"],
        ),
        sa.ForeignKeyConstraint(
            ["series"],
            ["series.key"],
        ),
        sa.PrimaryKeyConstraint("seconds", "series", "start", "ruler"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "review_labels",
        sa.Column("review", LONG_KEY, nullable=False),
        sa.Column("label", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["label"],
            ["labels.key"],
        ),
        sa.ForeignKeyConstraint(
            ["review"],
            ["reviews.key"],
        ),
        sa.PrimaryKeyConstraint("review", "label"),
    )
    op.add_column("cases", sa.Column("conversation", sa.Text(), nullable=True))
