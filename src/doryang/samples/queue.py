"""The samples that wait to be scored."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, func, select

from doryang.store import Database, insert_rows, pages
from doryang.store.schema import samples, scoring_queue


def backlog(database: Database) -> int:
    """How many samples wait to be scored."""
    with database.transaction() as connection:
        return connection.execute(select(func.count()).select_from(scoring_queue)).scalar_one()


def due_keys(connection: Connection, now: float, *, admitted: bool, limit: int) -> list[int]:
    """Those that have waited longest."""
    query = select(scoring_queue.c.sample).filter_by(admitted=admitted)
    query = query.where(scoring_queue.c.due <= now).order_by(scoring_queue.c.due).limit(limit)
    return list(connection.scalars(query))


def attempts_of(connection: Connection, keys: Sequence[int]) -> dict[int, int]:
    """How often the judge has failed on each of these that still waits."""
    query = select(scoring_queue.c.sample, scoring_queue.c.attempts)
    return {
        key: attempts
        for page in pages(keys)
        for key, attempts in connection.execute(query.where(scoring_queue.c.sample.in_(page)))
    }


def admit(connection: Connection, keys: Sequence[int], chance: float = 1.0) -> None:
    """Grant the budget to samples that had this chance of getting it."""
    for page in pages(keys):
        theirs = scoring_queue.c.sample.in_(page)
        connection.execute(scoring_queue.update().where(theirs).values(admitted=True))
    if chance < 1:
        _set_chance(connection, keys, chance)


def pass_over(connection: Connection, keys: Sequence[int]) -> None:
    """These stay stored, and will not be scored."""
    _set_chance(connection, keys, 0.0)
    dequeue(connection, keys)


def postpone(connection: Connection, retries: Mapping[int, tuple[float, int]]) -> None:
    """For each key, when to try again and how many attempts have failed."""
    insert_rows(connection, scoring_queue, [(key, True, *retry) for key, retry in retries.items()])


def dequeue(connection: Connection, keys: Sequence[int]) -> None:
    for page in pages(keys):
        connection.execute(scoring_queue.delete().where(scoring_queue.c.sample.in_(page)))


def _set_chance(connection: Connection, keys: Sequence[int], chance: float) -> None:
    for page in pages(keys):
        connection.execute(samples.update().where(samples.c.key.in_(page)).values(chance=chance))
