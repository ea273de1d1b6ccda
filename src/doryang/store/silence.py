"""Signs of life, each read from an index."""

from sqlalchemy import func, select

from doryang.store.database import Database
from doryang.store.schema import scoring_queue, traffic


def last_arrival(database: Database) -> float | None:
    """When traffic last came in, whatever time it bore."""
    with database.transaction() as connection:
        last: float | None = connection.scalar(select(func.max(traffic.c.updated)))
    return last


def first_traffic(database: Database, since: float) -> float | None:
    with database.transaction() as connection:
        query = select(func.min(traffic.c.hour)).where(traffic.c.hour >= since)
        first: float | None = connection.scalar(query)
    return first


def longest_due(database: Database) -> float | None:
    """Since when the sample that has waited longest could have been scored."""
    query = select(func.min(scoring_queue.c.due))
    with database.transaction() as connection:
        dues = [connection.scalar(query.filter_by(admitted=each)) for each in (True, False)]
    return min((due for due in dues if due is not None), default=None)
