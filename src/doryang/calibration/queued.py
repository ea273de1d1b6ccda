"""What calibration reads of the review queue."""

from typing import Any

from msgspec import Struct
from sqlalchemy import case, func, select

from doryang.records.runs import PRODUCTION
from doryang.store import Database
from doryang.store.schema import review_items as items, reviews


class Entry(Struct, frozen=True, kw_only=True):
    run: str
    place: int
    """The case's position in its run, or the sample's key."""
    probability: float | None = None
    draw: str | None = None
    population: str | None = None
    rank: float
    """The lowest is handed out first. Its whole part is a tier, and the rest is random."""
    seats: int
    """How many people are to label it."""


class StoredEntry(Entry, frozen=True, kw_only=True):
    key: int


class Reach(Struct, frozen=True, gc=False):
    """A labelled item, and how far down the queue reviewers were when it was handed out."""

    entry: StoredEntry
    horizon: int
    frontier: float


ENTRY_COLUMNS = [items.c[name] for name in StoredEntry.__struct_fields__]


def reaches(database: Database) -> list[Reach]:
    query = select(*ENTRY_COLUMNS, reviews.c.horizon, reviews.c.frontier).join_from(reviews, items)
    with database.transaction() as connection:
        rows = connection.execute(query.where(reviews.c.state == "labelled"))
        return [Reach(entry_from(row), row.horizon, row.frontier) for row in rows]


def share_since_last_label(database: Database) -> float:
    """Of the queued samples, those that came after the last one was labelled; 0 before any is."""
    traffic = items.c.run == PRODUCTION
    reached = select(func.max(reviews.c.horizon)).where(
        reviews.c.state == "labelled",
        select(items.c.key).where(items.c.key == reviews.c.item, traffic).exists(),
    )
    with database.transaction() as connection:
        horizon = connection.scalar(reached)
        if horizon is None:
            return 0.0
        counts = select(func.count(case((items.c.key > horizon, 1))), func.count()).where(traffic)
        later, queued = connection.execute(counts).one()
    return later / max(queued, 1)


def labelled_runs(database: Database) -> dict[str, tuple[int, float]]:
    """Each with the number of its reviews and the time of the last. The newest comes last."""
    newest = func.max(reviews.c.time)
    query = (
        select(items.c.run, func.count(), newest)
        .join_from(reviews, items)
        .where(reviews.c.state == "labelled")
        .group_by(items.c.run)
        .order_by(newest)
    )
    with database.transaction() as connection:
        return {run: (count, time) for run, count, time in connection.execute(query)}


def reviewed_runs(database: Database) -> dict[str, tuple[int, float]]:
    """Each with how many of its labels were taken back, and when one was last given or taken."""
    undone, newest = func.count(case((reviews.c.state == "undone", 1))), func.max(reviews.c.time)
    query = (
        select(items.c.run, undone, newest)
        .join_from(reviews, items)
        .where(reviews.c.levels.is_not(None))
        .group_by(items.c.run)
        .order_by(newest)
    )
    with database.transaction() as connection:
        return {run: (count, time) for run, count, time in connection.execute(query)}


def entry_from(row: Any) -> StoredEntry:
    return StoredEntry(**dict(zip(StoredEntry.__struct_fields__, row, strict=False)))
