"""Where each tracing convention puts a span's content.

- OpenInference: `input.value`, `output.value`, `llm.input_messages` and `llm.output_messages`;
  chunks in `retrieval.documents` and `reranker.output_documents`.
- OpenTelemetry GenAI: `gen_ai.input.messages`, `gen_ai.output.messages`, message events and
  `gen_ai.retrieval.query.text`; chunks in `gen_ai.retrieval.documents`. It defines no text for a
  document, so without a `content` or `text` the case has ids and no chunks.
- OpenLLMetry: `traceloop.entity.input`, `traceloop.entity.output`, `gen_ai.prompt` and
  `gen_ai.completion`; chunks in a retriever's output and in `db.query.result` events.
"""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import Any

from msgspec import Struct

from doryang.files import CellError, as_arguments
from doryang.ingest.traces import payloads
from doryang.ingest.traces.parts import UNRECORDED, RetrievalSource
from doryang.ingest.traces.spans import MAX_NESTING, Attributes, Span
from doryang.records.cases import Chunk, ToolCall, Turn


class SpanKind(Enum):
    STEP = auto()
    """A chain, an agent, or a span of the application's own."""
    MODEL = auto()
    RETRIEVER = auto()
    RERANKER = auto()
    TOOL = auto()
    UNRELATED = auto()
    """Its input is no question and its output no answer, as with an embedding."""
    PLAIN = auto()
    """No convention describes it, as with an HTTP request."""


class AttributeNames(Struct, frozen=True):
    """Names from the settings: attributes of a span or its resource, or keys of its metadata."""

    segments: tuple[str, ...] = ()
    """Each is a dimension of the same name."""
    user: str | None = None
    """This and `version` are tried before the usual attributes."""
    version: str | None = None


class RequestInfo(Struct, gc=False):
    """What a span or a resource says about the request as a whole."""

    user: str | None
    version: str | None
    segments: dict[str, str]
    metadata: dict[str, Any]


