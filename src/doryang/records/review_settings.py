"""The `[review]` table of `doryang.toml`."""

from typing import Annotated

from msgspec import Meta

from doryang.records.sections import Seconds, Section, Share


class CriterionSettings(Section, frozen=True):
    metric: Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_@]*\Z")]
    """A metric's name, or a new one for something that no judge scores."""
    question: str | None = None
    levels: Annotated[tuple[str, ...], Meta(min_length=2, max_length=9)] | None = None
    """From worst to best."""


class ReviewSettings(Section, frozen=True):
    share: Share = 0.15
    """The share of samples that is queued, besides those on which a panel disagrees."""
    double: Share = 0.1
    """The share of queued items that two people label."""
    lease: Seconds = 900.0
    """How long an item is kept for the reviewer who was handed it."""
    flag_bar: Share = 0.1
    """The share of recent labels that may flag a failure which the rubric does not cover."""
    rubric: tuple[CriterionSettings, ...] = ()
    """Default: the run's judged metrics that a person can rate quickly."""

    def __post_init__(self) -> None:
        if len({criterion.metric for criterion in self.rubric}) < len(self.rubric):
            raise ValueError("Name each metric once in the rubric")
