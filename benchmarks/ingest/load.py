"""OTLP requests of 50 traces, each of three spans and 6 KB, and no two texts alike.

The prose is real: sentences of RAGTruth's passages, with the numbers that they hold. Made-up
personal data is added to a third of the questions and answers, and to a tenth of the chunks.
"""

import random
import re
import time
from functools import cache

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from benchmarks.shared.common import read_rows

TRACES_A_REQUEST = 50
CHUNKS = 5
TIERS = ["free"] * 16 + ["pro"] * 3 + ["enterprise"]


@cache
def _sentences() -> list[str]:
    rows = read_rows("ragtruth/ragtruth")
    chunks = dict.fromkeys(chunk for row in rows for chunk in row["contexts"])
    passages = " ".join(chunk for chunk in chunks if not chunk.startswith("{"))
    return [each for each in re.split(r"(?<=[.?!])\s+", passages) if 30 < len(each) < 200]


def _personal(rng: random.Random) -> str:
    number = rng.randrange
    return rng.choice(
        (
            f"Write to user{number(10**6)}@example.com about it.",
            f"My number is 010-{number(2000, 9999)}-{number(1000, 9999)}.",
            f"Call +1 415 555 {number(1000, 9999)} after five.",
            f"I signed in from 203.0.113.{number(256)} yesterday.",
            f"It is order {number(10**7, 10**8)}, paid by card 4111 1111 1111 1111.",
        )
    )


def _text(rng: random.Random, length: int, personal: float) -> str:
    parts = [f"Item {rng.randrange(10**4)}:"]
    if rng.random() < personal:
        parts.append(_personal(rng))
    while sum(map(len, parts)) < length - 60:
        parts.insert(rng.randint(1, len(parts)), rng.choice(_sentences()))
    return " ".join(parts)


def texts(rng: random.Random) -> tuple[str, str, list[str]]:
    chunks = [_text(rng, 760, 0.1) for _ in range(CHUNKS)]
    return _text(rng, 120, 1 / 3), _text(rng, 450, 1 / 3), chunks


def request(seed: int) -> tuple[list[str], bytes]:
    """The ids of the traces, and the body."""
    rng = random.Random(seed)
    message = ExportTraceServiceRequest()
    spans = message.resource_spans.add().scope_spans.add().spans
    ids = [rng.randbytes(16) for _ in range(TRACES_A_REQUEST)]
    for trace_id in ids:
        question, answer, chunks = texts(rng)
        found = {}
        for at, chunk in enumerate(chunks):
            found[f"retrieval.documents.{at}.document.id"] = f"doc-{rng.randrange(10**4)}"
            found[f"retrieval.documents.{at}.document.content"] = chunk
        asker = {"user.id": f"customer-{rng.randrange(10**5)}", "tier": rng.choice(TIERS)}
        root, now = rng.randbytes(8), time.time_ns()
        for kind, attributes in (
            ("RETRIEVER", found),
            ("LLM", {"output.value": answer}),
            ("CHAIN", {"output.value": answer, **asker}),
        ):
            span = spans.add(trace_id=trace_id, name=kind.lower(), span_id=root)
            span.start_time_unix_nano, span.end_time_unix_nano = now - 10**9, now
            if kind != "CHAIN":
                span.span_id, span.parent_span_id = rng.randbytes(8), root
            shared = {"openinference.span.kind": kind, "input.value": question}
            for key, value in (shared | attributes).items():
                span.attributes.add(key=key).value.string_value = value
    return [trace_id.hex() for trace_id in ids], message.SerializeToString()
