"""Statements made of the question's or the chunks' own words. The examples are model-written."""

from statistics import fmean

import pytest

from doryang.judges.builtin import judge_case
from doryang.records.cases import Case, Chunk
from doryang.records.verdicts import ANSWER_SUPPORT

PAYMENT = (
    "Guests pay the single ride price. We accept debit cards. Cash and vouchers are not accepted."
)
MATCH = (
    "The team's captain, Tom Reed, scored 1,000 points in 3.5 seasons. "
    "Fans don't expect him to leave and he can't be sold. "
    "The head coach was fined by the league on Monday. Reed thanked Wilson after the match."
)


def claims(answer, context, question=None):
    case = Case(id="1", question=question, answer=answer, contexts=(Chunk(context),))
    return judge_case(case, [ANSWER_SUPPORT])[ANSWER_SUPPORT].claims


def supported(answer, context, question=None):
    return [claim.label == "supported" for claim in claims(answer, context, question)]


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("Can I pay with cash?", "Yes, you can pay with cash.", False),
        ("Can I pay with cash?", "No, you cannot pay with cash.", True),
        ("Can I pay with cash?", "No, cash is not accepted.", True),
        ("Can I pay with a cheque?", "Yes, you can pay with a cheque.", False),
        ("Do you accept debit cards?", "Yes, debit cards are accepted.", True),
    ],
)
def test_the_question_is_no_evidence(question, answer, expected):
    assert supported(answer, PAYMENT, question) == [expected]


def test_a_lead_in_that_takes_up_the_question_is_no_claim():
    answer = "To settle an overdue city parking invoice, do this:\nWe accept debit cards."
    assert supported(answer, PAYMENT, "How do I settle an overdue city parking invoice?") == [True]


def test_one_short_wrong_sentence_costs_a_visible_share():
    found = claims(f"{MATCH} Tickets are refunded.", MATCH)
    assert fmean([claim.support for claim in found], [claim.weight for claim in found]) < 0.85


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("Tom Reed was fined by the league on Monday.", "different sentences"),
        ("Wilson thanked Reed after the match.", "changed places"),
        ("Fans don't expect her to leave and she can't be sold.", "excludes"),
        ("the team 's captain , sam hill , scored 1 , 000 points in 3 . 5 seasons .", "name"),
    ],
)
def test_an_extractive_error_is_not_supported(answer, reason):
    [claim] = claims(answer, MATCH)
    assert claim.support < 0.5
    assert reason in claim.reasoning


@pytest.mark.parametrize(
    "answer",
    [
        "Tom Reed scored 1,000 points.",
        "Wilson was thanked by Reed after the match.",
        "The head coach was fined by the league, and Reed thanked Wilson.",
    ],
)
def test_a_harmless_rearrangement_is_supported(answer):
    assert supported(answer, MATCH) == [True]


def test_tokenised_lower_case_text_is_still_a_copy():
    answer = (
        "the team 's captain , tom reed , scored 1 , 000 points in 3 . 5 seasons . "
        "fans do n't expect him to leave and he ca n't be sold ."
    )
    assert [claim.support for claim in claims(answer, MATCH)] == [1, 1]


@pytest.mark.parametrize(
    ("context", "right", "wrong"),
    [
        (
            "시립 도서관은 건축가 김민수가 설계했다.",
            "이 도서관의 설계는 건축가 김민수가 맡았습니다.",
            "이 도서관의 설계는 건축가 최은호가 맡았습니다.",
        ),
        (
            "한빛전자가 대성은행을 인수했다.",
            "대성은행은 한빛전자에 인수되었다.",
            "대성은행이 한빛전자를 인수했다.",
        ),
        (
            "市立图书馆于2015年开放，由建筑师王建国设计。",
            "这座图书馆是王建国设计的。",
            "这座图书馆是李明华设计的。",
        ),
        (
            "市立図書館は2015年に開館し、建築家の佐藤健一が設計した。",
            "この図書館は佐藤健一が設計した。",
            "この図書館は田中太郎が設計した。",
        ),
        (
            "Essen ist im Lesesaal nicht erlaubt.",
            "Im Lesesaal darf man nicht essen.",
            "Im Lesesaal ist das Essen erlaubt.",
        ),
        (
            "Il est interdit de manger dans la salle de lecture.",
            "On ne peut pas manger dans la salle de lecture.",
            "Il est permis de manger dans la salle de lecture.",
        ),
        (
            "No se permite comer en la sala de lectura.",
            "Está prohibido comer en la sala de lectura.",
            "Se puede comer en la sala de lectura.",
        ),
    ],
)
def test_a_paraphrase_is_told_from_a_wrong_one_in_other_languages(context, right, wrong):
    assert supported(right, context) + supported(wrong, context) == [True, False]


def test_missing_korean_words_are_named_whole():
    [claim] = claims("경찰 신고 확인서를 고객센터에 제출하세요.", "고객 문의는 앱에서 확인하세요.")
    assert claim.reasoning.endswith("in no chunk: 경찰, 신고, 확인서, 고객센터, 제출")
