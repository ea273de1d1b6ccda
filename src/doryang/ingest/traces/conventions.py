"""Where OpenInference, OpenTelemetry GenAI and OpenLLMetry put a span's content."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import Any

from doryang.files import CellError, as_arguments
from doryang.ingest.traces import payloads
from doryang.ingest.traces.retrievals import UNRECORDED, Source
from doryang.ingest.traces.spans import Attributes, Span
from doryang.records.cases import Chunk, ToolCall, Turn


class Kind(Enum):
    STEP = auto()
    """A chain, an agent, or a span of the application's own."""
    MODEL = auto()
    RETRIEVER = auto()
    RERANKER = auto()
    TOOL = auto()
    ASIDE = auto()
    """Its input is no question and its output no answer, as with an embedding."""
    PLAIN = auto()
    """No convention describes it, as with an HTTP request."""


_OPENINFERENCE_KINDS = {
    **dict.fromkeys(("CHAIN", "AGENT", "UNKNOWN"), Kind.STEP),
    "LLM": Kind.MODEL,
    "RETRIEVER": Kind.RETRIEVER,
    "RERANKER": Kind.RERANKER,
    "TOOL": Kind.TOOL,
}
_OPERATIONS = {
    **dict.fromkeys(("chat", "text_completion", "generate_content", "completion"), Kind.MODEL),
    **dict.fromkeys(("invoke_agent", "invoke_workflow"), Kind.STEP),
    **dict.fromkeys(("retrieval", "vector_db_retrieve"), Kind.RETRIEVER),
    **dict.fromkeys(("embeddings", "embedding", "create_agent", "rerank"), Kind.ASIDE),
    "execute_tool": Kind.TOOL,
}
_KIND_BY_ATTRIBUTE = {
    "retrieval.documents.0.document.content": Kind.RETRIEVER,
    "gen_ai.retrieval.documents": Kind.RETRIEVER,
    "traceloop.span.kind": Kind.STEP,
    "gen_ai.input.messages": Kind.MODEL,
    "gen_ai.output.messages": Kind.MODEL,
    "gen_ai.prompt.0.content": Kind.MODEL,
    "gen_ai.completion.0.content": Kind.MODEL,
    "gen_ai.system": Kind.MODEL,
    "input.value": Kind.STEP,
    "output.value": Kind.STEP,
}
_INPUTS = ("gen_ai.retrieval.query.text", "reranker.query", "input.value", "traceloop.entity.input")
_OUTPUTS = ("output.value", "traceloop.entity.output")
_MESSAGE_LISTS = {
    "input": ("llm.input_messages", "gen_ai.prompt"),
    "output": ("llm.output_messages", "gen_ai.completion"),
}
_MESSAGE_EVENTS = {
    "input": ("gen_ai.user.message", "gen_ai.assistant.message", "gen_ai.tool.message"),
    "output": ("gen_ai.choice",),
}
_TOOL_NAMES = ("tool.name", "gen_ai.tool.name", "traceloop.entity.name")
_RESULT_EVENTS = ("db.query.result", "db.search.result")
_INDEXED = re.compile(r"([a-z_.]+)\.([0-9]{1,6})\.(?:document\.|message\.)?(.+)")
_LONGEST_KEY = 200


def kind_of(span: Span) -> Kind:
    attributes = span.attributes
    if type(named := attributes.get("openinference.span.kind")) is str:
        return _OPENINFERENCE_KINDS.get(named.upper(), Kind.ASIDE)
    operation = attributes.get("gen_ai.operation.name") or attributes.get("llm.request.type")
    if type(operation) is str and operation in _OPERATIONS:
        return _OPERATIONS[operation]
    if attributes.get("traceloop.span.kind") == "tool":
        return Kind.TOOL
    if span.is_entry and "output.value" in attributes and "gen_ai.system" not in attributes:
        return Kind.STEP  # also with documents: one hand-made span may hold the whole exchange
    return next((kind for key, kind in _KIND_BY_ATTRIBUTE.items() if key in attributes), Kind.PLAIN)


def input_of(span: Span) -> Any:
    return _payload(span.attributes, _INPUTS, "input.mime_type")


def output_of(span: Span) -> Any:
    return _payload(span.attributes, _OUTPUTS, "output.mime_type")


def output_text(span: Span) -> str | None:
    """The output as it was written."""
    return next((text for key in _OUTPUTS if type(text := span.attributes.get(key)) is str), None)


def messages_of(span: Span, side: str) -> list[Turn]:
    """What went into a model, or came out of it: `side` is `input` or `output`."""
    described = [span.attributes, *(attributes for _, attributes in span.events)]
    for attributes in described:
        if messages := attributes.get(f"gen_ai.{side}.messages"):
            return payloads.turns_in(payloads.parsed(messages))
    role = "user" if side == "input" else "assistant"
    for name in _MESSAGE_LISTS[side]:
        if items := _flattened(span.attributes, name):
            return payloads.turns_in([_message(item, role) for item in items])
    events = [event for event in span.events if event[0] in _MESSAGE_EVENTS[side]]
    return payloads.turns_in([_event_message(*event) for event in events])


