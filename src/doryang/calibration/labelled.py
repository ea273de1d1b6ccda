"""Tie stored labels to the answers of a run."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from math import fsum

from msgspec import structs

from doryang.calibration.queued import StoredEntry
from doryang.calibration.reached import as_reached, unrated_flags
from doryang.records.cases import Case
from doryang.records.hashes import value_hash
from doryang.records.labels import Label, item_hash
from doryang.records.runs import PRODUCTION
from doryang.runs import Results, find_run, production_run
from doryang.samples import sample_span
from doryang.store import Database, stored_labels


@dataclass(frozen=True)
class Labelled:
    """One answer, with each reviewer's latest label of it. It has none if it was only flagged."""

    item: str
    labels: tuple[Label, ...]
    probability: float | None
    draw: str | None

    @property
    def value(self) -> float:
        return fsum(label.value for label in self.labels) / len(self.labels)

    @property
    def binary(self) -> bool:
        return all(label.binary for label in self.labels)

    @property
    def time(self) -> datetime:
        return max(label.time for label in self.labels)


@dataclass(frozen=True)
class Flag:
    """An answer of a random draw that a reviewer flagged, and did not rate on this metric."""

    item: str
    case: str
    metric: str
    entry: StoredEntry


def item_of(run: Results, case: Case) -> str:
    """A label holds for this hash alone: in another run, the same case has another answer."""
    return item_hash(run.id, case)


def draw_of(items: Iterable[str]) -> str:
    return "d" + value_hash(sorted(set(items)))


def population_of(run: Results) -> str:
    if run.id == PRODUCTION:  # Too many to read, and a view may hold only some of them.
        span = sample_span(run.stored.database)
        return "d" + value_hash([span.start, span.stop])
    return draw_of(item_of(run, case) for case in run.stored.cases(range(len(run.ids))))


def items_of(run: Results, ids: Iterable[str]) -> dict[int, str]:
    """The item of each of these cases that the run has, by position."""
    wanted = set(ids)
    positions = [position for position, id in enumerate(run.ids) if id in wanted]
    cases = run.stored.cases(positions)
    return {at: item_of(run, case) for at, case in zip(positions, cases, strict=True)}


def latest_labels(labels: Iterable[Label]) -> dict[str, Labelled]:
    """By item. A reviewer's later label corrects the earlier, which stays on record."""
    by_item: dict[str, dict[str | None, Label]] = {}
    chances: dict[str, tuple[float | None, str | None]] = {}
    for label in labels:
        reviewers = by_item.setdefault(label.item, {})
        if label.reviewer not in reviewers or label.time >= reviewers[label.reviewer].time:
            reviewers[label.reviewer] = label
        if label.probability is not None:
            chances[label.item] = label.probability, label.draw
    return {
        item: Labelled(item, tuple(reviewers.values()), *chances.get(item, (None, None)))
        for item, reviewers in by_item.items()
    }


def people_scores(database: Database, run: Results, metric: str) -> dict[int, Labelled]:
    """What people said of this run's very answers, by the case's position."""
    found = people_scores_by_metric(database, run, [metric])[metric]
    return {at: each for at, each in found.items() if each.labels}


def people_scores_by_metric(
    database: Database, run: Results, metrics: Sequence[str]
) -> dict[str, dict[int, Labelled]]:
    """With the answers that were flagged and not rated, since they are part of the sample."""
    stored = [label for metric in metrics for label in stored_labels(database, metric)]
    labels = as_reached(database, stored)
    flags = stored_flags(database)
    items = items_of(run, [each.case for each in labels] + [each.case for each in flags])
    # A sample of other answers is no random sample of these, however many the two share.
    population = population_of(run) if any(each.population for each in labels) else None
    labels = [
        each if each.population in (None, population) else structs.replace(each, probability=None)
        for each in labels
    ]
    flags = [each for each in flags if each.entry.population in (None, population)]
    return {metric: _of_metric(run, metric, labels, flags, items) for metric in metrics}


def stored_flags(database: Database) -> list[Flag]:
    """Tied to their answers as labels are, so that they carry over to another judge's run too."""
    by_run: dict[str, list[tuple[StoredEntry, str]]] = {}
    for entry, metric in unrated_flags(database):
        by_run.setdefault(entry.run, []).append((entry, metric))
    flags = []
    for name, unrated in by_run.items():
        wanted = {entry.place for entry, _ in unrated}
        is_live = name == PRODUCTION
        run = production_run(database, sorted(wanted)) if is_live else find_run(database, name)
        places = {at: place for at, place in enumerate(run.places) if place in wanted}
        cases = dict(zip(places.values(), run.cases(list(places)), strict=True))
        flags += [
            Flag(item_hash(name, case), case.id, metric, entry)
            for entry, metric in unrated
            if (case := cases.get(entry.place))
        ]
    return flags


def _of_metric(
    run: Results,
    metric: str,
    labels: Iterable[Label],
    flags: Iterable[Flag],
    items: Mapping[int, str],
) -> dict[int, Labelled]:
    by_item = latest_labels(each for each in labels if each.metric == metric)
    for flag in (each for each in flags if each.metric == metric):
        # Anyone's rating says more than a flag, and takes its place in the draw.
        known = by_item.get(flag.item) or Labelled(flag.item, (), None, None)
        if not known.probability:
            chance, draw = flag.entry.probability, flag.entry.draw
            by_item[flag.item] = replace(known, probability=chance, draw=draw)
    found = {at: by_item[item] for at, item in items.items() if item in by_item}
    scored = (at for at, score in enumerate(run.scores[metric]) if score.value is not None)
    drawn = {bool(each.probability) for each in found.values()}
    if len(drawn) > 1 and all(at in found for at in scored):  # The sample has grown into a census.
        return {at: replace(each, probability=1.0) for at, each in found.items()}
    return _pooled(found)


def _pooled(labelled: Mapping[int, Labelled]) -> dict[int, Labelled]:
    """Several draws as one sample, in which each counts by its number of labels.

    Every draw stands for the whole run, so ten more labels would else weigh as much as the first
    hundred. An item that was certain to be drawn stands for itself in any case.
    """
    draws: dict[str, dict[int, float]] = {}
    for at, each in labelled.items():
        if each.draw and each.probability and each.probability < 1:
            draws.setdefault(each.draw, {})[at] = each.probability
    pooled = dict(labelled)
    covered = {draw: fsum(1 / p for p in chances.values()) for draw, chances in draws.items()}
    count, most = sum(map(len, draws.values())), max(covered.values(), default=0)
    for draw, chances in draws.items():
        growth = (count / len(chances)) * (covered[draw] / most)
        for at, chance in chances.items():
            pooled[at] = replace(labelled[at], probability=min(chance * growth, 1.0))
    return pooled
