"""Why cases score badly, and what each cause costs."""

from typing import Literal

from msgspec import Struct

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
    id: str
    cause: Cause
    evidence: str
    """What shows it, with the scores."""
    further: tuple[Cause, ...] = ()
    """Its other faults, which mending the cause may leave."""


class CauseCost(Struct, frozen=True):
    """One cause within a run or a segment."""

    cause: Cause
    cases: int
    lost: float
    """What its cases take from a perfect 1: their weighted mean shortfall over all cases."""
    share: float
    """Its part of what all causes lose."""
    examples: tuple[CaseDiagnosis, ...]
    """The costliest first."""


class Diagnosis(Struct, frozen=True):
    bad: int
    """How many cases have a cause."""
    total: int
    causes: tuple[CauseCost, ...]
    """The costliest first."""
    segments: dict[str, tuple[CauseCost, ...]]
    """Those with a bad case, the one that loses most first."""
    advice: dict[Cause, str]
    """What to try, for each of `causes`."""
