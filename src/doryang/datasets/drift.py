"""Measures whether a window of traffic still asks what the reference log does.

This file groups the queries and describes what changed; the test itself is in `stats/drift.py`.
Queries are grouped by topic and by each categorical column. If both sides have a `topic` column,
it is used. Otherwise both sides are clustered together, since topics of the reference alone would
have no place for a new one.

Limits:

- A reported share is that of the group that was found. The change behind it can be larger.
- Without an embedder, a new topic in the old topics' words can be missed, and a new wording of an
  old topic counts as growth.
- One query that is repeated more than 20 times counts in full, and is marked `repeated`.
- Clumps of paraphrases are not measured if a `topic` column is given.
- The error rate is for one check. Daily checks raise more false alarms.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from doryang.datasets.records import TOPIC, Drift, DriftSide, Mix, MixShare, TopicChange
from doryang.datasets.topics import (
    Keywords,
    VectorSpace,
    damped,
    default_topic_count,
    fit_space,
    members_of,
    topics_from_clusters,
)
from doryang.datasets.traffic import Traffic
from doryang.providers import Embedder
from doryang.records.errors import InputError, did_you_mean
from doryang.records.runs import Note
from doryang.runs import NO_SEGMENT
from doryang.stats import (
    Floats,
    GroupChange,
    Grouping,
    Indices,
    MixComparison,
    Vectors,
    clump_size,
    cluster,
    compare_mixes,
    factorize,
    membership,
    nearest,
    sums_by_label,
    thin_counts,
    unit_rows,
)

_MOST_CHANGES = 20
"""For each mix and direction."""
_MOST_UNDETECTED = 1 / 3
"""If a new topic with this share of traffic could be missed, the result is `too_few`."""
_NEW = 1 / 8
"""Clusters are never pure, so a new one still holds a few of the reference's queries."""
MOST_CLUSTERED = 10_000
"""Queries of each side. With so many, an effect's size matters and chance hardly does."""
_EXAMPLES = 5
_MIX_TOPICS = 40
_SCALES = (3, 8, 20, 100, 250)
"""Further numbers of clusters, since a new topic may be of any size."""

_SideIndex = Literal[0, 1]
"""The reference, or the window."""


@dataclass(frozen=True)
class _Description:
    name: str
    examples: list[str]
    commonest: float
    """The share of its commonest query."""


class _Dimension(Protocol):
    """One way to group both sides' queries: by their text, or by a column."""

    by: str
    names: list[str]
    """Of the parts of the mix."""
    grouping: Grouping

    def describe(self, cells: Indices, side: _SideIndex, taken: Sequence[str]) -> _Description:
        """One side's queries in these cells, under a name that is not taken."""
        ...


async def measure_drift(
    reference: Traffic,
    window: Traffic,
    embedder: Embedder | None,
    *,
    columns: Sequence[str] | None = None,
    seed: int = 0,
) -> Drift:
    """Compare the topics, and `columns`: by default, the categorical ones that both sides have."""
    sides = reference, window
    for side in sides:
        if not side.counts.sum() > 0:
            raise InputError(f"{side.source} has no queries to compare.")
    rng = np.random.default_rng(seed)
    chosen, notes = _choose_columns(sides, columns)
    for side in sides:
        if TOPIC not in chosen and not any(side.questions):
            raise InputError(
                f"{side.source} has no text of queries, so both sides need a categorical `topic` "
                "column. If it does have the text, say where: --column question=HEADER."
            )
    text = None if TOPIC in chosen else await _TextDimension.open(sides, embedder, rng)
    clump = text.clump if text else 1.0
    dimensions: list[_Dimension] = [text] if text else []
    dimensions += [_ColumnDimension(column, sides, clump) for column in chosen]
    comparisons = compare_mixes([dimension.grouping for dimension in dimensions], rng)
    tested = list(zip(dimensions, comparisons, strict=True))

    mixes = [_mix(dimension, comparison) for dimension, comparison in tested]
    leading = max(
        (mix for mix in mixes if mix.drifted), key=lambda m: m.excess_kl, default=mixes[0]
    )
    detectable = comparisons[0].detectable
    too_few = detectable > _MOST_UNDETECTED
    if clump >= 1.5:
        notes.append(
            Note(f"Queries come in clumps of repeats or paraphrases, so {clump:.1f} count as one.")
        )
    return Drift(
        drifted=leading.drifted,
        verdict="drifted" if leading.drifted else "too_few" if too_few else "steady",
        by=leading.by,
        kl=leading.kl,
        chance_kl=leading.chance_kl,
        detectable=detectable,
        growing=[change for by, found in tested for change in _changes(by, found.growing, 1)],
        shrinking=[change for by, found in tested for change in _changes(by, found.shrinking, 0)],
        mixes=mixes,
        reference=_side(reference, clump),
        window=_side(window, clump),
        embedder=embedder.name if embedder and text else None,
        notes=notes,
    )


