"""Results that may trigger an action."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from doryang.records.alerts import Alert

EventKind = Literal[
    "drop",
    "no_traffic",
    "backlog",
    "judge_failing",
    "drift",
    "stale_set",
    "calibration",
    "flagged",
    "gate_failed",
]
Change = Literal["opened", "acknowledged", "resolved"]


class Event(Struct, frozen=True, kw_only=True):
    """One change of one finding. The same `subject` and `change` never count twice."""

    subject: str
    """Names the finding, from its opening to its resolution."""
    change: Change = "opened"
    kind: EventKind
    time: datetime
    message: str
    metric: str | None = None
    dimension: str | None = None
    segment: str | None = None
    size: float | None = None
    """How large it is: a drop, a share of flagged labels, or a distance from a bar."""
    alert: Alert | None = None
    cases: tuple[str, ...] = ()
    """Ids of samples or cases. Their text is looked up on delivery, so that deletion holds."""
    remedy: str | None = None
    """The command that mends it."""
