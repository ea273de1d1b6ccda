"""Messages and commands, from their queueing to their end.

A lane holds the tasks of one receiver, or of one action's command. All roll-backs share a lane,
so that each sees what the others have done.
"""

import time
from collections.abc import Collection, Sequence
from datetime import UTC, datetime

import msgspec
from sqlalchemy import ColumnElement, Connection, exists, func, select

from doryang.records.events import ActionTask, TaskState
from doryang.store.database import Database, pages, to_json, upsert
from doryang.store.schema import outbox

_STEP_ASIDE_SECONDS = 10
"""A message whose attempt never ends must not stay at the head of its lane."""

_decode = msgspec.json.Decoder(ActionTask).decode
_earlier = outbox.alias()
_ITS_TURN = ~exists().where(
    _earlier.c.subject == outbox.c.subject,
    _earlier.c.lane == outbox.c.lane,
    _earlier.c.key < outbox.c.key,
    _earlier.c.state == "pending",
)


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
    return [task for page in pages(ids) for task in _tasks(connection, outbox.c.id.in_(page))]


def tasks_in(
    connection: Connection, *states: TaskState, lane: str | None = None
) -> list[ActionTask]:
    in_lane = [outbox.c.lane == lane] if lane else []
    return _tasks(connection, outbox.c.state.in_(states), *in_lane)


def due_lanes(connection: Connection, subject: str | None = None) -> list[str]:
    """Those with work to do, or with a command that a crash may have cut off."""
    query = select(outbox.c.lane).where(_due() | (outbox.c.state == "running"))
    return list(connection.scalars(query.where(*_about(subject)).distinct()))


def next_due(
    connection: Connection, lane: str, subject: str | None, left: Collection[str]
) -> ActionTask | None:
    """The oldest that is due, and that no earlier one on the same subject holds back.

    `left` holds the ids of tasks to pass over.
    """
    conditions = outbox.c.lane == lane, _due(), outbox.c.id.not_in(left), *_about(subject)
    return next(iter(_tasks(connection, *conditions, limit=1)), None)


def quiet_until(connection: Connection, lane: str) -> float:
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
    with database.transaction() as connection:
        if not database.shared:
            # By default SQLite may lose its last commits. The connection stays so tuned.
            connection.exec_driver_sql("PRAGMA synchronous = FULL")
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
    return (outbox.c.state == "pending") & (outbox.c.due <= time.time()) & _ITS_TURN


def _tasks(
    connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None
) -> list[ActionTask]:
    query = select(outbox).where(*conditions).order_by(outbox.c.key).limit(limit)
    return [
        msgspec.structs.replace(
            _decode(row.body),
            state=row.state,
            attempts=row.attempts,
            tried=row.tried and datetime.fromtimestamp(row.tried, UTC),
            detail=row.detail,
        )
        for row in connection.execute(query)
    ]
