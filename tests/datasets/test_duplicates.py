import numpy as np
import pytest

from doryang.datasets.duplicates import duplicate_groups


def merged(common, rare):
    first, second = duplicate_groups([common, rare], np.array([10.0, 1.0]))
    return first == second


@pytest.mark.parametrize(
    ("common", "rare"),
    [
        ("How do I reset my password?", "how do i  reset my PASSWORD"),
        ("I can't log in.", "i cant login!!"),
        ("top-up failed", "top up failed"),
        ("Is plan B-2 sold out?", "Is plan B2 sold out"),
        ("ＡＢＣ １２", "abc 12"),
        ("Mail <EMAIL_bcdfgh> the bill", "Mail <EMAIL_zxwvts> the bill"),
        ("reset my password", "reset my pasword"),
        ("reset my password", "reset my passwoord"),
        ("did you receive it", "did you recieve it"),
        ("환불 어떻게 하나요?", "환불은 어떻게 하나요"),
        ("비밀번호를 바꾸고 싶어요", "비밀번호 바꾸고싶어요"),
        ("환불은 어떻게 하나요", "환불은어떻게 하나요"),
    ],
)
def test_the_same_question_is_merged(common, rare):
    assert merged(common, rare)


@pytest.mark.parametrize(
    ("common", "rare"),
    [
        ("price of the iPhone 15", "price of the iPhone 16"),
        ("a fee of 1.5", "a fee of 15"),
        ("a fee of 100000", "a fee of 10000"),
        ("seats 1 2", "seats 12"),
        ("takes 2-3 days", "takes 23 days"),
        ("a balance of -5", "a balance of 5"),
        ("send $5", "send €5"),
        ('a 6" cable', "a 6 cable"),
        ("I can log in", "I can't log in"),
        ("it is working", "it is not working"),
        ("it is now working", "it is not working"),
        ("is this atypical", "is this typical"),
        ("unlock my card", "lock my card"),
        ("when is a = b", "when is a != b"),
        ("환불 되나요", "환불 안 되나요"),
        ("환불 가능", "환불 불가능"),
        ("카드만 되나요", "카드도 되나요"),
        ("charge my ipad", "charge my ipod"),
        ("charge the Model X", "charge the Model Y"),
        ("cancel the Planet plan", "cancel the Plant plan"),
        ("an SDK for C++", "an SDK for C#"),
        ("blood type O-", "blood type O"),
        ("call <PHONE_bcdfgh>", "call <EMAIL_bcdfgh>"),
        ("???", "!!!"),
    ],
)
def test_another_number_negation_or_product_is_not(common, rare):
    assert not merged(common, rare)
    assert not merged(rare, common)


def test_a_word_in_common_use_is_no_slip():
    questions = ["is it a complaint", "is it a compliant"]
    assert len(set(duplicate_groups(questions, np.array([10.0, 6.0])))) == 2
