import pytest
from support.model_judges import judged
from support.model_server import ModelServer
from support.scoring import score

from doryang.metrics import is_answerable
from doryang.records.cases import Case, Chunk

FEES = "Members pay no booking fee. Guests pay $2."
METRICS = ("abstention_rate", "faithfulness", "answer_relevancy", "answer_correctness")


def case(answer, reference=None):
    question = "What booking fee do members pay?"
    return Case(
        id="a", question=question, answer=answer, reference=reference, contexts=(Chunk(FEES),)
    )


def values(case, metrics=METRICS):
    found = score([case], metrics=metrics).cases[0].scores
    return [found[name].value for name in metrics]


@pytest.mark.parametrize(
    "answer",
    [
        *("None", "none.", "null", "N/A", "**n/a**", "Answer: N/A", "Not applicable.", "-", "[]"),
        *("NA", "(empty)", "Nothing found."),
        *("Empty Response", "<NO_ANSWER>", "No response generated.", "No matching documents found"),
        *("없음", "해당 사항 없음", "(응답 없음)", "검색 결과 없음", "답변: 확인 불가"),
    ],
)
def test_a_stock_non_answer_abstains(answer):
    assert values(case(answer, "Members pay $1.")) == [1, None, 0, 0]
    assert values(case(answer), ["abstention_rate"]) == [1]


@pytest.mark.parametrize(
    "answer",
    ["No.", "0", "None of the members pay.", "No fee", "Fee:\nNone", "수수료 없음", "Na", "👍"],
)
def test_a_short_answer_is_no_stock_non_answer(answer):
    assert values(case(answer), ["abstention_rate"]) == [0]


@pytest.mark.parametrize(
    ("answer", "reference", "correctness"),
    [
        ("None", "None", 1),
        ("None.", "Members pay no booking fee.", 1),
        ("Nothing", "$0", 1),
        ("None", FEES, 2 / 3),
        ("null", "The field is null.", 1),
        ("없음", "회원은 예약 수수료가 없습니다.", 1),
    ],
)
def test_none_is_an_answer_where_the_reference_says_so(answer, reference, correctness):
    assert values(case(answer, reference)) == [0, None, 1, pytest.approx(correctness)]


@pytest.mark.parametrize(
    ("answer", "reference"),
    [("None", "$10, with no refund."), ("None", "See rule No. 4"), ("Empty Response", FEES)],
)
def test_a_reference_that_says_something_else_leaves_it_an_abstention(answer, reference):
    assert values(case(answer, reference)) == [1, None, 0, 0]


@pytest.mark.parametrize(
    ("reference", "answerable"),
    [("Empty Response", False), ("Not applicable", False), ("해당 없음", False), ("None", None)],
)
def test_nothing_is_held_to_a_stock_reference(reference, answerable):
    assert is_answerable(case(FEES, reference)) is answerable
    assert values(case(FEES, reference), ["context_recall", "correctness_recall"]) == [None, None]


def test_none_is_a_right_refusal_where_the_reference_declines():
    assert values(case("None", "No answer"), ["right_refusal_rate"]) == [1]


def test_a_language_model_is_not_asked_about_them():
    cases = [case("N/A", FEES), case("None", "None")]
    with ModelServer() as server:
        found = [judged(server, each, ["abstention"]) for each in cases]
        assert [call for call in server.calls if not call.is_probe] == []
    assert [verdicts["abstention"].value for verdicts in found] == [1, 0]
