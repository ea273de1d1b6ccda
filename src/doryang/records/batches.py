"""Cutting work into batches."""

from collections.abc import Callable, Iterable, Iterator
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


def batches_within(
    items: Iterable[_Item], most_items: int, most_size: int, size_of: Callable[[_Item], int]
) -> Iterator[list[_Item]]:
    """Lists that keep to both limits. An item larger than `most_size` gets a list of its own."""
    batch: list[_Item] = []
    total = 0
    for item in items:
        size = size_of(item)
        if batch and (len(batch) == most_items or total + size > most_size):
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size
    if batch:
        yield batch
