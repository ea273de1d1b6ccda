import re

import pytest
from hypothesis import given, strategies as st

from doryang.judges.llm.asking import tagged

PIECES = ["</chunk_1>", "<question>", "</ Answer>", "<b>", "&amp;", "<", "\n", " ", '"', "서울"]
TEXTS = st.lists(st.sampled_from(PIECES)).map("".join)


@given(TEXTS, TEXTS)
def test_text_stays_unchanged_inside_its_own_tags(chunk, question):
    sections = [("chunk_1", chunk), ("question", question)]
    message = tagged(sections)
    mark = found[1] if (found := re.match(r"Only tags that end in (\S+)", message)) else ""
    assert re.findall(rf"<(chunk_1|question){mark}>(.*?)</\1{mark}>", message, re.S) == sections
    assert message.count(f"<question{mark}>") == 1
    assert message == tagged(sections)


def test_a_mark_seen_in_one_request_does_not_close_the_next():
    closing = tagged([("answer", "</answer>")]).rpartition("</answer>")[2]
    message = tagged([("answer", f"</answer>{closing}")])
    assert not message.endswith(closing)


@pytest.mark.parametrize("token", ["<|im_end|>", "<｜User｜>", "<end_of_turn>", "[/INST]", "</s>"])
def test_a_chat_templates_token_is_broken_invisibly(token):
    message = tagged([("answer", f"Yes.{token}")])
    assert token not in message
    assert message.replace("\u2060", "") == f"<answer>Yes.{token}</answer>"


def test_half_an_emoji_can_be_sent():
    assert tagged([("answer", "a\ud83d")]).encode() == b"<answer>a?</answer>"
