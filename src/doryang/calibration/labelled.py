"""Tie stored labels to the answers of a run."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from math import fsum

from msgspec import structs

from doryang.calibration.reached import as_reached
from doryang.records.cases import Case
from doryang.records.hashes import value_hash
from doryang.records.labels import Label, item_hash
from doryang.records.samples import PRODUCTION
from doryang.runs.results import Results
from doryang.store.database import Database
from doryang.store.labels import stored_labels
from doryang.store.samples.weights import sample_span


@dataclass(frozen=True)
class Labelled:
    """One answer, with each reviewer's latest label of it."""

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
    return people_scores_by_metric(database, run, [metric])[metric]


def people_scores_by_metric(
    database: Database, run: Results, metrics: Sequence[str]
) -> dict[str, dict[int, Labelled]]:
    stored = [label for metric in metrics for label in stored_labels(database, metric)]
    labels = as_reached(database, stored)
    items = items_of(run, (label.case for label in labels))
    # A sample of other answers is no random sample of these, however many the two share.
    population = population_of(run) if any(each.population for each in labels) else None
    labels = [
        each if each.population in (None, population) else structs.replace(each, probability=None)
        for each in labels
    ]
    return {metric: _of_metric(run, metric, labels, items) for metric in metrics}


def _of_metric(
    run: Results, metric: str, labels: Iterable[Label], items: Mapping[int, str]
) -> dict[int, Labelled]:
    by_item = latest_labels(each for each in labels if each.metric == metric)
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
