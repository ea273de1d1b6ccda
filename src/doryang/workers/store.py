"""Workers, jobs, tasks and their spending in the store. All times are by the database's clock."""

import secrets
from collections.abc import Iterable, Sequence
from typing import Literal

import msgspec
from msgspec import Struct
from sqlalchemy import ColumnElement, Connection, exists, func, select

from doryang.records.hashes import value_hash
from doryang.records.runs import Fingerprint, RunRecord, Usage
from doryang.runs import StoredRun
from doryang.samples import DAY, Spending, add_spending, read_spending
from doryang.store import (
    SERVER_DATABASE,
    SERVER_TIME as NOW,
    Database,
    insert_rows,
    to_json,
    upsert,
)
from doryang.store.schema import jobs, ledger, refusals, runs, scoring_state, tasks, workers

Lane = Literal["production", "batch"]
"""The broker's two queues. A worker serves them in turn."""

_REFUSAL_SECONDS = 60
"""After this a worker tries a refused job again, as the cause may have passed."""
_LIVING_WORKERS = select(workers.c.name).where(workers.c.alive_until > NOW)
_decode_items = msgspec.json.Decoder(list[int]).decode


class ScoringJob(Struct, frozen=True, kw_only=True):
    """What to score, and with which scorer. It names judges, but never says how to reach them."""

    id: str
    run: str | None
    """The id of a run; `None` for production's samples."""
    fingerprint: Fingerprint
    judges: tuple[str, ...]
    """Their names in the settings."""
    budget: float | None
    """Dollars for the whole of a run, or for each day of production."""
    cache: bool
    disagreement: float

    @property
    def lane(self) -> Lane:
        return "batch" if self.run else "production"


class WorkerTask(Struct, frozen=True):
    """A part of a job, as the worker that holds it sees it."""

    id: str
    job: ScoringJob
    items: list[int]
    """Positions in the run, or keys of samples."""
    attempt: int
    """Counts from 1. It tells this worker's hold on the task from an earlier one."""


class LedgerEntry(Struct, frozen=True, kw_only=True):
    """One meter's totals so far, so writing an entry twice changes nothing."""

    meter: str
    worker: str
    dollars: float
    advanced: bool = False
    """Whether `dollars` includes money that is drawn but not spent, and may be given back."""
    judged: int = 0
    cost: float = 0.0
    """Dollars for the `judged` samples."""
    usage: tuple[Usage, ...]


def store_id(database: Database) -> str:
    """An id of the store that does not depend on the address at which it is reached."""
    with database.transaction() as connection:
        row = ("mark", f'"{secrets.token_hex()}"')
        insert_rows(connection, scoring_state, [row], replace=False)
        # The database's name tells a copy, such as one made for testing, from the original.
        query = select(scoring_state.c.body, SERVER_DATABASE).filter_by(name="mark")
        return value_hash(list(connection.execute(query).one()))


def report_alive(connection: Connection, name: str, seconds: float) -> None:
    until = {"alive_until": NOW + seconds}
    insert = upsert(connection, workers).values(name=name, **until)
    connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_=until))


def sign_off(connection: Connection, name: str) -> None:
    connection.execute(workers.delete().filter_by(name=name))


def living_workers(connection: Connection) -> list[str]:
    return list(connection.scalars(_LIVING_WORKERS))


def open_job(connection: Connection, job: ScoringJob) -> None:
    """Add a job. It replaces any other job for the same run, or for production."""
    replaced = (jobs.c.run == job.run) & (jobs.c.id != job.id)
    connection.execute(jobs.delete().where(replaced | (jobs.c.wanted_until < NOW - DAY)))
    row = {"id": job.id, "lane": job.lane, "run": job.run, "body": to_json(job)}
    insert = upsert(connection, jobs).values(**row, wanted_until=NOW)
    connection.execute(insert.on_conflict_do_nothing())
    connection.execute(refusals.delete().filter_by(job=job.id))
    _delete_leftovers(connection)


def close_job(connection: Connection, id: str) -> None:
    connection.execute(jobs.delete().filter_by(id=id))
    _delete_leftovers(connection)


def keep_job(connection: Connection, id: str, seconds: float) -> bool:
    """Note that someone still waits for the job. False if another job has replaced it."""
    kept = jobs.update().filter_by(id=id).values(wanted_until=NOW + seconds)
    return bool(connection.execute(kept).rowcount)


def read_job(connection: Connection, id: str, *, to_change: bool = False) -> ScoringJob | None:
    query = select(jobs.c.body).filter_by(id=id)
    body = connection.scalar(query.with_for_update() if to_change else query)
    return msgspec.json.decode(body, type=ScoringJob) if body else None


def change_job(connection: Connection, job: ScoringJob) -> None:
    connection.execute(jobs.update().filter_by(id=job.id).values(body=to_json(job)))


def run_of(database: Database, job: ScoringJob) -> StoredRun:
    with database.transaction() as connection:
        query = select(runs.c.key, runs.c.record).filter_by(id=job.run)
        key, record = connection.execute(query).one()
    return StoredRun(database, key, msgspec.json.decode(record, type=RunRecord))


def refuse(connection: Connection, job: str, worker: str, reason: str) -> None:
    said = {"until": NOW + _REFUSAL_SECONDS, "reason": reason.replace("\0", "")}
    insert = upsert(connection, refusals).values(job=job, worker=worker, **said)
    connection.execute(insert.on_conflict_do_update(index_elements=["job", "worker"], set_=said))


def refusals_of(connection: Connection, job: str) -> dict[str, str]:
    """Each reason, by worker."""
    query = select(*refusals.c["worker", "reason"]).filter_by(job=job).where(refusals.c.until > NOW)
    return {row.worker: row.reason for row in connection.execute(query)}


