"""Cutting work into batches."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

BATCH_SIZE = 500
"""It suits the values of one `IN (...)` in SQL."""

_Item = TypeVar("_Item")


def batches_of(items: Iterable[_Item], size: int = BATCH_SIZE) -> Iterator[list[_Item]]:
    """Lists of `size` items, of which the last may be shorter. A stream is read as needed."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
