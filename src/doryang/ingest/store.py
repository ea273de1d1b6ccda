"""Intake's tables: recent arrivals, and hourly counts of all traffic, sampled or not."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import astuple
from sqlalchemy import ColumnElement, Connection, delete, false, func, select, true, update

from doryang.records.batches import batches_of
from doryang.samples import ALL, HOUR
from doryang.store import Database, insert_rows, upsert
from doryang.store.schema import arrivals, samples, traffic


class Arrival(Struct, frozen=True, gc=False):
    """A recent trace or case, by which its resends and late spans are recognised."""

    id: str
    time: float
    """When a part of it last came in."""
    probability: float | None = None
    """Its probability of being kept. `None` until that is decided."""
    user: str | None = None
    parts: bytes | None = None
    """The trace's redacted `TraceParts`, as JSON. `None` if it takes no more spans."""
    waiting: bool = False
    """Whether it could be a sample already, but still waits for its root or a retrieval."""
    user_length: int | None = None
    """The length of the user's real id, by which any server can find that id in a later span."""


class TrafficCount(Struct, frozen=True, gc=False):
    hour: float
    """Its start, in seconds since the epoch."""
    dimension: str
    segment: str
    exchanges: int


def find_arrivals(connection: Connection, ids: Sequence[str]) -> dict[str, Arrival]:
    """By id. A sample whose arrival has expired is returned as one that takes no more spans."""
    found: dict[str, Arrival] = {}
    for page in batches_of(ids):
        kept = select(*samples.c["id", "time", "probability"]).where(samples.c.id.in_(page))
        for query in (kept, select(arrivals).where(arrivals.c.id.in_(page))):
            found |= {row.id: Arrival(*row) for row in connection.execute(query)}
    return found


def save_arrivals(connection: Connection, changed: Iterable[Arrival]) -> None:
    insert_rows(connection, arrivals, [astuple(arrival) for arrival in changed])


def waiting_ids(database: Database, before: float, limit: int) -> list[str]:
    query = select(arrivals.c.id).where(arrivals.c.waiting == true(), arrivals.c.time < before)
    with database.transaction() as connection:
        return list(connection.scalars(query.limit(limit)))


def expire_arrivals(connection: Connection, before: float, limit: int) -> int:
    """Delete up to `limit` old arrivals. Waiting ones stay until they are decided."""
    old = select(arrivals.c.id).where(arrivals.c.waiting == false(), arrivals.c.time < before)
    return connection.execute(delete(arrivals).where(arrivals.c.id.in_(old.limit(limit)))).rowcount


def forget_user(connection: Connection, pseudonym: str) -> int:
    """Empty a user's arrivals. Their ids stay, marked as not kept, so a resend is ignored."""
    return _empty(connection, arrivals.c.user == pseudonym)


def purge(connection: Connection, before: float) -> None:
    """Delete the arrivals and traffic counts that are older than `before`."""
    connection.execute(delete(arrivals).where(arrivals.c.time < before))
    # A trace that came in late is recent, though its sample is old.
    _empty(connection, arrivals.c.id.in_(select(samples.c.id).where(samples.c.time < before)))
    connection.execute(delete(traffic).where(traffic.c.hour < before - HOUR))


def count_traffic(
    connection: Connection, counts: Mapping[tuple[float, str, str], int], now: float
) -> None:
    """Add to the counts by hour, dimension and segment."""
    if not counts:
        return
    insert = upsert(connection, traffic)
    adding = insert.on_conflict_do_update(
        index_elements=list(traffic.primary_key),
        set_={"exchanges": traffic.c.exchanges + insert.excluded.exchanges, "updated": now},
    )
    rows = [(*key, count, now) for key, count in counts.items()]
    connection.execute(adding, [dict(zip(traffic.c.keys(), row, strict=True)) for row in rows])


def traffic_counts(
    database: Database, since: float = 0, dimension: str | None = None
) -> list[TrafficCount]:
    """The exchanges seen, sampled or not, by the hour of their own time. Oldest first."""
    query = select(traffic.c.hour, traffic.c.dimension, traffic.c.segment, traffic.c.exchanges)
    query = query.where(traffic.c.hour > since - HOUR).order_by(*traffic.primary_key)
    if dimension is not None:
        query = query.where(traffic.c.dimension == dimension)
    with database.transaction() as connection:
        return [TrafficCount(*row) for row in connection.execute(query)]


def segment_sizes(database: Database, since: float) -> dict[str, Counter[str]]:
    """The number of exchanges that came in since then, by dimension and segment."""
    query = (
        select(traffic.c.dimension, traffic.c.segment, func.sum(traffic.c.exchanges))
        .where(traffic.c.updated >= since, traffic.c.dimension != ALL)
        .group_by(traffic.c.dimension, traffic.c.segment)
    )
    sizes: dict[str, Counter[str]] = {}
    with database.transaction() as connection:
        for dimension, segment, exchanges in connection.execute(query):
            sizes.setdefault(dimension, Counter())[segment] = int(exchanges)
    return sizes


def _empty(connection: Connection, which: ColumnElement[bool]) -> int:
    theirs = update(arrivals).where(which)
    emptied = theirs.values(probability=0, user=None, user_length=None, parts=None, waiting=False)
    return connection.execute(emptied).rowcount
