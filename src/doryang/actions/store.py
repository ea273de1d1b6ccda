"""The tables of events, of the rules that they triggered, and of tasks (the outbox).

Each task is in a *lane*: one for each receiver, one for each rule's command, and one for all
roll-backs. A lane runs one task at a time, and the tasks of one subject in order.
"""

import time
from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime

import msgspec
from sqlalchemy import ColumnElement, Connection, Table, exists, func, select

from doryang.actions.records import ActionTask, Event, RecordedEvent, TaskState
from doryang.records.batches import batches_of
from doryang.records.settings import EventKind
from doryang.store import Database, to_json, upsert
from doryang.store.schema import events, firings, outbox

_decode = msgspec.json.Decoder(Event).decode


_STEP_ASIDE_SECONDS = 10
"""A message whose attempt never ends must not stay at the head of its lane."""

_decode_task = msgspec.json.Decoder(ActionTask).decode
_earlier = outbox.alias()
_FIRST_OF_ITS_SUBJECT = ~exists().where(
    _earlier.c.subject == outbox.c.subject,
    _earlier.c.lane == outbox.c.lane,
    _earlier.c.key < outbox.c.key,
    _earlier.c.state == "pending",
)


def add_event(connection: Connection, event: Event) -> bool:
    """False if it was there already."""
    return _add(
        connection,
        events,
        subject=event.subject,
        change=event.change,
        kind=event.kind,
        time=event.time.timestamp(),
        body=to_json(event),
    )


def revise_event(connection: Connection, event: Event) -> None:
    row = events.update().filter_by(subject=event.subject, change=event.change)
    connection.execute(row.values(body=to_json(event)))


def add_firing(connection: Connection, subject: str, action: str) -> bool:
    """False if it was there already."""
    return _add(connection, firings, subject=subject, action=action)


def firings_of(connection: Connection, subjects: Iterable[str]) -> set[tuple[str, str]]:
    """Pairs of subject and action."""
    return {
        (subject, action)
        for page in batches_of(list(subjects))
        for subject, action in connection.execute(
            select(firings).where(firings.c.subject.in_(page))
        )
    }


def is_resolved(connection: Connection, subject: str) -> bool:
    query = select(events.c.subject).filter_by(subject=subject, change="resolved")
    return connection.scalar(query) is not None


def open_events(connection: Connection, kind: EventKind) -> dict[str, Event]:
    """The openings that no resolution has followed, by subject."""
    later = events.alias()
    resolved = exists().where(later.c.subject == events.c.subject, later.c.change == "resolved")
    query = select(events.c.subject, events.c.body).filter_by(kind=kind, change="opened")
    return {subject: _decode(body) for subject, body in connection.execute(query.where(~resolved))}


def all_events(database: Database) -> list[Event]:
    with database.transaction() as connection:
        return [_decode(body) for body in connection.scalars(select(events.c.body))]


def recent_events(database: Database, limit: int = 20) -> list[RecordedEvent]:
    """The newest first, each with what it triggered."""
    query = select(events.c.body).order_by(
        events.c.time.desc(), events.c.change.desc(), events.c.subject
    )
    recorded = []
    with database.transaction() as connection:
        for event in map(_decode, connection.scalars(query.limit(limit)).all()):
            about = tasks_about(connection, event.subject)
            tasks = tuple(task for task in about if task.event.change == event.change)
            actions = tuple(dict.fromkeys(name for task in tasks for name in task.actions))
            recorded.append(RecordedEvent(event=event, actions=actions, tasks=tasks))
    return recorded


def pending_deliveries(database: Database) -> int:
    """How many messages and commands wait in the outbox."""
    with database.transaction() as connection:
        return connection.execute(
            select(func.count()).where(outbox.c.state == "pending")
        ).scalar_one()


def delete_events_before(database: Database, cutoff: float) -> None:
    """Delete the events and tasks of problems that were over by then, unless a task ran since.

    A failed gate counts as over, since its branch may be gone and nothing would resolve it.
    """
    recent = outbox.c.state.in_(("pending", "running")) | (outbox.c.tried >= cutoff)
    later = events.alias()
    over = select(events.c.subject).where(
        events.c.time < cutoff,
        (events.c.change == "resolved") | (events.c.kind == "gate_failed"),
        ~exists().where(later.c.subject == events.c.subject, later.c.time >= cutoff),
        ~exists().where(outbox.c.subject == events.c.subject, recent),
    )
    with database.exclusive("alerts") as connection:
        for page in batches_of(connection.scalars(over.distinct()).all()):
            for table in (outbox, firings, events):
                connection.execute(table.delete().where(table.c.subject.in_(page)))


