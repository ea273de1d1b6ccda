"""The scores that explain an alarm, without the samples' texts."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, func, select

from doryang.samples.rows import decode_sample, segments_of
from doryang.store import Database, pages
from doryang.store.schema import sample_scores, sample_segments, samples

_PRIME = 1_000_003
_SCATTER = 618_034
"""Keys are thinned by a hash, as every n-th key could be in step with the traffic."""


def scores_between(
    database: Database,
    group: tuple[str, str],
    period: tuple[float, float],
    rulers: Mapping[str, int],
    about: int,
) -> list[list[str | float | None]]:
    """Id, time, version and the value by each ruler, for about so many of a segment's samples."""
    scores = select(
        *samples.c["id", "time", "version"], *sample_scores.c["ruler", "value"]
    ).join_from(samples, sample_scores)
    places = {ruler: place for place, ruler in enumerate(rulers.values(), 3)}
    rows: dict[str, list[str | float | None]] = {}
    with database.transaction() as connection:
        for page in pages(_drawn(connection, group, period, about)):
            for id, at, version, ruler, value in connection.execute(
                scores.where(samples.c.key.in_(page))
            ):
                if ruler in places:
                    row = rows.setdefault(id, [id, at, version, *[None] * len(places)])
                    row[places[ruler]] = value
    return list(rows.values())


def segments_between(
    database: Database, group: tuple[str, str], period: tuple[float, float], ruler: int, about: int
) -> list[tuple[float, dict[str, str]]]:
    """The value by one ruler and the segment in each dimension, for the same samples."""
    scores = select(sample_scores.c.value, samples.c.body).join_from(samples, sample_scores)
    scores = scores.where(sample_scores.c.ruler == ruler, sample_scores.c.value.is_not(None))
    with database.transaction() as connection:
        return [
            (value, segments_of(decode_sample(body)))
            for page in pages(_drawn(connection, group, period, about))
            for value, body in connection.execute(scores.where(samples.c.key.in_(page)))
        ]


def _drawn(
    connection: Connection, group: tuple[str, str], period: tuple[float, float], about: int
) -> Sequence[int]:
    """The keys of all, or of about that many. The empty group has the samples of no segment."""
    time, key = sample_segments.c["time", "sample"] if group[0] else samples.c["time", "key"]
    within = [time >= period[0], time < period[1]]
    if group[0]:
        within += [sample_segments.c.dimension == group[0], sample_segments.c.segment == group[1]]
    else:
        within.append(samples.c.segment.is_(None))
    count = connection.scalar(select(func.count(key)).where(*within)) or 0
    if count > about:
        within.append(key % _PRIME * _SCATTER % _PRIME < _PRIME * about // count)
    return connection.scalars(select(key).where(*within)).all()
