"""OpenTelemetry traces, read as questions with their chunks and answers."""

from doryang.production.traces.labels import Wanted
from doryang.production.traces.otlp import (
    CONTENT_TYPES,
    JSON,
    PROTOBUF,
    decode_request,
    status_reply,
    success_reply,
)
from doryang.production.traces.parts import TraceParts, merge
from doryang.production.traces.reading import read_parts
from doryang.production.traces.spans import Span

__all__ = [
    "CONTENT_TYPES",
    "JSON",
    "PROTOBUF",
    "Span",
    "TraceParts",
    "Wanted",
    "decode_request",
    "merge",
    "read_parts",
    "status_reply",
    "success_reply",
]
