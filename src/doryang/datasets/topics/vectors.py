"""Queries as vectors: by their meaning where there is an embedder, else by their words."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Protocol

import numpy as np
from scipy import sparse

from doryang.providers import CallFailed, Embedder
from doryang.records.errors import JudgeError
from doryang.stats import Dense, Vectors, unit_rows
from doryang.text import CHARACTER, NAME, PAUSE, PLACEHOLDER, WORD, terms_of

_READ_CHARACTERS = 500
"""How much of a query decides its topic."""
_VOCABULARY = 30_000
_MINOR = 0.3
"""The weight of function words and numbers, beside 1 for a word with content."""


class Space(Protocol):
    async def vectors(self, questions: Sequence[str]) -> Vectors:
        """A row for each question, no longer than 1; shorter by what the space does not know."""
        ...


async def fit_space(questions: Sequence[str], embedder: Embedder | None) -> tuple[Space, Vectors]:
    """A space that suits these questions, and their vectors in it."""
    if embedder is None:
        words = _WordSpace(questions)
        return words, await words.vectors(questions)
    embedded = await _embed(embedder, questions)
    meanings = _MeaningSpace(embedder, embedded)
    return meanings, meanings.centred(embedded)


def words_of(question: str) -> list[str]:
    return _telling_part(question).lower().split()


def _telling_part(question: str) -> str:
    """A placeholder's letters say nothing about the topic, and differ from key to key."""
    start = question[:_READ_CHARACTERS]
    return PLACEHOLDER.sub(" ", start) if "<" in start else start


class _MeaningSpace:
    def __init__(self, embedder: Embedder, embedded: Dense) -> None:
        self._embedder = embedder
        # Some models put all texts in a narrow cone. A part of the mean stays, so that a text
        # that equals it keeps a direction.
        self._common = 0.9 * embedded.mean(axis=0)

    def centred(self, embedded: Dense) -> Dense:
        return unit_rows(embedded - self._common)

    async def vectors(self, questions: Sequence[str]) -> Vectors:
        return self.centred(await _embed(self._embedder, questions))


class _WordSpace:
    """TF-IDF over stems, and over pairs of characters in scripts that do not space their words."""

    def __init__(self, questions: Sequence[str]) -> None:
        features = cache(_features)
        uses = Counter(
            chain.from_iterable(
                {name: None for word in words_of(question) for name, _ in features(word)}.keys()
                for question in questions
            )
        ).most_common(_VOCABULARY)
        self._column = {name: column for column, (name, _) in enumerate(uses)}
        found_in = np.array([count for _, count in uses] + [0])
        self._rarity = np.log1p(len(questions) / (found_in + 1 + len(questions) / 500))

    async def vectors(self, questions: Sequence[str]) -> Vectors:
        # Each distinct word is read once: queries × words, times words × features.
        split = list(map(words_of, questions))
        index: dict[str, int] = {}
        used = [index.setdefault(word, len(index)) for word in chain.from_iterable(split)]
        words = _ragged(np.ones(len(used)), used, list(map(len, split)), len(index))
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
        matrix = words @ _ragged(weights, columns, list(map(len, described)), known + len(unknown))
        matrix.data = np.minimum(matrix.data, 1) * self._rarity[np.minimum(matrix.indices, known)]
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


def _ragged(
    values: Sequence[float] | np.ndarray, columns: list[int], lengths: list[int], width: int
) -> sparse.csr_array:
    starts = np.cumsum([0, *lengths])
    return sparse.csr_array(
        (np.asarray(values, dtype=float), np.array(columns, dtype=np.intp), starts),
        shape=(len(lengths), width),
    )


async def _embed(embedder: Embedder, questions: Sequence[str]) -> Dense:
    try:
        return await embedder.embed(list(map(_telling_part, questions)))
    except CallFailed as failure:
        raise JudgeError(f"The queries could not be sorted into topics. {failure}") from failure
