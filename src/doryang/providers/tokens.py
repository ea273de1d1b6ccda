"""Counting tokens, and guessing them where no server has counted."""

from msgspec import Struct


class Tokens(Struct, frozen=True):
    input: int = 0
    """Including those read from, or written to, the provider's prefix cache."""
    output: int = 0
    """Including reasoning."""
    cache_read: int = 0
    cache_write: int = 0


def estimate_tokens(text: str) -> int:
    """A token for four ASCII characters, and nearly one for a Korean or Chinese character."""
    further_bytes = most_tokens(text) - len(text)
    return int(len(text) * 0.25 + further_bytes * 0.3) + 1


def most_tokens(text: str) -> int:
    """No token is shorter than a byte."""
    return len(text.encode())
