"""A corpus that can be searched, and that shows models only redacted text."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain

import numpy as np
from scipy import sparse

from doryang.providers import Embedder
from doryang.records.cases import Chunk
from doryang.records.errors import InputError
from doryang.stats import Dense
from doryang.text import CHARACTER, NAME, NUMBER, WORD, Redactor, terms_of

MOST_CHUNKS = 200_000
LONGEST_CHUNK = 20_000
_NEAREST = 8
_LEAST_BYTES = 60
"""A shorter chunk is a heading or a stub. It is searched, but no question starts from it."""
_RELATED = (0.08, 0.8)
"""Cosines. Below, two chunks share a word by chance; above, one repeats the other."""
_GOLDEN_RATIO = (5**0.5 - 1) / 2


class Corpus:
    """Chunks go by their position."""

    def __init__(self, chunks: Iterable[Chunk], redactor: Redactor) -> None:
        self.chunks = _within_limits(chunks)
        self.redactor = redactor
        self.shown = cache(self._redacted)
        self._meanings: tuple[Embedder, Dense] | None = None
        self._features = cache(_features)
        self._column: dict[str, int] = {}
        columns, counts, starts = array("i"), array("f"), [0]
        for chunk in self.chunks:
            found = self._count(chunk.text)
            columns.extend(self._column.setdefault(name, len(self._column)) for name in found)
            counts.extend(found.values())
            starts.append(len(columns))
        shape = len(self.chunks), len(self._column)
        matrix = sparse.csr_array((np.array(counts), np.array(columns), starts), shape=shape)
        self._rarity = np.log((shape[0] + 1) / np.bincount(matrix.indices, minlength=shape[1]))
        matrix.data = (1 + np.log(matrix.data)) * self._rarity[matrix.indices]
        matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
        self._by_word = matrix.tocsc()

    async def embed(self, embedder: Embedder) -> None:
        """From now on, search by meaning as well as by words."""
        texts = list(map(self.shown, range(len(self.chunks))))
        self._meanings = embedder, await embedder.embed(texts)

    def spread(self, offset: float) -> list[int]:
        """An order of which every beginning covers the corpus evenly; `offset` gives another."""
        texts = (chunk.text for chunk in self.chunks)
        usable = [at for at, text in enumerate(texts) if len(text.encode()) >= _LEAST_BYTES]
        places = (np.arange(len(usable)) * _GOLDEN_RATIO - offset) % 1
        return [usable[at] for at in np.argsort(places).tolist()]

    def partner(self, at: int) -> int | None:
        """The chunk most related to this one that does not repeat it."""
        likeness = self._likeness(self.chunks[at].text)
        likeness[likeness > _RELATED[1]] = 0
        best = int(likeness.argmax())
        return best if best != at and likeness[best] >= _RELATED[0] else None

    async def nearest(self, text: str) -> list[int]:
        rankings = [self._likeness(text)]
        if self._meanings:
            embedder, vectors = self._meanings
            rankings.append(vectors @ (await embedder.embed([text]))[0])
        best = (np.argsort(-scores, kind="stable")[:_NEAREST].tolist() for scores in rankings)
        return list(dict.fromkeys(chain.from_iterable(best)))

    def texts(self, places: Sequence[int]) -> list[str]:
        return list(map(self.shown, places))

    def _redacted(self, at: int) -> str:
        return self.redactor.redact(self.chunks[at].text)

    def _count(self, text: str) -> Counter[str]:
        return Counter(chain.from_iterable(map(self._features, text.lower().split())))

    def _likeness(self, text: str) -> np.ndarray:
        """TF-IDF cosines with every chunk."""
        found = {self._column[n]: c for n, c in self._count(text).items() if n in self._column}
        if not found:
            return np.zeros(len(self.chunks))
        weights = (1 + np.log(list(found.values()))) * self._rarity[list(found)]
        return np.asarray(self._by_word[:, list(found)] @ (weights / np.linalg.norm(weights)))


def _features(word: str) -> list[str]:
    features: list[str] = []
    for term in terms_of(word):
        if term.kind == CHARACTER:
            features += term.forms
        elif term.kind in (WORD, NAME, NUMBER):
            features.append(term.key)
    return features


def _within_limits(chunks: Iterable[Chunk]) -> list[Chunk]:
    kept = []
    for chunk in chunks:
        if len(chunk.text) > LONGEST_CHUNK:
            raise InputError(
                f"Chunk '{chunk.id}' has over {LONGEST_CHUNK:,} characters. Give the chunks that "
                "the application retrieves, or a folder of documents to be cut."
            )
        if chunk.text.strip():
            kept.append(chunk)
        if len(kept) > MOST_CHUNKS:
            raise InputError(f"The corpus has over {MOST_CHUNKS:,} chunks. Give a part of it.")
    if all(len(chunk.text.encode()) < _LEAST_BYTES for chunk in kept):
        raise InputError("No chunk has enough text to ask about. Check the corpus's text column.")
    return kept
