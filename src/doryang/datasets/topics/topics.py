"""Topics of queries: found by clustering, or learnt from labelled examples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from doryang.datasets.topics.keywords import Keywords
from doryang.datasets.topics.vectors import Space, fit_space
from doryang.providers import Embedder
from doryang.records.errors import InputError
from doryang.stats import Dense, Floats, Indices, Vectors, cluster, sums_by_label, unit_rows

NO_TOPIC = -1
UNASSIGNED = "(no topic)"
"""The name of `NO_TOPIC`."""
MOST_TOPICS = 500
_FITTED = 10_000
"""How many distinct queries the topics are fitted on."""
_BATCH = 10_000


@dataclass(frozen=True)
class Topics:
    names: list[str]
    _space: Space
    _centres: Dense
    _least_cosine: float

    async def assign(self, questions: Sequence[str]) -> Indices:
        """Each question's place in `names`, or -1 where it fits no topic."""
        labels = np.full(len(questions), NO_TOPIC, dtype=np.intp)
        for start in range(0, len(questions), _BATCH):
            vectors = await self._space.vectors(questions[start : start + _BATCH])
            labels[start : start + _BATCH] = self.place(vectors)
        return labels

    def place(self, vectors: Vectors) -> Indices:
        cosines = vectors @ self._centres.T
        fits = cosines.max(axis=1) > self._least_cosine
        return np.where(fits, cosines.argmax(axis=1), NO_TOPIC)


async def find_topics(
    questions: Sequence[str],
    counts: ArrayLike,
    embedder: Embedder | None,
    *,
    count: int | None = None,
    seed: int = 0,
) -> Topics:
    """At most `count` topics, the largest first. `counts` says how often each query was asked."""
    if not questions:
        raise InputError("There are no queries to find topics in.")
    if count is not None and not 1 <= count <= MOST_TOPICS:
        raise InputError(f"The number of topics must be from 1 to {MOST_TOPICS}, not {count}.")
    rng = np.random.default_rng(seed)
    weights = damped(np.asarray(counts, dtype=float))
    if len(questions) > _FITTED:
        drawn = rng.choice(len(weights), _FITTED, p=weights / weights.sum())
        rows, repeats = np.unique(drawn, return_counts=True)
        questions, weights = [questions[row] for row in rows], repeats.astype(float)
    space, vectors = await fit_space(questions, embedder)
    labels = cluster(vectors, weights, count or usual_count(len(questions)), rng)
    names = Keywords(questions).names(members_of(labels))
    return topics_around(names, space, vectors, weights, labels)


async def topics_from_examples(
    questions: Sequence[str], labels: Sequence[str], embedder: Embedder | None
) -> Topics:
    """A topic for each label, in the order in which they first appear."""
    if not questions:
        raise InputError("There are no examples to learn topics from.")
    place = {name: index for index, name in enumerate(dict.fromkeys(labels))}
    space, vectors = await fit_space(questions, embedder)
    places = np.array([place[label] for label in labels], dtype=np.intp)
    return topics_around(list(place), space, vectors, np.ones(len(places)), places)


def damped(counts: Floats) -> Floats:
    """Weights for fitting, by which one much repeated query cannot bend a topic around itself."""
    return np.sqrt(counts)


def usual_count(distinct: int, most: int = 20) -> int:
    """Few enough topics for a person to read, and for a set of cases to cover."""
    return int(np.clip(round(np.sqrt(distinct / 2)), 2, most))


def members_of(labels: Indices) -> list[Indices]:
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.cumsum(np.bincount(labels))[:-1])


def topics_around(
    names: list[str], space: Space, vectors: Vectors, weights: Floats, labels: Indices
) -> Topics:
    sums = sums_by_label(vectors, weights, labels, len(names))
    # How close a member is to the rest of its topic tells what to expect of an unseen query.
    along = (vectors @ sums.T)[np.arange(len(labels)), labels]
    own = weights * (vectors * vectors).sum(axis=1)
    rest = np.square(sums).sum(axis=1)[labels] - 2 * weights * along + weights * own
    cosines = np.where(rest > 1e-4, (along - own) / np.sqrt(np.maximum(rest, 1e-4)), 0)
    least = min(np.quantile(cosines, 0.02), 0.5 * np.median(cosines))
    return Topics(names, space, unit_rows(sums), max(float(least), 0.05))
