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


def misfit_weights(weights: Sequence[float | None]) -> list[int]:
    """Where the weights are shares of traffic: the places of those that are missing, or 1 or more.

    Such a case was added by hand, and would weigh as much as all the others together.
    """
    shares = [weight for weight in weights if weight and weight < 1]
    if not shares:
        return []
    whole = [weight for weight in weights if weight and weight >= 1]
    total, few = sum(shares), len(whole) < len(shares)
    # Relative weights, such as 0.5, 1 and 2, are no shares. Shares add up to 1, or are small.
    if abs(total - 1) < 0.02:
        are_shares = few or (len(shares) > 2 and set(whole) == {1})
    else:
        are_shares = few and total < 2 and total / len(shares) <= 0.25
    return [at for at, each in enumerate(weights) if each is None or (are_shares and each >= 1)]


def stated_or_usual_weights(cases: Sequence[Case]) -> list[float]:
    """A misfit among shares counts as an average case. Among counts, a missing weight is 1."""
    weights = [case.weight for case in cases]
    misfits = set(misfit_weights(weights))
    others = [weight for at, weight in enumerate(weights) if weight and at not in misfits]
    usual = sum(others) / len(others) if misfits else 1.0
    return [usual if at in misfits or each is None else each for at, each in enumerate(weights)]
