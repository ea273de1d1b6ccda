"""Spans that an application writes itself follow the conventions loosely."""

import json

import pytest
from support.otlp import TRACE, as_json, span

from doryang.ingest.traces import JSON, AttributeNames, decode_request, read_parts

SAID = {"input.value": "Q?", "output.value": "A."}
FOUND = {"retrieval.documents.0.document.content": "C."}
ROOT = span(1, 0, 0, 100, SAID)
CHAT = {
    "gen_ai.operation.name": "chat",
    "gen_ai.prompt.0.content": "Q?",
    "gen_ai.completion.0.content": "A.",
    "gen_ai.retrieval.documents": '[{"content": "C."}]',
}


def task(output, name="search"):
    described = {"span.kind": "task", "entity.name": name, "entity.output": json.dumps(output)}
    return span(2, 1, 10, 20, {f"traceloop.{key}": value for key, value in described.items()})


@pytest.mark.parametrize(
    "spans",
    [
        [span(1, 0, 0, 100, SAID | FOUND)],
        [span(1, 0, 0, 100, SAID | FOUND | {"openinference.span.kind": "CHAIN"})],
        [span(1, 0, 0, 100, CHAT)],
        [ROOT, task(["C."], "retrieve")],
        [ROOT, task({"documents": [{"page_content": "C."}]})],
        [ROOT, task([{"page_content": "Outranked."}]), span(3, 1, 30, 40, FOUND)],
    ],
)
def test_documents_count_on_a_span_that_is_not_marked_as_a_retriever(spans):
    parts = read_parts(decode_request(as_json(spans, None), JSON), AttributeNames())[TRACE]
    case = parts.exchange(TRACE).case
    assert (case.question, case.answer) == ("Q?", "A.")
    assert [chunk.text for chunk in case.contexts] == ["C."]


def test_a_request_that_skips_retrieval_is_kept_without_contexts():
    case = (
        read_parts(decode_request(as_json([ROOT], None), JSON), AttributeNames())[TRACE]
        .exchange(TRACE)
        .case
    )
    assert (case.question, case.answer, case.contexts) == ("Q?", "A.", None)
