"""The server's roles and tokens, and the comparison of secrets."""

import hmac
from hashlib import sha256
from typing import Literal

from msgspec import Struct

Role = Literal["ingest", "reviewer", "reader", "admin"]
"""`ingest` sends traffic, `reviewer` labels, `reader` opens the other pages, `admin` does all."""


class Caller(Struct, frozen=True):
    name: str
    role: Role


class Token(Struct, frozen=True):
    """A token, without its secret."""

    name: str
    role: Role
    created: float
    """Seconds since the epoch."""


OWNER = Caller("admin", "admin")
"""Whoever holds the token that the server was started with."""
SESSION_SECONDS = 12 * 3600


def digest_of(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()


def same_secret(one: str, other: str) -> bool:
    """Compare in constant time, so that timing does not show where the two differ."""
    return hmac.compare_digest(digest_of(one), digest_of(other))
