import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given, strategies as st

from doryang.text.sentences import split_sentences


def sentences(text):
    return [text[start:end] for start, end in split_sentences(text)]


@pytest.mark.parametrize(
    "text",
    [
        "주차는 두 시간 무료예요",
        "Opens at nine",
        "2026. 10. 19.에 측정했습니다.",
        "측정일은 2026. 10. 19. 입니다.",
        "Dr. Lee paid $3.50 in the U.S. last year.",
        "Es öffnet am 3. Oktober z.B. in Bonn.",
        "No\nrefunds are available.",
        "Half an emoji \ud83d is kept.",
    ],
)
def test_one_sentence(text):
    assert sentences(text) == [text]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("图书馆九点开门。周一闭馆。", ["图书馆九点开门。", "周一闭馆。"]),
        ("문을 엽니다.주차는 무료예요. 네.", ["문을 엽니다.", "주차는 무료예요.", "네."]),
        ("It shut in 2020. Then it opened.", ["It shut in 2020.", "Then it opened."]),
        ("It opens. [1] It shuts.[2][3]", ["It opens. [1]", "It shuts.[2][3]"]),
        ("## Hours\n\n1. Open early\n2. Shut late\n---", ["Hours", "Open early", "Shut late"]),
        ("| a | b |\n|---|---|\n| 1 | 2 |", ["| a | b |", "| 1 | 2 |"]),
        ('[{"a": 1}, {"a": 2}]', ['[{"a": 1},', '{"a": 2}]']),
        ("😀 Hi there.\r\nBye now.", ["😀 Hi there.", "Bye now."]),
        (" \n ...", []),
    ],
)
def test_several_sentences(text, expected):
    assert sentences(text) == expected


def test_decomposed_korean_splits_alike():
    text = unicodedata.normalize("NFD", "2026. 10. 19.에 측정했습니다. 주차는 무료예요.")
    assert len(sentences(text)) == 2


def test_a_long_text_is_split_as_a_short_one():
    assert sentences("图书馆九点开门。" * 3000) == ["图书馆九点开门。"] * 3000


@given(st.text() | st.text('ab가다。.?" \n[]{},-'))
def test_spans_are_in_order_and_lose_no_letter(text):
    spans = split_sentences(text)
    assert all(first[1] <= second[0] for first, second in pairwise(spans))
    kept = "".join(sentences(text))
    assert list(filter(str.isalpha, kept)) == list(filter(str.isalpha, text))
