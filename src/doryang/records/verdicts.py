"""What judges say about a case. Metrics are arithmetic on these verdicts."""

from typing import Literal

from msgspec import Struct


class Source(Struct, frozen=True, gc=False):
    """Characters `start` to `end` of the chunk at index `chunk`."""

    chunk: int
    start: int
    end: int


class Claim(Struct, frozen=True, omit_defaults=True, gc=False):
    """A statement made in characters `start` to `end` of the answer or the reference."""

    start: int
    end: int
    label: Literal["supported", "contradicted", "not_found"]
    support: float
    """From 0 to 1. A judge that only gives labels uses the two ends."""
    sources: tuple[Source, ...] = ()
    """Best first: a passage of every chunk that supports the claim, or else the closest one."""
    reasoning: str = ""
    text: str | None = None
    """The claim in the judge's words, where it is not simply the sentence."""
    weight: float = 1.0
    """How much of the text's content this claim carries, relative to its other claims."""
    unsupported: tuple[tuple[int, int], ...] = ()
    """The words that lack support, as ranges of the same text, where the judge can tell."""
    partial: float = 0.0
    """If it is not supported as a whole, the share of it that is. Correctness counts that."""


class Grounding(Struct, frozen=True, tag="grounding"):
    """The claims of a text, each checked against the chunks. Never empty."""

    claims: tuple[Claim, ...]


class ChunkVerdict(Struct, frozen=True, gc=False):
    """Whether one chunk helps to answer the question."""

    useful: bool
    reasoning: str = ""


class Usefulness(Struct, frozen=True, tag="usefulness"):
    """One verdict for each chunk, in the order retrieved."""

    chunks: tuple[ChunkVerdict, ...]


class Rating(Struct, frozen=True, tag="rating"):
    """A judgement that is one number from 0 to 1."""

    value: float
    reasoning: str = ""


class Unjudged(Struct, frozen=True, tag="unjudged"):
    """Why there is no verdict."""

    status: Literal["not_applicable", "judge_failed"]
    reason: str


NO_CONTEXT = Unjudged("not_applicable", "no context")
"""The verdict on an aspect that reads chunks, where there are none."""

Verdict = Grounding | Usefulness | Rating | Unjudged

Verdicts = dict[str, Verdict]
"""One judge's verdicts on one case, by aspect."""

ANSWER_SUPPORT = "answer_support"
"""A `Grounding` of the answer. It may not depend on the reference."""
REFERENCE_SUPPORT = "reference_support"
"""A `Grounding` of the reference. It may not depend on the answer."""
ANSWER_IN_REFERENCE = "answer_in_reference"
"""A `Grounding` of the answer, with the reference as its one chunk."""
REFERENCE_IN_ANSWER = "reference_in_answer"
"""A `Grounding` of the reference, with the answer as its one chunk. A refusal supports nothing."""
CHUNK_USEFULNESS = "chunk_usefulness"
"""A `Usefulness`. It may not depend on the answer."""
RELEVANCY = "relevancy"
"""A `Rating` of how well the answer addresses the question; 0 where it declines."""
ABSTENTION = "abstention"
"""A `Rating`: 1 where the answer declines to answer, else 0."""
SIMILARITY = "similarity"
"""A `Rating`: the cosine of the answer and the reference, or 0 where that is negative."""

GROUNDED = {
    ANSWER_SUPPORT: ("answer", "contexts"),
    REFERENCE_SUPPORT: ("reference", "contexts"),
    ANSWER_IN_REFERENCE: ("answer", "reference"),
    REFERENCE_IN_ANSWER: ("reference", "answer"),
}
"""For each `Grounding`, the case field that makes the claims and the one that must support them."""
ASPECTS = (*GROUNDED, CHUNK_USEFULNESS, RELEVANCY, ABSTENTION, SIMILARITY)
READ_CHUNKS = frozenset({ANSWER_SUPPORT, REFERENCE_SUPPORT, CHUNK_USEFULNESS})


def rubric_aspect(name: str) -> str:
    """A `Rating` on the rubric of this name."""
    return f"rubric:{name}"