_OPENINFERENCE_KINDS = {
    **dict.fromkeys(("CHAIN", "AGENT", "UNKNOWN"), SpanKind.STEP),
    "LLM": SpanKind.MODEL,
    "RETRIEVER": SpanKind.RETRIEVER,
    "RERANKER": SpanKind.RERANKER,
    "TOOL": SpanKind.TOOL,
}
_OPERATIONS = {
    **dict.fromkeys(("chat", "text_completion", "generate_content", "completion"), SpanKind.MODEL),
    **dict.fromkeys(("invoke_agent", "invoke_workflow"), SpanKind.STEP),
    **dict.fromkeys(("retrieval", "vector_db_retrieve"), SpanKind.RETRIEVER),
    **dict.fromkeys(("embeddings", "embedding", "create_agent", "rerank"), SpanKind.UNRELATED),
    "execute_tool": SpanKind.TOOL,
}
_KIND_BY_ATTRIBUTE = {
    "retrieval.documents.0.document.content": SpanKind.RETRIEVER,
    "gen_ai.retrieval.documents": SpanKind.RETRIEVER,
    "traceloop.span.kind": SpanKind.STEP,
    "gen_ai.input.messages": SpanKind.MODEL,
    "gen_ai.output.messages": SpanKind.MODEL,
    "gen_ai.prompt.0.content": SpanKind.MODEL,
    "gen_ai.completion.0.content": SpanKind.MODEL,
    "gen_ai.system": SpanKind.MODEL,
    "input.value": SpanKind.STEP,
    "output.value": SpanKind.STEP,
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

_USER = ("user.id", "enduser.id", "enduser.pseudo.id", "langfuse.user.id")
_USER_IN_METADATA = ("user_id", "userId", "user", *_USER)
_VERSION = "service.version"
_COPIED_TO_METADATA = {
    "gen_ai.conversation.id": "session_id",
    "session.id": "session_id",
    "tag.tags": "tags",
}
_METADATA_PREFIXES = ("metadata.", "traceloop.association.properties.")
_FRAMEWORK_KEY_PREFIXES = ("ls_", "lc_", "langgraph_", "checkpoint_")


def kind_of(span: Span) -> SpanKind:
    attributes = span.attributes
    if type(named := attributes.get("openinference.span.kind")) is str:
        return _OPENINFERENCE_KINDS.get(named.upper(), SpanKind.UNRELATED)
    operation = attributes.get("gen_ai.operation.name") or attributes.get("llm.request.type")
    if type(operation) is str and operation in _OPERATIONS:
        return _OPERATIONS[operation]
    if attributes.get("traceloop.span.kind") == "tool":
        return SpanKind.TOOL
    if span.is_entry and "output.value" in attributes and "gen_ai.system" not in attributes:
        return SpanKind.STEP  # Even with documents: one hand-made span may hold everything.
    return next(
        (kind for key, kind in _KIND_BY_ATTRIBUTE.items() if key in attributes), SpanKind.PLAIN
    )


def input_of(span: Span) -> Any:
    return _payload(span.attributes, _INPUTS, "input.mime_type")


def output_of(span: Span) -> Any:
    return _payload(span.attributes, _OUTPUTS, "output.mime_type")


def output_text(span: Span) -> str | None:
    """The output as it was written, without unwrapping."""
    return next((text for key in _OUTPUTS if type(text := span.attributes.get(key)) is str), None)


def messages_of(span: Span, side: str) -> list[Turn]:
    """What went into a model, or came out of it: `side` is `input` or `output`."""
    described = [span.attributes, *(attributes for _, attributes in span.events)]
    for attributes in described:
        if messages := attributes.get(f"gen_ai.{side}.messages"):
            return payloads.turns_in(payloads.parse_if_json(messages))
    role = "user" if side == "input" else "assistant"
    for name in _MESSAGE_LISTS[side]:
        if items := _flattened(span.attributes, name):
            return payloads.turns_in([_message(item, role) for item in items])
    events = [event for event in span.events if event[0] in _MESSAGE_EVENTS[side]]
    return payloads.turns_in([_event_message(*event) for event in events])


def chunks_of(span: Span, kind: SpanKind) -> tuple[RetrievalSource, tuple[Chunk, ...]] | None:
    """The chunks that a span holds, and what kind of source it is for them."""
    attributes = span.attributes
    chunks: tuple[Chunk, ...] | None
    if kind is SpanKind.RETRIEVER:
        return RetrievalSource.RETRIEVER, _documents(
            attributes, "retrieval.documents"
        ) or _retriever_output(span)
    if kind is SpanKind.RERANKER:
        chunks = _documents(attributes, "reranker.output_documents")
        return (RetrievalSource.RERANKER, chunks) if chunks else None
    if results := [_search_result(*event) for event in span.events if event[0] in _RESULT_EVENTS]:
        return RetrievalSource.DATABASE, tuple(results)
    # OpenLLMetry has no kind for the retrievers of LlamaIndex, nor for decorated functions.
    if "traceloop.entity.output" in attributes:
        name = f"{span.name} {attributes.get('traceloop.entity.name', '')}".lower()
        if ("rerank" in name or "retriev" in name) and (
            chunks := payloads.chunks_in(output_of(span))
        ):
            return (
                RetrievalSource.RERANKER if "rerank" in name else RetrievalSource.RETRIEVER,
                chunks,
            )
        if "page_content" in (output_text(span) or "") and (
            chunks := payloads.chunks_in(output_of(span))
        ):
            return RetrievalSource.STEP, chunks
    if kind in (SpanKind.STEP, SpanKind.MODEL) and (chunks := _attached_documents(attributes)):
        return RetrievalSource.STEP, chunks
    return None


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


def request_info(attributes: Attributes, names: AttributeNames) -> RequestInfo:
    metadata = _metadata(attributes)

    def named(name: str | None) -> str | None:
        if name is None:
            return None
        return _as_name(attributes.get(name)) or _as_name(
            metadata.get(name.removeprefix("metadata."))
        )

    user = (
        named(names.user)
        or _first_name(attributes, _USER)
        or _first_name(metadata, _USER_IN_METADATA)
    )
    version = named(names.version) or _as_name(attributes.get(_VERSION))
    segments = {name: value for name in names.segments if (value := named(name))}
    if metadata:
        # The user's id is stored only as a pseudonym.
        metadata = {
            key: value
            for key, value in metadata.items()
            if key not in _USER_IN_METADATA and not (user and _as_name(value) == user)
        }
    return RequestInfo(user, version, segments, metadata)


def _payload(attributes: Attributes, keys: tuple[str, ...], mime_key: str) -> Any:
    """The first of these attributes, decoded if it is JSON."""
    for key in keys:
        if (value := attributes.get(key)) is None:
            continue
        mime_type = attributes.get(mime_key)
        if type(value) is not str or mime_type == "text/plain":
            return value
        data = payloads.parse_if_json(value)
        if mime_type == "application/json" or key.startswith("traceloop."):
            # JSON that was cut off at a length limit cannot serve as a question or an answer.
            return None if data is value and value.startswith(('{"', '[{"', '["')) else data
        # Without a MIME type, `"Hamlet"` and `[1]` are taken for plain text.
        is_wrapper = type(data) is dict or (
            type(data) is list and data and type(data[0]) is not int
        )
        return data if is_wrapper else value
    return None


def _message(item: Attributes, role: str) -> Attributes:
    parts = [part.get("message_content.text") for part in _flattened(item, "contents")]
    content = item.get("content") or parts
    # OpenLLMetry writes a message in parts as JSON.
    if type(content) is str and content.startswith('[{"type"'):
        content = payloads.parse_if_json(content)
    calls = any(key.startswith("tool_calls.") for key in item)
    return {"role": item.get("role") or role, "content": content, "tool_calls": calls}


def _event_message(name: str, event: Attributes) -> Attributes:
    body = payloads.parse_if_json(event.get("gen_ai.event.content")) or event
    if type(body) is not dict:
        body = {"content": body}
    message = payloads.parse_if_json(body.get("message", body))
    if type(message) is not dict:
        message = {"content": message}
    role = "assistant" if name == "gen_ai.choice" else name.split(".")[1]
    content = message.get("content")
    return {"role": role, "content": content, "tool_calls": message.get("tool_calls")}


def _documents(attributes: Attributes, name: str) -> tuple[Chunk, ...]:
    items = _flattened(attributes, name)
    return tuple([payloads.chunk_of(item.get("content"), item.get("id")) for item in items])


def _attached_documents(attributes: Attributes) -> tuple[Chunk, ...] | None:
    return _documents(attributes, "retrieval.documents") or payloads.chunks_in(
        payloads.parse_if_json(attributes.get("gen_ai.retrieval.documents"))
    )


def _retriever_output(span: Span) -> tuple[Chunk, ...]:
    listed = payloads.parse_if_json(span.attributes.get("gen_ai.retrieval.documents"))
    if listed is None:
        listed = output_of(span)
    # A flattened list leaves no attribute when it is empty.
    if listed is None and "openinference.span.kind" in span.attributes:
        return ()
    chunks = payloads.chunks_in(listed)
    return UNRECORDED if chunks is None else chunks


def _search_result(name: str, event: Attributes) -> Chunk:
    return payloads.chunk_of(event.get(f"{name}.document"), event.get(f"{name}.id"))


def _flattened(attributes: Attributes, name: str) -> list[Attributes]:
    """The items of a list that is spelled `name.0.field`, `name.1.field` and so on."""
    prefix = name + "."
    items: dict[int, Attributes] = {}
    for key, value in attributes.items():
        if key.startswith(prefix) and len(key) < _LONGEST_KEY and (place := _index_and_field(key)):
            items.setdefault(place[0], {})[place[1]] = value
    return [items[index] for index in sorted(items)]


@lru_cache(maxsize=4096)
def _index_and_field(key: str) -> tuple[int, str] | None:
    found = _INDEXED.fullmatch(key)
    return found and (int(found[2]), found[3])


def _metadata(attributes: Attributes) -> dict[str, Any]:
    given = payloads.parse_if_json(attributes.get("metadata"))
    found = dict(given) if type(given) is dict else {}
    for key in attributes:
        if key in _COPIED_TO_METADATA:
            found[_COPIED_TO_METADATA[key]] = attributes[key]
        elif key.startswith(_METADATA_PREFIXES):
            for prefix in _METADATA_PREFIXES:
                if key.startswith(prefix):
                    found[key.removeprefix(prefix)] = attributes[key]
    return {
        key: value
        for key, value in found.items()
        if value is not None and not key.startswith(_FRAMEWORK_KEY_PREFIXES) and _is_storable(value)
    }


def _is_storable(value: Any, depth: int = 0) -> bool:
    if type(value) is float:
        return value - value == 0  # JSON has no NaN or infinity
    if type(value) not in (dict, list):
        return True
    items = value.values() if type(value) is dict else value
    return depth < MAX_NESTING and all(_is_storable(item, depth + 1) for item in items)


def _first_name(attributes: Attributes, names: tuple[str, ...]) -> str | None:
    for name in names:
        if name in attributes and (text := _as_name(attributes[name])):
            return text
    return None


def _as_name(value: Any) -> str | None:
    if value is None or type(value) in (list, dict):
        return None
    text = str(value).lower() if type(value) is bool else str(value)
    return text.replace("\0", "").strip() or None
