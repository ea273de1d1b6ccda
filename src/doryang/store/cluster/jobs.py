"""Jobs, and the workers that refuse them."""

import msgspec
from sqlalchemy import Connection, select

from doryang.records.jobs import Job
from doryang.records.runs import RunRecord
from doryang.runs.store import StoredRun
from doryang.samples.records import DAY
from doryang.store.cluster.workers import NOW
from doryang.store.database import Database, to_json, upsert
from doryang.store.schema import jobs, ledger, refusals, runs, tasks, workers

_REFUSAL_SECONDS = 60
"""After this a worker tries again, as the cause may have passed."""


def open_job(connection: Connection, job: Job) -> None:
    """It takes the place of other jobs for the same run, or for production."""
    replaced = (jobs.c.run == job.run) & (jobs.c.id != job.id)
    connection.execute(jobs.delete().where(replaced | (jobs.c.wanted_until < NOW - DAY)))
    row = {"id": job.id, "lane": job.lane, "run": job.run, "body": to_json(job)}
    insert = upsert(connection, jobs).values(**row, wanted_until=NOW)
    connection.execute(insert.on_conflict_do_nothing())
    connection.execute(refusals.delete().filter_by(job=job.id))
    _sweep(connection)


def close_job(connection: Connection, id: str) -> None:
    connection.execute(jobs.delete().filter_by(id=id))
    _sweep(connection)


def keep_job(connection: Connection, id: str, seconds: float) -> bool:
    """Say that someone still waits for it. False if another job has taken its place."""
    kept = jobs.update().filter_by(id=id).values(wanted_until=NOW + seconds)
    return bool(connection.execute(kept).rowcount)


def read_job(connection: Connection, id: str, *, to_change: bool = False) -> Job | None:
    query = select(jobs.c.body).filter_by(id=id)
    body = connection.scalar(query.with_for_update() if to_change else query)
    return msgspec.json.decode(body, type=Job) if body else None


def change_job(connection: Connection, job: Job) -> None:
    connection.execute(jobs.update().filter_by(id=job.id).values(body=to_json(job)))


def run_of(database: Database, job: Job) -> StoredRun:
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


def _sweep(connection: Connection) -> None:
    known = select(jobs.c.id)
    for table in (tasks, refusals):
        connection.execute(table.delete().where(table.c.job.not_in(known)))
    # A worker may still settle up after its job has gone.
    old = ledger.c.written < NOW - 7 * DAY
    connection.execute(ledger.delete().where(old, ledger.c.job.not_in(known)))
    connection.execute(workers.delete().where(workers.c.alive_until < NOW - DAY))
