"""What is known of a trace so far. Order, splitting and resends of spans cannot change it."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from doryang.ingest.traces.retrievals import Retrieval, chunks_used
from doryang.records.cases import Case, Chunk, ToolCall, Turn
from doryang.samples import SEGMENT, Exchange
from doryang.text import Value

T = TypeVar("T")

Rank = tuple[int, int, int, str]
"""A tier, two times and the span's id. The highest wins."""

ROOT_TIER = 3
INNER_TIER = 2
MAX_RETRIEVALS = 64
MAX_TOOL_CALLS = 64


class Ranked(Struct, Generic[T], frozen=True, array_like=True, gc=False):
    rank: Rank
    value: T


class Asked(Struct, frozen=True, array_like=True, gc=False):
    question: str
    history: tuple[Turn, ...] = ()


class Outcome(Struct, frozen=True, array_like=True, gc=False):
    answer: str | None
    error: str | None
    end: int


class TraceParts(Struct, omit_defaults=True, kw_only=True):
    """The best value so far of each field. It can be stored as JSON."""

    root_seen: bool = False
    """The root, or a span whose parent is in another process, has ended."""
    start: int = 0
    """Nanoseconds since 1970, or 0."""
    end: int = 0
    asked: Ranked[Asked] | None = None
    outcome: Ranked[Outcome] | None = None
    retrievals: tuple[Retrieval, ...] = ()
    tool_calls: tuple[Ranked[ToolCall], ...] = ()
    user: Ranked[str] | None = None
    version: Ranked[str] | None = None
    segments: dict[str, Ranked[str]] = {}
    metadata: dict[str, Ranked[Any]] = {}
    masked: tuple[Value, ...] = ()
    """The values that were masked so far, which later spans may repeat."""

    def exchange(self, trace_id: str) -> Exchange | None:
        """None until there are a question and an answer or an error."""
        if not (self.asked and self.outcome):
            return None
        asked, outcome = self.asked.value, self.outcome.value
        inner = self.outcome.rank[0] < ROOT_TIER
        # A chain that failed before retrieving, or skipped it, counts. A lone model call does not.
        if not self.retrievals and (inner or self.asked.rank[0] < INNER_TIER):
            return None
        if inner and not outcome.error and 0 < outcome.end < self.retrievals[0].end:
            return None  # written before anything was retrieved, as a rewritten query is
        chunks = chunks_used(self.retrievals)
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
            # Chunks whose text was not recorded must not pass for chunks that say nothing.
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
        """Every free text redacted and the user replaced. Ids and the version stay."""

        def asked(old: Asked) -> Asked:
            history = [Turn(turn.role, redact(turn.content)) for turn in old.history]
            return Asked(redact(old.question), tuple(history))

        def outcome(old: Outcome) -> Outcome:
            answer, error = old.answer and redact(old.answer), old.error and redact(old.error)
            return Outcome(answer, error, old.end)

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
    """Commutative, associative and idempotent."""
    return TraceParts(
        root_seen=a.root_seen or b.root_seen,
        start=min(a.start, b.start) or max(a.start, b.start),
        end=max(a.end, b.end),
        asked=better(a.asked, b.asked) if b.asked else a.asked,
        outcome=better(a.outcome, b.outcome) if b.outcome else a.outcome,
        retrievals=in_order([*a.retrievals, *b.retrievals]),
        tool_calls=first_calls([*a.tool_calls, *b.tool_calls]),
        user=better(a.user, b.user) if b.user else a.user,
        version=better(a.version, b.version) if b.version else a.version,
        segments=a.segments | {k: better(a.segments.get(k), v) for k, v in b.segments.items()},
        metadata=a.metadata | {k: better(a.metadata.get(k), v) for k, v in b.metadata.items()},
        masked=tuple(sorted({*a.masked, *b.masked})),
    )


def better(held: Ranked[T] | None, offered: Ranked[T]) -> Ranked[T]:
    if held is None or offered.rank > held.rank:
        return offered
    return held if held.rank > offered.rank else max(held, offered, key=msgspec.json.encode)


def in_order(retrievals: list[Retrieval]) -> tuple[Retrieval, ...]:
    """The last ones to end, each once."""
    if len(retrievals) < 2:
        return tuple(retrievals)
    ordered = sorted(
        set(retrievals), key=lambda each: (each.end, each.source, msgspec.json.encode(each))
    )
    return tuple(ordered[-MAX_RETRIEVALS:])


def conversation_in(metadata: dict[str, Any]) -> str | None:
    given = map(metadata.get, ("conversation_id", "thread_id", "session_id"))
    return next((str(each) for each in given if type(each) in (str, int) and each != ""), None)


def first_calls(calls: list[Ranked[ToolCall]]) -> tuple[Ranked[ToolCall], ...]:
    """In the order in which they started, each span once."""
    by_rank: dict[Rank, Ranked[ToolCall]] = {}
    for call in calls:
        by_rank[call.rank] = better(by_rank.get(call.rank), call)
    return tuple([by_rank[rank] for rank in sorted(by_rank)[:MAX_TOOL_CALLS]])


def _changed(ranked: Ranked[T], change: Callable[[T], T]) -> Ranked[T]:
    return Ranked(ranked.rank, change(ranked.value))
