"""OTLP over HTTP: requests decoded into spans, and the replies. gRPC is not read.

JSON is decoded here, because protobuf's own JSON parser would read OTLP's hex ids as base64.
`otlp_protobuf.py` is imported late: its library comes with the server's extra, and the demo takes
in traffic without that.
"""

import re
from collections.abc import Callable
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from doryang.ingest.traces.spans import (
    STATUS_ERROR,
    Attributes,
    Span,
    check_nesting,
    has_remote_parent,
    invalid_ids,
    parent_of,
)
from doryang.records.errors import InputError

PROTOBUF = "application/x-protobuf"
JSON = "application/json"
CONTENT_TYPES = (PROTOBUF, JSON)

_STATUS_MESSAGE_TAG = b"\x12"
_IDS = re.compile(r"(?!0{32})[0-9a-f]{32} [0-9a-f]{16} (?:[0-9a-f]{16})?")
_ENUM_NAMES = {"SPAN_KIND_SERVER": 2, "SPAN_KIND_CONSUMER": 5, "STATUS_CODE_ERROR": STATUS_ERROR}
_ESCAPES = re.compile(
    rb"(\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)|\\u[dD][89a-fA-F]\w\w",
)


def decode_request(
    body: bytes, content_type: str, keep: Callable[[str], bool] | None = None
) -> list[Span]:
    """The spans in a request. `keep` filters them by trace id, in lower-case hex."""
    media_type = media_type_of(content_type)
    if media_type not in CONTENT_TYPES:
        raise InputError(f"Traces must be sent with the Content-Type {PROTOBUF} or {JSON}.")
    if not body:
        return []
    if media_type == JSON:
        return _spans_in_json(body, keep)
    from doryang.ingest.traces.otlp_protobuf import spans_in_protobuf

    return spans_in_protobuf(body, keep)


def success_reply(content_type: str) -> bytes:
    """An ExportTraceServiceResponse that rejects nothing."""
    return b"{}" if media_type_of(content_type) == JSON else b""


def status_reply(content_type: str, message: str) -> bytes:
    """A google.rpc.Status. OTLP leaves its code unused."""
    if media_type_of(content_type) == JSON:
        return msgspec.json.encode({"message": message})
    from google.protobuf.wrappers_pb2 import StringValue

    # Only the message is set, so a StringValue with its tag replaced has the same bytes. That
    # avoids a dependency on googleapis-common-protos.
    text = StringValue(value=message).SerializeToString()
    return text and _STATUS_MESSAGE_TAG + text[1:]


def media_type_of(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


_Unsigned = Annotated[int, Meta(ge=0, le=2**63 - 1)]


class _JsonMessage(Struct, rename="camel", gc=False):
    """Any field may be null or absent."""


class _AnyValue(_JsonMessage):
    string_value: str | None = None
    int_value: int | None = None
    double_value: float | None = None
    bool_value: bool | None = None
    array_value: "_Array | None" = None
    kvlist_value: "_KeyValues | None" = None


class _KeyValue(_JsonMessage):
    key: str | None = None
    value: _AnyValue | None = None


class _Array(_JsonMessage):
    values: list[_AnyValue] | None = None


class _KeyValues(_JsonMessage):
    values: list[_KeyValue] | None = None


class _WithAttributes(_JsonMessage):
    name: str | None = None
    attributes: list[_KeyValue] | None = None


class _SpanStatus(_JsonMessage):
    code: int | str | None = None
    message: str | None = None


class _JsonSpan(_WithAttributes):
    trace_id: str | None = None
    span_id: str | None = None
    parent_span_id: str | None = None
    flags: _Unsigned | None = None
    kind: int | str | None = None
    start_time_unix_nano: _Unsigned | None = None
    end_time_unix_nano: _Unsigned | None = None
    events: list[_WithAttributes] | None = None
    status: _SpanStatus | None = None


class _ScopeSpans(_JsonMessage):
    spans: list[_JsonSpan] | None = None


class _ResourceSpans(_JsonMessage):
    resource: _WithAttributes | None = None
    scope_spans: list[_ScopeSpans] | None = None


class _TraceRequest(_JsonMessage):
    resource_spans: list[_ResourceSpans] | None = None


# Not strict, so that numbers may be written as strings.
_DECODER = msgspec.json.Decoder(_TraceRequest, strict=False)


def _spans_in_json(body: bytes, keep: Callable[[str], bool] | None) -> list[Span]:
    spans = []
    for group in _json_request(body).resource_spans or ():
        resource = _attributes(group.resource.attributes) if group.resource else {}
        for scope in group.scope_spans or ():
            for span in scope.spans or ():
                ids = f"{span.trace_id} {span.span_id} {span.parent_span_id or ''}".lower()
                if not _IDS.fullmatch(ids):
                    raise invalid_ids()
                trace_id, span_id, parent_id = ids.split(" ")
                if keep is None or keep(trace_id):
                    spans.append(_span(span, trace_id, span_id, parent_of(parent_id), resource))
    return spans


def _json_request(body: bytes) -> _TraceRequest:
    # JavaScript cuts long attributes in the middle of an emoji. That must not lose the batch.
    if b"\\ud" in body or b"\\uD" in body:
        body = _ESCAPES.sub(lambda found: found[1] or rb"\ufffd", body)
    try:
        return _DECODER.decode(body)
    except (ValueError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)[:200]
        raise InputError(f"The body is not an OTLP trace request in JSON: {cause}.") from None


def _span(
    span: _JsonSpan, trace_id: str, span_id: str, parent_id: str, resource: Attributes
) -> Span:
    status = span.status
    return Span(
        trace_id,
        span_id,
        parent_id,
        not parent_id or has_remote_parent(span.flags or 0, _enum(span.kind)),
        span.name or "",
        span.start_time_unix_nano or 0,
        span.end_time_unix_nano or 0,
        status.message or "" if status and _enum(status.code) == STATUS_ERROR else None,
        _attributes(span.attributes),
        [(event.name or "", _attributes(event.attributes)) for event in span.events or ()],
        resource,
    )


def _enum(value: int | str | None) -> int:
    return _ENUM_NAMES.get(value, 0) if isinstance(value, str) else value or 0


def _attributes(pairs: list[_KeyValue] | None, depth: int = 0) -> Attributes:
    return {
        pair.key or "": pair.value and (pair.value.string_value or _value(pair.value, depth))
        for pair in pairs or ()
    }


def _value(value: _AnyValue, depth: int) -> Any:
    for scalar in (value.string_value, value.int_value, value.double_value, value.bool_value):
        if scalar is not None:
            return scalar
    check_nesting(depth)
    if value.array_value:
        return [_value(item, depth + 1) for item in value.array_value.values or ()]
    if value.kvlist_value:
        return _attributes(value.kvlist_value.values, depth + 1)
    return None
