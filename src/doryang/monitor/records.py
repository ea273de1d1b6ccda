"""Series, alarms, and what the monitor reports. `Alert` itself belongs to `actions`."""

from datetime import datetime
from typing import Literal

from msgspec import Struct, field

from doryang.actions import Alert

Ending = Literal["recovered", "fell further", "accepted"]
Subject = tuple[str, str, str]
Span = tuple[float, float]
"""From and until, in seconds since the epoch."""


class Monitoring(Struct, frozen=True, kw_only=True):
    """What the monitor found in a history, or has open now."""

    alerts: tuple[Alert, ...]
    series: int
    """One for each metric, segment and judge."""
    ready: int
    """How many of them have enough history to show a moderate drop."""
    first: datetime | None = None
    last: datetime | None = None
    notes: tuple[str, ...] = ()

    @property
    def exit_status(self) -> int:
        return 1 if self.alerts else 0 if self.ready else 3


class Series(Struct, frozen=True):
    """Series are never pooled, so traffic that moves between segments raises no alarm."""

    metric: str
    dimension: str
    """Empty, like `segment`, for the cases that are in no segment."""
    segment: str
    scorer: int = field(name="ruler")

    @property
    def subject(self) -> Subject:
        """What is measured, by whichever scorer. It has one open alarm at most."""
        return self.metric, self.dimension, self.segment


class Alarm(Struct, frozen=True, kw_only=True):
    """A drop as the detector sees it, in the metric's own units. `explain` makes an alert of it."""

    id: str
    series: Series
    at: datetime
    """The end of the hour in which it was found, which may lie ahead."""
    since: datetime
    before: float
    after: float
    scores: int
    fell_from: float | None = None
    """The level during the alarm that this one replaces, if it does."""
    earliest: datetime | None = None
    """The scores before this belong to an earlier alarm."""
    ended: datetime | None = None
    ending: Ending | None = None

    @property
    def period(self) -> Span:
        return self.since.timestamp(), self.at.timestamp()


class Watched(Struct, frozen=True):
    series: Series
    ready: bool
    """Whether a moderate drop would show. A collapse shows from the second hour."""
    silent_days: int


class MonitorStatus(Struct, frozen=True):
    checked: datetime | None
    """When a check last ran to its end."""
    series: list[Watched]
    """Those of the present scorers, without segments that have long had no scores."""
