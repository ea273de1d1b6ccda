"""Ties stored labels to the answers of a run.

A label belongs to an item: the question, answer, chunks and reference as they were shown. So it
carries over when another judge scores the same answers, but not to a new answer.

A label's probability holds only among the answers that it was drawn from. In a run with other
answers, or with more, the label counts as picked by hand.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from math import fsum

from msgspec import structs

from doryang.calibration.review_queue import StoredEntry, unrated_flags, with_queue_probabilities
from doryang.records.hashes import value_hash
from doryang.records.labels import Label, item_hash
from doryang.records.runs import PRODUCTION, MetricInfo
from doryang.runs import Results, find_run, production_run
from doryang.samples import sample_key_range
from doryang.store import Database, stored_labels


@dataclass(frozen=True)
class LabelledItem:
    """One answer, with each reviewer's latest label of it. It has none if it was only flagged."""

    item: str
    labels: tuple[Label, ...]
    probability: float | None
    """Of being drawn. `None` for an answer that was picked by hand."""
    draw: str | None

    @property
    def value(self) -> float:
        """The mean over the reviewers."""
        return fsum(label.value for label in self.labels) / len(self.labels)

    @property
    def binary(self) -> bool:
        return all(label.binary for label in self.labels)

    @property
    def time(self) -> datetime:
        return max(label.time for label in self.labels)


@dataclass(frozen=True)
class UnratedFlag:
    """An answer of a random draw that a reviewer flagged, and did not rate on this metric."""

    item: str
    case: str
    metric: str
    entry: StoredEntry


def why_no_labels(metric: MetricInfo) -> str | None:
    """Why people cannot label this metric. `None` if they can."""
    if metric.percentile:
        return f"{metric.name} is measured, not judged: it takes no labels."
    if not metric.takes_labels:
        return f"{metric.name} is not from 0 to 1, so it takes no labels."
    return None


def people_scores(database: Database, run: Results, metric: str) -> dict[int, LabelledItem]:
    """The run's labelled answers, by the case's position."""
    found = labels_and_flags(database, run, [metric])[metric]
    return {at: each for at, each in found.items() if each.labels}


def labels_and_flags(
    database: Database, run: Results, metrics: Sequence[str]
) -> dict[str, dict[int, LabelledItem]]:
    """By metric and position: the labelled answers, and those that were drawn but only flagged."""
    stored = [label for metric in metrics for label in stored_labels(database, metric)]
    labels = with_queue_probabilities(database, stored)
    flags = stored_flags(database)
    items = item_hashes(run, [each.case for each in labels] + [each.case for each in flags])
    population = population_hash(run) if any(each.population for each in labels) else None
    labels = [
        each if each.population in (None, population) else structs.replace(each, probability=None)
        for each in labels
    ]
    flags = [each for each in flags if each.entry.population in (None, population)]
    return {metric: _of_metric(run, metric, labels, flags, items) for metric in metrics}


def _of_metric(
    run: Results,
    metric: str,
    labels: Iterable[Label],
    flags: Iterable[UnratedFlag],
    items: Mapping[int, str],
) -> dict[int, LabelledItem]:
    by_item = latest_labels(each for each in labels if each.metric == metric)
    for flag in (each for each in flags if each.metric == metric):
        # A rating by anyone replaces the flag, and takes over its probability.
        known = by_item.get(flag.item) or LabelledItem(flag.item, (), None, None)
        if not known.probability:
            chance, draw = flag.entry.probability, flag.entry.draw
            by_item[flag.item] = replace(known, probability=chance, draw=draw)
    found = {at: by_item[item] for at, item in items.items() if item in by_item}
    scored = (at for at, score in enumerate(run.scores[metric]) if score.value is not None)
    drawn = {bool(each.probability) for each in found.values()}
    if len(drawn) > 1 and all(at in found for at in scored):  # Every answer has a label.
        return {at: replace(each, probability=1.0) for at, each in found.items()}
    return _pooled(found)


def _pooled(labelled: Mapping[int, LabelledItem]) -> dict[int, LabelledItem]:
    """Join several draws into one sample, in which each counts by its number of labels.

    Every draw represents the whole run, so ten more labels would otherwise weigh as much as the
    first hundred. An item that was certain to be drawn keeps a probability of 1.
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


def latest_labels(labels: Iterable[Label]) -> dict[str, LabelledItem]:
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
        item: LabelledItem(item, tuple(reviewers.values()), *chances.get(item, (None, None)))
        for item, reviewers in by_item.items()
    }


def stored_flags(database: Database) -> list[UnratedFlag]:
    """Flags without a rating. Like labels, they carry over to another run of the same answers."""
    by_run: dict[str, list[tuple[StoredEntry, str]]] = {}
    for entry, metric in unrated_flags(database):
        by_run.setdefault(entry.run, []).append((entry, metric))
    flags = []
    for name, unrated in by_run.items():
        wanted = {entry.place for entry, _ in unrated}
        is_production = name == PRODUCTION
        run = (
            production_run(database, sorted(wanted)) if is_production else find_run(database, name)
        )
        places = {at: place for at, place in enumerate(run.case_keys) if place in wanted}
        cases = dict(zip(places.values(), run.cases(list(places)), strict=True))
        flags += [
            UnratedFlag(item_hash(name, case), case.id, metric, entry)
            for entry, metric in unrated
            if (case := cases.get(entry.place))
        ]
    return flags


def item_hashes(run: Results, ids: Iterable[str]) -> dict[int, str]:
    """The `item_hash` of each of these cases that the run has, by position."""
    wanted = set(ids)
    positions = [position for position, id in enumerate(run.ids) if id in wanted]
    cases = run.stored.cases(positions)
    return {at: item_hash(run.id, case) for at, case in zip(positions, cases, strict=True)}


def draw_hash(items: Iterable[str]) -> str:
    """A name for a random sample, made from its items."""
    return "d" + value_hash(sorted(set(items)))


def population_hash(run: Results) -> str:
    """A name for all the answers that a sample of this run is drawn from."""
    if run.id == PRODUCTION:  # Too many to read, and `run` may hold only some of them.
        span = sample_key_range(run.stored.database)
        return "d" + value_hash([span.start, span.stop])
    return draw_hash(item_hash(run.id, case) for case in run.stored.cases(range(len(run.ids))))
