"""Stores events and queues the tasks that they trigger, in one transaction."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from hashlib import sha256
from secrets import token_hex

import msgspec
from msgspec import Struct
from sqlalchemy import Connection

from doryang.actions import store
from doryang.actions.records import ActionTask, Event
from doryang.actions.rules import TOO_OLD, triggered
from doryang.project import Project
from doryang.records.settings import ActionSettings, EventKind, Settings


def raise_events(connection: Connection, settings: Settings, events: Iterable[Event]) -> None:
    """Store each event once. An acknowledgement or resolution goes where its opening went."""
    for event in events:
        over = store.is_resolved(connection, event.subject)
        if not store.add_event(connection, event) or over:
            continue
        if event.change == "opened":
            _fire(connection, settings, event)
        else:
            _follow_up(connection, event)


def revise_open_events(connection: Connection, settings: Settings, events: Iterable[Event]) -> None:
    """Try the rules again on problems that are still open, as a drop may have grown.

    Each event is the opening as it is now: its present size, alert and time. No rule fires twice.
    """
    for event in events:
        if known := store.open_events(connection, event.kind).get(event.subject):
            # A stage that shows only later must count towards the patterns of other events.
            restaged = event.alert and known.alert and event.alert.stage != known.alert.stage
            if restaged or (event.size or 0) > (known.size or 0):
                store.revise_event(connection, msgspec.structs.replace(event, time=known.time))
            _fire(connection, settings, event)


class ProblemState(Struct, frozen=True, kw_only=True):
    """Whether a problem exists now, for a caller that does not track when it began or ended."""

    failing: bool
    message: str
    metric: str | None = None
    dimension: str | None = None
    segment: str | None = None
    size: float | None = None
    remedy: str | None = None


def record_problem_states(
    project: Project, kind: EventKind, results: Sequence[ProblemState], now: datetime
) -> list[Event]:
    """Open an event for each new failure, and resolve the event of each that passes again.

    Results are matched to open events by kind, metric and segment, so a lasting failure is one
    event. Returns an event for each failure that begins, lasts or ends.
    """
    if not results:
        return []
    with project.database.exclusive("alerts") as connection:
        open_now = store.open_events(connection, kind).values()
        known = {(event.metric, event.segment): event.subject for event in open_now}
        changes, lasting = [], []
        for result in results:
            subject = known.get((result.metric, result.segment))
            event = _event(result, kind, subject or f"{kind}-{token_hex(6)}", now)
            if result.failing and subject:
                lasting.append(event)
            elif result.failing or subject:
                changes.append(event)
        raise_events(connection, project.settings, changes)
        revise_open_events(connection, project.settings, lasting)
    return [*changes, *lasting]


def _event(result: ProblemState, kind: EventKind, subject: str, now: datetime) -> Event:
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


def _fire(connection: Connection, settings: Settings, event: Event) -> None:
    """Queue one message for each receiver, shared by the rules that fire, and their commands."""
    open_now = store.open_events(connection, event.kind) | {event.subject: event}
    rules = [
        rule
        for rule in triggered(settings, event, open_now, store.firings_of(connection, open_now))
        if store.add_firing(connection, event.subject, rule.name)
    ]
    for receiver in dict.fromkeys(name for rule in rules for name in rule.notify):
        store.add_task(
            connection, _task_for(event, [r for r in rules if receiver in r.notify], receiver)
        )
    for rule in rules:
        if rule.command:
            store.add_task(connection, _task_for(event, [rule], None))


def _follow_up(connection: Connection, event: Event) -> None:
    """Queue an acknowledgement or resolution for the receivers that got the opening."""
    messages: dict[str, list[ActionTask]] = {}
    for task in store.tasks_about(connection, event.subject):
        if task.receiver and not task.about_command:
            messages.setdefault(task.receiver, []).append(task)
    long_over = event.change == "resolved" and datetime.now(UTC) - event.time > TOO_OLD
    for receiver, tasks in messages.items():
        if long_over and not any(task.attempts for task in tasks):
            for task in tasks:
                store.set_outcome(connection, task, "skipped", "It was over more than a day ago.")
        else:
            id = task_id(event.subject, event.change, receiver)
            store.add_task(
                connection, ActionTask(id=id, event=event, actions=(), receiver=receiver)
            )


def _task_for(event: Event, rules: Sequence[ActionSettings], receiver: str | None) -> ActionTask:
    names = tuple(rule.name for rule in rules)
    return ActionTask(
        id=task_id(event.subject, event.change, receiver, names),
        event=event,
        actions=names,
        means=tuple(dict.fromkeys(rule.means for rule in rules if rule.means)),
        receiver=receiver,
    )


def task_id(*parts: object) -> str:
    return f"msg_{sha256(msgspec.json.encode(parts)).hexdigest()[:32]}"
