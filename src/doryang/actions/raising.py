"""Recording events, and queueing what they trigger, in the caller's transaction."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from hashlib import sha256

import msgspec
from sqlalchemy import Connection

from doryang.actions import store as stored
from doryang.actions.records import ActionTask, Event
from doryang.actions.rules import LONG_PAST, triggered
from doryang.actions.store import add_task, set_outcome, tasks_about
from doryang.records.settings import ActionSettings, Settings


def raise_events(connection: Connection, settings: Settings, events: Iterable[Event]) -> None:
    """Store each event once. An acknowledgement or resolution goes where its opening went."""
    for event in events:
        over = stored.is_resolved(connection, event.subject)
        if not stored.add_event(connection, event) or over:
            continue
        if event.change == "opened":
            _fire(connection, settings, event)
        else:
            _follow_up(connection, event)


def deepen_events(connection: Connection, settings: Settings, events: Iterable[Event]) -> None:
    """Try the rules again on findings that are still open. No rule fires twice for one.

    Each event is the opening as it stands now: its present size, alert and time.
    """
    for event in events:
        if known := stored.open_events(connection, event.kind).get(event.subject):
            # A stage that shows only later must count towards the patterns of other findings.
            restaged = event.alert and known.alert and event.alert.stage != known.alert.stage
            if restaged or (event.size or 0) > (known.size or 0):
                stored.revise_event(connection, msgspec.structs.replace(event, time=known.time))
            _fire(connection, settings, event)


def task_for(event: Event, rules: Sequence[ActionSettings], receiver: str | None) -> ActionTask:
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


def _fire(connection: Connection, settings: Settings, event: Event) -> None:
    open_now = stored.open_events(connection, event.kind) | {event.subject: event}
    rules = [
        rule
        for rule in triggered(settings, event, open_now, stored.firings_of(connection, open_now))
        if stored.add_firing(connection, event.subject, rule.name)
    ]
    for receiver in dict.fromkeys(name for rule in rules for name in rule.notify):
        add_task(connection, task_for(event, [r for r in rules if receiver in r.notify], receiver))
    for rule in rules:
        if rule.command:
            add_task(connection, task_for(event, [rule], None))


def _follow_up(connection: Connection, event: Event) -> None:
    told: dict[str, list[ActionTask]] = {}
    for task in tasks_about(connection, event.subject):
        if task.receiver and not task.about_command:
            told.setdefault(task.receiver, []).append(task)
    history = event.change == "resolved" and datetime.now(UTC) - event.time > LONG_PAST
    for receiver, tasks in told.items():
        if history and not any(task.attempts for task in tasks):
            for task in tasks:
                set_outcome(connection, task, "skipped", "It was over more than a day ago.")
        else:
            id = task_id(event.subject, event.change, receiver)
            add_task(connection, ActionTask(id=id, event=event, actions=(), receiver=receiver))
