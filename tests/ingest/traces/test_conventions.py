import json
from datetime import UTC, datetime

import msgspec
import pytest
from hypothesis import given, strategies as st
from support.otlp import TRACE, as_json, as_protobuf, documents, span

from doryang.ingest.traces import (
    JSON,
    PROTOBUF,
    AttributeNames,
    TraceParts,
    decode_request,
    merge,
    read_parts,
)
from doryang.records.cases import Chunk, Turn

WANTED = AttributeNames(segments=("tier", "region"))
ROOT = span(1, 0, 0, 100, {"input.value": "Q?", "output.value": "A."})
HTTP = span(1, 0, 0, 100, {"http.route": "/ask"}, kind=2)
RETRIEVER = span(2, 1, 10, 20, {"input.value": "search words", **documents("a", "b")})


def parts_of(spans, resource=None, wanted=WANTED):
    binary = read_parts(decode_request(as_protobuf(spans, resource), PROTOBUF), wanted)
    assert binary == read_parts(decode_request(as_json(spans, resource), JSON), wanted)
    return binary[TRACE]


def case_of(*spans):
    exchange = parts_of(spans).exchange(TRACE)
    return exchange and exchange.case


def said(role, text):
    return {"role": role, "parts": [{"type": "text", "content": text}]}


def model(number, start, end, prompt, reply, **others):
    attributes = {
        "openinference.span.kind": "LLM",
        "llm.input_messages.0.message.role": "user",
        "llm.input_messages.0.message.content": prompt,
    }
    if reply:
        attributes["llm.output_messages.0.message.role"] = "assistant"
        attributes["llm.output_messages.0.message.contents.0.message_content.text"] = reply
    return span(number, 1, start, end, attributes, **others)


def test_a_root_and_a_retriever_are_enough():
    case = case_of(ROOT, RETRIEVER)
    assert (case.id, case.question, case.answer) == (TRACE, "Q?", "A.")
    assert case.contexts == (Chunk("text of a", "a"), Chunk("text of b", "b"))
    assert (case.retrieved_ids, case.latency) == (("a", "b"), 0.1)
    assert case.time == datetime.fromtimestamp(1_790_000_000, UTC)


def test_other_traces_are_no_exchanges():
    assert case_of(HTTP) is case_of(HTTP, RETRIEVER) is None
    assert case_of(HTTP, model(3, 1, 5, "Rewrite: Q?", "search words"), RETRIEVER) is None


@pytest.mark.parametrize(
    "given_",
    [
        {"question": "Q?", "context": "stuffed"},
        {"input": {"query": "Q?"}},
        {"anything": "Q?"},
        {"args": ["Q?"], "kwargs": {}},
        {"args": [], "kwargs": {"question": "Q?"}},
        {"query_bundle": {"query_str": "Q?", "embedding": None}},
        {"messages": [{"role": "system", "content": "S"}, {"role": "user", "content": "Q?"}]},
        {"messages": [["human", "Q?"]]},
        [{"type": "human", "data": {"content": [{"type": "text", "text": "Q?"}]}}],
    ],
)
def test_wrapped_questions(given_):
    root = span(1, 0, 0, 100, {"input.value": json.dumps(given_), "output.value": "A."})
    case = case_of(root, RETRIEVER)
    assert (case.question, case.history) == ("Q?", ())


@pytest.mark.parametrize(
    "output",
    [
        {"input": "Q?", "context": [{"page_content": "x"}], "answer": "A."},
        {"query": "Q?", "result": "A."},
        {"choices": [{"index": 0, "message": {"role": "assistant", "content": "A."}}]},
        {"generations": [[{"text": "A.", "generation_info": None}]]},
        {"messages": [{"type": "human", "content": "Q?"}, {"type": "ai", "content": "A."}]},
        {"outputs": {"type": "constructor", "id": ["AIMessage"], "kwargs": {"content": "A."}}},
    ],
)
def test_wrapped_answers(output):
    root = span(1, 0, 0, 100, {"input.value": "Q?", "output.value": json.dumps(output)})
    case = case_of(root, RETRIEVER)
    assert (case.answer, case.retrieved_ids) == ("A.", ("a", "b"))


@pytest.mark.parametrize("text", ['"Hamlet"', "[1]", "[1] says so", "{x}", "42", '{"ok": true}'])
def test_answers_that_look_like_json_stay_as_written(text):
    root = span(1, 0, 0, 100, {"input.value": "Q?", "output.value": text})
    assert case_of(root, RETRIEVER).answer == text


@pytest.mark.parametrize("output", ["<generator object f at 0x1>", "__REDACTED__", '{"answer": "A'])
def test_a_root_without_a_usable_output_leaves_the_answer_to_the_model(output):
    attributes = {"input.value": "Q?", "output.value": output}
    root = span(1, 0, 0, 30, attributes | {"output.mime_type": "application/json"})
    assert case_of(root, RETRIEVER) is None
    assert case_of(root, RETRIEVER, model(3, 25, 90, "stuffed", "Streamed.")).answer == "Streamed."


