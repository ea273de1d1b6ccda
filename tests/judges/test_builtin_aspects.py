"""The examples are model-written."""

import asyncio

import pytest
from hypothesis import given, strategies as st

from doryang.judges.builtin import BuiltinJudge, judge_case
from doryang.records.cases import Case, Chunk
from doryang.records.verdicts import (
    ABSTENTION,
    ANSWER_SUPPORT,
    CHUNK_USEFULNESS,
    REFERENCE_SUPPORT,
    RELEVANCY,
    Grounding,
)

ASPECTS = frozenset(BuiltinJudge.aspects)
CHUNKS = ("The Jeju ferry has a cafe.", "", "The Jeju ferry leaves Mokpo at 06:40.")


def verdicts(contexts=CHUNKS, question="When does the Jeju ferry leave?", **fields):
    case = Case(id="1", question=question, contexts=tuple(map(Chunk, contexts)), **fields)
    found = judge_case(case, ASPECTS)
    assert judge_case(case, [ABSTENTION]) == {ABSTENTION: found[ABSTENTION]}
    return found


@pytest.mark.parametrize(
    "answer",
    [
        "자료에서 찾을 수 없습니다.",
        "죄송합니다. 해당 정보는 제공된 문서에 나와 있지 않습니다. 고객센터에 문의해 주세요.",
        "잘 모르겠어요.",
        "No idea, sorry.",
        "I don’t know.",
        "I'm sorry, but I don't have that information. Please contact our support team.",
        "The provided context does not mention the timetable.",
        "Unable to answer based on given passages.",
        "抱歉，我无法回答这个问题。",
        "申し訳ありませんが、分かりません。",
        "Das weiß ich leider nicht.",
        "Je ne sais pas.",
        "Lo siento, no tengo esa información.",
    ],
)
def test_a_refusal_abstains_and_has_no_relevancy(answer):
    found = verdicts(answer=answer)
    assert (found[ABSTENTION].value, found[RELEVANCY].value) == (1, 0)
    assert found[ANSWER_SUPPORT].status == "not_applicable"


@pytest.mark.parametrize(
    "answer",
    [
        "No.",
        "아니요.",
        "No refunds are available.",
        "Sorry, dogs are not allowed.",
        "개봉한 상품은 환불할 수 없습니다.",
        "If you can't find your ticket, contact the desk.",
        "비밀번호를 모르겠으면 재설정 버튼을 누르세요.",
        "We sell no information about our customers.",
        "I don't know about Sundays. On weekdays it leaves at 06:40.",
        "I don't know about Sundays. Check in at 06:10 on weekdays.",
        "요금 정보는 없지만 배는 6시 40분에 떠납니다.",
    ],
)
def test_a_negative_or_partial_answer_is_no_refusal(answer):
    assert verdicts(answer=answer)[ABSTENTION].value == 0


def test_a_sentence_copied_from_a_chunk_is_never_a_refusal():
    sentence = "탈퇴한 계정의 주문 내역은 찾을 수 없습니다."
    found = verdicts([sentence], answer=sentence)
    assert found[ABSTENTION].value == 0
    assert found[ANSWER_SUPPORT].claims[0].support == 1


def test_relevancy_tells_an_answer_from_a_digression():
    assert verdicts(answer="The ferry to Jeju leaves at 06:40.")[RELEVANCY].value == 1
    assert verdicts(answer="Our newsletter comes out every spring.")[RELEVANCY].value == 0
    assert verdicts(answer="06:40")[RELEVANCY].status == "not_applicable"


@pytest.mark.parametrize("reference", ["The Jeju ferry leaves at 06:40.", "06:40"])
def test_a_chunk_on_the_topic_is_not_useful_without_the_answer(reference):
    chunks = verdicts(reference=reference)[CHUNK_USEFULNESS].chunks
    assert [chunk.useful for chunk in chunks] == [False, False, True]


def test_the_reference_is_grounded_statement_by_statement():
    found = verdicts(reference="It leaves Mokpo at 06:40. Tickets cost 30 dollars.")
    assert [claim.label for claim in found[REFERENCE_SUPPORT].claims] == ["supported", "not_found"]


PIECES = "No not ferry Mokpo 1,000 3만 九十 . . \n - [1] "
PIECES += '환불은 않습니다 图书馆 不 。 ไม่ ： é { " 5.5.5 | ① ٣'
TEXTS = st.text() | st.lists(st.sampled_from([*PIECES.split(" "), " ", " "])).map("".join)


@given(TEXTS, TEXTS, TEXTS, st.lists(TEXTS, min_size=1, max_size=3))
def test_any_text_gets_sound_verdicts_that_do_not_depend_on_other_aspects(
    question, answer, reference, contexts
):
    chunks = tuple(map(Chunk, contexts))
    case = Case(id="1", question=question, answer=answer, reference=reference, contexts=chunks)
    together = judge_case(case, ASPECTS)
    assert together == {aspect: judge_case(case, [aspect])[aspect] for aspect in ASPECTS}
    if isinstance(together[ANSWER_SUPPORT], Grounding):
        for claim in together[ANSWER_SUPPORT].claims:
            assert 0 <= claim.support <= 1
            assert claim.weight > 0
            assert answer[claim.start : claim.end].strip()
            assert all(contexts[s.chunk][s.start : s.end].strip() for s in claim.sources)


def test_the_judge_answers_only_what_each_task_asks():
    case = Case(id="1", answer="I don't know.")
    [found] = asyncio.run(BuiltinJudge().judge([(case, frozenset([ABSTENTION]))]))
    assert list(found) == [ABSTENTION]
