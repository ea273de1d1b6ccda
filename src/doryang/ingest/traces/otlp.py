"""The requests and replies of OTLP over HTTP.

Protobuf is imported late: it comes with the server's extra, and the demo takes in traffic without.
"""

from collections.abc import Callable

import msgspec

from doryang.ingest.traces.otlp_json import spans_in_json
from doryang.ingest.traces.spans import Span
from doryang.records.errors import InputError

PROTOBUF = "application/x-protobuf"
JSON = "application/json"
CONTENT_TYPES = (PROTOBUF, JSON)

_STATUS_MESSAGE_TAG = b"\x12"


def decode_request(
    body: bytes, content_type: str, keep: Callable[[str], bool] | None = None
) -> list[Span]:
    """`keep` is asked about each span's trace id, in lower-case hex, before the span is read."""
    media_type = _media_type(content_type)
    if media_type not in CONTENT_TYPES:
        raise InputError(f"Traces must be sent with the Content-Type {PROTOBUF} or {JSON}.")
    if not body:
        return []
    if media_type == JSON:
        return spans_in_json(body, keep)
    from doryang.ingest.traces.otlp_protobuf import spans_in_protobuf

    return spans_in_protobuf(body, keep)


def success_reply(content_type: str) -> bytes:
    """An ExportTraceServiceResponse that rejects nothing."""
    return b"{}" if _media_type(content_type) == JSON else b""


def status_reply(content_type: str, message: str) -> bytes:
    """A google.rpc.Status. OTLP leaves its code unused."""
    if _media_type(content_type) == JSON:
        return msgspec.json.encode({"message": message})
    from google.protobuf.wrappers_pb2 import StringValue

    # The message is the Status's only field here, so a text under another tag spares a package.
    text = StringValue(value=message).SerializeToString()
    return text and _STATUS_MESSAGE_TAG + text[1:]


def _media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()