def test_under_an_http_root_the_question_is_not_the_prompt_and_the_answer_is_the_last():
    case = case_of(
        HTTP,
        model(3, 1, 5, "Rewrite this", "search words"),
        RETRIEVER,
        model(4, 30, 40, "stuffed", None, error="rate limit"),
        model(5, 50, 60, "stuffed", "Final."),
        span(6, 1, 70, 80, {"openinference.span.kind": "GUARDRAIL", "output.value": "PASS"}),
        span(7, 1, 80, 90, {"db.system": "redis"}, error="cache is down"),
    )
    assert (case.question, case.answer, case.error) == ("search words", "Final.", None)


def test_failures():
    raised = [("exception", {"exception.type": "Timeout", "exception.message": "30 s"})]
    root = span(1, 0, 0, 100, {"input.value": "Q?"}, error="", events=raised)
    case = case_of(root, RETRIEVER, model(3, 30, 40, "stuffed", "Draft."))
    assert (case.answer, case.error) == (None, "Timeout: 30 s")
    assert case_of(HTTP, RETRIEVER, model(3, 30, 40, "p", None, error="quota")).error == "quota"
    empty = span(1, 0, 0, 100, {"input.value": "Q?", "output.value": ""})
    assert case_of(empty, RETRIEVER).failure == "empty answer"


@pytest.mark.parametrize(
    ("spans", "ids"),
    [
        ([span(3, 1, 21, 25, documents("b", kind="RERANKER"))], "b"),
        ([span(3, 1, 21, 25, documents(kind="RERANKER"))], "ab"),
        ([span(3, 1, 21, 25, documents("b", "c"))], "abc"),
        ([span(3, 2, 11, 15, documents("x", "a", "b"))], "ab"),
        (
            [
                span(3, 1, 21, 25, documents("b", kind="RERANKER")),
                span(4, 1, 30, 35, documents("c")),
            ],
            "bc",
        ),
        ([span(3, 1, 21, 25, documents(*"zyxwvutsrqpo", kind="RERANKER"))], "zyxwvutsrqpo"),
    ],
    ids=["reranked", "reranker says nothing", "two", "nested", "two hops", "over ten"],
)
def test_several_retrievals(spans, ids):
    assert case_of(ROOT, RETRIEVER, *spans).retrieved_ids == tuple(ids)


def test_a_retrieval_that_found_nothing():
    assert case_of(ROOT, span(2, 1, 10, 20, documents())).contexts == ()


def test_a_retriever_whose_chunks_are_hidden_did_not_find_nothing():
    hidden = span(2, 1, 10, 20, {**documents(), "output.value": "__REDACTED__"})
    assert case_of(ROOT, hidden).contexts is None
    unrecorded = span(2, 1, 10, 20, {"gen_ai.operation.name": "retrieval"})
    assert case_of(ROOT, unrecorded).contexts is None


@pytest.mark.parametrize("write", [json.dumps, list], ids=["as text", "structured"])
def test_a_genai_agent(write):
    earlier = [said("system", "S"), said("user", "Hi"), said("assistant", "Hello")]
    asked = [*earlier, said("user", "Q?")]
    call = {"role": "assistant", "parts": [{"type": "tool_call", "name": "search"}]}

    def chat(number, start, messages, reply):
        content = {
            "gen_ai.input.messages": write(messages),
            "gen_ai.output.messages": write([reply]),
        }
        return span(number, 1, start, start + 5, {"gen_ai.operation.name": "chat", **content})

    retrieval = {
        "gen_ai.operation.name": "retrieval",
        "gen_ai.retrieval.query.text": "search words",
        "gen_ai.retrieval.documents": write([{"id": "a", "score": 0.5}]),
    }
    case = case_of(
        HTTP,
        chat(2, 1, asked, call),
        span(3, 1, 10, 20, retrieval),
        chat(4, 30, [*asked, call, said("tool", "found")], said("assistant", "A.")),
    )
    assert (case.question, case.answer) == ("Q?", "A.")
    assert case.history == (Turn("user", "Hi"), Turn("assistant", "Hello"))
    assert (case.contexts, case.retrieved_ids) == (None, ("a",))


@pytest.mark.parametrize(
    ("attributes", "events"),
    [
        ({"gen_ai.prompt.0.content": "Q?", "gen_ai.completion.0.content": "A."}, []),
        (
            {"gen_ai.system": "any"},
            [
                ("gen_ai.user.message", {"content": "Q?"}),
                ("gen_ai.choice", {"message": '{"content": "A."}'}),
            ],
        ),
        (
            {"gen_ai.operation.name": "chat"},
            [
                (
                    "gen_ai.client.inference.operation.details",
                    {
                        "gen_ai.input.messages": [said("user", "Q?")],
                        "gen_ai.output.messages": [said("assistant", "A.")],
                    },
                )
            ],
        ),
    ],
)
def test_messages_in_older_attributes_and_events_with_a_vector_store(attributes, events):
    found = [("db.query.result", {"db.query.result.id": 7, "db.query.result.document": "seven"})]
    store = span(2, 1, 10, 20, {"db.system": "chroma"}, events=found)
    case = case_of(HTTP, store, span(3, 1, 30, 40, attributes, events=events))
    assert (case.question, case.answer, case.contexts) == ("Q?", "A.", (Chunk("seven", "7"),))


