"""Reading samples: by id or key, as counts, as pages of a list, and as a log of queries."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from heapq import nlargest
from math import inf
from sys import float_info
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, bindparam, func, select, tuple_

from doryang.records.batches import BATCH_SIZE
from doryang.records.runs import PRODUCTION
from doryang.samples.records import (
    ALL_TRAFFIC,
    DAY,
    SEGMENT,
    Sample,
    ScoredSample,
    decode_sample,
    sample_weight,
    segments_of,
)
from doryang.store import Database, execute_where_in, score_from, verdicts_from
from doryang.store.schema import (
    rankings,
    sample_scores,
    sample_segments,
    sample_verdicts,
    samples,
    series,
)

_Group = tuple[str, str]
"""A dimension and one of its segments."""
_Span = tuple[float, float]
"""Since and until, in seconds since the epoch."""
_Column = ColumnElement[Any]

SCORE_COLUMNS = sample_scores.c["status", "value", "reason", "panel"]

_LOG_COLUMNS = {"question", "history", "time", "weight", "count", "role"}
"""Columns with a meaning in a log. A dimension with such a name gets the suffix `_segment`."""
_PRIME = 1_000_003
_SCATTER = 618_034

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


def find_sample(database: Database, id: str) -> ScoredSample | None:
    with database.transaction() as connection:
        keys = connection.scalars(select(samples.c.key).where(samples.c.id == id)).all()
        return next(iter(samples_by_key(connection, keys).values()), None)


def read_samples(database: Database, keys: Sequence[int]) -> list[ScoredSample]:
    """The samples in the order of `keys`, without those that have been deleted."""
    with database.transaction() as connection:
        found = samples_by_key(connection, keys)
    return [found[key] for key in keys if key in found]


def samples_by_key(connection: Connection, keys: Sequence[int]) -> dict[int, ScoredSample]:
    """Those of these samples that are stored, with their scores and verdicts."""
    bodies = select(samples.c.key, samples.c.chance, samples.c.body, sample_verdicts.c.body)
    bodies = bodies.outerjoin_from(samples, sample_verdicts)
    found = {
        key: ScoredSample(key, decode_sample(body), {}, verdicts_from(verdicts), {}, chance)
        for key, chance, body, verdicts in execute_where_in(connection, bodies, samples.c.key, keys)
    }
    scores = select(*sample_scores.c["sample", "metric", "ruler"], *SCORE_COLUMNS)
    rows = execute_where_in(
        connection, scores.order_by(sample_scores.c.sequence), sample_scores.c.sample, list(found)
    )
    for key, metric, scorer, *score in rows:
        found[key].scores[metric] = score_from(*score)
        found[key].scorers[metric] = scorer
    return found


def samples_by_id(connection: Connection, ids: Iterable[str]) -> dict[str, Sample]:
    """Those of these samples that are stored, without their scores."""
    rows = execute_where_in(connection, select(*samples.c["id", "body"]), samples.c.id, list(ids))
    return {id: decode_sample(body) for id, body in rows}


def sample_keys(database: Database, ids: Sequence[str]) -> list[int]:
    """The keys of the stored samples with these ids."""
    with database.transaction() as connection:
        rows = execute_where_in(connection, select(samples.c.key), samples.c.id, ids)
    return [row.key for row in rows]


def sample_keys_since(database: Database, since: float) -> list[int]:
    query = select(samples.c.key).where(samples.c.time >= since)
    with database.transaction() as connection:
        return list(connection.scalars(query))


def stored_keys(connection: Connection, keys: Sequence[int]) -> set[int]:
    """Those of these keys whose samples are stored."""
    rows = execute_where_in(connection, select(samples.c.key), samples.c.key, keys)
    return {row.key for row in rows}


def sample_weights(
    database: Database, *, keys: Sequence[int] = (), ids: Sequence[str] = ()
) -> dict[int, float]:
    """The weight of each of these samples that is stored, by key."""
    query = select(*samples.c["key", "probability", "chance"])
    with database.transaction() as connection:
        rows = execute_where_in(connection, query, samples.c.key, keys)
        rows += execute_where_in(connection, query, samples.c.id, ids)
    return {key: sample_weight(probability, chance) for key, probability, chance in rows}


def sample_key_range(database: Database) -> range:
    """The range of keys from the oldest sample's to the newest's."""
    with database.transaction() as connection:
        first = connection.scalar(select(func.min(samples.c.key)))
        last = connection.scalar(select(func.max(samples.c.key)))
    return range(0) if first is None or last is None else range(first, last + 1)


def count_samples(database: Database) -> int:
    with database.transaction() as connection:
        return connection.execute(select(func.count()).select_from(samples)).scalar_one()


def count_samples_between(database: Database, since: float, until: float) -> int:
    query = select(func.count()).where(samples.c.time >= since, samples.c.time < until)
    with database.transaction() as connection:
        return connection.execute(query).scalar_one()


def oldest_sample_time(database: Database) -> float | None:
    with database.transaction() as connection:
        oldest: float | None = connection.scalar(select(func.min(samples.c.time)))
    return oldest


def scored_dimensions(database: Database) -> list[str]:
    query = select(series.c.dimension).where(series.c.dimension != "").distinct()
    with database.transaction() as connection:
        return sorted(connection.scalars(query))


def scored_segments(database: Database, dimension: str, limit: int) -> list[str]:
    query = select(series.c.segment).filter_by(dimension=dimension).distinct()
    with database.transaction() as connection:
        return list(connection.scalars(query.order_by(series.c.segment).limit(limit)))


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
    """One page of samples, newest first. With `worst_first`, those scored on `metric`, worst first.

    `before` is the key of the last sample on the previous page.
    """
    group = (dimension or SEGMENT, segment) if segment else ALL_TRAFFIC
    period = (since.timestamp() if since else -inf, until.timestamp() if until else inf)
    with database.transaction() as connection:
        if worst_first and metric:
            keys = _worst(connection, metric, group, period, before, limit)
        else:
            keys = _newest(connection, group, period, before, limit)
    return read_samples(database, keys)


def _newest(
    connection: Connection, group: _Group, period: _Span, before: int | None, limit: int
) -> list[int]:
    end = (period[1], 0)
    if before is not None:
        last = connection.scalar(select(samples.c.time).where(samples.c.key == before))
        if last is None:
            return []
        end = min(end, (last, before))
    time, key, within = _group_index(group)
    query = select(key).where(*within, time >= period[0], tuple_(time, key) < end)
    return list(connection.scalars(query.order_by(time.desc(), key.desc()).limit(limit)))


def _worst(
    connection: Connection,
    metric: str,
    group: _Group,
    period: _Span,
    before: int | None,
    limit: int,
) -> list[int]:
    """Merge each day's ranking, newest day first, asking only for rows that can still get in."""
    in_series = select(series.c.key).filter_by(metric=metric, dimension=group[0], segment=group[1])
    top: float | None = inf
    if before is not None:
        top = connection.scalar(
            select(sample_scores.c.badness).filter_by(sample=before, metric=metric)
        )
    key = connection.scalar(in_series)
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


