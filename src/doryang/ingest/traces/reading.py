"""Spans as the parts of their traces."""

from collections.abc import Iterable

from doryang.ingest.traces import conventions, payloads
from doryang.ingest.traces.conventions import Kind
from doryang.ingest.traces.labels import Labels, Wanted, labels_in
from doryang.ingest.traces.parts import (
    INNER_TIER,
    ROOT_TIER,
    Asked,
    Outcome,
    Rank,
    Ranked,
    TraceParts,
    better,
    first_calls,
    in_order,
)
from doryang.ingest.traces.retrievals import Retrieval, Source
from doryang.ingest.traces.spans import Span
from doryang.records.cases import Chunk

_LAST_RESORT = 1
_RESOURCE_TIER = 0

_GIVEN_THE_QUESTION = (Kind.STEP, Kind.RETRIEVER, Kind.RERANKER)
_ANSWERING = (Kind.STEP, Kind.MODEL)


def read_parts(spans: Iterable[Span], wanted: Wanted) -> dict[str, TraceParts]:
    """The parts of each trace, by its id."""
    traces: dict[str, TraceParts] = {}
    retrievals: dict[str, list[Retrieval]] = {}
    resources: dict[int, Labels] = {}
    # Outer spans end last. Read first, they spare the parsing of content that they outrank.
    for span in sorted(spans, key=lambda span: (bool(span.parent_id), -span.end)):
        if (parts := traces.get(span.trace_id)) is None:
            parts = traces[span.trace_id] = TraceParts()
            retrievals[span.trace_id] = []
        if (resource := resources.get(id(span.resource))) is None:
            resource = resources[id(span.resource)] = labels_in(span.resource, wanted)
        parts.root_seen |= span.is_entry
        parts.start = min(parts.start, span.start) or max(parts.start, span.start)
        parts.end = max(parts.end, span.end)
        tier = INNER_TIER if span.parent_id else ROOT_TIER
        first = (tier, -span.start, span.end, span.span_id)
        _offer_labels(parts, labels_in(span.attributes, wanted), first)
        _offer_labels(parts, resource, (_RESOURCE_TIER, *first[1:]))
        kind = conventions.kind_of(span)
        if kind is Kind.TOOL:
            call = Ranked((0, span.start, span.end, span.span_id), conventions.tool_call_of(span))
            parts.tool_calls = first_calls([*parts.tool_calls, call])
        found = conventions.retrieved_by(span, kind)
        if not found or found[0] is Source.STEP:
            found = _named_sources(span, kind) or found
        if found:
            source, chunks = found
            retrieval = Retrieval(span.end, source, span.span_id, span.parent_id, chunks)
            retrievals[span.trace_id].append(retrieval)
            if source >= Source.RETRIEVER:
                kind = Kind.RETRIEVER
        if not parts.asked or parts.asked.rank <= first:
            _offer_question(parts, span, kind, first)
        last = (tier, span.end, -span.start, span.span_id)
        if not parts.outcome or parts.outcome.rank <= last:
            _offer_outcome(parts, span, kind, last)
    for trace_id, parts in traces.items():
        parts.retrievals = in_order(retrievals[trace_id])
    return traces


def _named_sources(span: Span, kind: Kind) -> tuple[Source, tuple[Chunk, ...]] | None:
    if span.is_entry and kind is Kind.STEP and type(output := conventions.output_of(span)) is dict:
        chunks = payloads.chunks_in(output)
        return (Source.REPLY, chunks) if chunks else None
    return None


def _offer_labels(parts: TraceParts, labels: Labels, rank: Rank) -> None:
    if labels.user:
        parts.user = better(parts.user, Ranked(rank, labels.user))
    if labels.version:
        parts.version = better(parts.version, Ranked(rank, labels.version))
    for name, segment in labels.segments.items():
        parts.segments[name] = better(parts.segments.get(name), Ranked(rank, segment))
    for key, value in labels.metadata.items():
        parts.metadata[key] = better(parts.metadata.get(key), Ranked(rank, value))


def _offer_question(parts: TraceParts, span: Span, kind: Kind, rank: Rank) -> None:
    """The first span to start was given the user's words; later ones get rewrites and prompts."""
    asked: Asked | None = None
    if kind in _GIVEN_THE_QUESTION:
        asked = payloads.question_in(conventions.input_of(span))
    if asked is None and kind in _ANSWERING:
        turns = conventions.messages_of(span, "input")
        asked = payloads.last_question(turns)
        if kind is Kind.MODEL:
            asked = asked or payloads.question_in(conventions.input_of(span))
            # A model that retrieves through tools gets the user's message as it was written.
            turns += conventions.messages_of(span, "output")
            if not any(turn.role == "tool" for turn in turns):
                rank = (_LAST_RESORT, *rank[1:])
    if asked:
        parts.asked = better(parts.asked, Ranked(rank, asked))


def _offer_outcome(parts: TraceParts, span: Span, kind: Kind, rank: Rank) -> None:
    """The last span to end has the last word, so a failure that was retried is none."""
    counts = span.is_entry or kind not in (Kind.PLAIN, Kind.ASIDE)
    error = conventions.error_of(span) if counts else None
    answer = None
    if kind in _ANSWERING:
        if turns := conventions.messages_of(span, "output"):
            answer = payloads.final_answer(turns)
        else:
            output = conventions.output_of(span)
            answer = payloads.answer_in(output)
            whole = span.is_entry or kind is Kind.MODEL
            if answer is None and not error and whole and payloads.is_structured_answer(output):
                answer, rank = conventions.output_text(span), (_LAST_RESORT, *rank[1:])
    if answer is not None or error:
        parts.outcome = better(parts.outcome, Ranked(rank, Outcome(answer, error, span.end)))
