"""The chunks that an application retrieves from: reading them, and searching them.

A corpus is a table with `id` (BEIR's `_id`), `text` and optionally `title`, or a folder of .txt and
.md files. Those are cut at headings, paragraphs and sentences into about 1,200 characters each.
"""

import os
import re
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import TypeGuard

import numpy as np
from scipy import sparse

from doryang.files import Fields, Rows, TableReader, as_name, open_text
from doryang.providers import Embedder
from doryang.records.cases import Chunk
from doryang.records.errors import InputError
from doryang.records.hashes import short_hash
from doryang.stats import Dense, Floats
from doryang.text import CHARACTER, NAME, NUMBER, WORD, Redactor, split_sentences, terms_of

_CHUNK_CHARACTERS = 1200
_SUFFIXES = (".txt", ".md")
_PARAGRAPH_BREAK = re.compile(r"\n[ \t]*\n")
_HEADING = re.compile(r"#{1,6} ")
_FIELDS = Fields(
    {
        "id": ("chunk_id",),
        "text": ("content", "contents", "page_content"),
        "title": (),
    },
    last_resorts={"doc_id": "id"},
)

MOST_CHUNKS = 200_000
LONGEST_CHUNK = 20_000
"""In characters. Both limits apply to generating, which holds the corpus in memory."""
_NEAREST = 8
_LEAST_BYTES = 60
"""A shorter chunk is a heading or a stub. It is searched, but no question starts from it."""
_RELATED = (0.08, 0.8)
"""Cosines. Below, two chunks share a word by chance; above, one repeats the other."""
_GOLDEN_RATIO = (5**0.5 - 1) / 2


def read_corpus(rows: Rows) -> Iterator[Chunk]:
    """The rows of a table, or the documents of a folder cut into chunks."""
    return _folder_chunks(Path(rows)) if is_folder(rows) else _table_chunks(rows)


def is_folder(rows: Rows) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(rows, str | os.PathLike) and Path(rows).is_dir()


def chunk_hash(text: str) -> str:
    """A hash that ignores how the text is wrapped or indented."""
    return short_hash(" ".join(text.split()).encode())


def _table_chunks(rows: Rows) -> Iterator[Chunk]:
    """A `title` becomes the first line of the text."""
    table = TableReader(rows, _FIELDS)
    first_rows: dict[str, int] = {}
    for row in table:
        if (id := row.id("id")) is None or "text" not in row:
            raise row.error(
                f"a chunk needs an id (or _id) and a text. The columns are {table.headers}."
            )
        if first_rows.setdefault(id, row.position) != row.position:
            raise row.error(f"row {first_rows[id]} has this id too. Give each chunk its own.", "id")
        yield Chunk("\n".join(filter(None, (row.text("title"), row.text("text")))), id)
    if not first_rows:
        raise InputError(f"{table.label}: there are no chunks. Each chunk is one row.")


def _folder_chunks(folder: Path) -> Iterator[Chunk]:
    """An id is the file's path and the text's hash, so edits to other sections leave it alone."""
    ids = set()
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        hidden = any(part.startswith(".") for part in name.parts)
        if hidden or path.suffix.lower() not in _SUFFIXES or not path.is_file():
            continue
        with open_text(path) as file:
            document = "\n".join(file.read().splitlines())
        for text in _cut_document(document):
            id = f"{as_name(name.as_posix())}#{chunk_hash(text)}"
            if id not in ids:
                ids.add(id)
                yield Chunk(text, id)
    if not ids:
        raise InputError(f"{folder}: no .txt or .md file in it has text. Name a folder with some.")


def _cut_document(document: str) -> Iterator[str]:
    """Whole paragraphs where they fit. A heading starts a chunk and stays with its text."""
    chunk, has_body = "", False
    for paragraph in filter(None, map(str.strip, _PARAGRAPH_BREAK.split(document))):
        is_heading = bool(_HEADING.match(paragraph))
        for piece in _pieces(paragraph):
            too_long = len(chunk) + len(piece) > _CHUNK_CHARACTERS
            if (has_body and (is_heading or too_long)) or len(chunk) > _CHUNK_CHARACTERS:
                yield chunk
                chunk = ""
            chunk = f"{chunk}\n\n{piece}" if chunk else piece
            has_body = not is_heading or "\n" in piece
    if chunk:
        yield chunk


def _pieces(paragraph: str) -> Iterator[str]:
    """A long paragraph is cut between sentences, and an endless sentence anywhere."""
    ends = []
    if len(paragraph) > _CHUNK_CHARACTERS:
        ends = [end for _, end in split_sentences(paragraph)]
    start = 0
    while len(paragraph) - start > _CHUNK_CHARACTERS:
        limit = start + _CHUNK_CHARACTERS
        before = bisect_right(ends, limit)
        end = ends[before - 1] if before and ends[before - 1] > start else limit
        yield paragraph[start:end].strip()
        start = end
    yield paragraph[start:].strip()


class CorpusIndex:
    """A corpus that can be searched. A chunk is referred to by its position."""

    def __init__(self, chunks: Iterable[Chunk], redactor: Redactor) -> None:
        self.chunks = _within_limits(chunks)
        self.redactor = redactor
        self._redacted = cache(lambda at: redactor.redact(self.chunks[at].text))
        self._embeddings: tuple[Embedder, Dense] | None = None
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
        self._idf = np.log((shape[0] + 1) / np.bincount(matrix.indices, minlength=shape[1]))
        matrix.data = (1 + np.log(matrix.data)) * self._idf[matrix.indices]
        matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
        self._by_word = matrix.tocsc()

    async def embed(self, embedder: Embedder) -> None:
        """From now on, search by meaning as well as by words."""
        texts = self.texts(range(len(self.chunks)))
        self._embeddings = embedder, await embedder.embed(texts)

    def spread_order(self, offset: float) -> list[int]:
        """The chunks to ask about, so ordered that any first few cover the corpus evenly."""
        texts = (chunk.text for chunk in self.chunks)
        usable = [at for at, text in enumerate(texts) if len(text.encode()) >= _LEAST_BYTES]
        places = (np.arange(len(usable)) * _GOLDEN_RATIO - offset) % 1
        return [usable[at] for at in np.argsort(places).tolist()]

    def most_related(self, at: int) -> int | None:
        """The chunk most related to this one that does not repeat it."""
        similarities = self._similarities(self.chunks[at].text)
        similarities[similarities > _RELATED[1]] = 0
        best = int(similarities.argmax())
        return best if best != at and similarities[best] >= _RELATED[0] else None

    async def nearest(self, text: str) -> list[int]:
        """The chunks closest to the text by words and, after `embed`, by meaning."""
        rankings = [self._similarities(text)]
        if self._embeddings:
            embedder, vectors = self._embeddings
            rankings.append(vectors @ (await embedder.embed([text]))[0])
        best = (np.argsort(-scores, kind="stable")[:_NEAREST].tolist() for scores in rankings)
        return list(dict.fromkeys(chain.from_iterable(best)))

    def texts(self, places: Sequence[int]) -> list[str]:
        """The chunks' redacted texts, which are all that a model may see."""
        return list(map(self._redacted, places))

    def _count(self, text: str) -> Counter[str]:
        return Counter(chain.from_iterable(map(self._features, text.lower().split())))

    def _similarities(self, text: str) -> Floats:
        """TF-IDF cosines with every chunk."""
        found = {self._column[n]: c for n, c in self._count(text).items() if n in self._column}
        if not found:
            return np.zeros(len(self.chunks))
        weights = (1 + np.log(list(found.values()))) * self._idf[list(found)]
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
