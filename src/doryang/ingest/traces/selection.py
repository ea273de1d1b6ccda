"""Which span of a trace gives each field of its case.

- Question and history: the root, else the first chain, agent or retriever to start. A model's
  prompt is the last resort, unless the model calls tools.
- Answer and error: the root, else the last chain or model to end.
- Chunks: the retrievers and rerankers. Without any, the sources in the root's output, else a
  vector store's events, else documents on any other span.
- User, version, segments and metadata: the root, else the first span to start, else the resource.
"""

from collections.abc import Iterable

from doryang.ingest.traces import conventions, payloads
from doryang.ingest.traces.conventions import AttributeNames, RequestInfo, SpanKind, request_info
from doryang.ingest.traces.parts import (
    INNER_TIER,
    ROOT_TIER,
    Asked,
    Rank,
    Ranked,
    Retrieval,
    RetrievalSource,
    SpanOutcome,
    TraceParts,
    first_calls,
    higher_ranked,
    last_retrievals,
)
from doryang.ingest.traces.spans import Span
from doryang.records.cases import Chunk

_LAST_RESORT = 1
_RESOURCE_TIER = 0

_GIVEN_THE_QUESTION = (SpanKind.STEP, SpanKind.RETRIEVER, SpanKind.RERANKER)
_ANSWERING = (SpanKind.STEP, SpanKind.MODEL)


def read_parts(spans: Iterable[Span], names: AttributeNames) -> dict[str, TraceParts]:
    """The parts of each trace, by its id."""
    traces: dict[str, TraceParts] = {}
    retrievals: dict[str, list[Retrieval]] = {}
    resources: dict[int, RequestInfo] = {}
    # Outer spans are read first, so that the content of spans that they outrank is not parsed.
    for span in sorted(spans, key=lambda span: (bool(span.parent_id), -span.end)):
        if (parts := traces.get(span.trace_id)) is None:
            parts = traces[span.trace_id] = TraceParts()
            retrievals[span.trace_id] = []
        if (resource := resources.get(id(span.resource))) is None:
            resource = resources[id(span.resource)] = request_info(span.resource, names)
        parts.root_seen |= span.is_entry
        parts.start = min(parts.start, span.start) or max(parts.start, span.start)
        parts.end = max(parts.end, span.end)
        tier = INNER_TIER if span.parent_id else ROOT_TIER
        first = (tier, -span.start, span.end, span.span_id)
        _offer_info(parts, request_info(span.attributes, names), first)
        _offer_info(parts, resource, (_RESOURCE_TIER, *first[1:]))
        kind = conventions.kind_of(span)
        if kind is SpanKind.TOOL:
            call = Ranked((0, span.start, span.end, span.span_id), conventions.tool_call_of(span))
            parts.tool_calls = first_calls([*parts.tool_calls, call])
        found = conventions.chunks_of(span, kind)
        if not found or found[0] is RetrievalSource.STEP:
            found = _sources_in_reply(span, kind) or found
        if found:
            source, chunks = found
            retrieval = Retrieval(span.end, source, span.span_id, span.parent_id, chunks)
            retrievals[span.trace_id].append(retrieval)
            if source >= RetrievalSource.RETRIEVER:
                kind = SpanKind.RETRIEVER
        if not parts.asked or parts.asked.rank <= first:
            _offer_question(parts, span, kind, first)
        last = (tier, span.end, -span.start, span.span_id)
        if not parts.outcome or parts.outcome.rank <= last:
            _offer_outcome(parts, span, kind, last)
    for trace_id, parts in traces.items():
        parts.retrievals = last_retrievals(retrievals[trace_id])
    return traces


def _sources_in_reply(
    span: Span, kind: SpanKind
) -> tuple[RetrievalSource, tuple[Chunk, ...]] | None:
    if (
        span.is_entry
        and kind is SpanKind.STEP
        and type(output := conventions.output_of(span)) is dict
    ):
        chunks = payloads.chunks_in(output)
        return (RetrievalSource.REPLY, chunks) if chunks else None
    return None


def _offer_info(parts: TraceParts, info: RequestInfo, rank: Rank) -> None:
    if info.user:
        parts.user = higher_ranked(parts.user, Ranked(rank, info.user))
    if info.version:
        parts.version = higher_ranked(parts.version, Ranked(rank, info.version))
    for name, segment in info.segments.items():
        parts.segments[name] = higher_ranked(parts.segments.get(name), Ranked(rank, segment))
    for key, value in info.metadata.items():
        parts.metadata[key] = higher_ranked(parts.metadata.get(key), Ranked(rank, value))


def _offer_question(parts: TraceParts, span: Span, kind: SpanKind, rank: Rank) -> None:
    """The first span to start got the user's own words. Later ones get rewrites and prompts."""
    asked: Asked | None = None
    if kind in _GIVEN_THE_QUESTION:
        asked = payloads.question_in(conventions.input_of(span))
    if asked is None and kind in _ANSWERING:
        turns = conventions.messages_of(span, "input")
        asked = payloads.last_question(turns)
        if kind is SpanKind.MODEL:
            asked = asked or payloads.question_in(conventions.input_of(span))
            # A model that retrieves through tools gets the user's message as it was written.
            turns += conventions.messages_of(span, "output")
            if not any(turn.role == "tool" for turn in turns):
                rank = (_LAST_RESORT, *rank[1:])
    if asked:
        parts.asked = higher_ranked(parts.asked, Ranked(rank, asked))


def _offer_outcome(parts: TraceParts, span: Span, kind: SpanKind, rank: Rank) -> None:
    """The last span to end wins, so a failure that was retried is not an error."""
    counts = span.is_entry or kind not in (SpanKind.PLAIN, SpanKind.UNRELATED)
    error = conventions.error_of(span) if counts else None
    answer = None
    if kind in _ANSWERING:
        if turns := conventions.messages_of(span, "output"):
            answer = payloads.final_answer(turns)
        else:
            output = conventions.output_of(span)
            answer = payloads.answer_in(output)
            whole = span.is_entry or kind is SpanKind.MODEL
            if answer is None and not error and whole and payloads.is_structured_answer(output):
                answer, rank = conventions.output_text(span), (_LAST_RESORT, *rank[1:])
    if answer is not None or error:
        parts.outcome = higher_ranked(
            parts.outcome, Ranked(rank, SpanOutcome(answer, error, span.end))
        )
