"""Alerts, the events that may trigger an action, and the tasks that carry actions out."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from doryang.records.settings import EventKind, Meaning, Stage

AlertKind = Literal["drop", "no_traffic", "backlog", "judge_failing"]
Resolution = Literal[
    "recovered", "fell further", "accepted", "ruler changed", "no more scores", "unconfirmed"
]
"""Why an alert was closed.

- `recovered`: the scores are back, or the cause of a silence has ended.
- `fell further`: the series fell again, and a new alert took its place.
- `accepted`: a person resolved it, so the series learns a new usual level.
- `unconfirmed`: later scores took the evidence back, and for 14 days showed no drop or recovery.
- `ruler changed` and `no more scores` occur only in alerts that earlier versions stored.
"""


class Alert(Struct, frozen=True, kw_only=True):
    """A metric that got worse in one segment, or a silence: scores that have stopped coming."""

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
    """How much worse it got, whatever the metric's direction. At first it tends to be too large."""
    scores: int = 0
    """How many scores `after` is the mean of."""
    version: str | None = None
    """The application's version that coincides with the onset."""
    stage: Stage | None = None
    """Whether retrieval or generation got worse, if the cases show it."""
    cases: tuple[str, ...] = ()
    """The ids of the ten worst cases since the onset."""
    acknowledged: datetime | None = None
    resolved: datetime | None = None
    resolution: Resolution | None = None


Change = Literal["opened", "acknowledged", "resolved"]
TaskState = Literal["pending", "running", "done", "failed", "skipped", "unknown"]
"""`unknown` is a command that was running when Doryang stopped. It is never run again."""


class Event(Struct, frozen=True, kw_only=True):
    """The opening, acknowledgement or resolution of one problem. Each is stored once at most."""

    subject: str
    """Names the problem, from its opening to its resolution."""
    change: Change = "opened"
    kind: EventKind
    time: datetime
    message: str
    metric: str | None = None
    dimension: str | None = None
    segment: str | None = None
    size: float | None = None
    """A drop, a KL divergence, a share of flagged labels, or the distance under a bar."""
    alert: Alert | None = None
    cases: tuple[str, ...] = ()
    """Ids of samples or cases. Their text is read on delivery, so deleted text is never sent."""
    remedy: str | None = None
    """The command to run next."""


def event_of(alert: Alert, change: Change, time: datetime) -> Event:
    return Event(
        subject=alert.id,
        change=change,
        kind=alert.kind,
        time=time,
        message=alert.message,
        metric=alert.metric,
        dimension=alert.dimension,
        segment=alert.segment,
        size=alert.drop,
        alert=alert,
        cases=alert.cases,
        remedy=f"doryang alerts show {alert.id}",
    )


class ActionTask(Struct, frozen=True, kw_only=True):
    """A message to a receiver, or a run of an action's command."""

    id: str
    """The same in every attempt, so that a receiver can recognise a repeat."""
    event: Event
    actions: tuple[str, ...]
    means: tuple[Meaning, ...] = ()
    receiver: str | None = None
    """None for a command."""
    about_command: bool = False
    """Whether it reports a command that failed or was skipped, and not the event itself."""
    state: TaskState = "pending"
    attempts: int = 0
    tried: datetime | None = None
    detail: str = ""
    """How the last attempt ended, with a command's output."""


class RecordedEvent(Struct, frozen=True, kw_only=True):
    """An event, with the action rules that it triggered and how their tasks went."""

    event: Event
    actions: tuple[str, ...]
    """The names of the rules that it triggered."""
    tasks: tuple[ActionTask, ...]


class Firing(Struct, frozen=True, kw_only=True):
    """What a rule would have done."""

    event: Event
    action: str
    means: Meaning | None
    notify: tuple[str, ...]
    command: tuple[str, ...]
    withheld: str | None = None
    """Why the command would not have run."""


class RuleReplay(Struct, frozen=True, kw_only=True):
    """What the action rules would have done on a history of events."""

    firings: tuple[Firing, ...]
    unmatched: tuple[Event, ...]
    """Events that no rule acts on."""
    unused: tuple[str, ...]
    """Rules that never fired."""
