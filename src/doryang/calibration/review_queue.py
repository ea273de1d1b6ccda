"""What calibration reads of the review queue: above all, each label's probability.

Reviewers never finish the queue. Each item has a random rank, and the lowest waiting one is handed
out. So an item was labelled exactly if its rank lies below the furthest rank that reviewers
reached after it arrived. That rank is the share of such items that get labelled, and it multiplies
the item's chance of being queued. A week of much labelling then weighs no more than a week of
little.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import case, func, select

from doryang.records.labels import Label
from doryang.records.runs import PRODUCTION
from doryang.store import Database, finished_reviews
from doryang.store.schema import review_items as items, reviews


class QueueEntry(Struct, frozen=True, kw_only=True):
    """One answer in the review queue."""

    run: str
    place: int
    """The case's position in its run, or the sample's key."""
    probability: float | None = None
    """Of being queued. It, `draw` and `population` are passed on to the item's labels."""
    draw: str | None = None
    population: str | None = None
    rank: float
    """The lowest is handed out first. Its whole part is a tier, and the rest is random."""
    seats: int
    """How many people are to label it."""


class StoredEntry(QueueEntry, frozen=True, kw_only=True):
    key: int


class Reach(Struct, frozen=True, gc=False):
    """A labelled item, and how far down the queue reviewers were when it was handed out."""

    entry: StoredEntry
    horizon: int
    """The key of the newest item in the queue at that time."""
    frontier: float
    """The rank of the next waiting item, from 0 to 1 within its tier."""


ENTRY_COLUMNS = [items.c[name] for name in StoredEntry.__struct_fields__]


def entry_from(row: Any) -> StoredEntry:
    """From a row that starts with `ENTRY_COLUMNS`."""
    return StoredEntry(**dict(zip(StoredEntry.__struct_fields__, row, strict=False)))


def with_queue_probabilities(database: Database, labels: Sequence[Label]) -> list[Label]:
    """The labels, where those from the queue have their probability as of today."""
    entries = _reached_entries(database) if any(label.queued for label in labels) else {}

    def today(label: Label) -> Label:
        entry = entries.get(label.queued or 0)
        if entry is None or entry.probability is None:
            return label
        return replace(
            label, probability=entry.probability, draw=entry.draw, population=entry.population
        )

    return list(map(today, labels))


def unrated_flags(database: Database) -> list[tuple[StoredEntry, str]]:
    """Each flagged item of a random draw, with each metric of the rubric that it left unrated."""
    finished = finished_reviews(database)
    if not any(flagged for _, flagged, _ in finished):
        return []
    entries = _reached_entries(database)
    draws: dict[tuple[str, str | None], list[tuple[StoredEntry, bool, list[str]]]] = {}
    for key, flagged, rated in finished:
        if (entry := entries.get(key)) and entry.probability:
            draws.setdefault((entry.run, entry.draw), []).append((entry, flagged, rated))
    found = []
    for draw in draws.values():
        for metric in {metric for _, _, rated in draw for metric in rated}:
            # The rubric can change, and flags count only from when it asked about this metric.
            # An unflagged review answers the whole rubric, so it shows what was asked then.
            asked = [at for at, (_, _, rated) in enumerate(draw) if metric in rated]
            unflagged = [at for at, (_, flagged, _) in enumerate(draw) if not flagged]
            start = max((at + 1 for at in unflagged if at < asked[0]), default=0)
            stop = min((at for at in unflagged if at > asked[-1]), default=len(draw))
            found += [
                (entry, metric)
                for entry, flagged, rated in draw[start:stop]
                if flagged and metric not in rated
            ]
    return found


def _reached_entries(database: Database) -> dict[int, StoredEntry]:
    """The reviewed items by key, each with its probability as of today."""
    query = select(*ENTRY_COLUMNS, reviews.c.horizon, reviews.c.frontier).join_from(reviews, items)
    with database.transaction() as connection:
        rows = connection.execute(query.where(reviews.c.state == "labelled"))
        found = [Reach(entry_from(row), row.horizon, row.frontier) for row in rows]
    shares = shares_reached(found)
    return {
        entry.key: replace(
            entry,
            probability=entry.probability and entry.probability * shares[entry.key],
            draw=entry.draw or "queue",
        )
        for entry in (each.entry for each in found)
    }


def shares_reached(labelled: Iterable[Reach]) -> dict[int, float]:
    """By item key, the furthest rank that reviewers reached after the item arrived.

    Keys grow as items arrive, and each tier of ranks is a queue of its own.
    """
    # Newest first, so that an item comes after every hand-out at which it was in the queue.
    events = sorted(
        (math.floor(each.entry.rank), -key, is_item, each.frontier)
        for each in labelled
        for key, is_item in ((each.horizon, False), (each.entry.key, True))
    )
    furthest: dict[int, float] = {}
    shares = {}
    for tier, key, is_item, frontier in events:
        if is_item:
            shares[-key] = furthest[tier]
        else:
            furthest[tier] = max(furthest.get(tier, 0.0), frontier)
    return shares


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


def last_labelled_run(database: Database) -> str | None:
    query = select(items.c.run).join_from(reviews, items).where(reviews.c.state == "labelled")
    with database.transaction() as connection:
        run: str | None = connection.scalar(query.order_by(reviews.c.time.desc()).limit(1))
    return run


def reviewed_runs(database: Database) -> dict[str, tuple[int, float]]:
    """By run: how many labels were taken back, and when one was last given or taken back."""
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