def scores_between(
    database: Database, group: _Group, period: _Span, scorers: Mapping[str, int], about: int
) -> list[list[str | float | None]]:
    """Rows of id, time, version and each scorer's value, for `about` so many samples of a group."""
    scores = select(*samples.c["id", "time", "version"], *sample_scores.c["ruler", "value"])
    with database.transaction() as connection:
        keys = _subsample(connection, group, period, about)
        found = execute_where_in(
            connection, scores.join_from(samples, sample_scores), samples.c.key, keys
        )
    columns = {scorer: column for column, scorer in enumerate(scorers.values(), 3)}
    rows: dict[str, list[str | float | None]] = {}
    for id, time, version, scorer, value in found:
        if scorer in columns:
            row = rows.setdefault(id, [id, time, version, *[None] * len(columns)])
            row[columns[scorer]] = value
    return list(rows.values())


def segments_between(
    database: Database, group: _Group, period: _Span, scorer: int, about: int
) -> list[tuple[float, dict[str, str]]]:
    """One scorer's value and the segments, for the same samples as `scores_between` picks."""
    scores = select(sample_scores.c.value, samples.c.body).join_from(samples, sample_scores)
    scores = scores.where(sample_scores.c.ruler == scorer, sample_scores.c.value.is_not(None))
    with database.transaction() as connection:
        keys = _subsample(connection, group, period, about)
        rows = execute_where_in(connection, scores, samples.c.key, keys)
    return [(value, segments_of(decode_sample(body))) for value, body in rows]


def _subsample(connection: Connection, group: _Group, period: _Span, about: int) -> Sequence[int]:
    """The keys of all, or of about that many. Here the empty group means "in no segment".

    Keys are picked by a hash, as every n-th key could be in step with a pattern in the traffic.
    """
    time, key, within = _group_index(group)
    within = [*(within or [samples.c.segment.is_(None)]), time >= period[0], time < period[1]]
    count = connection.scalar(select(func.count(key)).where(*within)) or 0
    if count > about:
        within.append(key % _PRIME * _SCATTER % _PRIME < _PRIME * about // count)
    return connection.scalars(select(key).where(*within)).all()


def _group_index(group: _Group) -> tuple[_Column, _Column, list[_Column]]:
    """The indexed columns of time and key for a group's samples, and the group's conditions."""
    dimension, segment = group
    if not dimension:
        return samples.c.time, samples.c.key, []
    index = sample_segments.c
    return index.time, index.sample, [index.dimension == dimension, index.segment == segment]


class SampleLog:
    """The samples as rows of a query log. Their weights undo the higher rates of rare segments."""

    label = PRODUCTION

    def __init__(self, database: Database) -> None:
        self._database = database

    def __iter__(self) -> Iterator[dict[str, Any]]:
        order = samples.c["time", "key"]
        query = select(*order, samples.c.body).order_by(*order).limit(BATCH_SIZE)
        last = (float("-inf"), 0)
        while True:
            with self._database.transaction() as connection:
                rows = connection.execute(query.where(tuple_(*order) > last)).all()
            if not rows:
                return
            last = rows[-1].time, rows[-1].key
            for row in rows:
                sample = decode_sample(row.body)
                case = sample.case
                yield {
                    **{
                        f"{name}_segment" if name in _LOG_COLUMNS else name: segment
                        for name, segment in segments_of(sample).items()
                    },
                    "question": case.question,
                    "history": msgspec.to_builtins(list(case.history)),
                    "time": case.time,
                    "weight": 1 / sample.probability,
                }
