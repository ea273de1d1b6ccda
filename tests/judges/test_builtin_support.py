"""The examples are model-written."""

import unicodedata

import pytest

from doryang.judges.builtin import judge_case
from doryang.records.cases import Case, Chunk
from doryang.records.verdicts import ANSWER_SUPPORT, Unjudged

OTHER = "Our newsletter comes out in spring."


def judged(answer, *contexts, question=None):
    case = Case(id="1", question=question, answer=answer, contexts=tuple(map(Chunk, contexts)))
    return judge_case(case, [ANSWER_SUPPORT])[ANSWER_SUPPORT]


def claim(answer, *contexts, question=None):
    [only] = judged(answer, *contexts, question=question).claims
    return only


@pytest.mark.parametrize(
    ("answer", "context"),
    [
        ("No refunds are available.", "Refunds are available online. No refunds are available."),
        ("**Refunds** take 5 days [1].", "Hello. Refunds take 5 days. Ask us."),
        ("Refunds take 5 days. [1, 2]", "# Refunds\n- Refunds take 5 days\n- Swaps are free"),
        ("1. Refunds take 5 days (Passage 2).", "Refund policy\nRefunds take 5 days."),
        ("The fee is 1000 won.", "The fee is 1,000 won."),
        ("The fee is ５０ won.", "The fee is 50 won."),
        ("The ferry calls at Mokpo twice.", "The ferry calls at\nMokpo twice."),
        (unicodedata.normalize("NFD", "주차는 무료예요."), "주차는 무료예요. 입구는 뒤쪽입니다."),
        ("周一闭馆。", "图书馆九点开门。周一闭馆。"),
        ("ห้องสมุดเปิดเก้าโมง", "ห้องสมุดเปิดเก้าโมง"),
    ],
)
def test_a_copied_sentence_scores_exactly_one(answer, context):
    assert claim(answer, OTHER, context).support == 1


PARAPHRASES = [
    ("Refunds aren't available.", "Refunds are unavailable."),
    ("Pets are not allowed in the main cabin.", "Pets are prohibited in the main cabin."),
    ("It is due on 2026-03-05.", "It is due on March 5, 2026."),
    ("We ship to every country in the EU.", "We ship to every country in the European Union."),
    (
        "Customers may return items within 30 days of delivery.",
        "You can return an item within thirty days after it is delivered.",
    ),
    (
        "Parking is free for the first two hours.",
        "There is no charge for parking during the first 2 hours.",
    ),
    ("Gift cards cannot be refunded.", "We don't offer refunds on gift cards."),
    ("The city has 1.5 million residents.", "The city is home to 1,500,000 residents."),
    ("The shop closes at 7:30 pm.", "The shop closes at 19:30."),
    (
        "The basic plan is available in Canada.",
        "The basic plan is available in Canada, but phone support is not included.",
    ),
    ("The Pro plan costs $20.", "| Plan | Cost |\n|---|---|\n| Basic | $10 |\n| Pro | $20 |"),
    (
        "Cafe Luna is in Goleta and has 4.5 stars.",
        '{"name": "Cafe Luna", "city": "Goleta", "stars": 4.5, "wifi": false}',
    ),
    ("환불은 영업일 기준 5일이 걸려요.", "환불에는 영업일 기준으로 5일 정도 걸립니다."),
    ("주차는 2시간 동안 무료입니다.", "주차는 두 시간 무료예요"),
    ("배송비는 30,000원입니다.", "배송비는 3만 원이에요."),
    ("고객 센터는 주말에 운영을 안 해요.", "고객센터는 주말에는 운영하지 않습니다."),
    ("图书馆在上午9点开门。", "图书馆每天上午九点开门，周一闭馆。"),
    ("図書館は午前9時に開きます。", "図書館は毎日午前九時に開く。"),
    ("ห้องสมุดเปิดทุกวัน", "ห้องสมุดของเราเปิดให้บริการทุกวัน"),
    ("Die Lieferung dauert drei Werktage.", "Lieferungen dauern in der Regel 3 Werktage."),
    ("La livraison prend trois jours.", "Les livraisons prennent en général 3 jours."),
    ("Доставка занимает три дня.", "Обычно доставка заказа занимает 3 дня."),
]


@pytest.mark.parametrize(("answer", "context"), PARAPHRASES)
def test_a_fair_paraphrase_is_supported(answer, context):
    found = claim(answer, context)
    assert found.label == "supported"
    assert found.support > 0.7


