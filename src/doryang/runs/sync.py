"""Synchronous twins of async functions."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def blocking(
    function: Callable[Arguments, Coroutine[Any, Any, Result]],
) -> Callable[Arguments, Result]:
    @wraps(function)
    def twin(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return wait_for(function(*args, **kwargs))

    twin.__name__ = twin.__qualname__ = function.__name__.removeprefix("a")
    return twin


def wait_for(work: Coroutine[Any, Any, Result]) -> Result:
    """Run to the end. Inside a running loop, as in a notebook, that takes a thread of its own."""
    # The result stays out of the task, whose `repr` asyncio takes: that would render a whole run.
    results: list[Result] = []

    async def keep() -> None:
        results.append(await work)

    if _inside_loop():
        _run_in_thread(keep())
    else:
        asyncio.run(keep())
    return results[0]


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
