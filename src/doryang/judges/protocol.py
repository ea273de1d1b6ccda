"""What a judge must provide."""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol, runtime_checkable

from doryang.records.cases import Case
from doryang.records.runs import JudgeIdentity
from doryang.records.verdicts import Verdicts

Task = tuple[Case, frozenset[str]]
"""A case, and the aspects of it to judge."""

PREFERENCE = "preference"
"""Stands among aspects for the comparing of two answers."""


class Judge(Protocol):
    """Gives verdicts on cases.

    A judge is only asked about a case that was answered, and that has the fields which
    `aspects` lists. Aspects that read chunks are only asked for where some chunk has text.
    """

    name: str
    batch_size: int
    """The most tasks to pass to one call of `judge`."""
    concurrency: int
    """The most calls of `judge` to have under way."""

    @property
    def aspects(self) -> Mapping[str, tuple[str, ...]]:
        """Each aspect on offer, with the case fields that this judge needs for it."""
        ...

    async def identify(self) -> JudgeIdentity:
        """Called once, before the first verdict."""
        ...

    async def judge(self, tasks: Sequence[Task]) -> list[Verdicts]:
        """For each task, a verdict on every aspect asked for; `Unjudged` where there is none."""
        ...

    async def close(self) -> None: ...


@runtime_checkable
class Selective(Protocol):
    """A judge with parts, such as prompts or an embedder, that only some aspects use."""

    def embeds(self, aspects: Collection[str]) -> bool: ...

    async def identify(self, aspects: Collection[str] | None = None) -> JudgeIdentity:
        """Without the parts that these aspects leave unused."""
        ...
