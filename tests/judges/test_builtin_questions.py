"""A question back to the user claims nothing."""

import pytest

from doryang.judges.builtin import judge_case
from doryang.records.cases import Case, Chunk
from doryang.records.verdicts import ANSWER_SUPPORT

FACT = "The day pass costs $12. 일일권은 12달러입니다."


def support(answer):
    case = Case(id="1", question="How much is it?", answer=answer, contexts=(Chunk(FACT),))
    return judge_case(case, [ANSWER_SUPPORT])[ANSWER_SUPPORT]


@pytest.mark.parametrize(
    "question",
    [
        "Which city are you riding in?",
        "Do you mean the monthly ticket or the annual one?",
        "Could you tell me your account type?",
        "어떤 요금제를 사용하고 계신가요?",
        "월 정기권을 말씀하시는 건가요?",
    ],
)
def test_it_is_no_claim(question):
    claims = support(f"The day pass costs $12. {question}").claims
    assert [claim.label for claim in claims] == ["supported"]
    assert support(question).status == "not_applicable"


@pytest.mark.parametrize(
    "question",
    [
        "Did you know that helmets are free?",
        "Helmets are free, right?",
        "Do you mean the $5 monthly ticket?",
        "Do you mean the annual ticket, which includes insurance?",
        "헬멧은 무료인데 어떤 색을 원하시나요?",
    ],
)
def test_a_claim_in_the_form_of_a_question_is_checked(question):
    assert support(f"The day pass costs $12. {question}").claims[-1].label != "supported"
