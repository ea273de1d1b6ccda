"""Alerts, and how far the monitor has read."""

from sqlalchemy import Column, Double, Table, Text

from doryang.store.schema.base import metadata

alerts = Table(
    "alerts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("at", Double, nullable=False, index=True),
    Column("resolved", Double, index=True),
    Column("body", Text, nullable=False),
)

monitor_state = Table(
    "monitor_state",
    metadata,
    Column("name", Text, primary_key=True),
    Column("body", Text, nullable=False),
)
