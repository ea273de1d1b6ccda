"""Whether the answer's citations hold, from the verdicts on its claims.

These are the verdicts behind `faithfulness`, so beside it they cost no call.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

import doryang.text
from doryang.metrics.declaration import NO_CHUNK_NAMED, metric
from doryang.records.cases import Case, Chunk
from doryang.records.scores import Score, not_applicable, scored
from doryang.records.verdicts import ANSWER_SUPPORT, Claim, Grounding, Source

_WORD = re.compile(r"\w")
_UNCITED = "no claim has a citation"
_MOST_NAMED = 3
_LONGEST_QUOTE = 60


@dataclass
class _Passage:
    """A sentence with its citations, or the whole answer where they are a separate list."""

    start: int
    end: int
    citations: list["doryang.text.Citation"] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)


def _if_nothing_to_cite(case: Case) -> str | None:
    """Without chunks every citation is wrong, but an answer that cites nothing has no score."""
    if case.cited_ids or any(chunk.text.strip() for chunk in case.contexts or ()):
        return None
    found = doryang.text.read_citations(case.answer or "", chunk_ids(case))
    return None if found.inline or found.listed else _UNCITED


@metric(reads=("answer", "contexts"), aspects=ANSWER_SUPPORT, rules_out=_if_nothing_to_cite)
def citation_precision(case: Case, grounding: Grounding) -> Score:
    """Share of the citations whose chunk supports their sentence.

    A citation is a marker such as `[1]`, `[1, 3]`, `(Source 2)`, `[doc-7]` or `[fares.pdf#page=2]`.
    It names a chunk by its id, or else by its rank in `contexts`, from 1. A file's name may be the
    id, or a label that opens a line of the chunk. One that names no chunk is wrong. A marker
    covers the sentence that it stands in or follows; one that opens a line covers the next.
    Without markers, a closing list of sources covers the whole answer, or else `cited_ids` do.
    A refusal, or an answer without citations, is `not_applicable`.
    """
    case, grounding = _unjoined(case, grounding)
    prose, passages = _passages(case, grounding)
    total, faults = 0, []
    for passage in passages:
        named = [_supporting(claim, case) for claim in passage.claims]
        supporting = {chunk for chunks in named for chunk in chunks or ()}
        quote = _quoted(prose[passage.start : passage.end])
        for citation in {each.chunks or each.name: each for each in passage.citations}.values():
            if not citation.chunks:
                faults.append(f"[{citation.name}] names no chunk, in {quote}")
            elif not passage.claims:
                continue
            elif supporting.isdisjoint(citation.chunks):
                if None in named:
                    return NO_CHUNK_NAMED
                faults.append(f"[{citation.name}] does not support {quote}")
            total += 1
    return _share(total, faults) if total else not_applicable(_UNCITED)


@metric(reads=("answer", "contexts"), aspects=ANSWER_SUPPORT)
def citation_recall(case: Case, grounding: Grounding) -> Score:
    """Share of the answer's claims that cite a chunk which supports them.

    Citations are read as for `citation_precision`. An answer without any scores 0, and a refusal is
    `not_applicable`. Both metrics are `judge_failed` where the judge supports a cited claim without
    saying by which chunk.
    """
    case, grounding = _unjoined(case, grounding)
    prose, passages = _passages(case, grounding)
    total, faults = 0, []
    for passage in passages:
        cited = {chunk for citation in passage.citations for chunk in citation.chunks}
        fault = "no cited chunk supports" if passage.citations else "no citation for"
        total += len(passage.claims)
        for claim in passage.claims:
            supporting = _supporting(claim, case)
            if cited and supporting is None:
                return NO_CHUNK_NAMED
            if cited.isdisjoint(supporting or ()):
                faults.append(f"{fault} {_quoted(claim.text or prose[claim.start : claim.end])}")
    return _share(total, faults) if total else not_applicable("there is no claim to check")


def chunk_ids(case: Case) -> Sequence[str | None]:
    """Each chunk's id: its own, or else the retrieved id at its rank."""
    chunks, retrieved = case.contexts or (), case.retrieved_ids or ()
    if len(retrieved) == len(chunks):
        return [chunk.id or each for chunk, each in zip(chunks, retrieved, strict=True)]
    return [chunk.id for chunk in chunks]


