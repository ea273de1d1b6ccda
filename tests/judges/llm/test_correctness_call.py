"""The fourth call, at a scripted server: what is sent and how replies are read."""

import pytest
from msgspec.structs import replace
from support.model_judges import CASE, claim, judged, only_chats, replying, tagged_texts
from support.model_server import example

import doryang
from doryang.metrics import CORE_METRICS, correctness
from doryang.metrics.registry import declared_in
from doryang.providers import Meter
from doryang.records.verdicts import ANSWER_IN_REFERENCE, ANSWER_SUPPORT, REFERENCE_IN_ANSWER

BOTH = [ANSWER_IN_REFERENCE, REFERENCE_IN_ANSWER]
NAMES = [metric.name for metric in declared_in(correctness)]
ROW = {
    "question": CASE.question,
    "answer": "The ferry leaves daily at 06:40 [1]. Pets ride free [2].",
    "reference": CASE.reference,
    "contexts": [chunk.text for chunk in CASE.contexts],
}


def chats(server):
    return [call for call in server.calls if call.kind == "chat" and not call.is_probe]


def held(*verdicts):
    return [{"claim": f"c{n}", "reasoning": "why", "verdict": v} for n, v in enumerate(verdicts)]


@pytest.fixture
def score(server, monkeypatch):
    monkeypatch.setenv("DORYANG_TEST_KEY", "unused")
    shared = {"base_url": server.base_url, "api_key_env": "DORYANG_TEST_KEY"}

    def scores(metrics, row=ROW, others=()):
        return doryang.evaluate(
            [row],
            metrics,
            judges=[{"model": "openai:judge", "attempts": 2, **shared}, *others],
            embedder={"model": "openai:words", **shared},
            progress=False,
        ).scores

    return scores


def test_everything_takes_four_calls(server, score):
    found = score([*CORE_METRICS, *NAMES, "citation_precision", "citation_recall"])
    purposes = sorted(call.purpose for call in chats(server))
    assert purposes == ["answer", "correctness", "questions", "reference"]
    assert {found[name][0].status for name in (*NAMES, "citation_recall")} == {"scored"}


def test_correctness_takes_one_call_that_new_chunks_do_not_repeat(server, score):
    score(NAMES[:3])
    score(NAMES[:3], ROW | {"contexts": ["Another chunk."]})
    (call,) = chats(server)
    assert "<chunk" not in call.user
    assert tagged_texts(call, "answer") == ["The ferry leaves daily at 06:40.", "Pets ride free."]
    assert tagged_texts(call, "reference") == [CASE.reference]


def test_precision_and_recall_count_claims_alone_and_in_a_panel(server, score):
    right = held("supported", "supported")
    reply = {"answer_1": right, "answer_2": right, "reference_1": held("supported", "not_found")}
    server.hook = replying(correctness=reply)
    found = score(NAMES[:3])
    assert [found[name][0].value for name in NAMES[:3]] == [pytest.approx(2 / 3), 1, 0.5]
    assert score(NAMES[2:3], others=["builtin"])[NAMES[2]][0].value == 0.25


def test_a_missing_verdict_is_asked_for_again_and_is_never_a_number(server, score):
    server.hook = only_chats(
        lambda call: {"answer_1": held("supported")} if call.purpose == "correctness" else None
    )
    found = score([*NAMES, "faithfulness"])
    assert {found[name][0].status for name in NAMES} == {"judge_failed"}
    assert found["faithfulness"][0].value == 1
    assert sum(call.purpose == "correctness" for call in chats(server)) == 2


def test_noise_needs_the_judge_to_name_a_chunk(server, score):
    server.hook = replying(
        correctness={"answer_2": held("not_found")}, answer={"sentence_2": [claim("supported")]}
    )
    assert score(["noise_sensitivity"])["noise_sensitivity"][0].status == "judge_failed"


def test_refusals_score_0(server, score):
    name = "answer_correctness"
    assert score([name], ROW | {"answer": "자료에서 찾을 수 없습니다."})[name][0].value == 0
    assert not chats(server)
    server.hook = replying(correctness={"answer_1": held("no_claim")})
    assert score([name], ROW | {"answer": "Timetables are beyond me."})[name][0].value == 0


@pytest.mark.parametrize(("count", "settings"), [(40, {}), (12, {"context_tokens": 1500})])
def test_long_texts_are_split_and_lose_no_sentence(server, count, settings):
    texts = {
        field: " ".join(f"The {field} names stop number {n}." for n in range(count))
        for field in ("answer", "reference")
    }
    server.hook = only_chats(lambda call: example(call.schema))
    found = judged(server, replace(CASE, **texts), BOTH, **settings)
    assert len(chats(server)) > 1
    assert [len({c.start for c in found[aspect].claims}) for aspect in BOTH] == [count, count]


def test_citation_marks_leave_the_request_alone(server):
    for answer in (CASE.answer, ROW["answer"]):
        judged(server, replace(CASE, answer=answer), [ANSWER_SUPPORT])
    plain, cited = chats(server)
    assert plain.user == cited.user


def test_a_dry_run_counts_the_call_and_sends_nothing(server):
    meter = Meter(None, dry_run=True)
    judged(server, CASE, BOTH, meter=meter)
    assert sum(usage.calls for usage in meter.usage()) == 2  # With the probe of the model.
    assert not server.calls


@pytest.mark.parametrize(
    "answer", [CASE.answer, "At twenty to seven.", "I do not know."], ids=["long", "bare", "none"]
)
def test_citation_marks_leave_relevancy_and_abstention_alone(server, answer):
    def requests(text):
        before = len(chats(server))
        judged(server, replace(CASE, answer=text), ["relevancy", "abstention"])
        return [call.user for call in chats(server)[before:]]

    assert requests(f"{answer}\n\nSources: [1], [2]") == requests(answer)
