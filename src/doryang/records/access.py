"""Who may use the server."""

from typing import Literal

from msgspec import Struct

Role = Literal["ingest", "reviewer", "reader", "admin"]


class Caller(Struct, frozen=True):
    name: str
    role: Role


class Token(Struct, frozen=True):
    """What is known of a token. Its secret is not."""

    name: str
    role: Role
    created: float
    """Seconds since the epoch."""


# Whoever holds the token that the server was started with.
OWNER = Caller("admin", "admin")
