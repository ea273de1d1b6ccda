import pytest

from doryang.text.terms import NEGATED, NUMBER, WORD, forms_of, keys_of, terms_of


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("1,000 1000 １０００ 1000.0", ["1000"] * 4),
        ("1.234.567,5 and 3,5", ["1234567.5", "3.5"]),
        ("2.5 million or two thousand", ["2500000", "2000"]),
        ("3만 5천 원, 두 시간", ["35000", "2"]),
        ("二十三个，三万五千", ["23", "35000"]),
        ("-5 to 3-4", ["-5", "3", "4"]),
        ("06:00 [12] 2026.10.19", ["6", "2026", "10", "19"]),
    ],
)
def test_numbers_have_one_spelling(text, numbers):
    assert [term.key for term in terms_of(text) if term.kind == NUMBER] == numbers


@pytest.mark.parametrize(
    ("word", "inflected"),
    [
        ("refund", "**Refunds**"),
        ("shipping", "shipped"),
        ("café", "cafe\u0301s"),
        ("US", "U.S."),
        ("환불은", "환불이"),
        ("배송합니다", "배송해요"),
        ("고객센터에서는", "고객센터로"),
        ("доставка", "доставки"),
    ],
)
def test_inflection_and_markup_do_not_hide_a_word(word, inflected):
    content = [term for term in terms_of(word) if term.kind >= WORD]
    assert content
    assert all(forms_of(inflected).intersection(term.forms) for term in content)


@pytest.mark.parametrize(
    "text", ["isn’t", "keine", "안 돼요", "없습니다", "没有", "できません", "ไม่ได้"]
)
def test_negations(text):
    assert NEGATED in keys_of(terms_of(text))


@pytest.mark.parametrize("text", ["No, it is", "No. 5", "note", "안내", "非常不同", "少ない"])
def test_words_that_only_look_like_negations(text):
    assert NEGATED not in keys_of(terms_of(text))
