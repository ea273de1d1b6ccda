"""Hand-made spans in both of OTLP's encodings, and a real LangChain application."""

import base64
import json
from contextlib import contextmanager

from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

TRACE = "0af7651916cd43dd8448eb211c80319c"
EPOCH = 1_790_000_000 * 10**9
MILLISECOND = 10**6

CHUNKS = {"refunds": "Refunds take five days.", "환불": '환불은 "5일" 걸립니다.\n<b>끝</b>'}
QUESTION = "환불은 how long?"
ANSWER = "Five days [1]."


def _value(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": _pairs(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": [_value(item) for item in value]}}
    kind = {str: "stringValue", bool: "boolValue", int: "intValue", float: "doubleValue"}
    return {kind[type(value)]: str(value) if type(value) is int else value}


def _pairs(attributes):
    return [{"key": key, "value": _value(value)} for key, value in attributes.items()]


def span(number, parent, start, end, attributes, *, events=(), error=None, trace=TRACE, **others):
    """Times are milliseconds. A parent of 0 makes a root."""
    return {
        "traceId": trace,
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if parent else "",
        "startTimeUnixNano": str(EPOCH + start * MILLISECOND),
        "endTimeUnixNano": str(EPOCH + end * MILLISECOND),
        "attributes": _pairs(attributes),
        "events": [{"name": name, "attributes": _pairs(event)} for name, event in events],
        "status": {} if error is None else {"code": 2, "message": error},
        **others,
    }


def documents(*ids, kind="RETRIEVER"):
    name = "retrieval.documents" if kind == "RETRIEVER" else "reranker.output_documents"
    attributes = {"openinference.span.kind": kind}
    for place, each in enumerate(ids):
        attributes[f"{name}.{place}.document.id"] = each
        attributes[f"{name}.{place}.document.content"] = f"text of {each}"
    return attributes


def as_json(spans, resource=None):
    group = {"resource": {"attributes": _pairs(resource or {})}, "scopeSpans": [{"spans": spans}]}
    return json.dumps({"resourceSpans": [group]}).encode()


def as_protobuf(spans, resource=None):
    ids = ("traceId", "spanId", "parentSpanId")
    in_base64 = [
        each | {key: base64.b64encode(bytes.fromhex(each[key])).decode() for key in ids}
        for each in spans
    ]
    request = json.loads(as_json(in_base64, resource))
    return ParseDict(request, ExportTraceServiceRequest()).SerializeToString()


@contextmanager
def traced_langchain(processor):
    """A tracer, while OpenInference reports LangChain's runs to the span processor."""
    from openinference.instrumentation.langchain import LangChainInstrumentor
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider

    provider = TracerProvider(resource=Resource({"service.version": "2.1"}))
    provider.add_span_processor(processor)
    LangChainInstrumentor().instrument(tracer_provider=provider)
    try:
        yield provider.get_tracer("application")
    finally:
        LangChainInstrumentor().uninstrument()
        provider.shutdown()


def langchain_parts():
    """A retriever of `CHUNKS`, and a chain from `context` and `question` to a message."""
    from langchain_core.documents import Document
    from langchain_core.language_models import FakeListChatModel
    from langchain_core.prompts import ChatPromptTemplate
    from langchain_core.retrievers import BaseRetriever

    class Articles(BaseRetriever):
        def _get_relevant_documents(self, query, *, run_manager):
            return [Document(text, id=name) for name, text in CHUNKS.items()]

    prompt = ChatPromptTemplate.from_template("Answer from {context}\n\nQuestion: {question}")
    return Articles(), prompt | FakeListChatModel(responses=[ANSWER])
