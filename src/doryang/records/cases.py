"""A case: one question, its gold data, and the application's output."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct


class Chunk(Struct, frozen=True, omit_defaults=True, gc=False):
    """One retrieved text."""

    text: str
    id: str | None = None


class Turn(Struct, frozen=True, gc=False):
    """One earlier message of a conversation."""

    role: str
    content: str


class ToolCall(Struct, frozen=True, omit_defaults=True):
    """A call that an agent made, or was expected to make."""

    name: str
    arguments: dict[str, Any] | None = None
    """`None` where they are not known, or, in an expected call, where any will do."""


class Case(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """One question with its gold data and the application's output.

    `None` means that a field is absent, so metrics that need it are `not_applicable`. An empty
    value means that it came back empty, which usually scores 0.
    """

    id: str
    question: str | None = None
    history: tuple[Turn, ...] = ()
    """The earlier turns of its conversation."""
    conversation: str | None = None
    """Cases with the same value are turns of one conversation, and so are not independent."""

    reference: str | None = None
    """The right answer."""
    relevant_ids: dict[str, float] | None = None
    """Gold ids with their grades. A plain list has grade 1; a grade above 0 is relevant."""
    answerable: bool | None = None
    """Whether the question has an answer. By default, the other gold fields decide."""
    expected_tool_calls: tuple[ToolCall, ...] | None = None
    expected_route: tuple[str, ...] | None = None
    """Any one of these is right."""

    answer: str | None = None
    contexts: tuple[Chunk, ...] | None = None
    """The retrieved chunks, in rank order."""
    retrieved_ids: tuple[str, ...] | None = None
    cited_ids: tuple[str, ...] | None = None
    """The ids that the answer gives as its evidence."""
    lookup_ids: tuple[str, ...] | None = None
    """Ids from intermediate look-ups, which no metric counts."""
    tool_calls: tuple[ToolCall, ...] | None = None
    route: str | None = None
    error: str | None = None
    """Why the application failed."""
    latency: float | None = None
    """Seconds that the application took."""
    cost: float | None = None
    """Dollars that the application spent."""

    segment: str | None = None
    """The family of cases that it belongs to."""
    weight: float | None = None
    """The share of traffic that it stands for, or its weight relative to other cases."""
    time: datetime | None = None
    metadata: dict[str, Any] = {}
    """The columns that are none of these fields."""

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
    """The indexes of weights that are missing or at least 1, among shares of traffic.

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
    """Each case's weight. A misfit among shares gets the average; another missing weight is 1."""
    weights = [case.weight for case in cases]
    misfits = set(misfit_weights(weights))
    others = [weight for at, weight in enumerate(weights) if weight and at not in misfits]
    usual = sum(others) / len(others) if misfits else 1.0
    return [usual if at in misfits or each is None else each for at, each in enumerate(weights)]