def _choose_columns(
    sides: tuple[Traffic, Traffic], asked: Sequence[str] | None
) -> tuple[list[str], list[Note]]:
    """The columns to compare, and notes on those left out. `topic` is first if both have it."""
    for column in asked or ():
        for side in sides:
            if column not in side.columns and column != TOPIC:
                raise InputError(
                    f"{side.source} has no categorical column '{column}'."
                    f"{did_you_mean(column, side.columns)} "
                    f"It has: {', '.join(side.columns) or 'none'}."
                )
    always = [TOPIC] if any(side.strata_as_segments for side in sides) else [TOPIC, "segment"]
    chosen, notes = [], []
    for column in dict.fromkeys([*always, *(sides[0].columns if asked is None else asked)]):
        before, after = (set(side.columns.get(column, ())) - {None} for side in sides)
        named = column in (asked or ())
        if not (before and after) and (column == TOPIC or not named):
            continue
        if before.isdisjoint(after) and not named and column not in always:
            # Such as a month or a release: it differs by construction.
            notes.append(Note(f"'{column}' has no value in common, so only --by compares it."))
        else:
            chosen.append(column)
    return chosen, notes


def _mix(dimension: _Dimension, comparison: MixComparison) -> Mix:
    grouping = dimension.grouping
    reference, window = (
        np.bincount(grouping.parts, side) / side.sum()
        for side in (grouping.reference, grouping.window)
    )
    shares = map(MixShare, dimension.names, reference.tolist(), window.tolist())
    return Mix(
        by=dimension.by,
        clustered=isinstance(dimension, _TextDimension),
        drifted=comparison.drifted,
        broad=comparison.broad,
        kl=comparison.kl,
        chance_kl=comparison.chance_kl,
        excess_kl=comparison.excess_kl,
        p_value=comparison.p_value,
        shares=sorted(shares, key=lambda share: -share.reference - share.window),
    )


def _changes(
    dimension: _Dimension, found: Sequence[GroupChange], side: _SideIndex
) -> list[TopicChange]:
    changes: list[TopicChange] = []
    stray = _NEW if isinstance(dimension, _TextDimension) else 0
    for group in sorted(found, key=lambda g: -abs(g.window - g.reference))[:_MOST_CHANGES]:
        described = dimension.describe(group.cells, side, [change.topic for change in changes])
        changes.append(
            TopicChange(
                topic=described.name,
                by=dimension.by,
                reference=group.reference,
                window=group.window,
                new=group.reference <= stray * group.window,
                repeated=bool(described.commonest > 0.5),
                p_value=group.p_value,
                examples=described.examples,
            )
        )
    return changes


def _side(traffic: Traffic, clump: float) -> DriftSide:
    queries = float(traffic.size / clump)
    return DriftSide(source=traffic.source, queries=queries, first=traffic.first, last=traffic.last)


class _ColumnDimension:
    def __init__(self, column: str, sides: tuple[Traffic, Traffic], clump: float) -> None:
        self.by, self._sides = column, sides
        values, codes = factorize(value for side in sides for value in side.columns[column])
        self._places = np.split(codes, [len(sides[0].counts)])
        self.names = [value or NO_SEGMENT for value in values]
        reference, window = (
            np.bincount(places, _independent_counts(side), len(values)) / clump
            for places, side in zip(self._places, sides, strict=True)
        )
        self.grouping = Grouping(reference, window, np.arange(len(values)))

    def describe(self, cells: Indices, side: _SideIndex, taken: Sequence[str]) -> _Description:
        traffic, asked = self._sides[side], Counter[str]()
        for row in np.flatnonzero(self._places[side] == cells[0]):
            asked[traffic.questions[row]] += traffic.counts[row]
        common = asked.most_common(_EXAMPLES)
        examples = [question for question, _ in common if question]
        commonest = asked[examples[0]] / asked.total() if examples else 0.0
        return _Description(self.names[cells[0]], examples, commonest)


