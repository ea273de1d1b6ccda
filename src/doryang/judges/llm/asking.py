"""Sends requests to the model, within its context and within a bound on splitting."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from msgspec import Struct

from doryang.judges.llm.messages import Section, tagged
from doryang.judges.llm.replies import read_reply
from doryang.judges.llm.schemas import Schema
from doryang.providers import CallFailed, ChatModel, ChatRequest, TooLong

Part = TypeVar("Part")
Result = TypeVar("Result")

MOST_PARTS = 256
"""The most requests that one call may be split into."""
TOO_MANY_PARTS = (
    f"The case is too long for the judge, even in {MOST_PARTS} parts. "
    "Use a judge with a larger context, or retrieve less text."
)

# Fewer than tokenizers manage on prose, so that a request thought to fit does.
_BYTES_A_TOKEN = 3


def tokens_in(text: str) -> int:
    return len(text.encode(errors="replace")) // _BYTES_A_TOKEN


class Oversize(TooLong):
    """Known to be too long without having been sent."""


class Asker(Struct, frozen=True):
    model: ChatModel
    prompts: Mapping[str, str]
    context_tokens: int | None

    async def ask(
        self,
        prompt: str,
        sections: Sequence[Section],
        schema: Schema,
        output_tokens: int,
        addition: str = "",
    ) -> dict[str, Any]:
        """The reply, valid under `schema`. An `addition` follows the prompt of this name."""
        system = f"{self.prompts[prompt]}\n\n{addition}".rstrip()
        user = tagged(sections)
        if self.context_tokens:
            needed = tokens_in(system) + tokens_in(user) + output_tokens
            if needed > self.context_tokens:
                raise Oversize(
                    f"The request and its reply need about {needed:,} tokens, "
                    f"and the judge's context_tokens is {self.context_tokens:,}."
                )
        request = ChatRequest(
            purpose=prompt, system=system, user=user, schema=schema, output_tokens=output_tokens
        )
        return await self.model.ask(request, partial(read_reply, schema=schema))


class Splitting:
    """Keeps the halving of one call within `MOST_PARTS`."""

    def __init__(self) -> None:
        self._parts = 1

    def add_part(self) -> None:
        self._parts += 1
        if self._parts > MOST_PARTS:
            raise CallFailed(TOO_MANY_PARTS)


async def both(
    cause: TooLong, ask: Callable[[Part], Awaitable[Result]], halves: Sequence[Part]
) -> list[Result]:
    """What `ask` makes of each half of a request that was too long."""
    if not isinstance(cause, Oversize):
        # In turn, so that a model for which everything is too long costs only a few requests.
        return [await ask(half) for half in halves]
    results = []
    # One half's failure lets the other finish: its reply is paid for, and will be cached.
    for result in await together(outcome(ask(half)) for half in halves):
        if isinstance(result, CallFailed):
            raise result
        results.append(result)
    return results


async def outcome(work: Awaitable[Result]) -> Result | CallFailed:
    try:
        return await work
    except CallFailed as failure:
        return failure


async def together(work: Iterable[Awaitable[Result]]) -> list[Result]:
    """Like `gather`, but an error leaves nothing running behind it."""
    tasks = [asyncio.ensure_future(each) for each in work]
    try:
        return await asyncio.gather(*tasks)
    except BaseException:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        raise
