"""Scores of single cases, and their summaries."""

from typing import Literal

from msgspec import Struct

Status = Literal["scored", "not_applicable", "app_failed", "judge_failed"]


class Score(Struct, frozen=True, gc=False):
    """One metric on one case. Only `scored` has a value; every other status has a reason."""

    status: Status
    value: float | None = None
    reason: str | None = None


class PanelScore(Score, frozen=True, kw_only=True):
    """The mean of several judges' scores. It has a value only if every one of theirs has."""

    judges: dict[str, Score]
    disagreement: float | None = None
    """The highest of their values less the lowest."""
    review: bool = False
    """Whether they differ so much that a person should look."""


def scored(value: float, reason: str | None = None) -> Score:
    return Score("scored", value, reason)


def not_applicable(reason: str) -> Score:
    return Score("not_applicable", None, reason)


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
    judges: dict[str, Summary]
    disagreement: float | None
    """The mean gap between the highest and the lowest member."""
    review: tuple[str, ...]
    """The cases on which they differ so much that a person should look."""


class Change(Struct, frozen=True, kw_only=True):
    """One metric's paired difference, later less earlier, over the cases scored on both sides."""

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
