import json

import msgspec
from support.otlp import TRACE, as_json, documents, span

from doryang.ingest.masking import Mask
from doryang.ingest.posted import read_posted
from doryang.ingest.traces import JSON, AttributeNames, decode_request, merge, read_parts
from doryang.records.cases import ToolCall
from doryang.records.settings import ProductionSettings
from doryang.text import Redactor

EMAIL = "kim@example.com"
SPANS = [
    span(1, 0, 0, 100, {"input.value": "Q?", "output.value": "A.", "session.id": "s1"}),
    span(2, 1, 10, 20, documents("a")),
    span(
        3,
        1,
        50,
        60,
        {
            "openinference.span.kind": "TOOL",
            "tool.name": "mail",
            "input.value": json.dumps({"to": EMAIL}),
        },
    ),
    span(4, 1, 30, 70, {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "now"}),
]


def parts_of(spans):
    return read_parts(decode_request(as_json(spans, None), JSON), AttributeNames())[TRACE]


def test_tool_spans_are_calls_in_order_of_their_start_however_they_arrive():
    case = merge(parts_of(SPANS[:3]), parts_of(SPANS[2:])).exchange(TRACE).case
    assert case.tool_calls == (ToolCall("now"), ToolCall("mail", {"to": EMAIL}))
    assert case.conversation == "s1"


def test_arguments_are_redacted_in_the_parts_of_a_trace():
    masked = Mask(Redactor(), None).parts(parts_of(SPANS))
    assert len(masked.tool_calls) == 2
    assert EMAIL not in msgspec.json.encode(masked).decode()


def test_posted_fields_are_redacted_and_can_still_name_a_segment_or_the_user():
    calls = [{"name": "mail", "arguments": {"to": EMAIL, "password": "hunter2hunter2"}}]
    row = {"question": "Q?", "tool_calls": calls, "expected_tools": calls, "route": "sql"}
    body = json.dumps([row | {"session_id": "u42"}]).encode()
    settings = ProductionSettings(segments=("route",), user_attribute="session_id")
    [exchange] = read_posted(body, settings)
    assert (exchange.segments, exchange.user) == ({"route": "sql"}, "u42")
    stored = msgspec.json.encode(Mask(Redactor(), exchange.user).exchange(exchange)).decode()
    assert not any(private in stored for private in (EMAIL, "hunter2", "u42"))
