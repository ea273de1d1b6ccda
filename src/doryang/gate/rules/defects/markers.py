"""Edits to the citation markers in an answer."""

from collections.abc import Callable, Collection, Sequence
from itertools import groupby

from doryang.metrics import chunk_ids, chunk_texts
from doryang.records.cases import Case, Chunk
from doryang.text import ChunkNames, Citation, read_citations


def misdirected(case: Case, gold: Collection[int]) -> str | None:
    """The answer with each marker naming another chunk: if possible, one that is not evidence."""
    ids = chunk_ids(case)
    citations = _naming_chunks(case)
    cited = {chunk for citation in citations for chunk in citation.chunks}
    unlikeliest = sorted(range(len(ids)), key=lambda at: (at in cited, at in gold, -at))
    names = ChunkNames(ids, chunk_texts(case))

    def another(citation: Citation) -> str:
        wrong = next((at for at in unlikeliest if at not in citation.chunks), None)
        if not names.with_id(citation.name):
            return str(len(ids) + 1 if wrong is None else wrong + 1)
        unknown = f"source-{len(ids) + 1}{'' if any(ids) else '.pdf'}"
        return (wrong is not None and ids[wrong]) or unknown

    return _renamed(case.answer, citations, another)


def renumbered(case: Case, before: Sequence[Chunk], after: Sequence[Chunk]) -> str | None:
    """The answer with its numbered markers following their chunks to their new ranks."""
    names = ChunkNames(chunk_ids(case), chunk_texts(case))
    by_rank = [each for each in _naming_chunks(case) if not names.with_id(each.name)]
    ranks = {chunk: str(rank) for rank, chunk in enumerate(after, 1)}
    return _renamed(case.answer, by_rank, lambda c: ranks.get(before[c.chunks[0]], c.name))


def _naming_chunks(case: Case) -> list[Citation]:
    """Where a closing list gives ids, numbers only name its entries."""
    ids, texts = chunk_ids(case), chunk_texts(case)
    found, names = read_citations(case.answer or "", ids, texts), ChunkNames(ids, texts)
    citations = [each for each in (*found.inline, *found.listed) if each.chunks]
    if any(names.with_id(each.name) for each in found.listed):
        return [each for each in citations if names.with_id(each.name)]
    return citations


def _renamed(
    answer: str | None, citations: Sequence[Citation], rename: Callable[[Citation], str]
) -> str | None:
    if answer is None:
        return None
    pieces, done = [], 0
    for (start, end), of_range in groupby(citations, lambda each: (each.start, each.end)):
        pieces += [answer[done:start], ", ".join(dict.fromkeys(map(rename, of_range)))]
        done = end
    return "".join(pieces) + answer[done:]
