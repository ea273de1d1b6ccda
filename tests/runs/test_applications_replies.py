import json

import msgspec
import pytest
from support.applications import ask

from doryang.files import case_row, read_cases, write_rows
from doryang.records.cases import Case


def test_a_reply_dumped_as_json_is_parsed():
    case = ask(lambda _: json.dumps({"answer": "Nine.", "retrieved_ids": ["a"]}))
    assert (case.answer, case.retrieved_ids) == ("Nine.", ("a",))


@pytest.mark.parametrize(
    "text", ["{'answer': 'x'}", "{ response: 'x' }", '{"answer": "cu', '{"result": "x"}']
)
def test_an_object_in_text_is_never_scored_as_prose(text):
    assert ask(lambda _: text).error.startswith("malformed reply")


@pytest.mark.parametrize("text", ["{1, 2}", "{name} is a slot", 'Send {"answer": "x"}'])
def test_prose_with_braces_is_the_answer(text):
    assert ask(lambda _: text).answer == text


def test_unknown_keys_are_kept_even_when_the_case_fails():
    extras = {"result": "At nine.", "usage": {"tokens": 3}}
    assert ask(lambda _: {"contexts": ["c"], **extras}).metadata == {"reply": extras}
    assert ask(lambda _: extras).metadata == {"reply": extras}


def test_unknown_keys_are_masked_bounded_and_storable(monkeypatch):
    monkeypatch.setenv("SHOP_KEY", "hush-hush")
    loop = []
    loop.append(loop)
    reply = {"answer": "x", "loop": loop, "nan": float("nan"), "deep": [{"a": "hush-hush"}]}
    reply |= {"token": "hush", "config": {"api_key": "hush"}, "half": "\ud83d"}
    case = ask(lambda _: reply | dict.fromkeys(range(500), "y" * 9000))
    stored = msgspec.json.encode(case.metadata)
    assert case.answer == "x"
    assert b"hush" not in stored
    assert len(stored) < 40_000


@pytest.mark.parametrize("own", [{}, {"reply": "gold"}, {"reply": {"by": "support"}}])
def test_answering_anew_drops_the_earlier_keys_but_not_the_cases_own(own):
    first = ask(lambda _: {"answer": "x", "a": 1}, Case(id="1", question="Q", metadata=own))
    assert first.metadata == own | {"app_reply" if own else "reply": {"a": 1}}
    second = ask(lambda _: "x", first)
    assert second.metadata == (own and own | {"app_reply": {}})
    assert ask(lambda _: "x", second).metadata == second.metadata


def test_earlier_keys_are_dropped_after_an_export(tmp_path):
    write_rows([case_row(ask(lambda _: {"answer": "x", "a": 1}))], tmp_path / "out.csv")
    assert ask(lambda _: "x", *read_cases(tmp_path / "out.csv")).metadata == {}
