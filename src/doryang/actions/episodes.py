"""A check that keeps failing is one episode: it opens once, and resolves when the check passes."""

from collections.abc import Callable, Sequence
from datetime import datetime
from secrets import token_hex

from msgspec import Struct

from doryang.actions.raising import deepen_events, raise_events
from doryang.actions.records import Event
from doryang.actions.store import open_events
from doryang.project import Project
from doryang.records.settings import EventKind


class CheckResult(Struct, frozen=True, kw_only=True):
    """A check that cannot tell makes none, which leaves an episode as it is."""

    failing: bool
    message: str
    metric: str | None = None
    dimension: str | None = None
    segment: str | None = None
    size: float | None = None
    remedy: str | None = None


Check = Callable[[Project, datetime], Sequence[CheckResult]]


def record_results(
    project: Project, kind: EventKind, results: Sequence[CheckResult], now: datetime
) -> list[Event]:
    """Returns an event for each episode that opens, lasts or ends."""
    if not results:
        return []
    with project.database.exclusive("alerts") as connection:
        known = {(e.metric, e.segment): e.subject for e in open_events(connection, kind).values()}
        changes, lasting = [], []
        for result in results:
            subject = known.get((result.metric, result.segment))
            event = _event(result, kind, subject or f"{kind}-{token_hex(6)}", now)
            if result.failing and subject:
                lasting.append(event)
            elif result.failing or subject:
                changes.append(event)
        raise_events(connection, project.settings, changes)
        deepen_events(connection, project.settings, lasting)
    return [*changes, *lasting]


def open_metrics(project: Project, kind: EventKind) -> set[str]:
    """The metrics that have an episode open."""
    with project.database.transaction() as connection:
        return {event.metric for event in open_events(connection, kind).values() if event.metric}


def _event(result: CheckResult, kind: EventKind, subject: str, now: datetime) -> Event:
    return Event(
        subject=subject,
        change="opened" if result.failing else "resolved",
        kind=kind,
        time=now,
        message=result.message,
        metric=result.metric,
        dimension=result.dimension,
        segment=result.segment,
        size=result.size,
        remedy=result.remedy if result.failing else None,
    )
