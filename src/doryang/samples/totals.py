"""Scores rolled up by hour and by day. They outlive the samples."""

from collections.abc import Collection, Iterable
from datetime import datetime
from operator import add
from typing import NamedTuple

from sqlalchemy import Connection, select

from doryang.samples.records import DAY, HOUR, Total
from doryang.store import Database, delete_rows, pages, upsert
from doryang.store.schema import series, totals

SeriesName = tuple[str, str, str]
"""Metric, dimension and segment."""

_STATUSES = ("scored", "not_applicable", "app_failed", "judge_failed")
_SUMS = [column.name for column in totals.c if not column.primary_key]


class CountedScore(NamedTuple):
    """One score, as it counts in some series."""

    series: list[int]
    time: float
    ruler: int
    status: str
    value: float | None
    weight: float


def daily_totals(
    database: Database,
    since: datetime | None = None,
    *,
    until: datetime | None = None,
    metric: str | None = None,
    dimension: str | None = None,
    segment: str | None = None,
) -> list[Total]:
    """Oldest first, from the day that `since` is in. The dimension "" is all traffic.

    Totals with different rulers must not be added up.
    """
    return _totals(database, DAY, since, until, (metric, dimension, segment))


def hourly_totals(
    database: Database,
    since: datetime | None = None,
    *,
    until: datetime | None = None,
    metric: str | None = None,
    dimension: str | None = None,
    segment: str | None = None,
) -> list[Total]:
    """As `daily_totals`, by the hour."""
    return _totals(database, HOUR, since, until, (metric, dimension, segment))


def series_keys(connection: Connection, names: Collection[SeriesName]) -> dict[SeriesName, int]:
    """A series that is new is made."""
    columns = series.c["metric", "dimension", "segment"]
    query = select(series.c.key, *columns).where(
        series.c.dimension.in_({dimension for _, dimension, _ in names})
    )
    keys = {
        (metric, dimension, segment): key
        for page in pages(list({segment for _, _, segment in names}))
        for key, metric, dimension, segment in connection.execute(
            query.where(series.c.segment.in_(page))
        )
    }
    insert = series.insert().returning(series.c.key)
    for name in sorted(set(names) - set(keys)):
        row = dict(zip(columns.keys(), name, strict=True))
        keys[name] = connection.execute(insert, row).scalar_one()
    return keys


def count_in(connection: Connection, entries: Iterable[CountedScore], sign: int) -> None:
    """Add scores to the totals, or, with the sign -1, take them out."""
    changes = _changes(entries)
    if not changes:
        return
    insert = upsert(connection, totals)
    added = {name: totals.c[name] + insert.excluded[name] for name in _SUMS}
    statement = insert.on_conflict_do_update(index_elements=list(totals.primary_key), set_=added)
    names = totals.c.keys()
    rows = [
        dict(zip(names, (*key, *(sign * each for each in sums)), strict=True))
        for key, sums in changes.items()
    ]
    if sign > 0:
        connection.execute(statement, rows)
        return
    left = connection.execute(statement.returning(*totals.primary_key, *totals.c[_STATUSES]), rows)
    delete_rows(connection, totals, [tuple(row) for row in left.all() if not any(row[4:])])


def _changes(entries: Iterable[CountedScore]) -> dict[tuple[int, int, float, int], list[float]]:
    hours: dict[tuple[int, float, int], list[tuple[float, ...]]] = {}
    for keys, time, ruler, status, value, weight in entries:
        sums: tuple[float, ...] = tuple(int(status == each) for each in _STATUSES)
        if value is None:
            sums += (0.0,) * 6
        else:
            sums += (value, value**2, weight, weight * value, weight * value**2, weight**2)
        for key in keys:
            hours.setdefault((key, time // HOUR * HOUR, ruler), []).append(sums)
    changes: dict[tuple[int, int, float, int], list[float]] = {}
    for (key, hour, ruler), parts in hours.items():
        total: list[float] = [sum(column) for column in zip(*parts, strict=True)]
        changes[HOUR, key, hour, ruler] = total
        day = (DAY, key, hour // DAY * DAY, ruler)
        changes[day] = list(map(add, changes[day], total)) if day in changes else total
    return changes


def _totals(
    database: Database,
    seconds: int,
    since: datetime | None,
    until: datetime | None,
    wanted: tuple[str | None, str | None, str | None],
) -> list[Total]:
    names = series.c["metric", "dimension", "segment"]
    chosen = select(series.c.key).where(
        *(column == name for column, name in zip(names, wanted, strict=True) if name is not None)
    )
    query = (
        select(*names, *totals.c["start", "ruler", *_SUMS])
        .join_from(totals, series)
        .where(totals.c.seconds == seconds, totals.c.series.in_(chosen.correlate(None)))
        .order_by(totals.c.start, totals.c.series, totals.c.ruler)
    )
    if since:
        query = query.where(totals.c.start > since.timestamp() - seconds)
    if until:
        query = query.where(totals.c.start < until.timestamp())
    with database.transaction() as connection:
        return [Total(*row) for row in connection.execute(query).all()]
