"""Feed damaged input to Doryang's own parsers.

    python -m benchmarks.system.fuzz [--seconds N] [--seed N] [TARGET ...]

A parser may refuse with its own error. Any other exception, a broken promise about its result or a
slow call is a finding, which is printed with its shortest input. The exit code is then 1.
"""

import argparse
import json
import sys
import time
import traceback
from collections.abc import Callable
from random import Random
from typing import Any

import msgspec

from doryang.files import case_fields, read_cases
from doryang.ingest import read_posted, traces
from doryang.judges import TEXT_SCHEMA, enum_schema, object_schema
from doryang.judges.llm.replies import list_of, number_up_to, read_reply
from doryang.providers import BadReply
from doryang.records.errors import InputError
from doryang.records.settings import ProductionSettings
from doryang.text import read_citations, split_sentences

SLOW_SECONDS = 0.5
PIECES = [
    *"[]{}()<>'\",:;|-.\\\n\t 019e^*`#%$【】–²٣①가\0\ud83d",
    *("null", "None", "nan", "NaN", "Infinity", "1e999", "9" * 30, "9" * 5000, "...", "\\ud83d"),
    *("<think>", "</think>", "```", "array(", "dtype=", '{"', "[1]", "Sources:\n", "\\x", "doc-"),
]
VALUES = [None, True, 0, -1, 1.5, 10**30, float("nan"), float("inf"), "", " ", "\ud83d", [], {}]

VERDICT = {"verdicts": [{"why": "Stated.", "label": "yes", "chunk": 2}]}
SCHEMA = object_schema(
    verdicts=list_of(
        object_schema(why=TEXT_SCHEMA, label=enum_schema(["yes", "no"]), chunk=number_up_to(3))
    )
)
CALLS = [
    {"name": "search", "arguments": {"q": "fares", "n": [1, 2.5]}},
    {"function": {"name": "sql", "arguments": '{"q": "select"}'}},
    {"type": "tool_use", "name": "map", "input": "Oslo"},
]
MESSAGES = [
    {"role": "user", "content": "When?"},
    {"role": "assistant", "parts": [{"type": "text", "content": "At noon."}], "tool_calls": CALLS},
    {"type": "human", "content": [{"type": "text", "text": "And then?"}]},
]
DOCUMENTS = [{"id": "d1", "text": "At noon."}, {"page_content": "Gate B", "metadata": {"id": 2}}]
CELLS = {
    "contexts": [DOCUMENTS, ["it's", "b"], "['a' 'b']", "array(['a'], dtype=object)"],
    "retrieved_ids": [["d1", "d2"], "d1, d2", "[1. 2.]"],
    "relevant_ids": [{"d1": 2}, [["d1", 1]], [{"id": "d1", "grade": 2}], "d1: 2, d2: 1"],
    "history": [MESSAGES[:1], [["q", "a"]], MESSAGES[2:]],
    "expected_route": ["sql, graph", ["sql"]],
    "latency": ["1.234,5", "85%", "1e-3"],
    "time": ["2026-03-25T14:05:00+09:00", "Mar 25, 2026 2:05 PM", "25/03/2026", "1774447500"],
}
ANSWERS = [
    "It leaves at noon [1][2-3]. Gate B (Source: doc-7) is shut [^1] 【2†source】.",
    "See [doc-7, 2] and `a[0]` (chunks 1 and 2).\n\nSources:\n[1] doc-7\n2. [Fares](doc-9)",
]
ATTRIBUTES = {
    "input.value": {"question": "When?", "chat_history": MESSAGES},
    "output.value": {"answer": "At noon.", "context": DOCUMENTS, "choices": [{"message": {}}]},
    "gen_ai.input.messages": MESSAGES,
    "gen_ai.output.messages": MESSAGES,
    "gen_ai.retrieval.documents": DOCUMENTS,
    "gen_ai.tool.name": "search",
    "gen_ai.tool.call.arguments": {"q": "fares"},
    "llm.input_messages.0.message.content": "When?",
    "llm.input_messages.0.message.role": "user",
    "retrieval.documents.0.document.content": "At noon.",
    "retrieval.documents.0.document.metadata": {"id": "d1"},
    "traceloop.entity.input": {"args": ["When?"], "kwargs": {}},
    "traceloop.entity.output": DOCUMENTS,
    "metadata": {"user_id": "u1", "segment": "travel"},
    "tag.tags": ["a"],
}
KINDS = [
    *({"openinference.span.kind": k} for k in ("CHAIN", "LLM", "RETRIEVER", "RERANKER", "TOOL")),
    *({"gen_ai.operation.name": k} for k in ("chat", "retrieval", "execute_tool")),
    {"traceloop.span.kind": "workflow"},
]


def garbled(text: str, random: Random) -> str:
    for _ in range(random.randrange(4)):
        start = random.randint(0, len(text))
        end = start + random.choice([0, 0, 1, 2, 8])
        piece = random.choice(["", random.choice(PIECES), text[start:end] * 2])
        if random.random() < 0.01:  # long runs show backtracking and recursion
            piece = (piece + random.choice(["", *PIECES]))[:8] * 5000
        text = text[:start] + piece + text[end:]
    return text


