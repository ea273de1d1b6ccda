"""Ways of grouping two sides' queries: by their text, or by a column."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from doryang.datasets.records import TOPIC
from doryang.datasets.topics.keywords import Keywords
from doryang.datasets.topics.topics import (
    NO_TOPIC,
    UNASSIGNED,
    damped,
    members_of,
    topics_around,
    usual_count,
)
from doryang.datasets.topics.vectors import Space, fit_space
from doryang.datasets.traffic.traffic import Traffic
from doryang.providers import Embedder
from doryang.runs import NO_SEGMENT
from doryang.stats import (
    Floats,
    Grouping,
    Indices,
    Vectors,
    clump_size,
    cluster,
    membership,
    nearest,
    sums_by_label,
    thin_counts,
    unit_rows,
)

MOST_CLUSTERED = 10_000
"""Queries of each side. With as many, the floors decide, not chance."""
EXAMPLES = 5
_MIX_TOPICS = 40
_SCALES = (3, 8, 20, 100, 250)
"""Further numbers of clusters, since a new topic may be of any size."""

SideIndex = Literal[0, 1]
"""The reference, or the window."""


@dataclass(frozen=True)
class Portrait:
    name: str
    examples: list[str]
    commonest: float
    """The share of its commonest query."""


class View(Protocol):
    by: str
    names: list[str]
    """Of the parts of the mix."""
    grouping: Grouping

    def portray(self, cells: Indices, side: SideIndex, taken: Sequence[str]) -> Portrait:
        """What one side has in these cells, under a name that is not taken."""
        ...


def independent_counts(traffic: Traffic) -> Floats:
    return traffic.counts * (traffic.size / float(traffic.counts.sum()))


class ColumnView:
    def __init__(self, column: str, sides: tuple[Traffic, Traffic], clump: float) -> None:
        self.by, self._sides = column, sides
        place: dict[str | None, int] = {}
        self._places = [
            np.array([place.setdefault(value, len(place)) for value in side.columns[column]])
            for side in sides
        ]
        self.names = [value or NO_SEGMENT for value in place]
        reference, window = (
            np.bincount(places, independent_counts(side), len(place)) / clump
            for places, side in zip(self._places, sides, strict=True)
        )
        self.grouping = Grouping(reference, window, np.arange(len(place)))

    def portray(self, cells: Indices, side: SideIndex, taken: Sequence[str]) -> Portrait:
        traffic, asked = self._sides[side], Counter[str]()
        for row in np.flatnonzero(self._places[side] == cells[0]):
            asked[traffic.questions[row]] += traffic.counts[row]
        common = asked.most_common(EXAMPLES)
        examples = [question for question, _ in common if question]
        commonest = asked[examples[0]] / asked.total() if examples else 0.0
        return Portrait(self.names[cells[0]], examples, commonest)


class TextView:
    """Both sides are clustered as one, blind to which is which, so re-splitting them is fair."""

    by = TOPIC

    @classmethod
    async def open(
        cls, sides: tuple[Traffic, Traffic], embedder: Embedder | None, rng: np.random.Generator
    ) -> "TextView":
        asked = [_sample(side, rng) for side in sides]
        # Shuffled, so that ties between equal vectors do not favour a side.
        pooled = sorted(asked[0].keys() | asked[1].keys())
        questions = [pooled[row] for row in rng.permutation(len(pooled))]
        reference, window = (np.array([side[q] for q in questions], dtype=float) for side in asked)
        return cls(questions, reference, window, *await fit_space(questions, embedder), rng)

    def __init__(
        self,
        questions: list[str],
        reference: Floats,
        window: Floats,
        space: Space,
        vectors: Vectors,
        rng: np.random.Generator,
    ) -> None:
        self._questions, self._vectors, self._counts = questions, vectors, (reference, window)
        self._keywords = Keywords(questions)
        self._weights = weights = damped(reference + window)
        labels = cluster(vectors, weights, usual_count(len(questions), _MIX_TOPICS), rng)
        names = self._keywords.names(members_of(labels))
        places = topics_around(names, space, vectors, weights, labels).place(vectors)
        used, parts = np.unique(places, return_inverse=True)
        self.names = [UNASSIGNED if place == NO_TOPIC else names[place] for place in used]
        self.clump = clump_size(reference, window, vectors, rng)
        candidates = membership(self._candidates(labels, rng), len(questions))
        self.grouping = Grouping(reference / self.clump, window / self.clump, parts, candidates)

    def _candidates(self, labels: Indices, rng: np.random.Generator) -> list[Indices]:
        """Clusters with their cores and surroundings, misfits, shared words, common queries."""
        vectors, weights, size = self._vectors, self._weights, len(labels)
        scales = [cluster(vectors, weights, count, rng) for count in _SCALES if count <= size / 10]
        groups = []
        for scale in (*scales, labels):
            members = members_of(scale)
            centres = unit_rows(sums_by_label(vectors, weights, scale, len(members)))
            cosines = centres @ vectors.T
            for rows, closeness in zip(members, cosines, strict=True):
                near = np.flatnonzero(closeness > 0)
                near = near[np.argsort(-closeness[near], kind="stable")]
                reach = [len(rows) // 2, len(rows), min(2 * len(rows), size // 4)]
                groups += [rows, *(near[:end] for end in reach if end >= 5)]
        loosest = np.argsort(cosines.max(axis=0), kind="stable")
        groups += [loosest[: size // part] for part in (8, 16, 32)]
        groups += map(np.array, self._keywords.sharing(max(size // 800, 8)))
        pooled = self._counts[0] + self._counts[1]
        return [*groups, *np.flatnonzero(pooled >= max(pooled.sum() / 400, 5))[:, None]]

    def portray(self, cells: Indices, side: SideIndex, taken: Sequence[str]) -> Portrait:
        own, other = self._counts[side], self._counts[1 - side]
        rows = cells[own[cells] > 0]
        vectors = self._vectors[rows]
        centre = sums_by_label(vectors, own[rows], np.zeros(len(rows), dtype=np.intp), 1)
        typical = vectors @ unit_rows(centre)[0] + 0.01
        shortlist = np.argsort(-typical, kind="stable")[:300]
        # A query shows the change if the other side has little that is like it.
        around, _ = nearest(self._vectors, vectors[shortlist], 15)
        mine, theirs = (side[around].sum(axis=1) / side.sum() for side in (own, other))
        merit = typical[shortlist] * (mine / (mine + theirs)) ** 3
        ranked = rows[shortlist[np.argsort(-merit, kind="stable")]]
        commonest = own[rows].max() / own[rows].sum()
        if commonest > 0.5:
            ranked = rows[[np.argmax(own[rows])]]
        name = self._keywords.names([ranked[: max(len(ranked) // 2, 10)]], taken)[0]
        return Portrait(name, self._varied(ranked[:40]), commonest)

    def _varied(self, ranked: Indices) -> list[str]:
        """The first few, passing over those that say the same as an earlier one."""
        vectors = self._vectors[ranked]
        alike = vectors @ vectors.T > 0.85
        chosen: list[int] = []
        for at in range(len(ranked)):
            if not any(alike[at, earlier] for earlier in chosen):
                chosen.append(at)
            if len(chosen) == EXAMPLES:
                break
        chosen += [at for at in range(len(ranked)) if at not in chosen]
        return [self._questions[row] for row in ranked[chosen[:EXAMPLES]]]


def _sample(traffic: Traffic, rng: np.random.Generator) -> Counter[str]:
    counts = independent_counts(traffic)
    if np.count_nonzero(counts) > MOST_CLUSTERED:
        counts = thin_counts(counts, MOST_CLUSTERED, rng) * min(traffic.size / MOST_CLUSTERED, 1)
    asked = Counter[str]()
    for row in np.flatnonzero(counts):
        asked[traffic.questions[row]] += counts[row]
    return asked
