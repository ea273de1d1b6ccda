"""What is known of a trace so far, and how it becomes a case.

Spans may come in any order, in separate requests, and more than once. Each field therefore keeps
the value with the highest rank, so the result is the same however they came.
"""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from enum import IntEnum
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from doryang.records.cases import Case, Chunk, ToolCall, Turn
from doryang.samples import SEGMENT, Exchange
from doryang.text import HashedValue

T = TypeVar("T")

Rank = tuple[int, int, int, str]
"""A tier, two times and the span's id. The highest rank wins."""

ROOT_TIER = 3
"""The tier of the trace's root span. Lower tiers are in `selection.py`."""
INNER_TIER = 2
_MAX_RETRIEVALS = 64
_MAX_TOOL_CALLS = 64

UNRECORDED = (Chunk(""),)
"""The chunks of a retrieval that does not say what it found."""


class Ranked(Struct, Generic[T], frozen=True, array_like=True, gc=False):
    rank: Rank
    value: T


class Asked(Struct, frozen=True, array_like=True, gc=False):
    question: str
    history: tuple[Turn, ...] = ()


class SpanOutcome(Struct, frozen=True, array_like=True, gc=False):
    answer: str | None
    error: str | None
    end: int


class RetrievalSource(IntEnum):
    """The kind of span that chunks came from. Higher ones are trusted more."""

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
    source: RetrievalSource
    span_id: str
    parent_id: str
    chunks: tuple[Chunk, ...]


class TraceParts(Struct, omit_defaults=True, kw_only=True):
    """The best value so far of each field. It can be stored as JSON."""

    root_seen: bool = False
    """Whether the root, or a span whose parent is in another process, has ended."""
    start: int = 0
    """Nanoseconds since 1970, or 0."""
    end: int = 0
    asked: Ranked[Asked] | None = None
    outcome: Ranked[SpanOutcome] | None = None
    retrievals: tuple[Retrieval, ...] = ()
    tool_calls: tuple[Ranked[ToolCall], ...] = ()
    user: Ranked[str] | None = None
    version: Ranked[str] | None = None
    segments: dict[str, Ranked[str]] = {}
    metadata: dict[str, Ranked[Any]] = {}
    masked: tuple[HashedValue, ...] = ()
    """The values that were masked so far, which later spans may repeat."""

    def exchange(self, trace_id: str) -> Exchange | None:
        """The trace as a case. `None` until it has a question, and an answer or an error."""
        if not (self.asked and self.outcome):
            return None
        asked, outcome = self.asked.value, self.outcome.value
        inner = self.outcome.rank[0] < ROOT_TIER
        # A chain that failed before retrieving, or skipped it, counts. A lone model call does not.
        if not self.retrievals and (inner or self.asked.rank[0] < INNER_TIER):
            return None
        if inner and not outcome.error and 0 < outcome.end < self.retrievals[0].end:
            return None  # Output from before any retrieval is a rewritten query, not an answer.
        chunks = _chunks_used(self.retrievals)
        recorded = self.retrievals and (not chunks or any(chunk.text for chunk in chunks))
        ids = tuple([chunk.id for chunk in chunks if chunk.id is not None])
        segments = {dimension: each.value for dimension, each in sorted(self.segments.items())}
        metadata = {key: each.value for key, each in sorted(self.metadata.items())}
        case = Case(
            id=trace_id,
            question=asked.question,
            history=asked.history,
            conversation=conversation_in(metadata),
            tool_calls=tuple([each.value for each in self.tool_calls]) or None,
            answer=outcome.answer,
            error=outcome.error,
            # Chunks whose text was not recorded are unknown, not empty.
            contexts=chunks if recorded else None,
            retrieved_ids=ids if ids and len(ids) == len(chunks) else None,
            latency=(self.end - self.start) / 1e9 if 0 < self.start <= self.end else None,
            segment=segments.get(SEGMENT),
            time=datetime.fromtimestamp(self.start / 1e9, UTC) if self.start else None,
            metadata=metadata,
        )
        return Exchange(
            case=case,
            user=self.user.value if self.user else None,
            version=self.version.value if self.version else None,
            segments=segments,
        )

    def with_texts(
        self, redact: Callable[[str], str], pseudonym: Callable[[str], str]
    ) -> "TraceParts":
        """A copy with every free text redacted and the user replaced. Ids and the version stay."""

        def asked(old: Asked) -> Asked:
            history = [Turn(turn.role, redact(turn.content)) for turn in old.history]
            return Asked(redact(old.question), tuple(history))

        def outcome(old: SpanOutcome) -> SpanOutcome:
            answer, error = old.answer and redact(old.answer), old.error and redact(old.error)
            return SpanOutcome(answer, error, old.end)

        def data(old: Any) -> Any:
            if isinstance(old, dict):
                return {redact(key): data(value) for key, value in old.items()}
            if isinstance(old, list):
                return [data(item) for item in old]
            if type(old) is int and (text := redact(str(old))) != str(old):
                return text  # such as a card number
            return redact(old) if isinstance(old, str) else old

        def call(old: ToolCall) -> ToolCall:
            return ToolCall(redact(old.name), data(old.arguments))

        return replace(
            self,
            tool_calls=tuple([_changed(each, call) for each in self.tool_calls]),
            asked=self.asked and _changed(self.asked, asked),
            outcome=self.outcome and _changed(self.outcome, outcome),
            retrievals=tuple(
                replace(each, chunks=tuple([Chunk(redact(c.text), c.id) for c in each.chunks]))
                for each in self.retrievals
            ),
            user=self.user and _changed(self.user, pseudonym),
            segments={key: _changed(each, redact) for key, each in self.segments.items()},
            metadata={redact(key): _changed(each, data) for key, each in self.metadata.items()},
        )


