"""The one short hash used in fingerprints and default ids."""

from hashlib import sha256

import msgspec

_canonical = msgspec.json.Encoder(order="sorted")


def short_hash(content: bytes) -> str:
    """The first 12 hex digits of the SHA-256."""
    return sha256(content).hexdigest()[:12]


def value_hash(value: object) -> str:
    """`short_hash` of a JSON-like value, whatever the order of its keys."""
    return short_hash(_canonical.encode(value))