@pytest.mark.parametrize(
    ("name", "operation", "output"),
    [
        ("Articles", "vector_db_retrieve", {"documents": [{"page_content": "x"}], "count": 1}),
        ("VectorIndexRetriever.task", "", [json.dumps({"node": {"text": "x"}, "score": 1.0})]),
    ],
)
def test_openllmetry(name, operation, output):
    def entity(kind, given_, output):
        return {
            "traceloop.span.kind": kind,
            "traceloop.entity.input": json.dumps(given_),
            "traceloop.entity.output": json.dumps(output),
        }

    root = entity("workflow", {"inputs": "Q?", "tags": [], "kwargs": {"name": "n"}}, "A.")
    task = entity("task", {"query": "words"}, output) | {"gen_ai.operation.name": operation}
    case = case_of(span(1, 0, 0, 100, root), span(2, 1, 10, 20, task, name=name))
    assert (case.question, case.answer, case.contexts) == ("Q?", "A.", (Chunk("x"),))


@pytest.mark.parametrize(
    ("others", "seen"),
    [
        ({"flags": 0x300}, True),
        ({"kind": 2}, True),
        ({"kind": 2, "flags": 0x100}, False),
        ({}, False),
    ],
)
def test_a_remote_parent_is_not_waited_for(others, seen):
    assert parts_of([span(1, 99, 0, 100, {}, **others)]).root_seen is seen


LABELLED = span(
    1,
    0,
    0,
    100,
    {
        "input.value": json.dumps({"question": "Q?", "history": [["user", "Hi"]]}),
        "output.value": "A.",
        "session.id": "s1",
        "metadata": json.dumps({"tier": "gold", "user_id": "kim", "ls_x": 1, "more": {"k": ["v"]}}),
        "metadata.account": "kim",
    },
    error="oops",
)


def test_labels():
    resource = {"service.version": "2.1", "region": "eu", "tier": "any"}
    exchange = parts_of([LABELLED, RETRIEVER], resource).exchange(TRACE)
    assert (exchange.user, exchange.version) == ("kim", "2.1")
    assert exchange.segments == {"tier": "gold", "region": "eu"}
    assert exchange.case.metadata == {"tier": "gold", "session_id": "s1", "more": {"k": ["v"]}}
    chosen = parts_of([LABELLED], resource, AttributeNames(user="session.id", version="region"))
    assert (chosen.user.value, chosen.version.value) == ("s1", "eu")
    assert "session_id" not in chosen.metadata


def test_no_free_text_escapes_redaction():
    masked = parts_of([LABELLED, RETRIEVER]).with_texts(lambda _: "#", lambda _: "somebody")
    stored = msgspec.json.encode(masked).decode()
    texts = ("Q?", "A.", "Hi", "oops", "s1", "gold", "kim", '"v"', "text of")
    assert [text for text in texts if text in stored] == []
    assert masked.exchange(TRACE).user == "somebody"


CONTENTS = st.sampled_from(
    [
        {},
        {"input.value": "Q1", "output.value": "A1", "user.id": "u1", "tier": "a"},
        {"input.value": '{"question": "Q2"}', "enduser.id": "u2", "metadata": '{"tier": "b"}'},
        {"output.value": '{"answer": "A2", "context": ["c"]}'},
        {"output.value": '{"ok": true}'},
        {"gen_ai.prompt.0.content": "P", "gen_ai.completion.0.content": "A3"},
        {"input.value": "Q3", **documents("a", "b")},
        documents("b", "c"),
        documents("c", kind="RERANKER"),
    ]
)
SMALL = st.integers(0, 3)
SPANS = st.builds(
    span, st.integers(1, 6), SMALL, SMALL, SMALL, CONTENTS, error=st.none() | st.just("E")
)


@given(st.lists(SPANS, max_size=7), st.data())
def test_order_splitting_and_resends_do_not_matter(extra, data):
    spans = [span(8, 1, 0, 3, {"input.value": "Q", "output.value": "A"}), *extra]
    spans.append(span(9, 8, 1, 1, documents("z")))
    sent = data.draw(st.permutations(spans + data.draw(st.lists(st.sampled_from(spans)))))
    held = TraceParts()
    while sent:
        size = data.draw(st.integers(1, len(sent)))
        arrived, sent = parts_of(sent[:size]), sent[size:]
        held = merge(*data.draw(st.permutations([held, arrived])))
        held = msgspec.json.decode(msgspec.json.encode(held), type=TraceParts)
    whole = parts_of(spans)
    assert held == whole
    assert held.exchange(TRACE) == whole.exchange(TRACE) is not None
