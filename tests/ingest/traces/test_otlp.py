import json
import random

import msgspec
import pytest
from google.rpc.status_pb2 import Status
from support.otlp import TRACE, as_json, as_protobuf, documents, span

from doryang.ingest.traces import (
    JSON,
    PROTOBUF,
    AttributeNames,
    TraceParts,
    decode_request,
    read_parts,
    status_reply,
)
from doryang.records.errors import InputError

ENCODINGS = pytest.mark.parametrize(
    ("encode", "content_type"), [(as_json, JSON), (as_protobuf, PROTOBUF)]
)
VALUES = {"text": "é", "empty": "", "zero": 0, "no": False, "big": 2**62, "nested": [{"x": 0.5}]}


def read_fully(body, content_type):
    for trace_id, parts in read_parts(
        decode_request(body, content_type), AttributeNames(("t",))
    ).items():
        stored = msgspec.json.encode(parts.with_texts(str, str))
        assert msgspec.json.decode(stored, type=TraceParts).exchange(trace_id) == parts.exchange(
            trace_id
        )


@ENCODINGS
def test_values_keep_their_types(encode, content_type):
    [read] = decode_request(encode([span(1, 0, 0, 1, VALUES)]), f"{content_type}; charset=utf-8")
    assert repr(read.attributes) == repr(VALUES)


def test_json_as_other_languages_write_it():
    spelled = span(1, 0, 0, 1, {"cut": "😀\\ud83d \ud83d"}, trace=TRACE.upper()) | {
        "parentSpanId": "0" * 16,
        "startTimeUnixNano": 1_790_000_000_000_000_001,
        "kind": "SPAN_KIND_SERVER",
        "status": {"code": "STATUS_CODE_ERROR"},
        "events": None,
        "fieldOfTheFuture": {"a": [1]},
    }
    [read] = decode_request(as_json([spelled]), JSON)
    assert (read.trace_id, read.parent_id, read.error) == (TRACE, "", "")
    assert (read.start, read.attributes) == (1_790_000_000_000_000_001, {"cut": "😀\\ud83d \ufffd"})


@ENCODINGS
def test_traces_are_dropped_by_id(encode, content_type):
    body = encode([span(1, 0, 0, 1, {}), span(1, 0, 0, 1, {}, trace="1" * 32)])
    assert [each.trace_id for each in decode_request(body, content_type, TRACE.__eq__)] == [TRACE]


@ENCODINGS
def test_refusals(encode, content_type):
    deep = "x"
    for _ in range(30):
        deep = [deep]
    for body, cause in [
        (encode([span(1, 0, 0, 1, {"deep": deep})]), "nested"),
        (encode([span(1, 0, 0, 1, {}, trace="0" * 32)]), "ids"),
        (encode([span(1, 0, 0, 1, {}, trace="ab" * 24)]), "ids"),
        (b"\xff\xff", "not an OTLP"),
        (b'{"a":' + b"[" * 100_000, "not an OTLP"),
    ]:
        with pytest.raises(InputError, match=cause):
            decode_request(body, content_type)


@pytest.mark.parametrize("message", ["", "길다" * 100])
def test_status_replies(message):
    assert Status.FromString(status_reply(PROTOBUF, message)) == Status(message=message)
    assert json.loads(status_reply(JSON, message)) == {"message": message}


@ENCODINGS
def test_damaged_requests_are_read_or_refused(encode, content_type):
    root = {"input.value": '{"question": "Q"}', "output.value": "A", "metadata.t": [1.5]}
    body = encode([span(1, 0, 0, 9, root), span(2, 1, 1, 2, documents("a"))])
    chance, refused = random.Random(1), 0
    for _ in range(3000):
        damaged = bytearray(body)
        for _ in range(chance.randint(1, 3)):
            damaged[chance.randrange(len(body))] = chance.choice([*b'09"[{', chance.randrange(256)])
        try:
            read_fully(bytes(damaged), content_type)
        except InputError:
            refused += 1
    assert 0 < refused < 3000


WORDS = """role type content parts kwargs data id messages question history answer documents node
text user assistant constructor message inputs chat LLM RETRIEVER"""
KEYS = """input.value output.value metadata metadata.t user.id openinference.span.kind message
gen_ai.operation.name gen_ai.input.messages gen_ai.output.messages gen_ai.prompt.0.content
gen_ai.prompt.0.role gen_ai.retrieval.documents traceloop.entity.output content
retrieval.documents.0.document.content db.query.result.id exception.message"""
EVENTS = ["gen_ai.choice", "gen_ai.user.message", "db.query.result", "exception"]


def test_content_of_any_shape_is_read():
    chance, words, keys = random.Random(2), WORDS.split(), KEYS.split()

    def data(depth=0):
        shape, size = chance.randrange(4 if depth < 3 else 2), chance.randrange(4)
        if shape < 2:
            return chance.choice(words if shape else [True, 0, -1, 0.5, ""])
        items = [data(depth + 1) for _ in range(size)]
        return items if shape == 2 else {chance.choice(words): item for item in items}

    def attributes():
        return {key: chance.choice([data(), json.dumps(data())]) for key in chance.sample(keys, 5)}

    for _ in range(1500):
        events = [(chance.choice(EVENTS), attributes())]
        child = span(2, 1, 1, 2, attributes(), events=events, error="")
        read_fully(as_json([span(1, 0, 0, 9, attributes()), child]), JSON)
