"""Which of a trace's retrieved chunks the answer was written from."""

from collections.abc import Sequence
from enum import IntEnum

from msgspec import Struct

from doryang.records.cases import Chunk

UNRECORDED = (Chunk(""),)
"""The chunks of a retrieval that does not say what it found."""


class Source(IntEnum):
    STEP = -1
    """A span that is no retriever carries documents."""
    DATABASE = 0
    """A vector store's own span."""
    REPLY = 1
    """The application's output names its sources."""
    RETRIEVER = 2
    RERANKER = 3


class Retrieval(Struct, frozen=True, array_like=True, gc=False):
    end: int
    source: Source
    span_id: str
    parent_id: str
    chunks: tuple[Chunk, ...]


def chunks_used(retrievals: Sequence[Retrieval]) -> tuple[Chunk, ...]:
    """The chunks of retrievals that are in order of time, each chunk once."""
    if len(retrievals) == 1:
        return retrievals[0].chunks
    recorded = [each for each in retrievals if each.chunks != UNRECORDED]
    if len(recorded) < len(retrievals):
        return chunks_used(recorded) or UNRECORDED
    # Some spans give ids alone, and another span has the texts.
    texts = {c.id: c.text for each in retrievals for c in each.chunks if c.id and c.text}
    settled: list[Chunk] = []
    fresh: list[Chunk] = []
    reranked = False
    for retrieval in _outermost(retrievals):
        if retrieval.source is Source.RERANKER:
            fresh, reranked = list(retrieval.chunks), True
            continue
        if reranked:
            settled += fresh
            fresh, reranked = [], False
        fresh += retrieval.chunks
    chunks = (c if c.text else Chunk(texts.get(c.id or "", ""), c.id) for c in settled + fresh)
    return tuple(dict.fromkeys(chunks))


def _outermost(retrievals: Sequence[Retrieval]) -> list[Retrieval]:
    """A retriever that wraps others, to fuse or filter their results, speaks for them."""
    telling = [each for each in retrievals if each.chunks]
    if not telling:
        return []
    best = min(max(each.source for each in telling), Source.RETRIEVER)
    # An empty retriever still counts as a wrapper: it has filtered everything out.
    chosen = [each for each in retrievals if each.source >= best]
    wrappers = {each.span_id for each in chosen if each.source is Source.RETRIEVER}
    return [each for each in chosen if each.parent_id not in wrappers]
