import asyncio
from threading import Event

import numpy as np
import pytest
from msgspec.structs import replace
from support.model_judges import CASE, CORE, claim, judged, replying, using

from doryang.judges.llm.relevancy import Guess, rate_guesses
from doryang.providers import CallFailed, TooLong
from doryang.records.cases import Case
from doryang.records.verdicts import ABSTENTION, ANSWER_SUPPORT, RELEVANCY, Rating


def asking(*questions):
    return {f"question_{number}": text for number, text in enumerate(questions, 1)}


def responding(verdict):
    return {"response": {"reasoning": "why", "verdict": verdict}}


def test_relevancy_is_the_mean_cosine_with_the_real_question(server):
    question = "배는 언제 떠나나요 오늘"
    server.hook = replying(questions=asking(question, "배는 언제 오나요 내일", "주차 요금"))
    case = replace(CASE, question=question, answer="배는 아침 여섯 시에 떠납니다.")
    rating = judged(server, case, {RELEVANCY})[RELEVANCY]
    assert rating.value == pytest.approx((1 + 0.5 + 0) / 3)
    assert "배는 언제 오나요 내일 (0.50)" in rating.reasoning
    assert "in the answer's own language" in server.chats[0].system


def test_the_very_same_question_scores_exactly_one(server):
    server.hook = replying(questions=asking(CASE.question, CASE.question, ""))
    assert judged(server)[RELEVANCY].value == 1.0


def test_embedding_does_not_wait_for_the_calls_that_read_chunks(server):
    embedded, in_time = Event(), []

    def hold_back(call):
        if CASE.question in call.texts:
            embedded.set()
        elif call.purpose in ("answer", "reference"):
            in_time.append(embedded.wait(20))

    server.hook = hold_back
    judged(server)
    assert in_time == [True, True]


@pytest.mark.parametrize("answer", ["배 시간은 자료에서 찾을 수 없습니다.", "Beats me, sorry."])
def test_a_refusal_abstains_is_irrelevant_and_makes_no_claim(server, answer):
    no_claim = {"sentence_1": [claim("no_claim")]}
    short = responding("declines") if answer.isascii() else {}
    server.hook = replying(questions={"stance": "declines"}, answer=no_claim | short)
    verdicts = judged(server, replace(CASE, answer=answer))
    assert verdicts[ABSTENTION].value == 1
    assert verdicts[RELEVANCY].value == 0
    assert verdicts[ANSWER_SUPPORT].status == "not_applicable"


@pytest.mark.parametrize("answer", ["42", "No.", "서울", "No, it does not.", "北京市", "아니요."])
def test_a_bare_answer_is_rated_beside_its_question(server, answer):
    server.hook = replying(answer=responding("partial"))
    case = replace(CASE, answer=answer)
    verdicts = judged(server, case)
    assert verdicts[RELEVANCY] == Rating(0.5, "why")
    assert verdicts[ABSTENTION].value == 0
    bodies = {call.purpose: call.body for call in server.chats}
    assert sorted(bodies) == ["answer", "reference"]
    for aspect in (RELEVANCY, ANSWER_SUPPORT):
        server.calls.clear()
        judged(server, case, {aspect})
        assert [call.body for call in server.chats] == [bodies["answer"]]


@pytest.mark.parametrize("answer", ["Paris is the capital.", "图书馆九点开门，周一闭馆。"])
def test_a_short_sentence_is_not_bare(server, answer):
    judged(server, replace(CASE, answer=answer), {RELEVANCY})
    assert [call.purpose for call in server.chats] == ["questions"]


def test_a_bare_answer_needs_no_chunks(server):
    case = Case(id="a", question="How many?", answer="42")
    assert judged(server, case, {RELEVANCY})[RELEVANCY].value == 1
    assert server.chats[0].user == "<question>How many?</question>\n<answer>42</answer>"


def test_no_is_never_a_refusal(server):
    judged(server, replace(CASE, answer="No."), {ABSTENTION})
    assert "declines" not in str(server.chats[0].schema)
    server.hook = replying(questions={"stance": "declines"})
    assert judged(server, Case(id="a", answer="No."), {ABSTENTION})[ABSTENTION].value == 0


def test_only_relevancy_needs_an_embedder(server):
    async def without_relevancy(judge):
        assert RELEVANCY not in judge.aspects
        return await judge.judge([(CASE, CORE - {RELEVANCY})])

    assert using(server, without_relevancy, embeds=False)[0][ABSTENTION].value == 0


class Compass:
    """An embedder whose texts name their vectors."""

    async def embed(self, texts):
        if "endless" in texts:
            raise TooLong("too long")
        vectors = {"north": [0, 1], "south": [0, -1], "nowhere": [np.nan, 0]}
        return np.array([vectors[text] for text in texts], dtype=np.float32)


def test_cosines_stay_in_range_and_one_case_does_not_fail_its_batch():
    guess = Guess(False, "", ["north", "south"])
    pairs = [([question], guess) for question in ("endless", "north", "nowhere")]
    endless, north, nowhere = asyncio.run(rate_guesses(Compass(), pairs))
    assert north.value == 0.5
    assert isinstance(endless, CallFailed)
    assert isinstance(nowhere, CallFailed)


@pytest.mark.parametrize(
    "answer",
    ["No idea, sorry.", "자료에서 찾을 수 없습니다.", "I'm sorry, but I don't know.", "我不知道。"],
)
def test_a_plain_refusal_needs_no_model(server, answer):
    verdicts = judged(server, replace(CASE, answer=answer))
    assert (verdicts[ABSTENTION].value, verdicts[RELEVANCY].value) == (1, 0)
    assert verdicts[ANSWER_SUPPORT].status == "not_applicable"
    assert [call.purpose for call in server.chats] == ["reference"]


@pytest.mark.parametrize(
    "answer",
    [
        "I'm not sure, probably at six.",
        "I don't know, but it is available.",
        "No information is stored on our servers.",
        "비밀번호는 찾을 수 없습니다.",
        "No, I cannot help.",
        "Sorry.",
    ],
)
def test_an_answer_that_may_say_something_goes_to_the_model(server, answer):
    assert judged(server, replace(CASE, answer=answer), {ABSTENTION})[ABSTENTION].value == 0
    assert server.chats


def test_a_reply_that_is_valid_but_thin_says_so(server):
    unsourced = {"sentence_1": [claim("supported")]}
    server.hook = replying(answer=unsourced, questions=asking("When?", "", ""))
    verdicts = judged(server)
    assert "named no chunk" in verdicts[ANSWER_SUPPORT].claims[0].reasoning
    assert "blank" in verdicts[RELEVANCY].reasoning