def _delete_leftovers(connection: Connection) -> None:
    known = select(jobs.c.id)
    for table in (tasks, refusals):
        connection.execute(table.delete().where(table.c.job.not_in(known)))
    # A worker may still record its spending after its job has gone.
    old = ledger.c.written < NOW - 7 * DAY
    connection.execute(ledger.delete().where(old, ledger.c.job.not_in(known)))
    connection.execute(workers.delete().where(workers.c.alive_until < NOW - DAY))


def add_tasks(connection: Connection, job: str, parts: Iterable[Sequence[int]]) -> None:
    rows = [(secrets.token_hex(8), job, to_json(items), 0.0, 0.0, 0) for items in parts]
    insert_rows(connection, tasks, rows)


def unfinished_items(connection: Connection, job: str) -> list[list[int]]:
    """The items of each task that is not done."""
    bodies = connection.scalars(select(tasks.c["items"]).filter_by(job=job))
    return [_decode_items(body) for body in bodies]


def waiting_tasks(connection: Connection, lane: Lane) -> list[str]:
    """The tasks that no worker holds: first the unsent, then those sent longest ago."""
    wanted = select(jobs.c.id).filter_by(lane=lane).where(jobs.c.wanted_until > NOW)
    query = select(tasks.c.id).where(tasks.c.job.in_(wanted), tasks.c.held_until < NOW)
    return list(connection.scalars(query.order_by(tasks.c.sent)))


def any_held(connection: Connection) -> bool:
    return bool(connection.scalar(select(exists().where(tasks.c.held_until > NOW))))


def mark_sent(connection: Connection, id: str) -> None:
    connection.execute(tasks.update().filter_by(id=id).values(sent=NOW))


def claim(connection: Connection, id: str, worker: str, seconds: float) -> WorkerTask | None:
    """Hold a task. `None` if it is done, held by another, or of a job that this worker refuses."""
    refused = select(refusals.c.job).filter_by(worker=worker).where(refusals.c.until > NOW)
    free = tasks.update().filter_by(id=id).where(tasks.c.held_until < NOW)
    held = free.where(tasks.c.job.not_in(refused)).values(
        held_until=NOW + seconds, attempt=tasks.c.attempt + 1
    )
    row = connection.execute(held.returning(*tasks.c["job", "items", "attempt"])).first()
    job = read_job(connection, row[0]) if row else None
    return WorkerTask(id, job, _decode_items(row[1]), row[2]) if row and job else None


def renew_hold(connection: Connection, task: WorkerTask, seconds: float) -> bool:
    """Hold a task for longer. False if it has gone to another worker, or is no longer wanted."""
    kept = tasks.update().where(_still_held(task)).values(held_until=NOW + seconds)
    return bool(connection.execute(kept).rowcount)


def release(connection: Connection, task: WorkerTask) -> None:
    connection.execute(tasks.update().where(_still_held(task)).values(held_until=0, sent=0))


def finish(connection: Connection, task: WorkerTask) -> None:
    connection.execute(tasks.delete().where(_still_held(task)))


def _still_held(task: WorkerTask) -> ColumnElement[bool]:
    return (tasks.c.id == task.id) & (tasks.c.attempt == task.attempt) & (tasks.c.held_until > 0)


def meter_limit(connection: Connection, job: ScoringJob, meter: str, time: float) -> float:
    """The total that the budget lets this meter reach. No other meter can draw until the commit."""
    if job.run:
        read_job(connection, job.id, to_change=True)
        drawn = connection.scalar(select(func.sum(ledger.c.dollars)).filter_by(job=job.id)) or 0.0
    else:
        add_spending(connection, time, Spending())  # Locks the day's row.
        drawn = read_spending(connection, time).dollars
    return _meter_dollars(connection, job, meter) + max((job.budget or 0.0) - drawn, 0.0)


def write_entry(connection: Connection, job: ScoringJob, entry: LedgerEntry, time: float) -> None:
    """For production, the change since the meter's last entry goes to the day's spending."""
    if not job.run and (change := entry.dollars - _meter_dollars(connection, job, entry.meter)):
        add_spending(connection, time, Spending(dollars=change))
    values = msgspec.structs.asdict(entry) | {"usage": to_json(entry.usage), "written": NOW}
    insert = upsert(connection, ledger).values(job=job.id, **values)
    connection.execute(insert.on_conflict_do_update(index_elements=["job", "meter"], set_=values))


def others_may_return_money(connection: Connection, job: ScoringJob, worker: str) -> bool:
    others = ledger.c.worker.in_(_LIVING_WORKERS) & (ledger.c.worker != worker)
    holding = exists().where(ledger.c.job == job.id, ledger.c.advanced, others)
    return bool(connection.scalar(select(holding)))


def usage_of(connection: Connection, job: ScoringJob) -> list[Usage]:
    bodies = connection.scalars(select(ledger.c.usage).filter_by(job=job.id))
    return [each for body in bodies for each in msgspec.json.decode(body, type=list[Usage])]


def cost_per_sample(connection: Connection, job: ScoringJob) -> float | None:
    """The mean cost of a sample, once some have been scored."""
    query = select(func.sum(ledger.c.cost), func.sum(ledger.c.judged)).filter_by(job=job.id)
    cost, judged = connection.execute(query).one()
    return cost / judged if judged else None


def _meter_dollars(connection: Connection, job: ScoringJob, meter: str) -> float:
    return connection.scalar(select(ledger.c.dollars).filter_by(job=job.id, meter=meter)) or 0.0
