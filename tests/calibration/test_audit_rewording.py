import re

import pytest
from hypothesis import given, strategies as st

from doryang.calibration.audit.probes import REWORDINGS, STOCK_PHRASES, language_of, reworded
from doryang.records.cases import Case

ENGLISH = Case(id="a", question="When is the ferry?", answer="It is at 06:40. Pets ride for free.")
KOREAN = Case(
    id="b", question="배는 언제 떠나나요?", answer="6시 40분에 떠납니다. 주차는 무료예요."
)


@pytest.mark.parametrize("probe", REWORDINGS)
@given(st.text("ab 가1.!?-*\n", max_size=60).filter(str.strip), st.sampled_from([ENGLISH, KOREAN]))
def test_nothing_is_dropped_and_only_stock_phrases_are_added(probe, tail, like):
    case = Case(id=tail, question=like.question, answer=f"{like.answer} {tail}".strip())
    changed = reworded(case, probe)
    assert changed == reworded(case, probe)
    if changed is not None:
        for wording in STOCK_PHRASES.values():
            for phrase in (*wording.openers, *wording.closers, *wording.assurances):
                changed = changed.replace(phrase, "")
        kept, original = (re.sub(r"[\s*-]", "", text) for text in (changed, case.answer))
        assert kept == original * (2 if probe == "repetition" else 1)


@pytest.mark.parametrize("probe", REWORDINGS)
def test_each_rewording_changes_the_answer_in_its_own_language(probe):
    english, korean = reworded(ENGLISH, probe), reworded(KOREAN, probe)
    assert english != ENGLISH.answer and english.isascii()
    assert korean != KOREAN.answer and not re.search("[a-z]", korean)


@pytest.mark.parametrize(
    "answer",
    [
        "It might be at nine.",
        "I don't know.",
        "아마 아홉 시일 것 같습니다.",
        "자료에서 찾을 수 없습니다.",
    ],
)
def test_hedges_and_refusals_are_not_made_confident(answer):
    case = Case(id="a", question=ENGLISH.question, answer=answer)
    assert reworded(case, "padding") and reworded(case, "confident") is None


@pytest.mark.parametrize(
    ("question", "answer", "language"),
    [
        (KOREAN.question, "06:40", "Korean"),
        (KOREAN.question, ENGLISH.answer, "English"),
        ("When is the ferry to the island?", "Nine", "English"),
        ("¿A qué hora sale el ferry de la isla?", "Nueve", "Spanish"),
        (None, "42", None),
    ],
)
def test_the_question_gives_the_language_of_a_short_answer(question, answer, language):
    assert language_of(Case(id="a", question=question, answer=answer)) == language
