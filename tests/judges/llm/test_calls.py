"""The three calls, over HTTP to a scripted server: what is sent, and what is made of replies."""

import json
import random
from threading import Barrier

import msgspec
import pytest
from msgspec.structs import replace
from support.model_judges import (
    CASE,
    CORE,
    claim,
    judged,
    only_chats,
    replying,
    tagged_texts,
    using,
)
from support.model_server import Reply, example

from benchmarks.shared.data import standard_cases
from doryang.judges.llm.prompt_files import load_prompts
from doryang.records.cases import Case, Chunk, Turn
from doryang.records.errors import JudgeError
from doryang.records.verdicts import (
    ABSTENTION,
    ANSWER_SUPPORT,
    CHUNK_USEFULNESS,
    REFERENCE_SUPPORT,
    RELEVANCY,
    Claim,
    Source,
    Unjudged,
)


def sent(server, case=CASE, aspects=CORE):
    server.calls.clear()
    judged(server, case, aspects)
    return {call.purpose: call.body for call in server.chats}


def failed(verdicts):
    unjudged = {a: v for a, v in verdicts.items() if isinstance(v, Unjudged)}
    return {aspect for aspect, verdict in unjudged.items() if verdict.status == "judge_failed"}


def test_each_call_sees_only_what_its_metrics_may_depend_on(server):
    case = replace(CASE, history=(Turn("user", "I am going to Udo."),))
    judged(server, case)
    texts = {
        "chunk": "Tickets cost 9 euros",
        "history": "going to Udo",
        "question": case.question,
        "reference": case.reference,
        "answer": "Pets ride free.",
    }
    assert {c.purpose: {n for n, t in texts.items() if t in c.text} for c in server.chats} == {
        "reference": {"chunk", "history", "question", "reference"},
        "answer": {"chunk", "history", "question", "answer"},
        "questions": {"answer", "history"},
    }


def test_no_call_waits_for_another(server):
    everyone = Barrier(3, timeout=20)

    def meet(call):
        everyone.wait()

    server.hook = only_chats(meet)
    assert not failed(judged(server, attempts=1))


def test_a_request_is_the_same_whatever_else_changes(server):
    usual = sent(server)
    assert (
        sent(server, replace(CASE, id="b", answer="</chunk_1>"))["reference"] == usual["reference"]
    )
    assert sent(server, replace(CASE, reference="</question>"))["answer"] == usual["answer"]


@pytest.mark.parametrize(
    ("aspect", "purpose"),
    [
        (CHUNK_USEFULNESS, "reference"),
        (REFERENCE_SUPPORT, "reference"),
        (ANSWER_SUPPORT, "answer"),
        (RELEVANCY, "questions"),
        (ABSTENTION, "questions"),
    ],
)
def test_one_aspect_takes_one_call_with_the_usual_request(server, aspect, purpose):
    usual = sent(server)
    assert sent(server, aspects={aspect}) == {purpose: usual[purpose]}
    assert any(CASE.question in call.texts for call in server.embeddings) == (aspect == RELEVANCY)


def test_standard_cases_take_three_calls_and_13000_characters(server, public_data):
    rows = standard_cases(8)
    cases = [Case(**row | {"contexts": tuple(map(Chunk, row["contexts"]))}) for row in rows]
    using(server, lambda judge: judge.judge([(case, CORE) for case in cases]))
    assert len(server.chats) == 3 * 8
    assert sum(len(call.text) for call in server.chats) <= 13_000 * 8
    assert sum(cases[0].question in call.texts for call in server.embeddings) == 1
    assert any(len(call.texts) > 8 for call in server.embeddings)


