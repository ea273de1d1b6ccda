"""Store samples, and put them in line for scoring."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, select

from doryang.samples.records import Sample
from doryang.samples.rows import decode_sample, seconds_of, segment_rows
from doryang.samples.scores import withdraw_scores
from doryang.store import delete_rows, extend_lock, insert_rows, pages, to_json, upsert
from doryang.store.schema import sample_segments, samples, scoring_queue

SETTLING_SECONDS = 2.0
"""How long a trace waits for late spans before it is scored."""


def add_samples(connection: Connection, added: Sequence[Sample], *, traces: bool = False) -> int:
    """How many were new. With `traces`, scoring waits a moment, as more spans may follow."""
    by_id = {sample.case.id: sample for sample in reversed(added)}
    if not by_id:
        return 0
    insert = upsert(connection, samples).on_conflict_do_nothing()
    rows = [{**_columns(sample), "chance": 1.0} for sample in reversed(by_id.values())]
    new = connection.execute(insert.returning(samples.c.key, samples.c.id), rows).all()
    due = time.time() + (SETTLING_SECONDS if traces else 0)
    segments = [row for key, id in new for row in segment_rows(key, by_id[id])]
    insert_rows(connection, sample_segments, segments, replace=False)
    insert_rows(connection, scoring_queue, [(key, False, due, 0) for key, _ in new])
    return len(new)


def replace_samples(connection: Connection, changed: Sequence[Sample]) -> None:
    """Put these in the place of the samples with their ids, to be scored again.

    It reads before it writes, so the transaction must be exclusive.
    """
    by_id = {sample.case.id: sample for sample in changed}
    if by_id:
        extend_lock(connection, "samples")
    due = time.time() + SETTLING_SECONDS
    for ids in pages(list(by_id)):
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
