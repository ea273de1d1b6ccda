"""Pages of samples: the newest, or the worst."""

from datetime import datetime
from heapq import nlargest
from math import inf
from sys import float_info

from sqlalchemy import Connection, bindparam, func, select, tuple_

from doryang.samples.reading import read_samples
from doryang.samples.records import DAY, SEGMENT, ScoredSample
from doryang.store import Database
from doryang.store.schema import rankings, sample_scores, sample_segments, samples, series

_Period = tuple[float, float]

_PLACE = tuple_(rankings.c.badness, rankings.c.sample)
_LATEST_DAY = select(func.max(rankings.c.day)).where(
    rankings.c.series == bindparam("series"), rankings.c.day <= bindparam("day")
)
_WORST_OF_DAY = (
    select(rankings.c.badness, rankings.c.sample)
    .where(
        rankings.c.series == bindparam("series"),
        rankings.c.day == bindparam("day"),
        rankings.c.time >= bindparam("since"),
        rankings.c.time < bindparam("until"),
        tuple_(bindparam("top"), bindparam("top_key")) > _PLACE,
        tuple_(bindparam("bottom"), bindparam("bottom_key")) < _PLACE,
    )
    .order_by(rankings.c.badness.desc(), rankings.c.sample.desc())
    .limit(bindparam("limit"))
)


def list_samples(
    database: Database,
    *,
    dimension: str | None = None,
    segment: str | None = None,
    metric: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
    worst_first: bool = False,
    before: int | None = None,
    limit: int = 50,
) -> list[ScoredSample]:
    """Newest first, or, of those that have a value for `metric`, worst first.

    `before` is the key of the last sample of the page before.
    """
    group = (dimension or SEGMENT, segment) if segment else ("", "")
    period = (since.timestamp() if since else -inf, until.timestamp() if until else inf)
    with database.transaction() as connection:
        if worst_first and metric:
            keys = _worst(connection, metric, group, period, before, limit)
        else:
            keys = _newest(connection, group, period, before, limit)
    return read_samples(database, keys)


def _newest(
    connection: Connection, group: tuple[str, str], period: _Period, before: int | None, limit: int
) -> list[int]:
    time, key = sample_segments.c["time", "sample"] if group[0] else samples.c["time", "key"]
    query = select(key).order_by(time.desc(), key.desc()).limit(limit)
    if group[0]:
        query = query.where(
            sample_segments.c.dimension == group[0], sample_segments.c.segment == group[1]
        )
    end = (period[1], 0)
    if before is not None:
        last = connection.scalar(select(samples.c.time).where(samples.c.key == before))
        if last is None:
            return []
        end = min(end, (last, before))
    return list(connection.scalars(query.where(time >= period[0], tuple_(time, key) < end)))


def _worst(
    connection: Connection,
    metric: str,
    group: tuple[str, str],
    period: _Period,
    before: int | None,
    limit: int,
) -> list[int]:
    named = select(series.c.key).filter_by(metric=metric, dimension=group[0], segment=group[1])
    top: float | None = inf
    if before is not None:
        top = connection.scalar(
            select(sample_scores.c.badness).filter_by(sample=before, metric=metric)
        )
    key = connection.scalar(named)
    if key is None or top is None:
        return []
    fixed = {"series": key, "since": period[0], "until": period[1], "limit": limit}
    fixed |= {"top": top, "top_key": before or 0}
    worst: list[tuple[float, int]] = []
    day = connection.scalar(_LATEST_DAY, {"series": key, "day": min(period[1] / DAY, 2**30)})
    while day is not None and (day + 1) * DAY > period[0]:
        bottom, bottom_key = worst[-1] if worst and len(worst) == limit else (-float_info.max, 0)
        asked = {**fixed, "day": day, "bottom": bottom, "bottom_key": bottom_key}
        found = [(badness, sample) for badness, sample in connection.execute(_WORST_OF_DAY, asked)]
        worst = nlargest(limit, worst + found)
        day = connection.scalar(_LATEST_DAY, {"series": key, "day": day - 1})
    return [sample for _, sample in worst]
