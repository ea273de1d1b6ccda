"""Delete samples, with everything that quotes them."""

import time
from collections.abc import Callable

from sqlalchemy import ColumnElement, select

from doryang.records.cases import Case
from doryang.records.labels import item_hash
from doryang.records.runs import PRODUCTION
from doryang.samples.queue import dequeue
from doryang.samples.rows import decode_sample, segment_rows
from doryang.samples.scores import withdraw_scores
from doryang.store import (
    PAGE,
    Database,
    delete_rows,
    forget_items,
    forget_labels,
    forget_replies,
    source_of,
)
from doryang.store.schema import sample_segments, samples

# SQLite's lock is not fair: without a pause, waiting requests would never get it.
_PAUSE_SECONDS = 0.1


def delete_before(database: Database, cutoff: float) -> int:
    """Their scores stay in the totals."""
    return _delete(database, samples.c.time < cutoff, lambda case: None, keep_totals=True)


def delete_of_user(
    database: Database, pseudonym: str, erased: Callable[[Case], object] = lambda case: None
) -> int:
    """Their scores leave the totals too. `erased` is told each case."""
    return _delete(database, samples.c.user == pseudonym, erased, keep_totals=False)


def _delete(
    database: Database,
    which: ColumnElement[bool],
    erased: Callable[[Case], object],
    *,
    keep_totals: bool,
) -> int:
    query, deleted = select(samples.c.key, samples.c.body).where(which).limit(PAGE), 0
    while True:
        with database.exclusive("samples") as connection:
            found = {key: decode_sample(body) for key, body in connection.execute(query)}
            keys = list(found)
            forget_items(connection, PRODUCTION, keys)
            forget_replies(connection, [source_of(s.case) for s in found.values()])
            forget_labels(connection, [item_hash(PRODUCTION, s.case) for s in found.values()])
            withdraw_scores(connection, found, keep_totals=keep_totals)
            dequeue(connection, keys)
            segments = [row for key in keys for row in segment_rows(key, found[key])]
            delete_rows(connection, sample_segments, segments)
            connection.execute(samples.delete().where(samples.c.key.in_(keys)))
        for sample in found.values():
            erased(sample.case)
        deleted += len(keys)
        if len(keys) < PAGE:
            return deleted
        time.sleep(_PAUSE_SECONDS)
