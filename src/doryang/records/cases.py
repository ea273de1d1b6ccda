"""A case: one question, its gold data, and what the application made of it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct


class Chunk(Struct, frozen=True, omit_defaults=True, gc=False):
    """One retrieved passage."""

    text: str
    id: str | None = None


class Turn(Struct, frozen=True, gc=False):
    """One earlier message of a conversation."""

    role: str
    content: str


class ToolCall(Struct, frozen=True, omit_defaults=True):
    name: str
    arguments: dict[str, Any] | None = None
    """`None` where they are not known, or, in an expected call, where any will do."""


class Case(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """`None` means that a field is absent; an empty value means that it came back empty."""

    id: str
    question: str | None = None
    history: tuple[Turn, ...] = ()
    conversation: str | None = None
    """Cases with the same value are turns of one conversation, and so are not independent."""

    reference: str | None = None
    relevant_ids: dict[str, float] | None = None
    """Gold ids with their grades. A plain list has grade 1; a grade above 0 is relevant."""
    answerable: bool | None = None
    expected_tool_calls: tuple[ToolCall, ...] | None = None
    expected_route: tuple[str, ...] | None = None
    """Any one of these is right."""

    answer: str | None = None
    contexts: tuple[Chunk, ...] | None = None
    retrieved_ids: tuple[str, ...] | None = None
    cited_ids: tuple[str, ...] | None = None
    lookup_ids: tuple[str, ...] | None = None
    """Ids from intermediate look-ups, which no metric counts."""
    tool_calls: tuple[ToolCall, ...] | None = None
    route: str | None = None
    error: str | None = None
    latency: float | None = None
    """Seconds that the application took."""
    cost: float | None = None
    """Dollars that the application spent."""

    segment: str | None = None
    weight: float | None = None
    time: datetime | None = None
    metadata: dict[str, Any] = {}

    @property
    def failure(self) -> str | None:
        """Why the application failed on this case, if it did."""
        if self.error:
            return self.error
        if self.answer is not None and not self.answer.strip():
            return "empty answer"
        return None

    @property
    def has_output(self) -> bool:
        return any(getattr(self, field) is not None for field in OUTPUT_FIELDS)


OUTPUT_FIELDS = (
    "answer",
    "contexts",
    "retrieved_ids",
    "cited_ids",
    "lookup_ids",
    "tool_calls",
    "route",
)
"""What an application may return."""


def stated_or_usual_weights(cases: Sequence[Case]) -> list[float]:
    """A case without one counts once among counts, and as an average case among shares."""
    stated = [case.weight for case in cases if case.weight is not None]
    usual = sum(stated) / len(stated) if any(0 < weight < 1 for weight in stated) else 1.0
    return [usual if case.weight is None else case.weight for case in cases]
