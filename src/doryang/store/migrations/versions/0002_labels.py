"""People's labels, and calibrations."""

from alembic import op
from sqlalchemy import Column, Integer, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "labels",
        Column("key", Integer, primary_key=True),
        Column("metric", Text, nullable=False, index=True),
        Column("item", Text, nullable=False),
        Column("body", Text, nullable=False),
    )
    op.create_table(
        "calibrations",
        Column("key", Integer, primary_key=True),
        Column("body", Text, nullable=False),
    )
