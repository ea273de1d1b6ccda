"""The chance that an item had of being labelled, in a queue that reviewers never finish.

Each item has a random rank, and the lowest waiting one is handed out. An item was therefore
reached exactly if its rank lies below the furthest point that reviewers got to after it arrived.
That point is the share of its cohort that gets labelled, and multiplies its chance of being
queued. A cohort from a week of hard work then weighs no more than one from a week of little.
"""

import math
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from doryang.records.labels import Label
from doryang.store.database import Database
from doryang.store.review import Reach, reaches


def as_reached(database: Database, labels: Sequence[Label]) -> list[Label]:
    """The labels, those from the queue with their probability as of today."""
    found = reaches(database) if any(label.queued for label in labels) else []
    entries, shares = {each.entry.key: each.entry for each in found}, shares_reached(found)

    def today(label: Label) -> Label:
        entry = entries.get(label.queued or 0)
        if entry is None or entry.probability is None:
            return label
        return replace(
            label,
            probability=entry.probability * shares[entry.key],
            draw=entry.draw or "queue",
            population=entry.population,
        )

    return list(map(today, labels))


def shares_reached(labelled: Iterable[Reach]) -> dict[int, float]:
    """By item key. Keys grow as items arrive, and each tier of ranks is a queue of its own."""
    # An item is reckoned after every handing-out for which it was there.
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
