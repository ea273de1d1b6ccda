"""A sample's life: it is added, waits in the scoring queue, and is deleted.

In the queue it is first admitted, which grants it a part of the day's budget, or passed over.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, select

from doryang.records.batches import BATCH_SIZE, batches_of
from doryang.records.cases import Case
from doryang.records.labels import item_hash
from doryang.records.runs import PRODUCTION
from doryang.samples.records import Sample, decode_sample, seconds_of, segment_rows
from doryang.samples.scores import withdraw_scores
from doryang.store import (
    Database,
    cache_source,
    delete_review_items,
    delete_rows,
    execute_where_in,
    extend_lock,
    forget_labels,
    forget_replies,
    insert_rows,
    to_json,
    upsert,
)
from doryang.store.schema import sample_segments, samples, scoring_queue

_LATE_SPAN_SECONDS = 2.0
"""How long after its last change a trace is scored, as more spans may follow."""
# SQLite's lock is not fair: without a pause, waiting requests would never get it.
_PAUSE_SECONDS = 0.1


def add_samples(connection: Connection, added: Sequence[Sample], *, traces: bool = False) -> int:
    """Store and queue the samples whose ids are new, and return their number.

    With `traces`, scoring waits a moment for late spans.
    """
    by_id = {sample.case.id: sample for sample in reversed(added)}
    if not by_id:
        return 0
    insert = upsert(connection, samples).on_conflict_do_nothing()
    rows = [{**_columns(sample), "chance": 1.0} for sample in reversed(by_id.values())]
    new = connection.execute(insert.returning(samples.c.key, samples.c.id), rows).all()
    due = time.time() + (_LATE_SPAN_SECONDS if traces else 0)
    segments = [row for key, id in new for row in segment_rows(key, by_id[id])]
    insert_rows(connection, sample_segments, segments, replace=False)
    insert_rows(connection, scoring_queue, [(key, False, due, 0) for key, _ in new])
    return len(new)


def replace_samples(connection: Connection, changed: Sequence[Sample]) -> None:
    """Replace the stored samples with the same ids, and queue them to be scored again.

    It reads before it writes, so the transaction must be exclusive.
    """
    by_id = {sample.case.id: sample for sample in changed}
    if by_id:
        extend_lock(connection, "samples")
    due = time.time() + _LATE_SPAN_SECONDS
    for ids in batches_of(list(by_id)):
        query = select(*samples.c["key", "id", "chance", "body"]).where(samples.c.id.in_(ids))
        found = [row for row in connection.execute(query) if row.body != to_json(by_id[row.id])]
        old = {row.key: decode_sample(row.body) for row in found}
        scored = withdraw_scores(connection, old)
        for key, id, chance, _ in found:
            delete_rows(connection, sample_segments, segment_rows(key, old[key]))
            insert_rows(connection, sample_segments, segment_rows(key, by_id[id]), replace=False)
            connection.execute(samples.update().where(samples.c.key == key), _columns(by_id[id]))
            if chance:
                row = upsert(connection, scoring_queue).values((key, key in scored, due, 0))
                again = {"due": due, "attempts": 0}
                connection.execute(row.on_conflict_do_update(index_elements=["sample"], set_=again))


def _columns(sample: Sample) -> dict[str, Any]:
    return {
        "id": sample.case.id,
        "time": seconds_of(sample),
        "segment": sample.case.segment,
        "probability": sample.probability,
        "user": sample.user,
        "version": sample.version,
        "body": to_json(sample),
    }


def backlog(database: Database) -> int:
    """How many samples wait to be scored."""
    with database.transaction() as connection:
        return connection.execute(select(func.count()).select_from(scoring_queue)).scalar_one()


def due_keys(connection: Connection, now: float, *, admitted: bool, limit: int) -> list[int]:
    """The keys of samples that are due, those that have waited longest first."""
    query = select(scoring_queue.c.sample).filter_by(admitted=admitted)
    query = query.where(scoring_queue.c.due <= now).order_by(scoring_queue.c.due).limit(limit)
    return list(connection.scalars(query))


def attempts_of(connection: Connection, keys: Sequence[int]) -> dict[int, int]:
    """How often the judge has failed on each of these samples that is still in the queue."""
    query = select(*scoring_queue.c["sample", "attempts"])
    return dict(execute_where_in(connection, query, scoring_queue.c.sample, keys))


def admit_samples(connection: Connection, keys: Sequence[int], chance: float = 1.0) -> None:
    """Grant the budget to samples that had this chance of getting it."""
    granted = scoring_queue.update().values(admitted=True)
    execute_where_in(connection, granted, scoring_queue.c.sample, keys)
    if chance < 1:
        execute_where_in(connection, samples.update().values(chance=chance), samples.c.key, keys)


def pass_over(connection: Connection, keys: Sequence[int]) -> None:
    """Take samples out of the queue unscored, as beyond the budget. They stay stored."""
    execute_where_in(connection, samples.update().values(chance=0.0), samples.c.key, keys)
    dequeue(connection, keys)


def postpone(connection: Connection, retries: Mapping[int, tuple[float, int]]) -> None:
    """Queue samples again. `retries` gives each one's due time and number of failed attempts."""
    insert_rows(connection, scoring_queue, [(key, True, *retry) for key, retry in retries.items()])


def dequeue(connection: Connection, keys: Sequence[int]) -> None:
    execute_where_in(connection, scoring_queue.delete(), scoring_queue.c.sample, keys)


def delete_samples_before(database: Database, cutoff: float) -> int:
    """Delete the samples that are older than `cutoff`. Their scores stay in the totals."""
    return _delete(database, samples.c.time < cutoff, lambda case: None, keep_totals=True)


def delete_samples_of_user(
    database: Database, pseudonym: str, erased: Callable[[Case], object] = lambda case: None
) -> int:
    """Delete a user's samples, also from the totals. `erased` is called with each case."""
    return _delete(database, samples.c.user == pseudonym, erased, keep_totals=False)


def _delete(
    database: Database,
    which: ColumnElement[bool],
    erased: Callable[[Case], object],
    *,
    keep_totals: bool,
) -> int:
    """Delete samples a page at a time, with their scores, reviews, labels and cached replies."""
    query, deleted = select(samples.c.key, samples.c.body).where(which).limit(BATCH_SIZE), 0
    while True:
        with database.exclusive("samples") as connection:
            found = {key: decode_sample(body) for key, body in connection.execute(query)}
            keys = list(found)
            delete_review_items(connection, PRODUCTION, keys)
            forget_replies(connection, [cache_source(s.case) for s in found.values()])
            forget_labels(connection, [item_hash(PRODUCTION, s.case) for s in found.values()])
            withdraw_scores(connection, found, keep_totals=keep_totals)
            dequeue(connection, keys)
            segments = [row for key in keys for row in segment_rows(key, found[key])]
            delete_rows(connection, sample_segments, segments)
            connection.execute(samples.delete().where(samples.c.key.in_(keys)))
        for sample in found.values():
            erased(sample.case)
        deleted += len(keys)
        if len(keys) < BATCH_SIZE:
            return deleted
        time.sleep(_PAUSE_SECONDS)
