"""Delete samples, with everything that quotes them."""

import time

from sqlalchemy import ColumnElement, select

from doryang.records.labels import item_hash
from doryang.records.samples import PRODUCTION
from doryang.store import review
from doryang.store.database import PAGE, Database, delete_rows
from doryang.store.samples.queue import dequeue
from doryang.store.samples.rows import decode_sample, segment_rows
from doryang.store.samples.scores import withdraw_scores
from doryang.store.schema.samples import sample_segments, samples

# SQLite's lock is not fair: without a pause, waiting requests would never get it.
_PAUSE_SECONDS = 0.1


def delete_before(database: Database, cutoff: float) -> int:
    """Their scores stay in the totals."""
    return _delete(database, samples.c.time < cutoff, keep_totals=True)


def delete_of_user(database: Database, pseudonym: str) -> int:
    """Their scores leave the totals too."""
    return _delete(database, samples.c.user == pseudonym, keep_totals=False)


def _delete(database: Database, which: ColumnElement[bool], *, keep_totals: bool) -> int:
    query, deleted = select(samples.c.key, samples.c.body).where(which).limit(PAGE), 0
    while True:
        with database.exclusive("samples") as connection:
            found = {key: decode_sample(body) for key, body in connection.execute(query)}
            keys = list(found)
            review.forget_samples(connection, keys)
            review.forget_labels(
                connection, [item_hash(PRODUCTION, s.case) for s in found.values()]
            )
            withdraw_scores(connection, found, keep_totals=keep_totals)
            dequeue(connection, keys)
            segments = [row for key in keys for row in segment_rows(key, found[key])]
            delete_rows(connection, sample_segments, segments)
            connection.execute(samples.delete().where(samples.c.key.in_(keys)))
        deleted += len(keys)
        if len(keys) < PAGE:
            return deleted
        time.sleep(_PAUSE_SECONDS)