def merge(a: TraceParts, b: TraceParts) -> TraceParts:
    """Combine two views of one trace. It is commutative, associative and idempotent."""
    return TraceParts(
        root_seen=a.root_seen or b.root_seen,
        start=min(a.start, b.start) or max(a.start, b.start),
        end=max(a.end, b.end),
        asked=higher_ranked(a.asked, b.asked) if b.asked else a.asked,
        outcome=higher_ranked(a.outcome, b.outcome) if b.outcome else a.outcome,
        retrievals=last_retrievals([*a.retrievals, *b.retrievals]),
        tool_calls=first_calls([*a.tool_calls, *b.tool_calls]),
        user=higher_ranked(a.user, b.user) if b.user else a.user,
        version=higher_ranked(a.version, b.version) if b.version else a.version,
        segments=a.segments
        | {k: higher_ranked(a.segments.get(k), v) for k, v in b.segments.items()},
        metadata=a.metadata
        | {k: higher_ranked(a.metadata.get(k), v) for k, v in b.metadata.items()},
        masked=tuple(sorted({*a.masked, *b.masked})),
    )


def higher_ranked(held: Ranked[T] | None, offered: Ranked[T]) -> Ranked[T]:
    """A tie is broken by content, so that the order of arrival does not matter."""
    if held is None or offered.rank > held.rank:
        return offered
    return held if held.rank > offered.rank else max(held, offered, key=msgspec.json.encode)


def last_retrievals(retrievals: list[Retrieval]) -> tuple[Retrieval, ...]:
    """The last retrievals to end, in order, each once."""
    if len(retrievals) < 2:
        return tuple(retrievals)
    ordered = sorted(
        set(retrievals), key=lambda each: (each.end, each.source, msgspec.json.encode(each))
    )
    return tuple(ordered[-_MAX_RETRIEVALS:])


def first_calls(calls: list[Ranked[ToolCall]]) -> tuple[Ranked[ToolCall], ...]:
    """The first tool calls to start, in order, each once."""
    by_rank: dict[Rank, Ranked[ToolCall]] = {}
    for call in calls:
        by_rank[call.rank] = higher_ranked(by_rank.get(call.rank), call)
    return tuple([by_rank[rank] for rank in sorted(by_rank)[:_MAX_TOOL_CALLS]])


def conversation_in(metadata: dict[str, Any]) -> str | None:
    given = map(metadata.get, ("conversation_id", "thread_id", "session_id"))
    return next((str(each) for each in given if type(each) in (str, int) and each != ""), None)


def _chunks_used(retrievals: Sequence[Retrieval]) -> tuple[Chunk, ...]:
    """The chunks that the answer was written from, each once.

    The retrievals are in order of time. A reranker replaces what was retrieved since the last one.
    """
    if len(retrievals) == 1:
        return retrievals[0].chunks
    recorded = [each for each in retrievals if each.chunks != UNRECORDED]
    if len(recorded) < len(retrievals):
        return _chunks_used(recorded) or UNRECORDED
    # Some spans give ids alone, and another span has the texts.
    texts = {c.id: c.text for each in retrievals for c in each.chunks if c.id and c.text}
    settled: list[Chunk] = []
    fresh: list[Chunk] = []
    reranked = False
    for retrieval in _outermost(retrievals):
        if retrieval.source is RetrievalSource.RERANKER:
            fresh, reranked = list(retrieval.chunks), True
            continue
        if reranked:
            settled += fresh
            fresh, reranked = [], False
        fresh += retrieval.chunks
    chunks = (c if c.text else Chunk(texts.get(c.id or "", ""), c.id) for c in settled + fresh)
    return tuple(dict.fromkeys(chunks))


def _outermost(retrievals: Sequence[Retrieval]) -> list[Retrieval]:
    """The retrievals of the best source. A retriever that wraps others replaces them."""
    with_chunks = [each for each in retrievals if each.chunks]
    if not with_chunks:
        return []
    best = min(max(each.source for each in with_chunks), RetrievalSource.RETRIEVER)
    # An empty retriever still counts as a wrapper: it has filtered everything out.
    chosen = [each for each in retrievals if each.source >= best]
    wrappers = {each.span_id for each in chosen if each.source is RetrievalSource.RETRIEVER}
    return [each for each in chosen if each.parent_id not in wrappers]


def _changed(ranked: Ranked[T], change: Callable[[T], T]) -> Ranked[T]:
    return Ranked(ranked.rank, change(ranked.value))
