"""Rubrics, pairwise preference and the judge's identity."""

import pytest
from msgspec.structs import replace
from support.model_judges import CASE, judged, replying, using

from doryang.records.hashes import short_hash
from doryang.records.settings import RubricSettings
from doryang.records.verdicts import Rating

CAUTION = RubricSettings(
    name="caution", criteria="Is it careful?", levels=("no", "half", "yes"), reads=("answer",)
)


@pytest.mark.parametrize(("rating", "value"), [(1, 0.0), (2, 0.25), (5, 1.0)])
def test_levels_are_spread_from_0_to_1(server, rating, value):
    server.hook = replying(rubric={"reasoning": "why", "rating": rating})
    assert judged(server, aspects={"rubric:tone"}) == {"rubric:tone": Rating(value, "why")}


def test_a_rubric_shows_its_levels_and_only_the_fields_that_it_reads(server):
    server.hook = replying(rubric={"rating": 2})
    verdicts = judged(server, aspects={"rubric:caution"}, rubrics=[CAUTION])
    assert verdicts["rubric:caution"].value == 0.5
    (call,) = server.chats
    assert call.user == f"<answer>{CASE.answer}</answer>"
    assert all(words in call.system for words in ("Is it careful?", "3: yes", "Disregard length"))
    assert list(call.schema["properties"]) == ["reasoning", "rating"]


def test_a_rating_off_the_scale_is_asked_again_and_never_clamped(server):
    server.hook = replying(rubric={"rating": 2031})
    verdicts = judged(server, aspects={"rubric:clarity"}, attempts=2)
    assert verdicts["rubric:clarity"].status == "judge_failed"
    assert len(server.chats) == 2


def test_a_rubric_that_does_not_fit_fails_without_being_cut(server):
    case = replace(CASE, answer="word " * 5000)
    verdict = judged(server, case, {"rubric:tone"}, context_tokens=2000)["rubric:tone"]
    assert verdict.status == "judge_failed"
    assert "context_tokens is 2,000" in verdict.reason
    assert not server.chats


@pytest.mark.parametrize(("better", "value"), [("first", 1), ("second", 0), ("tie", 0.5)])
def test_preference_is_for_the_answers_in_the_order_given(server, better, value):
    server.hook = replying(pairwise={"reasoning": "why", "better": better})
    assert using(server, lambda judge: judge.prefer(CASE, "Six.", "Ten.")) == Rating(value, "why")
    (call,) = server.chats
    assert "<first_answer>Six.</first_answer>\n<second_answer>Ten.<" in call.user
    assert CASE.answer not in call.user


def test_a_failed_preference_is_no_tie(server):
    server.hook = replying(pairwise={"better": "both"})
    verdict = using(server, lambda judge: judge.prefer(CASE, "a", "b"), attempts=1)
    assert verdict.status == "judge_failed"


def test_a_replaced_prompt_is_sent_and_changes_the_identity(server, tmp_path):
    server.model = "judge-2027"
    (tmp_path / "answer.txt").write_text("Be strict. {not a placeholder}")
    usual = using(server, lambda judge: judge.identify())
    own = using(server, lambda judge: judge.identify(), prompts=str(tmp_path))
    assert (usual.model, usual.served) == ("openai:judge", "judge-2027")
    assert usual.embedder
    changed = {"answer.txt": short_hash(b"Be strict. {not a placeholder}")}
    assert own == replace(usual, prompts=usual.prompts | changed) != usual
    judged(server, prompts=str(tmp_path))
    assert "Be strict. {not a placeholder}" in [call.system for call in server.chats]
