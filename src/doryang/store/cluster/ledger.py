"""What each worker has spent on a job, or has drawn in order to spend it."""

import msgspec
from sqlalchemy import Connection, exists, func, select

from doryang.records.jobs import Job
from doryang.records.runs import Usage
from doryang.samples.records import Spending
from doryang.samples.spending import add_spending, read_spending
from doryang.store.cluster.jobs import read_job
from doryang.store.cluster.workers import LIVING, NOW
from doryang.store.database import to_json, upsert
from doryang.store.schema import ledger


class Entry(msgspec.Struct, frozen=True, kw_only=True):
    """One meter's totals so far."""

    meter: str
    worker: str
    dollars: float
    advanced: bool = False
    judged: int = 0
    cost: float = 0.0
    """Of the `judged` samples."""
    usage: tuple[Usage, ...]


def most_for(connection: Connection, job: Job, meter: str, time: float) -> float:
    """The total that the budget lets this meter reach. No other can draw until the commit."""
    if job.run:
        read_job(connection, job.id, to_change=True)
        drawn = connection.scalar(select(func.sum(ledger.c.dollars)).filter_by(job=job.id)) or 0.0
    else:
        add_spending(connection, time, Spending())  # locks the day
        drawn = read_spending(connection, time).dollars
    return _written(connection, job, meter) + max((job.budget or 0.0) - drawn, 0.0)


def write_entry(connection: Connection, job: Job, entry: Entry, time: float) -> None:
    """For production, the change since the meter's last entry goes to the day's spending."""
    if not job.run and (change := entry.dollars - _written(connection, job, entry.meter)):
        add_spending(connection, time, Spending(dollars=change))
    values = msgspec.structs.asdict(entry) | {"usage": to_json(entry.usage), "written": NOW}
    insert = upsert(connection, ledger).values(job=job.id, **values)
    connection.execute(insert.on_conflict_do_update(index_elements=["job", "meter"], set_=values))


def others_may_return_money(connection: Connection, job: Job, worker: str) -> bool:
    others = ledger.c.worker.in_(LIVING) & (ledger.c.worker != worker)
    holding = exists().where(ledger.c.job == job.id, ledger.c.advanced, others)
    return bool(connection.scalar(select(holding)))


def usage_of(connection: Connection, job: Job) -> list[Usage]:
    bodies = connection.scalars(select(ledger.c.usage).filter_by(job=job.id))
    return [each for body in bodies for each in msgspec.json.decode(body, type=list[Usage])]


def cost_of_one(connection: Connection, job: Job) -> float | None:
    """The mean cost of a sample, once some have been scored."""
    query = select(func.sum(ledger.c.cost), func.sum(ledger.c.judged)).filter_by(job=job.id)
    cost, judged = connection.execute(query).one()
    return cost / judged if judged else None


def _written(connection: Connection, job: Job, meter: str) -> float:
    return connection.scalar(select(ledger.c.dollars).filter_by(job=job.id, meter=meter)) or 0.0