def _add(connection: Connection, table: Table, **values: object) -> bool:
    statement = upsert(connection, table).values(values).on_conflict_do_nothing()
    return bool(connection.scalars(statement.returning(table.c.subject)).all())


def lane_of(task: ActionTask) -> str:
    if task.receiver:
        return f"to {task.receiver}"
    return "roll back" if "roll_back" in task.means else f"run {task.actions[0]}"


def is_receiver(lane: str) -> bool:
    return lane.startswith("to ")


def add_task(connection: Connection, task: ActionTask) -> None:
    statement = upsert(connection, outbox).values(
        id=task.id,
        subject=task.event.subject,
        lane=lane_of(task),
        state="pending",
        attempts=0,
        due=0.0,
        detail="",
        body=to_json(task),
    )
    connection.execute(statement.on_conflict_do_nothing())


def tasks_about(connection: Connection, subject: str) -> list[ActionTask]:
    return _tasks(connection, outbox.c.subject == subject)


def tasks_by_id(connection: Connection, ids: Sequence[str]) -> list[ActionTask]:
    return [task for page in batches_of(ids) for task in _tasks(connection, outbox.c.id.in_(page))]


def tasks_in(
    connection: Connection, *states: TaskState, lane: str | None = None
) -> list[ActionTask]:
    in_lane = [outbox.c.lane == lane] if lane else []
    return _tasks(connection, outbox.c.state.in_(states), *in_lane)


def due_lanes(connection: Connection, subject: str | None = None) -> list[str]:
    """The lanes with work to do, or with a command that a crash may have interrupted."""
    query = select(outbox.c.lane).where(_due() | (outbox.c.state == "running"))
    return list(connection.scalars(query.where(*_about(subject)).distinct()))


def next_due(
    connection: Connection, lane: str, subject: str | None, skipped: Collection[str]
) -> ActionTask | None:
    """The lane's oldest task that is due, apart from those whose ids are in `skipped`."""
    conditions = outbox.c.lane == lane, _due(), outbox.c.id.not_in(skipped), *_about(subject)
    return next(iter(_tasks(connection, *conditions, limit=1)), None)


def quiet_until(connection: Connection, lane: str) -> float:
    """The time before which the receiver must not be sent anything."""
    return connection.scalar(select(func.max(outbox.c.quiet_until)).filter_by(lane=lane)) or 0.0


def begin_attempt(connection: Connection, task: ActionTask, state: TaskState) -> bool:
    """Count an attempt. False if the task has changed since it was read."""
    row = outbox.update().filter_by(id=task.id, state="pending", attempts=task.attempts)
    now = time.time()
    started = row.values(
        state=state, attempts=task.attempts + 1, tried=now, due=now + _STEP_ASIDE_SECONDS
    )
    return connection.execute(started).rowcount == 1


def claim_command(database: Database, task: ActionTask) -> bool:
    """Mark it as running, so that not even a power cut lets it start again."""
    with database.transaction(durable=True) as connection:
        return begin_attempt(connection, task, "running")


def set_outcome(
    connection: Connection,
    task: ActionTask,
    state: TaskState,
    detail: str,
    *,
    again_in: float = 0.0,
    quiet_for: float = 0.0,
) -> None:
    now = time.time()
    row = outbox.update().filter_by(id=task.id)
    times = {"due": now + again_in, "quiet_until": now + quiet_for}
    connection.execute(row.values(state=state, detail=detail.replace("\0", " "), **times))


def requeue(connection: Connection, task: ActionTask) -> None:
    row = outbox.update().filter_by(id=task.id, state=task.state)
    connection.execute(row.values(state="pending", attempts=0, due=0.0))


def _about(subject: str | None) -> list[ColumnElement[bool]]:
    return [outbox.c.subject == subject] if subject else []


def _due() -> ColumnElement[bool]:
    return (outbox.c.state == "pending") & (outbox.c.due <= time.time()) & _FIRST_OF_ITS_SUBJECT


def _tasks(
    connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None
) -> list[ActionTask]:
    query = select(outbox).where(*conditions).order_by(outbox.c.key).limit(limit)
    return [
        msgspec.structs.replace(
            _decode_task(row.body),
            state=row.state,
            attempts=row.attempts,
            tried=row.tried and datetime.fromtimestamp(row.tried, UTC),
            detail=row.detail,
        )
        for row in connection.execute(query)
    ]
