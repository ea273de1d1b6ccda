import asyncio
import re

import numpy as np
import pytest
from support.queries import ask, is_about

from doryang.datasets.topics import find_topics, topics_from_examples
from doryang.records.errors import InputError


def found(questions, counts=None, **options):
    counts = np.ones(len(questions)) if counts is None else counts
    return asyncio.run(find_topics(questions, counts, None, **options))


def assigned(topics, questions):
    return [topics.names[at] if at >= 0 else None for at in asyncio.run(topics.assign(questions))]


def test_unseen_queries_join_the_topic_named_after_their_subject():
    rng, subjects = np.random.default_rng(0), ("parking", "payroll", "laptop")
    topics = found([q for subject in subjects for q in ask(subject, 100, rng)], count=3)
    for subject in subjects:
        (name,) = set(assigned(topics, ask(subject, 30, rng)))
        assert all(is_about(subject, word) for word in name.split(", "))
    strangers = [*ask("visa", 20, rng), "", "?!", "비자 발급"]
    assert set(assigned(topics, strangers)) == {None}


def test_korean_names_have_no_particles():
    rng = np.random.default_rng(0)
    topics = found(ask("주차", 100, rng) + ask("급여", 100, rng), count=2)
    words = ", ".join(topics.names).split(", ")
    assert all(re.fullmatch("[가-힣]+(?<![은는이가을를])", word) for word in words), words
    assert assigned(topics, ["주차장 정기권"]) != assigned(topics, ["급여 명세서"])


def test_text_without_spaces():
    library, parking = ["图书馆几点开门", "图书馆周一闭馆吗"], ["停车费多少钱", "停车费怎么交"]
    first, second, third, fourth = assigned(found(library + parking, count=2), library + parking)
    assert first == second != third == fourth


def test_names_are_unique_repeatable_and_free_of_placeholders():
    questions = [f"{q} <EMAIL_bcdfgh>" for q in ask("parking", 400, np.random.default_rng(0))]
    names = found(questions, count=60).names
    assert len(set(names)) == len(names) > 40
    assert names == found(questions, count=60).names
    assert not [name for name in names if "email" in name or "bcd" in name]


def test_a_burst_does_not_take_the_other_topics_places():
    rng = np.random.default_rng(0)
    questions = ["ping", *ask("parking", 100, rng), *ask("payroll", 100, rng)]
    topics = found(questions, [1e6] + [1] * 200, count=3)
    assert len(set(assigned(topics, ["ping", questions[1], questions[-1]])) - {None}) == 3


def test_a_large_log_is_fitted_on_a_sample_and_assigned_whole():
    questions = [f"{word} {number}" for word in ("garage", "salary") for number in range(11_000)]
    names = assigned(found(questions, count=2), questions)
    assert names == ["garage"] * 11_000 + ["salary"] * 11_000


@pytest.mark.parametrize("questions", [[""], ["?", "!!"], ["hello"] * 3, ["long " * 100_000]])
def test_next_to_nothing_is_one_topic(questions):
    assert len(found(questions).names) == 1


def test_examples_keep_their_labels():
    rng = np.random.default_rng(0)
    examples = ask("payroll", 12, rng) + ask("parking", 12, rng)
    topics = asyncio.run(topics_from_examples(examples, ["Pay"] * 12 + ["Cars"] * 12, None))
    asked = ["garage permit barrier", "bonus overtime salary", "passport"]
    assert assigned(topics, asked) == ["Cars", "Pay", None]


def test_refusals():
    with pytest.raises(InputError, match="no queries"):
        found([])
    with pytest.raises(InputError, match="from 1 to 500"):
        found(["a"], count=0)
