import pytest
from support.scoring import score

from doryang.records.cases import Case, Chunk

LAMP = (
    "The keeper tends the lighthouse lamp every night. Brass, glass and whale oil were brought "
    "over by boat. The tower has 112 steps. No dogs are allowed."
)
WHAT = "What does the keeper need for the lighthouse lamp?"
SHOP = "매장은 매일 오전에 문을 엽니다. 계산은 현금 또는 상품권으로 합니다. 주차 할인은 없습니다."


def value(metric, question, reference, chunk=LAMP, answer=None):
    chunks = (Chunk("Bus 7 goes to the zoo."), Chunk(chunk))
    case = Case(id="a", question=question, reference=reference, answer=answer, contexts=chunks)
    return score([case], metrics=[metric]).metrics[metric].mean


@pytest.mark.parametrize(
    ("question", "reference", "chunk"),
    [
        (WHAT, "whale oil", LAMP),
        (WHAT, "brass, glass and  whale oil.", LAMP),
        ("What may I not bring?", "dogs", LAMP),
        ("How high is the keeper's lamp?", "112", LAMP),
        ("매장은 매일 무엇을 받나요?", "상품권", SHOP),
    ],
)
def test_a_reference_that_a_chunk_copies_is_recalled(question, reference, chunk):
    assert value("context_recall", question, reference, chunk) == 1


@pytest.mark.parametrize(
    ("question", "reference", "chunk"),
    [
        ("How many steps has the tower?", "12", LAMP),
        ("How many steps has the tower?", "7", LAMP),
        ("What is the tower made of?", "lass", LAMP),
        ("May I bring a dog?", "Dogs are allowed.", LAMP),
        ("매장은 매일 어떤 혜택을 주나요?", "주차 할인", SHOP),
    ],
)
def test_a_copy_inside_a_word_or_negated_or_of_a_stray_number_is_none(question, reference, chunk):
    assert value("context_recall", question, reference, chunk) < 1


@pytest.mark.parametrize(
    ("reference", "answer", "expected"),
    [
        ("whale oil", "Mostly whale oil, which Captain Roe brings over by boat each spring.", 1),
        ("whale oil", "Either whale oil or paraffin from Captain Roe, in most years.", 0),
        ("whale oil", "It is not whale oil that Captain Roe brings over each spring.", 0),
        ("$15", "A can of fuel from Captain Roe is $15, as of 2021.", 1),
        ("$15", "A wick is $15, and a can of fuel is $5.", 0),
        ("고래 기름", "매년 봄에 선장이 배로 실어 오는 고래 기름을 주로 씁니다.", 1),
    ],
)
def test_a_sentence_that_commits_to_a_short_reference_is_correct(reference, answer, expected):
    assert value("answer_correctness", WHAT, reference, answer=answer) == expected
