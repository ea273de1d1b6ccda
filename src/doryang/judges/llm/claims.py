"""The claims and passages of a call: how they are shown, read, split and merged.

When a call is split, a claim is supported if any part supports it, and otherwise contradicted if
any part contradicts it. A chunk is useful if any part finds it so. A claim that needs two chunks
together is not found if they land in different parts.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from doryang.judges.case_text import without_gaps
from doryang.judges.llm.asking import has_text, tokens_in
from doryang.judges.llm.replies import enum_schema
from doryang.records.cases import Chunk
from doryang.records.verdicts import ChunkVerdict, Claim, Source
from doryang.text import Sentence, Span, read_sentences, split_sentences

CLAIM_VERDICT = enum_schema(["supported", "contradicted", "not_found", "no_claim"])
VERDICT_TOKENS = 50
_UNSOURCED = " (The judge named no chunk that supports it.)"

_SHORTEST_TO_HALVE = 600
_MOST_OVERLAP = 400
"""Characters that each half may reach past the middle."""
_STRENGTH = {"not_found": 0, "contradicted": 1, "supported": 2}


class Passage(Struct, frozen=True, gc=False):
    """A chunk, or a part of one."""

    source: Source
    text: str


class Response(Struct, frozen=True):
    """How a bare short answer responds to its question."""

    verdict: str
    reasoning: str


class CallFindings(Struct, frozen=True):
    """What one call, or one part of it, found in the chunks."""

    claims: list[Claim]
    chunks: dict[int, ChunkVerdict]
    """By the chunk's index in the case."""
    response: Response | None = None


def sentences_of(text: str) -> list[Claim]:
    """Each sentence, as a claim that nothing supports yet. A row carries its headers."""
    claims = [
        Claim(found.start, found.end, "not_found", 0.0, text=_rewording(found, text))
        for found in read_sentences(text)
    ]
    # An answer such as "✓" has no sentence, yet may say something.
    return (claims or [Claim(0, len(text), "not_found", 0.0)]) if has_text(text) else []


def _rewording(sentence: Sentence, text: str) -> str | None:
    wording = sentence.standalone
    return None if wording == text[sentence.start : sentence.end] else without_gaps(wording)


def wording(text: str, statement: Claim) -> str:
    return statement.text or _sentence(text, statement)


def _sentence(text: str, statement: Claim) -> str:
    return without_gaps(text[statement.start : statement.end])


def verdict_tokens(statement: str) -> int:
    """About how many tokens its verdict takes: the claim and the reasoning both repeat it."""
    return VERDICT_TOKENS + 2 * tokens_in(statement)


def claims_in(
    entries: Sequence[dict[str, Any]], text: str, statement: Claim, passages: Sequence[Passage] = ()
) -> list[Claim]:
    """The claims that the reply lists for one statement of `text`."""
    sentence = _sentence(text, statement)
    found = [
        _claim(entry, sentence, statement, passages)
        for entry in entries
        if entry["verdict"] != "no_claim"
    ]
    # A model that repeats itself does not thereby give a claim more weight.
    return list({(claim.text, claim.label): claim for claim in found}.values())


def _claim(
    entry: dict[str, Any], sentence: str, statement: Claim, passages: Sequence[Passage]
) -> Claim:
    # Small models copy the prompt's "…" in place of a claim.
    is_reworded = entry["claim"] != sentence and any(map(str.isalnum, entry["claim"]))
    numbers = dict.fromkeys(entry.get("chunks", ()))
    is_unsourced = entry["verdict"] == "supported" and passages and not numbers
    return Claim(
        statement.start,
        statement.end,
        label=entry["verdict"],
        support=float(entry["verdict"] == "supported"),
        sources=tuple(passages[number - 1].source for number in numbers),
        reasoning=entry["reasoning"] + (_UNSOURCED if is_unsourced else ""),
        text=entry["claim"] if is_reworded else None,
    )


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
    middle, reach = len(text) // 2, min(_MOST_OVERLAP, len(text) // 8)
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
    return [[_slice(passage, *span)] for passage in passages for span in halve_text(passage.text)]


def _slice(passage: Passage, start: int, end: int) -> Passage:
    whole = passage.source
    source = Source(whole.chunk, whole.start + start, whole.start + end)
    return Passage(source, passage.text[start:end])


def merge_sentence_parts(first: CallFindings, second: CallFindings) -> CallFindings:
    """Merges findings on different sentences and the same chunks."""
    return CallFindings(first.claims + second.claims, _useful_in_either(first, second))


def merge_passage_parts(first: CallFindings, second: CallFindings) -> CallFindings:
    """Merges findings on the same claims and different chunks."""
    claims = [_stronger(*pair) for pair in zip(first.claims, second.claims, strict=True)]
    return CallFindings(claims, _useful_in_either(first, second), first.response)


def merge_claim_parts(claim: Claim, parts: Sequence[Claim]) -> Claim:
    """The verdict on a claim that the model split again. All of its parts must be supported."""
    lacking = [part for part in parts if part.label != "supported"]
    if not parts:
        return replace(claim, label="not_found", support=0.0, sources=())
    if lacking:
        return replace(max(lacking, key=_strength), text=claim.text)
    sources = dict.fromkeys(source for part in parts for source in part.sources)
    reasoning = " ".join(part.reasoning for part in parts)
    return replace(parts[0], text=claim.text, sources=tuple(sources), reasoning=reasoning)


def _strength(claim: Claim) -> int:
    return _STRENGTH[claim.label]


def _stronger(first: Claim, second: Claim) -> Claim:
    if first.label == second.label:
        return replace(first, sources=first.sources + second.sources)
    return max(first, second, key=_strength)


def _useful_in_either(first: CallFindings, second: CallFindings) -> dict[int, ChunkVerdict]:
    useful = {index: verdict for index, verdict in first.chunks.items() if verdict.useful}
    return first.chunks | second.chunks | useful
