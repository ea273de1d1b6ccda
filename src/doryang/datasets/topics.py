"""Topics of queries: found by spherical k-means, or learnt from labelled examples.

Queries are compared by meaning if there is an embedder, and otherwise by their words, which needs
no download. A topic is named after the words that set it apart.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, combinations
from math import log
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from doryang.datasets.traffic import Traffic
from doryang.providers import CallFailed, Embedder
from doryang.records.errors import InputError, JudgeError
from doryang.stats import (
    Dense,
    Floats,
    Indices,
    Vectors,
    cluster,
    factorize,
    sums_by_label,
    unit_rows,
)
from doryang.text import CHARACTER, NAME, PAUSE, PLACEHOLDER, WORD, terms_of

NO_TOPIC = -1
NO_TOPIC_NAME = "(no topic)"
"""The name of `NO_TOPIC`."""
MOST_TOPICS = 500
MOST_ASSIGNED = 20_000
"""How many of a log's queries get a topic, since an embedder may charge for each."""
_FITTED = 10_000
"""How many distinct queries the topics are fitted on."""
_BATCH = 10_000
_FEWEST_SHARED, _MOST_SHARED = 6, 40
_QUERIES_PER_SHARED = 8
_MOST_BOOST = 10
"""A case that weighed more than this many queries would get a topic to itself."""

_READ_CHARACTERS = 500
"""How much of a query decides its topic."""
_VOCABULARY = 30_000
_MINOR = 0.3
"""The weight of function words and numbers, beside 1 for a word with content."""

_KEYWORDS = 3
_PAIRED = 10
"""How many of a query's first words are taken in pairs."""
_NAMELESS = "other"


@dataclass(frozen=True)
class Topics:
    names: list[str]
    _space: "VectorSpace"
    _centres: Dense
    _least_cosine: float

    @property
    def all_names(self) -> list[str]:
        """`names` and then `NO_TOPIC_NAME`, so that `NO_TOPIC` is a valid index too."""
        return [*self.names, NO_TOPIC_NAME]

    async def assign(self, questions: Sequence[str]) -> Indices:
        """Each question's index in `names`, or `NO_TOPIC` if it fits none."""
        labels = np.full(len(questions), NO_TOPIC, dtype=np.intp)
        for start in range(0, len(questions), _BATCH):
            vectors = await self._space.vectors(questions[start : start + _BATCH])
            labels[start : start + _BATCH] = self.assign_vectors(vectors)
        return labels

    def assign_vectors(self, vectors: Vectors) -> Indices:
        cosines = vectors @ self._centres.T
        fits = cosines.max(axis=1) > self._least_cosine
        return np.where(fits, cosines.argmax(axis=1), NO_TOPIC)

    async def codes(self, questions: Sequence[str]) -> Indices:
        """Each question's index in `all_names`. None is negative, so they can be counted."""
        return await self.assign(questions) % len(self.all_names)

    def named(self, labels: Indices) -> list[str]:
        names = self.all_names
        return [names[label] for label in labels.tolist()]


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
    labels = cluster(vectors, weights, count or default_topic_count(len(questions)), rng)
    names = Keywords(questions).names(members_of(labels))
    return topics_from_clusters(names, space, vectors, weights, labels)


async def shared_topics(earlier: Traffic, later: Traffic, embedder: Embedder | None) -> Topics:
    """Topics of both sides together, so that what only one side asks gets a topic of its own.

    There are no more of them than the smaller side can fill.
    """
    smaller = min(earlier.size, later.size)
    count = int(np.clip(smaller / _QUERIES_PER_SHARED, _FEWEST_SHARED, _MOST_SHARED))
    before, after = (
        damped(side.counts + side.counts.mean() / 100 + 1e-12) for side in (earlier, later)
    )
    # The earlier side may be a few cases. Its weight is raised towards that of the later side.
    total = min(after.sum(), _MOST_BOOST * after.mean() * len(before))
    counts = np.concatenate([before * total / before.sum(), after]) ** 2
    return await find_topics([*earlier.questions, *later.questions], counts, embedder, count=count)


async def topics_from_examples(
    questions: Sequence[str], labels: Sequence[str], embedder: Embedder | None
) -> Topics:
    """A topic for each label, in the order in which they first appear."""
    if not questions:
        raise InputError("There are no examples to learn topics from.")
    names, codes = factorize(labels)
    space, vectors = await fit_space(questions, embedder)
    return topics_from_clusters(names, space, vectors, np.ones(len(codes)), codes)


