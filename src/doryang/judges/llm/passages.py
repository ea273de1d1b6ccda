"""Chunks, and the halves into which text too long for the judge is split."""

from collections.abc import Sequence
from itertools import accumulate

from msgspec import Struct

from doryang.judges.llm.messages import has_text
from doryang.records.cases import Chunk
from doryang.records.verdicts import Source
from doryang.text import Span, split_sentences

_SHORTEST_TO_HALVE = 600
_REACH = 400


class Passage(Struct, frozen=True, gc=False):
    """A chunk, or a stretch of one."""

    source: Source
    text: str


def passages_of(chunks: Sequence[Chunk]) -> list[Passage]:
    return [
        Passage(Source(index, 0, len(chunk.text)), chunk.text)
        for index, chunk in enumerate(chunks)
        if has_text(chunk.text)
    ]


def halve_text(text: str) -> list[Span]:
    """Two spans that cover the text, or none if it is short.

    They share the sentences around the middle, so that a fact which stands there stays whole.
    """
    if len(text) < _SHORTEST_TO_HALVE:
        return []
    middle, reach = len(text) // 2, min(_REACH, len(text) // 8)
    left, right = middle - reach, middle + reach
    starts = [left + start for start, _ in split_sentences(text[left:right])[1:]]
    end = max((start for start in starts if start > middle), default=right)
    start = min((start for start in starts if start < middle), default=left)
    return [(0, end), (start, len(text))]


def halve_passages(passages: Sequence[Passage]) -> list[Sequence[Passage]]:
    """Two lists of about equal length in characters, or none where that cannot be done."""
    if len(passages) > 1:
        ends = list(accumulate(len(passage.text) for passage in passages))
        cut = min(range(1, len(ends)), key=lambda count: abs(2 * ends[count - 1] - ends[-1]))
        return [passages[:cut], passages[cut:]]
    return [[_stretch(passage, *span)] for passage in passages for span in halve_text(passage.text)]


def _stretch(passage: Passage, start: int, end: int) -> Passage:
    whole = passage.source
    source = Source(whole.chunk, whole.start + start, whole.start + end)
    return Passage(source, passage.text[start:end])
