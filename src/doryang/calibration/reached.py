"""The chance that an item had of being labelled, in a queue that reviewers never finish.

Each item has a random rank, and the lowest waiting one is handed out. An item was therefore
reached exactly if its rank lies below the furthest point that reviewers got to after it arrived.
That point is the share of its cohort that gets labelled, and multiplies its chance of being
queued. A cohort from a week of hard work then weighs no more than one from a week of little.
"""

import math
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from doryang.records.calibrations import Calibrated, MetricCalibration
from doryang.records.labels import Label
from doryang.records.runs import Note
from doryang.store.database import Database
from doryang.store.review import Reach, reaches, share_since_last_label

# Traffic that no label can speak for moves the true mean by at most its share.
_NOTED, _TOO_MUCH = 0.02, 0.2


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


def within_reach(
    database: Database, metrics: Mapping[str, MetricCalibration]
) -> tuple[dict[str, MetricCalibration], list[Note]]:
    """Production's calibrations, without estimates for all of it if labelling has fallen behind."""
    share = share_since_last_label(database)
    if share < _NOTED:
        return dict(metrics), []
    facts = f"{share:.0%} of the queued samples came after the last label"
    if share <= _TOO_MUCH:
        return dict(metrics), [Note(f"{facts}. The judge is taken to err on them as on the rest.")]

    def without(parts: Mapping[str, Calibrated]) -> dict[str, Calibrated]:
        return {name: replace(c, labels_only=None, corrected=None) for name, c in parts.items()}

    return {
        name: replace(
            each,
            labels_only=None,
            corrected=None,
            judges=without(each.judges),
            segments=without(each.segments),
        )
        for name, each in metrics.items()
    }, [Note(f"{facts}, so there is no corrected mean. It returns when people label again.")]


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
