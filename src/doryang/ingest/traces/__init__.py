"""OpenTelemetry traces, read as questions with their chunks and answers."""

from doryang.ingest.traces.labels import Wanted
from doryang.ingest.traces.otlp import (
    CONTENT_TYPES,
    JSON,
    PROTOBUF,
    decode_request,
    status_reply,
    success_reply,
)
from doryang.ingest.traces.parts import TraceParts, merge
from doryang.ingest.traces.reading import read_parts
from doryang.ingest.traces.spans import Span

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
