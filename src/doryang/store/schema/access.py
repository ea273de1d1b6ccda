"""Tokens and browser sessions. Both are kept as hashes only."""

from sqlalchemy import Column, Double, Table, Text

from doryang.store.schema.base import metadata

tokens = Table(
    "tokens",
    metadata,
    Column("name", Text, primary_key=True),
    Column("role", Text, nullable=False),
    Column("digest", Text, nullable=False, unique=True),
    Column("created", Double, nullable=False),
)

sessions = Table(
    "sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    # The digest of the token that signed in; none for the server's own, which is not stored.
    Column("token", Text),
    Column("expires", Double, nullable=False),
)
