"""The plain data that the parts of a run pass around: results, diagnoses and spending."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Self

from msgspec import Struct

from doryang.records.cases import Case
from doryang.records.runs import Note, Usage
from doryang.records.scores import Score
from doryang.records.verdicts import Verdicts


class CaseResult(Struct, frozen=True):
    """A case in full, with its scores and the verdicts behind them."""

    case: Case
    scores: dict[str, Score]
    verdicts: dict[str, Verdicts]
    """By judge, then by aspect."""

    @property
    def id(self) -> str:
        return self.case.id


@dataclass(frozen=True)
class ScoredCases:
    """Cases that already have their scores: one list for each metric, in the cases' order."""

    cases: list[Case]
    scores: dict[str, list[Score]]
    notes: tuple[Note, ...] = ()


Cause = Literal[
    "app_failed",
    "wrong_tool",
    "not_retrieved",
    "ranked_low",
    "drowned_in_noise",
    "wrongly_refused",
    "question_missed",
    "claim_invented",
    "evidence_unused",
    "wrong_citation",
    "unclear",
]


class CaseDiagnosis(Struct, frozen=True):
    """Why one case scores badly."""

    id: str
    cause: Cause
    evidence: str
    """A sentence that says what shows the cause, with the scores."""
    further: tuple[Cause, ...] = ()
    """The case's other faults, which may remain once the cause is fixed. They add no cost."""


class CauseCost(Struct, frozen=True):
    """What one cause costs a run or a segment."""

    cause: Cause
    cases: int
    lost: float
    """The weighted sum of its cases' shortfalls, divided by the weight of all cases."""
    share: float
    """`lost`, as a share of what all causes lose."""
    examples: tuple[CaseDiagnosis, ...]
    """The costliest first."""


class Diagnosis(Struct, frozen=True):
    """The causes of a run's bad cases."""

    bad: int
    """How many cases have a cause."""
    total: int
    causes: tuple[CauseCost, ...]
    """The costliest first."""
    segments: dict[str, tuple[CauseCost, ...]]
    """The segments that have a bad case. The one that loses most comes first."""
    advice: dict[Cause, str]
    """What to try, for each of `causes`."""


class CostEstimate(tuple[Usage, ...]):
    """What each model would spend, with the budget that a real run would have."""

    budget: float | None

    def __new__(cls, usage: Iterable[Usage], budget: float | None = None) -> Self:
        estimate = super().__new__(cls, usage)
        estimate.budget = budget
        return estimate

    @property
    def exceeds_budget(self) -> bool:
        return self.budget is not None and sum(each.dollars or 0 for each in self) > self.budget


def total_usage(added: Iterable[Usage], less: Iterable[Usage] = ()) -> tuple[Usage, ...]:
    """`added` minus `less`, for each model. If one part's cost is unknown, so is the total's."""
    parts: dict[str, list[tuple[int, Usage]]] = {}
    for sign, entries in ((1, added), (-1, less)):
        for usage in entries:
            parts.setdefault(usage.model, []).append((sign, usage))
    return tuple(
        Usage(
            model,
            calls=sum(sign * usage.calls for sign, usage in each),
            cached=sum(sign * usage.cached for sign, usage in each),
            input_tokens=sum(sign * usage.input_tokens for sign, usage in each),
            output_tokens=sum(sign * usage.output_tokens for sign, usage in each),
            dollars=None
            if any(usage.dollars is None for _, usage in each)
            else sum(sign * (usage.dollars or 0.0) for sign, usage in each),
        )
        for model, each in parts.items()
    )


class DeletedRun(Struct, frozen=True):
    """The id of a deleted run, and how many cases and labels were deleted with it."""

    run: str
    cases: int
    labels: int
