"""The chance that an item had of being labelled, in a queue that reviewers never finish.

Each item has a random rank, and the lowest waiting one is handed out. An item was therefore
reached exactly if its rank lies below the furthest point that reviewers got to after it arrived.
That point is the share of its cohort that gets labelled, and multiplies its chance of being
queued. A cohort from a week of hard work then weighs no more than one from a week of little.
"""

import math
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from doryang.calibration.queued import Reach, StoredEntry, reaches, share_since_last_label
from doryang.records.calibrations import Calibrated, MetricCalibration
from doryang.records.labels import Label
from doryang.records.runs import Note
from doryang.store import Database, finished_reviews

# Traffic that no label can speak for moves the true mean by at most its share.
_NOTED, _TOO_MUCH = 0.02, 0.2


def as_reached(database: Database, labels: Sequence[Label]) -> list[Label]:
    """The labels, those from the queue with their probability as of today."""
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
    reviews = finished_reviews(database)
    if not any(flagged for _, flagged, _ in reviews):
        return []
    entries = _reached_entries(database)
    draws: dict[tuple[str, str | None], list[tuple[StoredEntry, bool, list[str]]]] = {}
    for key, flagged, rated in reviews:
        if (entry := entries.get(key)) and entry.probability:
            draws.setdefault((entry.run, entry.draw), []).append((entry, flagged, rated))
    found = []
    for draw in draws.values():
        for metric in {metric for _, _, rated in draw for metric in rated}:
            # The rubric can change. An unflagged review answers all of it, so it shows the rubric.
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
    found = reaches(database)
    shares = shares_reached(found)
    return {
        entry.key: replace(
            entry,
            probability=entry.probability and entry.probability * shares[entry.key],
            draw=entry.draw or "queue",
        )
        for entry in (each.entry for each in found)
    }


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