def topics_from_clusters(
    names: list[str], space: "VectorSpace", vectors: Vectors, weights: Floats, labels: Indices
) -> Topics:
    """A topic at the centre of each cluster. A query that is far from all of them fits none."""
    sums = sums_by_label(vectors, weights, labels, len(names))
    # How close a member is to the rest of its topic tells what to expect of an unseen query.
    along = (vectors @ sums.T)[np.arange(len(labels)), labels]
    own = weights * (vectors * vectors).sum(axis=1)
    rest = np.square(sums).sum(axis=1)[labels] - 2 * weights * along + weights * own
    cosines = np.where(rest > 1e-4, (along - own) / np.sqrt(np.maximum(rest, 1e-4)), 0)
    least = min(np.quantile(cosines, 0.02), 0.5 * np.median(cosines))
    return Topics(names, space, unit_rows(sums), max(float(least), 0.05))


def damped(counts: Floats) -> Floats:
    """Weights for fitting, so that one much repeated query does not decide a topic."""
    return np.sqrt(counts)


def default_topic_count(distinct: int, most: int = 20) -> int:
    """Few enough topics for a person to read, and for a set of cases to cover."""
    return int(np.clip(round(np.sqrt(distinct / 2)), 2, most))


def members_of(labels: Indices) -> list[Indices]:
    """For each label from 0, the rows that have it."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.cumsum(np.bincount(labels))[:-1])


# Queries as vectors


class VectorSpace(Protocol):
    async def vectors(self, questions: Sequence[str]) -> Vectors:
        """A row for each question, of length 1, or less if it has words that are unknown."""
        ...


async def fit_space(
    questions: Sequence[str], embedder: Embedder | None
) -> tuple[VectorSpace, Vectors]:
    """A space that suits these questions, and their vectors in it."""
    if embedder is None:
        words = _WordSpace(questions)
        return words, await words.vectors(questions)
    embedded = await _embed(embedder, questions)
    space = _EmbeddingSpace(embedder, embedded)
    return space, space.centred(embedded)


class _EmbeddingSpace:
    def __init__(self, embedder: Embedder, embedded: Dense) -> None:
        self._embedder = embedder
        # Some models put all texts in a narrow cone. A part of the mean stays, so that a text
        # that equals it keeps a direction.
        self._common = 0.9 * embedded.mean(axis=0)

    def centred(self, embedded: Dense) -> Dense:
        return unit_rows(embedded - self._common)

    async def vectors(self, questions: Sequence[str]) -> Vectors:
        return self.centred(await _embed(self._embedder, questions))


async def _embed(embedder: Embedder, questions: Sequence[str]) -> Dense:
    try:
        return await embedder.embed(list(map(_topic_text, questions)))
    except CallFailed as failure:
        raise JudgeError(f"The queries could not be sorted into topics. {failure}") from failure


class _WordSpace:
    """TF-IDF over stems, and over pairs of characters in scripts that do not space their words."""

    def __init__(self, questions: Sequence[str]) -> None:
        features = cache(_features)
        uses = Counter(
            chain.from_iterable(
                {name: None for word in _words(question) for name, _ in features(word)}.keys()
                for question in questions
            )
        ).most_common(_VOCABULARY)
        self._column = {name: column for column, (name, _) in enumerate(uses)}
        found_in = np.array([count for _, count in uses] + [0])
        self._idf = np.log1p(len(questions) / (found_in + 1 + len(questions) / 500))

    async def vectors(self, questions: Sequence[str]) -> Vectors:
        # Each distinct word is read once: queries × words, times words × features.
        split = list(map(_words, questions))
        index: dict[str, int] = {}
        used = [index.setdefault(word, len(index)) for word in chain.from_iterable(split)]
        words = _sparse_rows(np.ones(len(used)), used, list(map(len, split)), len(index))
        described = list(map(_features, index))
        known = len(self._column)
        unknown: dict[str, int] = {}
        columns = [
            self._column[name]
            if name in self._column
            else unknown.setdefault(name, known + len(unknown))
            for name, _ in chain.from_iterable(described)
        ]
        weights = [weight for _, weight in chain.from_iterable(described)]
        matrix = words @ _sparse_rows(
            weights, columns, list(map(len, described)), known + len(unknown)
        )
        matrix.data = np.minimum(matrix.data, 1) * self._idf[np.minimum(matrix.indices, known)]
        lengths = np.sqrt(matrix.power(2).sum(axis=1))
        matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
        return matrix[:, :known].astype(np.float32)


def _features(word: str) -> list[tuple[str, float]]:
    features = []
    for term in terms_of(word):
        if term.kind == CHARACTER:
            features += [(form, 0.5) for form in term.forms]
            features.append((term.key, _MINOR))
        elif term.kind in (WORD, NAME):
            features += [(term.key, 1.0), (f"{term.loose}*", 0.5)]
        elif term.kind != PAUSE:
            features.append((term.key, _MINOR))
    return features


def _sparse_rows(
    values: Sequence[float] | np.ndarray, columns: list[int], lengths: list[int], width: int
) -> sparse.csr_array:
    starts = np.cumsum([0, *lengths])
    return sparse.csr_array(
        (np.asarray(values, dtype=float), np.array(columns, dtype=np.intp), starts),
        shape=(len(lengths), width),
    )


def _words(question: str) -> list[str]:
    return _topic_text(question).lower().split()


def _topic_text(question: str) -> str:
    """The start of a query, without placeholders, whose letters say nothing about the topic."""
    start = question[:_READ_CHARACTERS]
    return PLACEHOLDER.sub(" ", start) if "<" in start else start


# Names of topics


class Keywords:
    """The words of some queries, to name groups of them. A query is referred to by its row."""

    def __init__(self, questions: Sequence[str]) -> None:
        spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        read = cache(_keywords_in)
        self._keys = []
        for question in questions:
            found = dict(pair for word in _words(question) for pair in read(word))
            self._keys.append(list(found))
            for key, spelling in found.items():
                spellings[key][spelling] += 1
        self._uses = {key: counts.total() for key, counts in spellings.items()}
        self._spelling = {key: counts.most_common(1)[0][0] for key, counts in spellings.items()}

    def rows_sharing_words(self, least: int) -> list[list[int]]:
        """For each word, and each pair of words, that `least` queries have: those rows."""
        rows: defaultdict[object, list[int]] = defaultdict(list)
        for row, keys in enumerate(self._keys):
            common = [key for key in keys if self._uses[key] >= least]
            for shared in (*common, *combinations(sorted(common[:_PAIRED]), 2)):
                rows[shared].append(row)
        return [group for group in rows.values() if len(group) >= least]

    def names(self, groups: Iterable[Iterable[int]], taken: Iterable[str] = ()) -> list[str]:
        """A distinct name for each group of rows, such as "card, stolen, lost"."""
        used, names = set(taken), []
        for rows in groups:
            words = self._ranked(list(rows)) or [_NAMELESS]
            name, number = ", ".join(words[:_KEYWORDS]), 1
            stem = name
            if name in used:
                name = ", ".join(words)
            while name in used:
                number += 1
                name = f"{stem} ({number})"
            used.add(name)
            names.append(name)
        return names

    def _ranked(self, rows: list[int]) -> list[str]:
        inside = Counter(key for row in rows for key in self._keys[row])

        def score(key: str) -> float:
            lift = inside[key] / len(rows) / (self._uses[key] / len(self._keys))
            return inside[key] * log(0.3 + lift)

        ranked = sorted(inside, key=score, reverse=True)
        words: list[str] = []
        for key in ranked:
            if len(words) > _KEYWORDS or score(key) < 0.08 * score(ranked[0]):
                break
            word = self._spelling[key]
            if not any(word.startswith(other) or other.startswith(word) for other in words):
                words.append(word)
        return words


def _keywords_in(word: str) -> list[tuple[str, str]]:
    """Each keyword in the word: its stem, and its spelling here."""
    found = []
    for term in terms_of(word):
        if term.kind in (WORD, NAME) and len(term.text) > 1:
            # "unable" is read as "not able", and must not be named "able".
            whole = word.strip(".,;:!?\"'()")
            found.append((term.key, whole if whole.isalpha() and whole.isascii() else term.text))
        elif term.kind == CHARACTER:
            spelling = term.word or term.forms[-1]
            if len(spelling) <= 12:
                found.append((spelling, spelling))
    return found
