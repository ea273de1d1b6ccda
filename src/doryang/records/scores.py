"""Scores of single cases, and their summaries."""

from typing import Any, Literal

from msgspec import Struct

Status = Literal["scored", "not_applicable", "app_failed", "judge_failed"]
UNIT_RANGE = (0.0, 1.0)


class Score(Struct, frozen=True, gc=False):
    """One metric on one case. Only `scored` has a value; every other status has a reason.

    - `not_applicable`: a field is absent, or the metric does not apply to this kind of case.
    - `app_failed`: the application raised, timed out or gave an empty answer.
    - `judge_failed`: the judge gave no valid verdict. The command then exits with 3.

    None of these three counts in a mean.
    """

    status: Status
    value: float | None = None
    reason: str | None = None


class PanelScore(Score, frozen=True, kw_only=True):
    """The mean of several judges' scores. It has a value only if every one of theirs has."""

    judges: dict[str, Score]
    disagreement: float | None = None
    """Their highest value minus their lowest."""
    review: bool = False
    """Whether they differ so much that a person should look."""


def scored(value: float, reason: str | None = None) -> Score:
    return Score("scored", value, reason)


def not_applicable(reason: str) -> Score:
    return Score("not_applicable", None, reason)


def as_score(result: Any, bounds: tuple[float, float] = UNIT_RANGE) -> Score:
    """What a metric's function returned, as a score. See `doryang.metric` for the forms."""
    if isinstance(result, Score):
        if result.status != "scored":
            return result
        result = result.value, result.reason
    value, reason = result if isinstance(result, tuple) and len(result) == 2 else (result, None)
    reason = None if reason is None else str(reason)
    if value is None:
        return not_applicable(reason or "the function returned None")
    if not hasattr(value, "__float__"):
        return Score("judge_failed", None, f"the function returned {value!r:.80}, not a number")
    number, (low, high) = float(value), bounds
    if not low <= number <= high:
        reason = f"the rating {number:g} is not between {low:g} and {high:g}"
        return Score("judge_failed", None, reason)
    return scored(number, reason)


class Summary(Struct, frozen=True):
    """A mean with its 95% interval. All three are `None` where nothing was scored.

    For a percentile, `mean` holds that, and `high` is `None` where too few cases bound it.
    """

    mean: float | None
    low: float | None
    high: float | None
    scored: int
    total: int
    not_applicable: int = 0
    app_failed: int = 0
    judge_failed: int = 0


class PanelSummary(Struct, frozen=True):
    """How each judge of a panel scored one metric."""

    judges: dict[str, Summary]
    disagreement: float | None
    """The mean gap between the highest and the lowest member."""
    review: tuple[str, ...]
    """The cases on which they differ so much that a person should look."""


class Change(Struct, frozen=True, kw_only=True):
    """One metric's paired difference, later minus earlier, over the cases scored on both sides."""

    before: float | None
    after: float | None
    difference: float | None
    low: float | None
    high: float | None
    paired: int
    total: int
    worse: tuple[str, ...] = ()
    better: tuple[str, ...] = ()
    """Both name the cases that moved, furthest first."""