def altered(value: Any, random: Random) -> Any:
    """The same structure, with a few parts of another type or spelling."""
    if (draw := random.random()) < 0.08:
        return random.choice([*VALUES, [value], {"content": value}, json.dumps(value)])
    if isinstance(value, dict):
        return {
            garbled(key, random) if random.random() < 0.03 else key: altered(item, random)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [altered(item, random) for item in value]
    return garbled(value, random) if isinstance(value, str) and draw < 0.3 else value


def cell(value: Any, random: Random) -> Any:
    if isinstance(value, str):
        return garbled(value, random)
    value = altered(value, random)
    return random.choice([value, garbled(random.choice([json.dumps, repr])(value), random)])


def some_cell(random: Random) -> dict[str, Any]:
    field = random.choice(list(CELLS))
    return {field: cell(random.choice(CELLS[field]), random)}


def any_value(value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        pairs = [{"key": key, "value": any_value(item)} for key, item in value.items()]
        return {"kvlistValue": {"values": pairs}}
    if isinstance(value, list):
        return {"arrayValue": {"values": list(map(any_value, value))}}
    names = {str: "stringValue", bool: "boolValue", int: "intValue", float: "doubleValue"}
    return {} if value is None else {names[type(value)]: value}


def some_trace(random: Random) -> str:
    chosen = random.sample(list(ATTRIBUTES.items()), 2)
    attributes = random.choice(KINDS) | {
        garbled(key, random) if random.random() < 0.2 else key: cell(value, random)
        for key, value in chosen
    }
    pairs = any_value(attributes)["kvlistValue"]["values"]
    span = {"traceId": "ab" * 16, "spanId": "cd" * 8, "endTimeUnixNano": "9", "attributes": pairs}
    spans = [altered(span, random) if random.random() < 0.1 else span]
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]})


def some_post(random: Random) -> str:
    case = {"question": "When?", "event_id": "e1", "user": {"id": "u1"}, "metadata": {"a": [1]}}
    extra = {random.choice(case_fields().names): random.choice(VALUES)}
    return json.dumps([altered(case | random.choice([extra, some_cell(random)]), random)])


def storable(result: Any) -> None:
    msgspec.json.decode(msgspec.json.encode(result))


def check_reply(reply: str) -> None:
    verdict = read_reply(reply, SCHEMA)
    storable(verdict)
    assert read_reply(json.dumps(verdict), SCHEMA) == verdict


def check_cells(cells: dict[str, Any]) -> None:
    storable(read_cases([{"id": "a", **cells}]))


def check_citations(answer: str) -> None:
    found = read_citations(answer, ["doc-7", "doc-9", None])
    assert len(found.prose) == len(answer)
    for citation in (*found.inline, *found.listed):
        assert 0 <= citation.start < citation.end <= len(answer)
        assert all(0 <= chunk < 3 for chunk in citation.chunks)


def check_sentences(text: str) -> None:
    kept = "".join(text[start:end] for start, end in split_sentences(text))
    assert list(filter(str.isalpha, kept)) == list(filter(str.isalpha, text))


def check_trace(body: str) -> None:
    spans = traces.decode_request(body.encode(), traces.JSON)
    storable(traces.read_parts(spans, traces.AttributeNames(segments=("segment",))))


def check_post(body: str) -> None:
    storable(read_posted(body.encode(), ProductionSettings(segments=("route",))))


def some_answer(random: Random) -> str:
    """Readers of cases have replaced lone surrogates before an answer is parsed."""
    return garbled(random.choice(ANSWERS), random).encode(errors="replace").decode()


TARGETS: dict[str, tuple[Callable[[Random], Any], Callable[[Any], None]]] = {
    "replies": (lambda r: garbled(f"Sure: {json.dumps(altered(VERDICT, r))}", r), check_reply),
    "cells": (some_cell, check_cells),
    "tool-calls": (lambda r: {"tool_calls": cell(r.sample(CALLS, 2), r)}, check_cells),
    "citations": (some_answer, check_citations),
    "sentences": (some_answer, check_sentences),
    "traces": (some_trace, check_trace),
    "posts": (some_post, check_post),
}


def fuzz(target: str, seconds: float, seed: int) -> bool:
    (make, check), random = TARGETS[target], Random(seed)
    findings: dict[str, str] = {}
    tried = refused = 0
    end = time.process_time() + seconds
    while time.process_time() < end:
        given, finding = make(random), None
        started = time.process_time()
        try:
            check(given)
        except (InputError, BadReply):
            refused += 1
        except Exception as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            finding = f"{type(error).__name__} at {last.filename}:{last.lineno}"
        if time.process_time() - started > SLOW_SECONDS:
            finding = finding or "slow"
        if finding:
            findings[finding] = min(findings.get(finding, ascii(given)), ascii(given), key=len)
        tried += 1
    print(f"{target}: {tried:,} inputs, {refused:,} refused, {len(findings)} findings")
    for finding, given in findings.items():
        print(f"  {finding}\n    {given[:600]}")
    return not findings


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=float, default=10, help="of CPU time for each target")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    passed = [fuzz(target, options.seconds, options.seed) for target in options.targets or TARGETS]
    sys.exit(not all(passed))
