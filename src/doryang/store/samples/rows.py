"""Between samples and their rows."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import msgspec
from sqlalchemy import Connection, Table, bindparam

from doryang.records.samples import SEGMENT, Sample

Item = TypeVar("Item")

PAGE = 500

decode_sample = msgspec.json.Decoder(Sample).decode


def pages(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[start : start + PAGE] for start in range(0, len(items), PAGE))


def seconds_of(sample: Sample) -> float:
    if sample.case.time is None:
        raise ValueError(f"Sample {sample.case.id} has no time.")
    return sample.case.time.timestamp()


def segments_of(sample: Sample) -> dict[str, str]:
    """Its segment in each dimension, the case's own among them."""
    own = sample.case.segment
    return {**sample.segments, SEGMENT: own} if own else sample.segments


def segment_rows(key: int, sample: Sample) -> list[tuple[str, str, float, int]]:
    time = seconds_of(sample)
    return [(dimension, name, time, key) for dimension, name in segments_of(sample).items()]


def delete_rows(connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]]) -> None:
    """Delete by primary key, with which each row starts."""
    if rows:
        key = table.primary_key.columns
        statement = table.delete().where(*(column == bindparam(column.name) for column in key))
        names = key.keys()
        connection.execute(statement, [dict(zip(names, row, strict=False)) for row in rows])
