import json
from collections import defaultdict
from pathlib import Path
from statistics import mean

import pytest

from doryang.example import helpdesk


def rows(name):
    lines = Path(helpdesk.__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


CASES = rows("cases.jsonl")


@pytest.fixture(autouse=True)
def fresh_index():
    helpdesk.load_index.cache_clear()


def hit_rates(column):
    hits = defaultdict(list)
    for case in CASES:
        found = {chunk["id"] for chunk in helpdesk.answer(case["question"])["contexts"]}
        hits[case[column]].append(not found.isdisjoint(case["relevant_ids"]))
    return {group: mean(values) for group, values in hits.items()}


def test_cases_cover_five_segments_in_both_languages_with_gold_that_exists():
    articles = {article["id"] for article in rows("articles.jsonl")}
    assert len({case["id"] for case in CASES}) == len(CASES) >= 70
    assert len({(case["segment"], case["language"]) for case in CASES}) == 10
    assert {gold for case in CASES for gold in case["relevant_ids"]} == articles


@pytest.mark.parametrize(
    ("question", "article", "fact"),
    [
        ("What does the day pass cost?", "en/day-pass", "$12"),
        ("헬멧이 필수인가요?", "ko/rules", "필수"),
    ],
)
def test_it_answers_from_the_article_that_it_cites(question, article, fact):
    reply = helpdesk.answer(question)
    assert reply["cited_ids"][0] == article
    assert fact in reply["answer"]


@pytest.mark.parametrize("question", ["Who painted Guernica?", "목성의 위성은?", ""])
def test_it_declines_what_no_article_covers(question):
    assert helpdesk.answer(question)["cited_ids"] == []


def test_troubleshooting_is_clearly_the_weakest_segment():
    rates = hit_rates("segment")
    assert rates.pop("troubleshooting") < min(rates.values()) - 0.25


def test_its_eagerness_to_agree_gives_an_unfaithful_answer():
    reply = helpdesk.answer("Can I pay with cash?")
    assert reply["answer"].startswith("Yes, you can pay with cash.")
    assert any("are not accepted" in chunk["text"] for chunk in reply["contexts"])


def test_whole_word_tokens_hurt_korean_alone(monkeypatch):
    before = hit_rates("language")
    monkeypatch.setattr(helpdesk, "KOREAN_BIGRAMS", False)
    helpdesk.load_index.cache_clear()
    after = hit_rates("language")
    assert after["ko"] < before["ko"] - 0.2
    assert after["en"] == pytest.approx(before["en"], abs=0.03)
