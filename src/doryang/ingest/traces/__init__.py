"""Reads OpenTelemetry traces as questions with their chunks and answers.

`otlp.py` decodes a request into the spans of `spans.py`. `conventions.py` finds a span's content,
and `payloads.py` unwraps the JSON in it. `selection.py` decides which span gives each field.
`parts.py` holds the result, which is merged with what other requests bring for the same trace.
"""

from doryang.ingest.traces.conventions import AttributeNames
from doryang.ingest.traces.otlp import (
    CONTENT_TYPES,
    JSON,
    PROTOBUF,
    decode_request,
    media_type_of,
    status_reply,
    success_reply,
)
from doryang.ingest.traces.parts import TraceParts, merge
from doryang.ingest.traces.selection import read_parts

__all__ = [
    "CONTENT_TYPES",
    "JSON",
    "PROTOBUF",
    "AttributeNames",
    "TraceParts",
    "decode_request",
    "media_type_of",
    "merge",
    "read_parts",
    "status_reply",
    "success_reply",
]
