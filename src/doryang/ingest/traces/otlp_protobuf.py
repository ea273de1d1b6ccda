"""OTLP's binary encoding."""

from collections.abc import Callable, Iterable
from typing import Any

from google.protobuf.message import DecodeError
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.trace.v1 import trace_pb2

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


def spans_in_protobuf(body: bytes, keep: Callable[[str], bool] | None) -> list[Span]:
    try:
        # The same bytes as an ExportTraceServiceRequest, whose module is slower to import.
        request = trace_pb2.TracesData.FromString(body)
    except DecodeError:
        raise InputError(
            "The body is not an OTLP trace request in protobuf. Check the exporter's protocol "
            "(http/protobuf) and the Content-Type and Content-Encoding headers."
        ) from None
    spans = []
    for group in request.resource_spans:
        resource = _attributes(group.resource.attributes)
        for scope in group.scope_spans:
            for span in scope.spans:
                trace_id = span.trace_id
                if len(trace_id) != 16 or not any(trace_id) or len(span.span_id) != 8:
                    raise invalid_ids()
                if keep is None or keep(trace_id.hex()):
                    spans.append(_span(span, trace_id.hex(), resource))
    return spans


def _span(span: trace_pb2.Span, trace_id: str, resource: Attributes) -> Span:
    parent_id, status = parent_of(span.parent_span_id.hex()), span.status
    return Span(
        trace_id,
        span.span_id.hex(),
        parent_id,
        not parent_id or has_remote_parent(span.flags, span.kind),
        span.name,
        span.start_time_unix_nano,
        span.end_time_unix_nano,
        status.message if status.code == STATUS_ERROR else None,
        _attributes(span.attributes),
        [(event.name, _attributes(event.attributes)) for event in span.events[:]],
        resource,
    )


def _attributes(pairs: Iterable[KeyValue], depth: int = 0) -> Attributes:
    return {pair.key: pair.value.string_value or _value(pair.value, depth) for pair in pairs}


def _value(value: AnyValue, depth: int) -> Any:
    kind = value.WhichOneof("value")
    if kind in ("string_value", "int_value", "double_value", "bool_value"):
        return getattr(value, kind)
    check_nesting(depth)
    if kind == "array_value":
        return [_value(item, depth + 1) for item in value.array_value.values]
    if kind == "kvlist_value":
        return _attributes(value.kvlist_value.values, depth + 1)
    return None
