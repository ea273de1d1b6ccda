"""The samples, read as a log of queries."""

from collections.abc import Iterator
from typing import Any

import msgspec
from sqlalchemy import select, tuple_

from doryang.records.runs import PRODUCTION
from doryang.samples.rows import decode_sample, segments_of
from doryang.store import PAGE, Database
from doryang.store.schema import samples

_OWN = {"question", "history", "time", "weight", "count", "role"}
"""What a reader of logs would take for something other than a dimension."""


class SampleLog:
    """Rows whose weights make up for the higher rates of rare segments."""

    label = PRODUCTION

    def __init__(self, database: Database) -> None:
        self._database = database

    def __iter__(self) -> Iterator[dict[str, Any]]:
        order = samples.c["time", "key"]
        query = select(*order, samples.c.body).order_by(*order).limit(PAGE)
        last = (float("-inf"), 0)
        while True:
            with self._database.transaction() as connection:
                rows = connection.execute(query.where(tuple_(*order) > last)).all()
            if not rows:
                return
            last = rows[-1].time, rows[-1].key
            for row in rows:
                sample = decode_sample(row.body)
                case, segments = sample.case, segments_of(sample)
                yield {
                    **{
                        f"{name}_segment" if name in _OWN else name: segments[name]
                        for name in segments
                    },
                    "question": case.question,
                    "history": msgspec.to_builtins(list(case.history)),
                    "time": case.time,
                    "weight": 1 / sample.probability,
                }
