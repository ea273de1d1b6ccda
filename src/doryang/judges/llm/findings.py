"""What the model found in the chunks, and how the findings of a split call are merged."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from doryang.records.verdicts import ChunkVerdict, Claim

_STRENGTH = {"not_found": 0, "contradicted": 1, "supported": 2}


class Response(Struct, frozen=True):
    """How a bare short answer responds to its question."""

    verdict: str
    reasoning: str


class Findings(Struct, frozen=True):
    claims: list[Claim]
    chunks: dict[int, ChunkVerdict]
    """By the chunk's index in the case."""
    response: Response | None = None


def across_sentences(first: Findings, second: Findings) -> Findings:
    """Merges findings on different sentences and the same chunks."""
    return Findings(first.claims + second.claims, _useful_in_either(first, second))


def across_passages(first: Findings, second: Findings) -> Findings:
    """Merges findings on the same claims and different chunks."""
    claims = [_stronger(*pair) for pair in zip(first.claims, second.claims, strict=True)]
    return Findings(claims, _useful_in_either(first, second), first.response)


def as_one(claim: Claim, parts: Sequence[Claim]) -> Claim:
    """The verdict on a claim that the model took apart again: all of it must be supported."""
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


def _useful_in_either(first: Findings, second: Findings) -> dict[int, ChunkVerdict]:
    useful = {index: verdict for index, verdict in first.chunks.items() if verdict.useful}
    return first.chunks | second.chunks | useful
