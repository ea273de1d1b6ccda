"""What pages ask of the samples, each answered from an index."""

from collections.abc import Sequence

from sqlalchemy import func, select

from doryang.store import Database, pages
from doryang.store.schema import samples, series


def scored_dimensions(database: Database) -> list[str]:
    query = select(series.c.dimension).where(series.c.dimension != "").distinct()
    with database.transaction() as connection:
        return sorted(connection.scalars(query))


def scored_segments(database: Database, dimension: str, limit: int) -> list[str]:
    query = select(series.c.segment).filter_by(dimension=dimension).distinct()
    with database.transaction() as connection:
        return list(connection.scalars(query.order_by(series.c.segment).limit(limit)))


def oldest_time(database: Database) -> float | None:
    with database.transaction() as connection:
        oldest: float | None = connection.scalar(select(func.min(samples.c.time)))
    return oldest


def count_between(database: Database, since: float, until: float) -> int:
    query = select(func.count()).where(samples.c.time >= since, samples.c.time < until)
    with database.transaction() as connection:
        return connection.execute(query).scalar_one()


def keys_since(database: Database, since: float) -> list[int]:
    query = select(samples.c.key).where(samples.c.time >= since)
    with database.transaction() as connection:
        return list(connection.scalars(query))


def keys_of(database: Database, ids: Sequence[str]) -> list[int]:
    """Of those samples that are stored."""
    with database.transaction() as connection:
        return [
            key
            for page in pages(ids)
            for key in connection.scalars(select(samples.c.key).where(samples.c.id.in_(page)))
        ]
