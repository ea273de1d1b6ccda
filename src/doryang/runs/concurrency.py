"""Bounded concurrency, and synchronous versions of async functions."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from itertools import chain, islice
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")
Result = TypeVar("Result")


async def for_each(
    items: Iterable[Item], work: Callable[[Item], Awaitable[None]], concurrency: int
) -> None:
    """Await `work` on every item. The first error stops the rest and is raised as it is."""
    remaining = iter(items)

    async def worker(first: Item) -> None:
        for item in chain([first], remaining):
            await work(item)
            # Work that never waits would otherwise hold off Ctrl-C and the caller's other tasks.
            await asyncio.sleep(0)

    workers = [asyncio.create_task(worker(first)) for first in islice(remaining, concurrency)]
    try:
        await asyncio.gather(*workers)
    finally:
        for task in workers:
            task.cancel()
        await asyncio.gather(*workers, return_exceptions=True)


def blocking(
    function: Callable[Arguments, Coroutine[Any, Any, Result]],
) -> Callable[Arguments, Result]:
    """The synchronous version of an async function, named without its leading "a"."""

    @wraps(function)
    def synchronous(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return wait_for(function(*args, **kwargs))

    synchronous.__name__ = synchronous.__qualname__ = function.__name__.removeprefix("a")
    return synchronous


def wait_for(work: Coroutine[Any, Any, Result]) -> Result:
    """Run a coroutine to its end. Inside a running loop, as in a notebook, this uses a thread."""
    # The task must not return the result. asyncio takes its `repr`, which would draw a whole run.
    results: list[Result] = []

    async def keep() -> None:
        _wake_regularly()
        results.append(await work)

    if _inside_loop():
        _run_in_thread(keep())
    else:
        asyncio.run(keep())
    return results[0]


def _wake_regularly() -> None:
    """Python handles a Ctrl-C that comes just before the loop sleeps only when the loop wakes."""
    asyncio.get_running_loop().call_later(0.5, _wake_regularly)


def _run_in_thread(work: Coroutine[Any, Any, None]) -> None:
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)

    async def outcome() -> None:
        await task

    def finish() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(outcome())

    with ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(finish).result()
        except KeyboardInterrupt:
            loop.call_soon_threadsafe(task.cancel)
            raise


def _inside_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
