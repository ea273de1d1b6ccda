"""Work through many items, a few at a time."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")


async def for_each(
    items: Sequence[Item], work: Callable[[Item], Awaitable[None]], concurrency: int
) -> None:
    """Await `work` on every item. The first error stops the rest and is raised as it is."""
    remaining = iter(items)

    async def worker() -> None:
        for item in remaining:
            await work(item)
            # Work that never waits would otherwise hold off Ctrl-C and the caller's other tasks.
            await asyncio.sleep(0)

    workers = [asyncio.create_task(worker()) for _ in range(min(concurrency, len(items)))]
    try:
        await asyncio.gather(*workers)
    finally:
        for task in workers:
            task.cancel()
        await asyncio.gather(*workers, return_exceptions=True)


def batches_of(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
