"""Let the stages of reading overlap."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")


def one_ahead(items: Iterable[Item]) -> Iterator[Item]:
    """Make the next item while the caller works on this one."""
    remaining = iter(items)

    def advance() -> Item | None:
        return next(remaining, None)

    maker = ThreadPoolExecutor(1)
    try:
        coming = maker.submit(advance)
        while (item := coming.result()) is not None:
            coming = maker.submit(advance)
            yield item
    finally:
        # After an error the garbage collector may close this, in any thread and under any lock,
        # where waiting for the maker would deadlock.
        maker.shutdown(wait=False)