class _TextDimension:
    """Both sides are clustered together, without regard to side, which keeps the test valid."""

    by = TOPIC

    @classmethod
    async def open(
        cls, sides: tuple[Traffic, Traffic], embedder: Embedder | None, rng: np.random.Generator
    ) -> "_TextDimension":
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
        space: VectorSpace,
        vectors: Vectors,
        rng: np.random.Generator,
    ) -> None:
        self._questions, self._vectors, self._counts = questions, vectors, (reference, window)
        self._keywords = Keywords(questions)
        self._weights = weights = damped(reference + window)
        labels = cluster(vectors, weights, default_topic_count(len(questions), _MIX_TOPICS), rng)
        names = self._keywords.names(members_of(labels))
        topics = topics_from_clusters(names, space, vectors, weights, labels)
        used, parts = np.unique(topics.assign_vectors(vectors), return_inverse=True)
        self.names = topics.named(used)
        self.clump = clump_size(reference, window, vectors, rng)
        candidates = membership(self._candidates(labels, rng), len(questions))
        self.grouping = Grouping(reference / self.clump, window / self.clump, parts, candidates)

    def _candidates(self, labels: Indices, rng: np.random.Generator) -> list[Indices]:
        """Further groups in which to look for growth.

        They are clusters at several scales with their cores and surroundings, the queries that fit
        no cluster, those that share a word or two, and single common queries.
        """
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
        groups += map(np.array, self._keywords.rows_sharing_words(max(size // 800, 8)))
        pooled = self._counts[0] + self._counts[1]
        return [*groups, *np.flatnonzero(pooled >= max(pooled.sum() / 400, 5))[:, None]]

    def describe(self, cells: Indices, side: _SideIndex, taken: Sequence[str]) -> _Description:
        own, other = self._counts[side], self._counts[1 - side]
        rows = cells[own[cells] > 0]
        vectors = self._vectors[rows]
        centre = sums_by_label(vectors, own[rows], np.zeros(len(rows), dtype=np.intp), 1)
        typical = vectors @ unit_rows(centre)[0] + 0.01
        shortlist = np.argsort(-typical, kind="stable")[:300]
        # A query shows the change if the other side has little that is like it.
        around, _ = nearest(self._vectors, vectors[shortlist], 15)
        mine, theirs = (side[around].sum(axis=1) / side.sum() for side in (own, other))
        scores = typical[shortlist] * (mine / (mine + theirs)) ** 3
        ranked = rows[shortlist[np.argsort(-scores, kind="stable")]]
        commonest = own[rows].max() / own[rows].sum()
        if commonest > 0.5:
            ranked = rows[[np.argmax(own[rows])]]
        name = self._keywords.names([ranked[: max(len(ranked) // 2, 10)]], taken)[0]
        return _Description(name, self._varied(ranked[:40]), commonest)

    def _varied(self, ranked: Indices) -> list[str]:
        """The first few queries, skipping those that say the same as an earlier one."""
        vectors = self._vectors[ranked]
        alike = vectors @ vectors.T > 0.85
        chosen: list[int] = []
        for at in range(len(ranked)):
            if not any(alike[at, earlier] for earlier in chosen):
                chosen.append(at)
            if len(chosen) == _EXAMPLES:
                break
        chosen += [at for at in range(len(ranked)) if at not in chosen]
        return [self._questions[row] for row in ranked[chosen[:_EXAMPLES]]]


def _sample(traffic: Traffic, rng: np.random.Generator) -> Counter[str]:
    counts = _independent_counts(traffic)
    if np.count_nonzero(counts) > MOST_CLUSTERED:
        counts = thin_counts(counts, MOST_CLUSTERED, rng) * min(traffic.size / MOST_CLUSTERED, 1)
    asked = Counter[str]()
    for row in np.flatnonzero(counts):
        asked[traffic.questions[row]] += counts[row]
    return asked


def _independent_counts(traffic: Traffic) -> Floats:
    return traffic.counts * (traffic.size / float(traffic.counts.sum()))
