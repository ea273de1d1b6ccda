"""Spans that OpenInference and the OpenTelemetry SDK really write for LangChain."""

from contextlib import nullcontext

import pytest
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.output_parsers import StrOutputParser
from langchain_core.runnables import RunnablePassthrough
from openinference.instrumentation import using_attributes
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from support.otlp import ANSWER, CHUNKS, QUESTION, langchain_parts, traced_langchain

from doryang.ingest.traces import PROTOBUF, AttributeNames, decode_request, read_parts
from doryang.records.cases import Turn


def piped(retriever, writer):
    ({"context": retriever, "question": RunnablePassthrough()} | writer).invoke(QUESTION)


def streamed(retriever, writer):
    chain = {"context": retriever, "question": RunnablePassthrough()} | writer | StrOutputParser()
    assert "".join(chain.stream(QUESTION)) == ANSWER


def with_history(retriever, writer):
    chain = RunnablePassthrough.assign(context=(lambda _: "rewritten") | retriever)
    history = [HumanMessage("Hi"), AIMessage("Hello")]
    chain.assign(answer=writer).invoke({"question": QUESTION, "chat_history": history})


def step_by_step(retriever, writer):
    writer.invoke({"context": retriever.invoke(QUESTION), "question": QUESTION})


@pytest.mark.parametrize(
    ("application", "in_request"),
    [
        *[(each, inside) for each in (piped, streamed, with_history) for inside in (False, True)],
        (step_by_step, True),
    ],
)
def test_question_chunks_and_answer_arrive_intact(application, in_request):
    exporter = InMemorySpanExporter()
    with (
        traced_langchain(SimpleSpanProcessor(exporter)) as tracer,
        tracer.start_as_current_span("POST /ask") if in_request else nullcontext(),
        using_attributes(user_id="kim", session_id="s1", metadata={"tier": "gold"}),
    ):
        application(*langchain_parts())
    body = encode_spans(exporter.get_finished_spans()).SerializeToString()
    [(trace_id, parts)] = read_parts(
        decode_request(body, PROTOBUF), AttributeNames(("tier",))
    ).items()
    exchange = parts.exchange(trace_id)
    case = exchange.case
    assert (case.question, case.answer) == (QUESTION, ANSWER)
    assert [(chunk.id, chunk.text) for chunk in case.contexts] == list(CHUNKS.items())
    history = (Turn("user", "Hi"), Turn("assistant", "Hello"))
    assert case.history == (history if application is with_history else ())
    assert (exchange.user, exchange.version, exchange.segments) == ("kim", "2.1", {"tier": "gold"})
    assert case.metadata == {"tier": "gold", "session_id": "s1"}