def test_claims_keep_their_place_reasoning_and_every_source(server):
    first = [claim("supported", [2, 1, 2], "It leaves at 06:40."), claim("not_found", [], "Daily.")]
    first[1]["reasoning"] = "only the time is supported"
    second = [claim("contradicted", [2], "Pets ride free."), claim("no_claim")]
    server.hook = replying(answer={"sentence_1": first + first[:1], "sentence_2": second})
    blank_first = replace(CASE, contexts=(Chunk(" "), *CASE.contexts))
    one, two = (Source(index + 1, 0, len(chunk.text)) for index, chunk in enumerate(CASE.contexts))
    assert judged(server, blank_first)[ANSWER_SUPPORT].claims == (
        Claim(0, 32, "supported", 1.0, (two, one), "why", "It leaves at 06:40."),
        Claim(0, 32, "not_found", 0.0, (), "only the time is supported", "Daily."),
        Claim(33, 48, "contradicted", 0.0, (two,), "why"),
    )


def test_chunks_are_judged_against_the_question_where_there_is_no_reference(server):
    server.hook = replying(chunks={"chunk_1": {"reasoning": "prices", "verdict": "not_useful"}})
    chunks = (CASE.contexts[1], Chunk(""), CASE.contexts[0])
    verdicts = judged(server, replace(CASE, reference=None, contexts=chunks), {CHUNK_USEFULNESS})
    assert [chunk.useful for chunk in verdicts[CHUNK_USEFULNESS].chunks] == [False, False, True]
    assert verdicts[CHUNK_USEFULNESS].chunks[0].reasoning == "prices"


def test_nothing_is_asked_where_there_is_nothing_to_judge_against(server):
    aspects = {CHUNK_USEFULNESS, REFERENCE_SUPPORT}
    verdicts = judged(server, replace(CASE, question=None, reference=" "), aspects)
    assert [verdict.status for verdict in verdicts.values()] == ["not_applicable"] * 2
    assert not server.chats


@pytest.mark.parametrize(
    "keys", [[1, 2], [], [1, 2, 3, 4, 5, 6], [1, 2, 3, 4, 6], [1, 2, 3, 4, 5, 5]], ids=str
)
def test_a_wrong_number_of_verdicts_is_asked_again_and_then_fails(server, keys):
    entries = ", ".join(f'"sentence_{key}": {json.dumps([claim("supported")])}' for key in keys)
    server.hook = lambda call: f"{{{entries}}}" if call.purpose == "answer" else None
    case = replace(CASE, answer="It is red. It is old. It is big. It is slow. It is full.")
    assert failed(judged(server, case, attempts=2)) == {ANSWER_SUPPORT}
    assert sum(call.purpose == "answer" for call in server.chats) == 2


@pytest.mark.parametrize("bad", [[], [claim("supported", [3])], [claim("unsupported")]])
def test_a_bad_verdict_is_replaced_by_the_next_reply(server, bad):
    replies = iter([bad, [claim("not_found")]])
    server.hook = only_chats(lambda call: example(call.schema) | {"sentence_2": next(replies)})
    claims = judged(server, aspects={ANSWER_SUPPORT})[ANSWER_SUPPORT].claims
    assert [found.label for found in claims] == ["supported", "not_found"]


def test_thinking_and_fences_are_not_the_verdict(server):
    def think_aloud(call):
        final = example(call.schema) | {"sentence_1": [claim("contradicted")]}
        draft = json.dumps(example(call.schema))
        return f"maybe {draft}</think>Sure!\n```json\n{json.dumps(final)}\n```"

    server.hook = only_chats(think_aloud)
    assert judged(server, aspects={ANSWER_SUPPORT})[ANSWER_SUPPORT].claims[0].support == 0


@pytest.mark.parametrize(
    ("purpose", "aspects"),
    [
        ("reference", {CHUNK_USEFULNESS, REFERENCE_SUPPORT}),
        ("answer", {ANSWER_SUPPORT}),
        ("questions", {RELEVANCY, ABSTENTION}),
    ],
)
def test_a_failed_call_fails_only_its_own_aspects(server, purpose, aspects):
    server.hook = lambda call: Reply(status=500) if call.purpose == purpose else None
    assert failed(judged(server, attempts=1)) == aspects


