"""Events, and which rules they triggered."""

from collections.abc import Iterable

import msgspec
from sqlalchemy import Connection, Table, exists, func, select

from doryang.records.events import Event, RecordedEvent
from doryang.records.settings import EventKind
from doryang.store.database import Database, pages, to_json, upsert
from doryang.store.outbox import tasks_about
from doryang.store.schema import events, firings, outbox

_decode = msgspec.json.Decoder(Event).decode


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
        for page in pages(list(subjects))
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
    """Delete findings that were over by then, with their tasks, unless one has been at work since.

    A gate's failure counts as over, as its branch may be gone and nothing would resolve it.
    """
    at_work = outbox.c.state.in_(("pending", "running")) | (outbox.c.tried >= cutoff)
    later = events.alias()
    over = select(events.c.subject).where(
        events.c.time < cutoff,
        (events.c.change == "resolved") | (events.c.kind == "gate_failed"),
        ~exists().where(later.c.subject == events.c.subject, later.c.time >= cutoff),
        ~exists().where(outbox.c.subject == events.c.subject, at_work),
    )
    with database.exclusive("alerts") as connection:
        for page in pages(connection.scalars(over.distinct()).all()):
            for table in (outbox, firings, events):
                connection.execute(table.delete().where(table.c.subject.in_(page)))


def _add(connection: Connection, table: Table, **values: object) -> bool:
    statement = upsert(connection, table).values(values).on_conflict_do_nothing()
    return bool(connection.scalars(statement.returning(table.c.subject)).all())
