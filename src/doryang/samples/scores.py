"""The samples' scores, and the two tables that are kept in step with them.

A score counts in several series: its metric in all traffic, and in each of its sample's segments.
`totals` holds each series' sums by hour and by day, which outlive the samples. `rankings` holds
each series' scores in order, so that the worst are found without a scan.
Saving and withdrawing scores need an exclusive transaction.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from operator import add
from typing import NamedTuple

from sqlalchemy import Connection, select

from doryang.records.batches import batches_of
from doryang.records.scores import PanelScore
from doryang.samples.records import (
    ALL_TRAFFIC,
    DAY,
    HOUR,
    Sample,
    ScoredSample,
    ScoringSetup,
    Total,
    seconds_of,
    segments_of,
)
from doryang.store import Database, delete_rows, execute_where_in, insert_rows, to_json, upsert
from doryang.store.schema import rankings, sample_scores, sample_verdicts, series, totals

_STATUSES = ("scored", "not_applicable", "app_failed", "judge_failed")
_SUMS = [column.name for column in totals.c if not column.primary_key]


class _ScoreRow(NamedTuple):
    sample: int
    metric: str
    ruler: int
    status: str
    value: float | None
    badness: float | None
    weight: float
    reason: str | None
    panel: str | None


_Placed = list[tuple[_ScoreRow, float, list[int]]]
"""Each score with its sample's time, and the keys of the series in which it counts."""


def save_scores(
    connection: Connection, setup: ScoringSetup, scored: Sequence[ScoredSample]
) -> None:
    """Save these scores in place of any that the samples had, so that each sample counts once."""
    by_key = {each.key: each for each in scored}
    samples = {key: each.sample for key, each in by_key.items()}
    withdraw_scores(connection, samples)
    signs = {metric.name: -1 if metric.higher_is_better else 1 for metric in setup.metrics}
    rows = [
        _ScoreRow(
            key,
            metric,
            setup.scorers[metric],
            score.status,
            score.value,
            None if score.value is None else signs[metric] * score.value,
            each.weight,
            score.reason,
            to_json(score) if isinstance(score, PanelScore) else None,
        )
        for key, each in by_key.items()
        for metric, score in each.scores.items()
    ]
    if not rows:
        return
    connection.execute(sample_scores.insert(), [row._asdict() for row in rows])
    verdicts = [(key, to_json(each.verdicts)) for key, each in by_key.items() if each.verdicts]
    insert_rows(connection, sample_verdicts, verdicts)
    placed = _place(connection, samples, rows)
    insert_rows(connection, rankings, sorted(_rankings(placed)), replace=False)
    _add_to_totals(connection, placed, 1)


def withdraw_scores(
    connection: Connection, samples: Mapping[int, Sample], *, keep_totals: bool = False
) -> set[int]:
    """Delete the scores and verdicts of these samples. Returns the keys of those that had any."""
    had: set[int] = set()
    for keys in batches_of(list(samples)):
        theirs = sample_scores.c.sample.in_(keys)
        query = select(*sample_scores.c[_ScoreRow._fields]).where(theirs)
        rows = [_ScoreRow(*row) for row in connection.execute(query)]
        if not rows:
            continue
        had.update(row.sample for row in rows)
        placed = _place(connection, samples, rows)
        delete_rows(connection, rankings, _rankings(placed))
        if not keep_totals:
            _add_to_totals(connection, placed, -1)
        connection.execute(sample_scores.delete().where(theirs))
        connection.execute(sample_verdicts.delete().where(sample_verdicts.c.sample.in_(keys)))
    return had


def daily_totals(
    database: Database,
    since: datetime | None = None,
    *,
    until: datetime | None = None,
    metric: str | None = None,
    dimension: str | None = None,
    segment: str | None = None,
) -> list[Total]:
    """The totals of each day from the one that `since` is in, oldest first.

    The dimension "" is all traffic.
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


def _place(
    connection: Connection, samples: Mapping[int, Sample], rows: Sequence[_ScoreRow]
) -> _Placed:
    own = {key: samples[key] for key in {row.sample for row in rows}}
    groups = {key: (ALL_TRAFFIC, *segments_of(sample).items()) for key, sample in own.items()}
    times = {key: seconds_of(sample) for key, sample in own.items()}
    kinds = {(row.metric, groups[row.sample]) for row in rows}
    keys = _series_keys(connection, {(metric, *group) for metric, its in kinds for group in its})
    of_kind = {(metric, its): [keys[metric, *group] for group in its] for metric, its in kinds}
    return [(row, times[row.sample], of_kind[row.metric, groups[row.sample]]) for row in rows]


def _series_keys(
    connection: Connection, names: set[tuple[str, str, str]]
) -> dict[tuple[str, str, str], int]:
    """The key of each metric, dimension and segment. A series that is new is created."""
    columns = series.c["metric", "dimension", "segment"]
    query = select(series.c.key, *columns).where(series.c.dimension.in_({n[1] for n in names}))
    found = execute_where_in(connection, query, series.c.segment, list({n[2] for n in names}))
    keys = {(metric, dimension, segment): key for key, metric, dimension, segment in found}
    insert = series.insert().returning(series.c.key)
    for name in sorted(names - keys.keys()):
        row = dict(zip(columns.keys(), name, strict=True))
        keys[name] = connection.execute(insert, row).scalar_one()
    return keys


def _rankings(placed: _Placed) -> list[tuple[int, int, float, int, float]]:
    return [
        (key, int(time // DAY), row.badness, row.sample, time)
        for row, time, keys in placed
        if row.badness is not None
        for key in keys
    ]


def _add_to_totals(connection: Connection, placed: _Placed, sign: int) -> None:
    """With the sign -1 they are subtracted, and a total with no score left is deleted."""
    insert = upsert(connection, totals)
    added = {name: totals.c[name] + insert.excluded[name] for name in _SUMS}
    statement = insert.on_conflict_do_update(index_elements=list(totals.primary_key), set_=added)
    names = totals.c.keys()
    rows = [
        dict(zip(names, (*key, *(sign * each for each in sums)), strict=True))
        for key, sums in _sums(placed).items()
    ]
    if sign > 0:
        connection.execute(statement, rows)
        return
    left = connection.execute(statement.returning(*totals.primary_key, *totals.c[_STATUSES]), rows)
    delete_rows(connection, totals, [tuple(row) for row in left.all() if not any(row[4:])])


def _sums(placed: _Placed) -> dict[tuple[int, int, float, int], list[float]]:
    """The values of `_SUMS` over these scores, by the primary key of `totals`."""
    hours = defaultdict(list)
    for row, time, keys in placed:
        value, weight = row.value, row.weight
        terms: tuple[float, ...] = tuple(int(row.status == each) for each in _STATUSES)
        if value is None:
            terms += (0.0,) * 6
        else:
            terms += (value, value**2, weight, weight * value, weight * value**2, weight**2)
        for key in keys:
            hours[key, time // HOUR * HOUR, row.ruler].append(terms)
    sums: dict[tuple[int, int, float, int], list[float]] = {}
    for (key, hour, scorer), parts in hours.items():
        total: list[float] = [sum(column) for column in zip(*parts, strict=True)]
        sums[HOUR, key, hour, scorer] = total
        day = (DAY, key, hour // DAY * DAY, scorer)
        sums[day] = list(map(add, sums[day], total)) if day in sums else total
    return sums