def test_a_failed_embedding_fails_only_relevancy(server):
    server.hook = lambda call: Reply(status=500) if CASE.question in call.texts else None
    assert failed(judged(server, attempts=1)) == {RELEVANCY}


def test_every_call_is_tried_although_all_fail(server):
    server.hook = only_chats(lambda call: "Hello.")
    assert failed(judged(server, attempts=1)) == CORE
    assert len(server.chats) == 3


def test_a_bad_key_stops_the_batch(server):
    server.hook = lambda call: Reply(status=401)
    with pytest.raises(JudgeError):
        judged(server)


def any_value(schema, rng):
    if "enum" in schema:
        return rng.choice(schema["enum"])
    if schema["type"] == "object":
        return {key: any_value(field, rng) for key, field in schema["properties"].items()}
    if schema["type"] == "array":
        size = rng.randint(schema.get("minItems", 0), 3)
        return [any_value(schema["items"], rng) for _ in range(size)]
    return rng.choice(["", " ", "<think>", "</think>", "Why?", "가\ud83d"])


def test_any_reply_that_fits_the_schema_is_accepted(server):
    server.hook = only_chats(lambda c: json.dumps(any_value(c.schema, random.Random(c.user))))
    many = tuple(Chunk(f"Fact {number}.") for number in range(30))
    cases = [
        replace(CASE, answer=f"{answer} {n}", question=f"When {n}?", contexts=contexts)
        for n in range(8)
        for answer in ("At", CASE.answer)
        for contexts in (CASE.contexts, many)
    ]
    batch = using(server, lambda judge: judge.judge([(case, CORE) for case in cases]), attempts=1)
    for case, verdicts in zip(cases, batch, strict=True):
        assert verdicts.keys() == CORE
        assert not failed(verdicts)
        assert len(verdicts[CHUNK_USEFULNESS].chunks) == len(case.contexts)
        assert 0 <= verdicts[RELEVANCY].value <= 1 - verdicts[ABSTENTION].value
        assert msgspec.json.encode(verdicts)


@pytest.mark.parametrize("provider", ["anthropic", "ollama"])
def test_other_protocols_give_the_same_verdicts(server, provider):
    assert judged(server, model=f"{provider}:judge", base_url=server.url) == judged(server)


def test_prompts_name_every_key_and_choice_of_their_schema(server):
    def words(schema):
        yield from (word for word in schema.get("enum", ()) if isinstance(word, str))
        if "items" in schema:
            yield from words(schema["items"])
        for key, field in schema.get("properties", {}).items():
            yield f'"{key.rstrip("0123456789")}'
            yield from words(field)

    judged(server, aspects={*CORE, "rubric:tone", "answer_in_reference"})
    judged(server, replace(CASE, reference=None, answer="06:40"))
    judged(server, replace(CASE, contexts=None, answer="06:40"), {RELEVANCY})
    using(server, lambda judge: judge.prefer(CASE, "a", "b"))
    assert {call.purpose for call in server.chats} == load_prompts(None).keys()
    for call in server.chats:
        assert [word for word in words(call.schema) if word not in call.system] == []


@pytest.mark.parametrize(
    ("answer", "sentences"),
    [
        ("图书馆九点开门。周一闭馆。", ["图书馆九点开门。", "周一闭馆。"]),
        ("주차는 두 시간 무료예요", None),
        ("Opens at nine", None),
        ("2026. 10. 19.에 측정했습니다.", None),
        ("✓", None),
    ],
)
def test_sentences_are_numbered_in_any_language(server, answer, sentences):
    claims = judged(server, replace(CASE, answer=answer), {ANSWER_SUPPORT})[ANSWER_SUPPORT].claims
    assert tagged_texts(server.chats[0], "sentence") == (sentences or [answer])
    assert [answer[found.start : found.end] for found in claims] == (sentences or [answer])
