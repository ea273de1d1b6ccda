"""What the monitor reports."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from doryang.records.settings import Stage

AlertKind = Literal["drop", "no_traffic", "backlog", "judge_failing"]
Resolution = Literal[
    "recovered", "fell further", "accepted", "ruler changed", "no more scores", "unconfirmed"
]
"""Stores hold alerts with "ruler changed" and "no more scores", but nothing gives them now."""


class Alert(Struct, frozen=True, kw_only=True):
    """A metric that got worse in one segment, or a silence."""

    id: str
    kind: AlertKind = "drop"
    message: str
    metric: str | None = None
    dimension: str | None = None
    segment: str | None = None
    at: datetime
    """When it was found."""
    since: datetime
    """When it began."""
    before: float | None = None
    after: float | None = None
    drop: float | None = None
    """How much worse it got, whatever the metric's direction."""
    scores: int = 0
    """How many lie behind `after`."""
    version: str | None = None
    """The application's version that coincides with the onset."""
    stage: Stage | None = None
    cases: tuple[str, ...] = ()
    """The worst since the onset."""
    acknowledged: datetime | None = None
    resolved: datetime | None = None
    resolution: Resolution | None = None


class Monitoring(Struct, frozen=True, kw_only=True):
    """What the monitor found in a history, or has open now."""

    alerts: tuple[Alert, ...]
    series: int
    """One for each metric, segment and judge."""
    ready: int
    """How many of them have history enough to show a moderate drop."""
    first: datetime | None = None
    last: datetime | None = None
    notes: tuple[str, ...] = ()

    @property
    def exit_status(self) -> int:
        return 1 if self.alerts else 0 if self.ready else 3
