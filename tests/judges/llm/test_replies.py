import json

import pytest
from hypothesis import given, strategies as st

from doryang.judges.llm.replies import TEXT_SCHEMA, number_up_to, object_schema, read_reply
from doryang.providers import BadReply

SCHEMA = object_schema(why=TEXT_SCHEMA, rating=number_up_to(5))
DRAFT = '{"why": "draft", "rating": 5}'
FINAL = '{"why": "final", "rating": 1}'


@pytest.mark.parametrize(
    "reply",
    [
        FINAL,
        '{"rating": 1.0, "why": "final"}',
        f"<think>maybe {DRAFT}</think>{FINAL}",
        f"maybe {DRAFT}</think>{FINAL}",
        f"<thinking>{DRAFT}</thinking>\n{FINAL}",
        f'<think>{{"why": "cut off</think>{FINAL}',
        f'<think>{{"why": "says </think>", "rating": 5}} or {DRAFT}</think>{FINAL}',
        f'<think>{{"rating": 2, "rating": 3}}</think><think>{DRAFT}</think>{FINAL}',
        f"{FINAL}<think>or {DRAFT}</think>",
        f"Happy to help! Here it is:\n```json\n{FINAL}\n```\nAnything else?",
        f'The chunk holds {{"price": 3}} and {{braces}}. {FINAL}',
        f'You asked for {{"why": …, "rating": …}}: {FINAL}',
        f"{FINAL}\nOnce more: {FINAL}",
    ],
)
def test_the_verdict_is_found(reply):
    found = read_reply(reply, SCHEMA)
    assert found == {"why": "final", "rating": 1}
    assert type(found["rating"]) is int


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I would say 4.",
        "{}",
        f"<think>maybe {DRAFT}",
        f"<think>{DRAFT}</think>",
        f"{DRAFT}<think>but then",
        f"{DRAFT} No, rather {FINAL}",
        f'{DRAFT} No, rather {{"why": "final", "rat',
        f'{DRAFT} No, rather {{"why": "final", "rating": 9}}',
        f'{{"result": {FINAL}}}',
        FINAL[:-1],
        '{"why": "x"}',
        '{"why": null, "rating": 1}',
        '{"why": "x", "rating": 1, "extra": 1}',
        '{"why": "x", "rating": 1, "rating": 5}',
        *(f'{{"why": "x", "rating": {r}}}' for r in (2031, 0, 2.5, '"3"', "true", "NaN", [3])),
        pytest.param('{"why": "x", "rating": ' + "9" * 5000 + "}", id="huge number"),
        pytest.param('{"why":' * 100_000, id="endless nesting"),
    ],
)
def test_anything_else_is_a_bad_reply(reply):
    with pytest.raises(BadReply):
        read_reply(reply, SCHEMA)


PIECES = st.sampled_from(["<think>", "</think>", "```", DRAFT, '"', "\\", "{", "}", "가", "\n"])


@given(st.lists(PIECES).map("".join), st.sampled_from(["", "<think>hm</think>", "hm</think>"]))
def test_whatever_stands_in_a_string_is_only_text(why, thinking):
    reply = thinking + json.dumps({"why": why, "rating": 2}, ensure_ascii=False)
    assert read_reply(reply, SCHEMA) == {"why": why.strip(), "rating": 2}


def test_half_an_emoji_in_the_reasoning_can_be_stored():
    assert read_reply(r'{"why": "a\ud83d", "rating": 1}', SCHEMA)["why"].encode() == b"a?"
