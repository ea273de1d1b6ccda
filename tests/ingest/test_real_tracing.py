"""From a real application, through a real exporter or the recorder, to `export production`."""

import json
import subprocess

import pytest
from langchain_core.runnables import RunnablePassthrough
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SimpleSpanProcessor
from support.commands import COMMAND
from support.otlp import ANSWER, CHUNKS, QUESTION, langchain_parts, traced_langchain
from support.server import Server

from doryang import Recorder
from doryang.files import read_cases


def assert_exported(folder, count):
    path = folder / "production.jsonl"
    subprocess.run([*COMMAND, "export", "production", "--to", path], cwd=folder, check=True)
    cases = read_cases([json.loads(line) for line in path.read_text("utf-8").splitlines()])
    assert len(cases) == count
    for case in cases:
        assert (case.question, case.answer) == (QUESTION, ANSWER)
        assert [(chunk.id, chunk.text) for chunk in case.contexts] == list(CHUNKS.items())


@pytest.mark.parametrize("processor", [BatchSpanProcessor, SimpleSpanProcessor])
def test_langchain_through_the_real_exporter(tmp_path, processor):
    retriever, writer = langchain_parts()
    chain = {"context": retriever, "question": RunnablePassthrough()} | writer
    with Server(tmp_path, "--sample", 1) as server:
        exporter = OTLPSpanExporter(
            f"{server.url}/v1/traces",
            headers={"Authorization": f"Bearer {server.token}"},
            compression=Compression.Gzip,
        )
        with traced_langchain(processor(exporter)) as tracer:
            chain.invoke(QUESTION)
            with tracer.start_as_current_span("POST /ask"):
                chain.invoke(QUESTION)
        assert_exported(tmp_path, 2)


def test_the_recorder(tmp_path):
    documents = langchain_parts()[0].invoke(QUESTION)
    with Server(tmp_path, "--sample", 1) as server:
        with Recorder(server.url, server.token) as recorder:
            recorder.record(QUESTION, ANSWER, documents, user="kim", segment="billing", query="q")
            recorder.record(QUESTION, ANSWER, documents, latency="not a number")
            recorder.record(QUESTION, ANSWER, documents, history=[("user", "Hi")], version="2")
        assert (recorder.sent, recorder.dropped) == (2, 1)
        assert_exported(tmp_path, 2)
