"""Read samples in full."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, func, select

from doryang.samples.records import Sample, ScoredSample
from doryang.samples.rows import decode_sample
from doryang.store import Database, pages, score_from, verdicts_from
from doryang.store.schema import sample_scores, sample_verdicts, samples

SCORE_COLUMNS = sample_scores.c["status", "value", "reason", "panel"]


def samples_by_id(connection: Connection, ids: Iterable[str]) -> dict[str, Sample]:
    """Those that are stored."""
    query = select(samples.c.id, samples.c.body)
    return {
        id: decode_sample(body)
        for page in pages(list(ids))
        for id, body in connection.execute(query.where(samples.c.id.in_(page)))
    }


def read_samples(database: Database, keys: Sequence[int]) -> list[ScoredSample]:
    """In the order of `keys`, without those that are deleted."""
    with database.transaction() as connection:
        found = samples_by_key(connection, keys)
    return [found[key] for key in keys if key in found]


def samples_by_key(connection: Connection, keys: Sequence[int]) -> dict[int, ScoredSample]:
    bodies = select(samples.c.key, samples.c.chance, samples.c.body, sample_verdicts.c.body)
    bodies = bodies.outerjoin_from(samples, sample_verdicts)
    scores = select(*sample_scores.c["sample", "metric", "ruler"], *SCORE_COLUMNS)
    scores = scores.order_by(sample_scores.c.sequence)
    found = {}
    for page in pages(keys):
        for key, chance, body, given in connection.execute(bodies.where(samples.c.key.in_(page))):
            verdicts = verdicts_from(given)
            found[key] = ScoredSample(key, decode_sample(body), {}, verdicts, {}, chance)
        for key, metric, ruler, *score in connection.execute(
            scores.where(sample_scores.c.sample.in_(page))
        ):
            if key in found:
                found[key].scores[metric] = score_from(*score)
                found[key].rulers[metric] = ruler
    return found


def stored_keys(connection: Connection, keys: Sequence[int]) -> set[int]:
    query = select(samples.c.key)
    return {
        key
        for page in pages(keys)
        for key in connection.scalars(query.where(samples.c.key.in_(page)))
    }


def find_sample(database: Database, id: str) -> ScoredSample | None:
    with database.transaction() as connection:
        keys = connection.scalars(select(samples.c.key).where(samples.c.id == id)).all()
        return next(iter(samples_by_key(connection, keys).values()), None)


def count_samples(database: Database) -> int:
    with database.transaction() as connection:
        return connection.execute(select(func.count()).select_from(samples)).scalar_one()