DEFECTS = [
    ("Refunds are available.", "No refunds are available."),
    ("refunds are available", "No refunds are available after the trip has started."),
    ("Refunds are not available online.", "Refunds are available online."),
    ("You can change your seat after check-in.", "You can't change your seat after check-in."),
    ("The ferry leaves at 06:50.", "The ferry leaves at 06:40."),
    ("It costs 1,500 won a day.", "It costs 15,000 won a day."),
    ("The freezer is kept at 18 degrees.", "The freezer is kept at -18 degrees."),
    (
        "Adults pay 5 euros and children pay 12 euros.",
        "Adults pay 12 euros and children pay 5 euros.",
    ),
    (
        "Standard delivery takes 2 days.",
        "Standard delivery takes 5 days. Refunds need 2 signatures.",
    ),
    (
        "The firm was founded in Lisbon by two sisters.",
        "The firm was founded in Porto by two sisters.",
    ),
    ("Okafor founded the firm in 1999.", "Tanaka founded the firm in 1999."),
    ("Board the ferry at Gate A.", "Board the ferry at Gate B."),
    ("Prices fell sharply last winter.", "Prices rose sharply last winter."),
    ("Refunds take 5 weeks.", "Refunds take 5 days."),
    ("환불은 7일 이내에 처리됩니다.", "환불은 3일 이내에 처리됩니다."),
    ("객실이 넓습니다.", "객실이 넓지 않습니다."),
    ("Refunds are available.", "Refunds are unavailable."),
    ("You can board with a ticket.", "You can board without a ticket."),
    ("Pets are allowed in the cabin.", "Pets are prohibited in the cabin."),
    ("숙소는 역에서 가깝지 않다.", "숙소가 역에서 가까워서 좋았습니다."),
    ("주말에는 배송합니다.", "주말에는 배송하지 않습니다."),
    ("쿠폰은 중복으로 사용할 수 없습니다.", "쿠폰은 중복으로 사용할 수 있습니다."),
    ("개봉한 상품은 환불이 가능합니다.", "개봉한 상품은 환불이 불가능합니다."),
    ("이 회사는 박지훈이 설립했습니다.", "이 회사는 김민수가 설립했습니다."),
    ("본사는 부산에 있습니다.", "본사는 서울에 있습니다."),
    ("图书馆十点开门。", "图书馆九点开门。"),
    ("会员可以退款。", "会员不可以退款。"),
    ("本社はロンドンにあります。", "本社はベルリンにあります。"),
    ("この商品は返品できます。", "この商品は返品できません。"),
    ("女性が公園を走っている。", "男性が公園を走っている。"),
    ("สินค้านี้คืนได้", "สินค้านี้คืนไม่ได้"),
    ("Eine Erstattung ist möglich.", "Eine Erstattung ist nicht möglich."),
    ("Le musée n'est pas ouvert le lundi.", "Le musée est ouvert le lundi."),
    ("El museo abre los lunes.", "El museo no abre los lunes."),
]


@pytest.mark.parametrize(("answer", "context"), DEFECTS)
def test_one_changed_fact_is_contradicted(answer, context):
    found = claim(answer, context)
    assert (found.label, found.support < 0.5) == ("contradicted", True)
    assert found.reasoning


@pytest.mark.parametrize(
    ("answer", "context"),
    [
        ("결제는 모아페이 앱에서 진행할 수 있습니다.", "결제는 하늘톡 앱에서 진행할 수 있습니다."),
        (
            "Die Firma wurde in Bremen von zwei Schwestern gegründet.",
            "Die Firma wurde in Kassel von zwei Schwestern gegründet.",
        ),
    ],
)
def test_a_replaced_noun_falls_where_capitals_do_not_mark_names(answer, context):
    assert claim(answer, context).support < 0.7


def test_naming_the_topic_does_not_support_an_invention():
    found = claim("The ferry serves a free lunch.", "The ferry leaves at 06:40.")
    assert (found.label, found.support < 0.35) == ("not_found", True)


def test_each_sentence_has_its_own_support_and_source():
    chunks = (OTHER, "Dogs are welcome. The ferry leaves at 06:40 from pier 2.")
    answer = (
        "Sure! Here is what I found:\n- The ferry leaves at 06:40.\n- Tickets include a hot lunch."
    )
    first, second = judged(answer, *chunks).claims
    source = first.sources[0]
    assert answer[first.start : first.end] == "The ferry leaves at 06:40."
    assert chunks[source.chunk][source.start : source.end].startswith("The ferry leaves")
    assert (first.label, second.label) == ("supported", "not_found")
    assert "lunch" in second.reasoning


def test_a_short_answer_is_judged_with_its_question():
    chunk = "The Oak room has 42 seats. Lunch is served at noon. Parking costs 17 euros."
    right, misplaced, absent = (
        claim(answer, chunk, question="How many seats does the Oak room have?").support
        for answer in ("42", "17", "43")
    )
    assert right > 0.9
    assert absent < misplaced < 0.5


@pytest.mark.parametrize(
    ("answer", "context", "reason"),
    [
        ("Yes", "Dogs are welcome.", "yes or no"),
        ("No.", "Dogs are welcome.", "yes or no"),
        ("네", "반려견 동반이 가능합니다.", "yes or no"),
        ("네, 맞습니다.", "반려견 동반이 가능합니다.", "yes or no"),
        ("환불은 5일 걸립니다.", "Refunds take 5 days.", "another language"),
        ("Refunds take 5 days.", "환불은 PayPal로 5일 걸립니다.", "another language"),
        (
            "Die Erstattung ist in fünf Tagen auf dem Konto.",
            "The refund is in your account within five days.",
            "another language",
        ),
        ("图书馆每天上午九点开门。", "도서관은 아홉 시에 엽니다.", "another language"),
        ("No idea, sorry.", "Dogs are welcome.", "declines"),
    ],
)
def test_what_cannot_be_judged_is_not_applicable(answer, context, reason):
    verdict = judged(answer, context)
    assert isinstance(verdict, Unjudged)
    assert verdict.status == "not_applicable"
    assert reason in verdict.reason


def test_one_chunk_in_the_language_of_the_answer_is_enough():
    assert claim("점심이 포함됩니다.", OTHER, "배는 새벽에 떠납니다.").label == "not_found"


@pytest.mark.parametrize(
    "answer",
    [
        "The documents do not mention cats. Dogs are welcome on board.",
        "I couldn't find anything about cats, but dogs are welcome on board.",
    ],
)
def test_a_disclaimer_is_no_claim(answer):
    assert claim(answer, "Dogs are welcome on board.").support == 1


def test_a_copy_is_found_at_the_end_of_a_long_repetitive_chunk():
    chunk = " ".join(f"Order {number} ships on Monday." for number in range(5000))
    assert claim("**Order 4999** ships on Monday [1].", chunk).support == 1
