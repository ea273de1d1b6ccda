"""The parts of jobs. A task waits, is held by one worker, and is deleted when it is done."""

import secrets
from collections.abc import Iterable, Sequence

import msgspec
from sqlalchemy import ColumnElement, Connection, exists, select

from doryang.records.jobs import Lane, WorkerTask
from doryang.store.cluster.jobs import read_job
from doryang.store.cluster.workers import NOW
from doryang.store.database import insert_rows, to_json
from doryang.store.schema import jobs, refusals, tasks

_decode_items = msgspec.json.Decoder(list[int]).decode


def add_tasks(connection: Connection, job: str, parts: Iterable[Sequence[int]]) -> None:
    rows = [(secrets.token_hex(8), job, to_json(items), 0.0, 0.0, 0) for items in parts]
    insert_rows(connection, tasks, rows)


def open_parts(connection: Connection, job: str) -> list[list[int]]:
    """The items of each task that is not done."""
    bodies = connection.scalars(select(tasks.c["items"]).filter_by(job=job))
    return [_decode_items(body) for body in bodies]


def waiting_tasks(connection: Connection, lane: Lane) -> list[str]:
    """Those that nobody holds: first the unsent, then those that were sent longest ago."""
    wanted = select(jobs.c.id).filter_by(lane=lane).where(jobs.c.wanted_until > NOW)
    query = select(tasks.c.id).where(tasks.c.job.in_(wanted), tasks.c.held_until < NOW)
    return list(connection.scalars(query.order_by(tasks.c.sent)))


def any_held(connection: Connection) -> bool:
    return bool(connection.scalar(select(exists().where(tasks.c.held_until > NOW))))


def mark_sent(connection: Connection, id: str) -> None:
    connection.execute(tasks.update().filter_by(id=id).values(sent=NOW))


def claim(connection: Connection, id: str, worker: str, seconds: float) -> WorkerTask | None:
    """`None` if it is done, held by another, or of a job that this worker refuses."""
    refused = select(refusals.c.job).filter_by(worker=worker).where(refusals.c.until > NOW)
    free = tasks.update().filter_by(id=id).where(tasks.c.held_until < NOW)
    held = free.where(tasks.c.job.not_in(refused)).values(
        held_until=NOW + seconds, attempt=tasks.c.attempt + 1
    )
    row = connection.execute(held.returning(*tasks.c["job", "items", "attempt"])).first()
    job = read_job(connection, row[0]) if row else None
    return WorkerTask(id, job, _decode_items(row[1]), row[2]) if row and job else None


def hold(connection: Connection, task: WorkerTask, seconds: float) -> bool:
    """Keep it for longer. False if it has gone to another worker, or is no longer wanted."""
    kept = tasks.update().where(_still_held(task)).values(held_until=NOW + seconds)
    return bool(connection.execute(kept).rowcount)


def release(connection: Connection, task: WorkerTask) -> None:
    connection.execute(tasks.update().where(_still_held(task)).values(held_until=0, sent=0))


def finish(connection: Connection, task: WorkerTask) -> None:
    connection.execute(tasks.delete().where(_still_held(task)))


def _still_held(task: WorkerTask) -> ColumnElement[bool]:
    return (tasks.c.id == task.id) & (tasks.c.attempt == task.attempt) & (tasks.c.held_until > 0)
