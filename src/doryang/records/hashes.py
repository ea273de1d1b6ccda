"""The one short hash used in fingerprints and default ids, and random numbers fixed by an id."""

from hashlib import blake2b, sha256

import msgspec

_canonical = msgspec.json.Encoder(order="sorted")


def short_hash(content: bytes) -> str:
    """The first 12 hex digits of the SHA-256."""
    return sha256(content).hexdigest()[:12]


def value_hash(value: object) -> str:
    """`short_hash` of a JSON-like value, whatever the order of its keys."""
    return short_hash(_canonical.encode(value))


def random_for_id(purpose: str, id: str) -> float:
    """A random number in [0, 1) that is fixed by the id, and independent for each purpose."""
    digest = blake2b(id.encode(), digest_size=6, person=purpose.encode()).digest()
    return int.from_bytes(digest, "big") / 2**48
