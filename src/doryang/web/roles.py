"""Who may use the server."""

import hmac
from hashlib import sha256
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


SESSION_SECONDS = 12 * 3600


def digest_of(secret: str) -> str:
    return sha256(secret.encode(errors="replace")).hexdigest()


def same_secret(one: str, other: str) -> bool:
    """Takes a time that tells nothing of where the two differ."""
    return hmac.compare_digest(digest_of(one), digest_of(other))