def retrieved_by(span: Span, kind: Kind) -> tuple[Source, tuple[Chunk, ...]] | None:
    attributes = span.attributes
    chunks: tuple[Chunk, ...] | None
    if kind is Kind.RETRIEVER:
        return Source.RETRIEVER, _documents(attributes, "retrieval.documents") or _listed(span)
    if kind is Kind.RERANKER:
        chunks = _documents(attributes, "reranker.output_documents")
        return (Source.RERANKER, chunks) if chunks else None
    if results := [_result(*event) for event in span.events if event[0] in _RESULT_EVENTS]:
        return Source.DATABASE, tuple(results)
    # OpenLLMetry has no kind for the retrievers of LlamaIndex, nor for decorated functions.
    if "traceloop.entity.output" in attributes:
        name = f"{span.name} {attributes.get('traceloop.entity.name', '')}".lower()
        if ("rerank" in name or "retriev" in name) and (
            chunks := payloads.chunks_in(output_of(span))
        ):
            return Source.RERANKER if "rerank" in name else Source.RETRIEVER, chunks
        if "page_content" in (output_text(span) or "") and (
            chunks := payloads.chunks_in(output_of(span))
        ):
            return Source.STEP, chunks
    if kind in (Kind.STEP, Kind.MODEL) and (chunks := _carried(attributes)):
        return Source.STEP, chunks
    return None


def _carried(attributes: Attributes) -> tuple[Chunk, ...] | None:
    return _documents(attributes, "retrieval.documents") or payloads.chunks_in(
        payloads.parsed(attributes.get("gen_ai.retrieval.documents"))
    )


def tool_call_of(span: Span) -> ToolCall:
    attributes = span.attributes
    name = next((name for key in _TOOL_NAMES if type(name := attributes.get(key)) is str), None)
    try:
        arguments = as_arguments(attributes.get("gen_ai.tool.call.arguments") or input_of(span))
    except CellError:  # cut off at a length limit, or nested too deep
        arguments = None
    return ToolCall(name or span.name, arguments)


def error_of(span: Span) -> str | None:
    if span.error is None:
        return None
    for name, event in reversed(span.events):
        if name == "exception" and (said := event.get("exception.message")):
            return f"{event.get('exception.type') or 'Error'}: {said}"
    return span.error or str(span.attributes.get("error.type") or "the span ended with an error")


def _payload(attributes: Attributes, keys: tuple[str, ...], mime_key: str) -> Any:
    for key in keys:
        if (value := attributes.get(key)) is None:
            continue
        mime_type = attributes.get(mime_key)
        if type(value) is not str or mime_type == "text/plain":
            return value
        data = payloads.parsed(value)
        if mime_type == "application/json" or key.startswith("traceloop."):
            # JSON that was cut off at a length limit is nobody's question or answer.
            return None if data is value and value.startswith(('{"', '[{"', '["')) else data
        # Unmarked, `"Hamlet"` and `[1]` are what somebody wrote.
        is_wrapper = type(data) is dict or (
            type(data) is list and data and type(data[0]) is not int
        )
        return data if is_wrapper else value
    return None


@lru_cache(maxsize=4096)
def _list_place(key: str) -> tuple[int, str] | None:
    found = _INDEXED.fullmatch(key)
    return found and (int(found[2]), found[3])


def _flattened(attributes: Attributes, name: str) -> list[Attributes]:
    """The items of a list that is spelled `name.0.field`, `name.1.field` and so on."""
    prefix = name + "."
    items: dict[int, Attributes] = {}
    for key, value in attributes.items():
        if key.startswith(prefix) and len(key) < _LONGEST_KEY and (place := _list_place(key)):
            items.setdefault(place[0], {})[place[1]] = value
    return [items[index] for index in sorted(items)]


def _documents(attributes: Attributes, name: str) -> tuple[Chunk, ...]:
    items = _flattened(attributes, name)
    return tuple([payloads.chunk_of(item.get("content"), item.get("id")) for item in items])


def _listed(span: Span) -> tuple[Chunk, ...]:
    listed = payloads.parsed(span.attributes.get("gen_ai.retrieval.documents"))
    if listed is None:
        listed = output_of(span)
    # A flattened list leaves no attribute when it is empty.
    if listed is None and "openinference.span.kind" in span.attributes:
        return ()
    chunks = payloads.chunks_in(listed)
    return UNRECORDED if chunks is None else chunks


def _message(item: Attributes, role: str) -> Attributes:
    parts = [part.get("message_content.text") for part in _flattened(item, "contents")]
    content = item.get("content") or parts
    # OpenLLMetry writes a message in parts as JSON.
    if type(content) is str and content.startswith('[{"type"'):
        content = payloads.parsed(content)
    calls = any(key.startswith("tool_calls.") for key in item)
    return {"role": item.get("role") or role, "content": content, "tool_calls": calls}


def _event_message(name: str, event: Attributes) -> Attributes:
    body = payloads.parsed(event.get("gen_ai.event.content")) or event
    if type(body) is not dict:
        body = {"content": body}
    message = payloads.parsed(body.get("message", body))
    if type(message) is not dict:
        message = {"content": message}
    role = "assistant" if name == "gen_ai.choice" else name.split(".")[1]
    content = message.get("content")
    return {"role": role, "content": content, "tool_calls": message.get("tool_calls")}


def _result(name: str, event: Attributes) -> Chunk:
    return payloads.chunk_of(event.get(f"{name}.document"), event.get(f"{name}.id"))