def chunk_texts(case: Case) -> list[str]:
    return [chunk.text for chunk in case.contexts or ()]


def _unjoined(case: Case, grounding: Grounding) -> tuple[Case, Grounding]:
    """Where `contexts` is one text of several labelled files, each file counts as a chunk."""
    texts = chunk_texts(case)
    if (
        len(texts) != 1
        or any(chunk_ids(case))
        or len(spans := doryang.text.file_sections(texts[0])) == 1
    ):
        return case, grounding

    def traced(claim: Claim) -> Claim:
        sources = (
            Source(index, 0, end - start)
            for source in claim.sources or [Source(0, 0, len(texts[0]))]
            for index, (start, end) in enumerate(spans)
            if source.start < end and start < source.end
        )
        return replace(claim, sources=tuple(sources))

    chunks = tuple(Chunk(texts[0][start:end]) for start, end in spans)
    return replace(case, contexts=chunks), Grounding(tuple(map(traced, grounding.claims)))


def _passages(case: Case, grounding: Grounding) -> tuple[str, list[_Passage]]:
    """The answer without its markers, and its passages."""
    ids = chunk_ids(case)
    found = doryang.text.read_citations(case.answer or "", ids, chunk_texts(case))
    prose = found.prose
    # A judge may have taken a marker or the list of sources for a claim.
    claims = [claim for claim in grounding.claims if _WORD.search(prose, claim.start, claim.end)]
    if not (found.inline and claims):
        names = doryang.text.ChunkNames(ids)
        given = dict.fromkeys(case.cited_ids or () if any(ids) else ())
        cited = found.listed or [
            doryang.text.Citation(0, 0, name, names.with_id(name)) for name in given
        ]
        return prose, [_Passage(0, len(prose), cited, claims)]
    passages = _sentences(prose, claims)
    starts = [passage.start for passage in passages]
    breaks = [at.start() for at in re.finditer("\n", prose)]
    for citation in found.inline:
        at = max(bisect_right(starts, citation.start) - 1, 0)
        line = bisect_left(breaks, citation.start)
        opens_line = line > bisect_left(breaks, passages[at].end)
        if opens_line and at + 1 < len(starts) and bisect_left(breaks, starts[at + 1]) == line:
            at += 1
        passages[at].citations.append(citation)
    return prose, passages


def _sentences(prose: str, claims: Sequence[Claim]) -> list[_Passage]:
    """The sentences with their claims. Those that one claim runs across count as one."""
    pieces = [_Passage(*span) for span in doryang.text.split_sentences(prose)]
    for claim in claims:
        said = prose[claim.start : claim.end]
        start = claim.start + next(_WORD.finditer(said)).start()
        end = claim.end - next(_WORD.finditer(said[::-1])).start()
        pieces.append(_Passage(start, end, claims=[claim]))
    merged: list[_Passage] = []
    for piece in sorted(pieces, key=lambda piece: piece.start):
        if merged and piece.start < merged[-1].end:
            merged[-1].end = max(merged[-1].end, piece.end)
            merged[-1].claims += piece.claims
        else:
            merged.append(piece)
    return merged


def _supporting(claim: Claim, case: Case) -> set[int] | None:
    """The chunks that support the claim; `None` where the judge did not say which."""
    if claim.label != "supported":
        return set()
    if len(case.contexts or ()) == 1:
        return {0}
    return {source.chunk for source in claim.sources} or None


def _share(total: int, faults: list[str]) -> Score:
    more = [f"and {len(faults) - _MOST_NAMED} more"] if len(faults) > _MOST_NAMED else []
    return scored((total - len(faults)) / total, "; ".join(faults[:_MOST_NAMED] + more) or None)


def _quoted(sentence: str) -> str:
    words = " ".join(sentence.split()).rstrip(" .。")
    return f"“{words[:_LONGEST_QUOTE]}{'…' if words[_LONGEST_QUOTE:] else ''}”"
