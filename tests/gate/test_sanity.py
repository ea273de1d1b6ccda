from random import Random

import numpy as np
import pytest
from support.healthy_runs import trials_of
from support.proofs import Bench

from doryang.gate.rules.sanity import sanity_notes
from doryang.records.cases import Case


def notes(lists, gold, metrics="mrr", cited=lambda _: (), segment=lambda _: None):
    cases = [
        Case(
            id=f"c{n}",
            question="secret",
            retrieved_ids=tuple(lists(n)),
            relevant_ids=dict.fromkeys(gold(n), 1),
            cited_ids=tuple(cited(n)),
            segment=segment(n),
        )
        for n in range(30)
    ]
    found = sanity_notes(Bench(cases, metrics).healthy, cases)
    assert all(note.cases and "secret" not in note.message for note in found)
    return found


def ranked(n):
    return [f"w{n}-{rank}" for rank in (3, 1, 2)]


def top(n):
    return ranked(n)[:1]


def test_a_real_ranking_gets_no_note():
    assert notes(ranked, top) == []


def test_results_that_equal_the_gold():
    (note,) = notes(ranked, ranked, "mrr,ndcg@10")
    assert "30 of 30 cases the retrieved ids are exactly the gold ids" in note.message
    assert "Keep mrr, ndcg@10 to detect breakage" in note.message


def test_a_cutoff_beyond_the_results_ignores_their_order():
    (note,) = notes(ranked, top, "hit@1,hit@5,mrr")
    assert note.message.startswith("Shuffling the results cannot change hit@5 in 30 of 30")


def test_context_precision_of_chunks_that_are_all_useful():
    healthy = trials_of(dict.fromkeys(["context_precision", "context_relevance"], np.ones((2, 9))))
    (note,) = sanity_notes(healthy, [Case(id=name) for name in healthy.ids])
    assert "cannot change context_precision in 9 of 9" in note.message


@pytest.mark.parametrize("length", [2, 3])
def test_short_lists_sorted_by_chance_are_no_alarm(length):
    healthy, random = trials_of({"mrr": np.ones((1, 30))}), Random(0)
    for _ in range(100):
        lists = [tuple(map(str, random.sample(range(1000), length))) for _ in healthy.ids]
        cases = [Case(id=f"c{n}", retrieved_ids=ids) for n, ids in enumerate(lists)]
        assert sanity_notes(healthy, cases) == []


def test_one_sorted_list_that_many_cases_share_is_no_alarm():
    assert notes(lambda _: "abc", lambda n: "abc"[n % 3]) == []


def test_ids_sorted_by_their_numbers():
    (note,) = notes(lambda n: [f"w{n}-{k}" for k in (8, 9, 10, 11)], lambda n: [f"w{n}-8"])
    assert "30 of 30 result lists" in note.message


def test_too_few_gold_ids_cap_precision():
    assert "caps precision@2 at 0.50" in notes(ranked, top, "precision@2")[0].message


@pytest.mark.parametrize("lookup", [lambda _: "w-index", lambda n: f"author:{n}"])
def test_a_lookup_that_comes_first_and_is_cited(lookup):
    def with_lookup(n):
        return [lookup(n)] * (n < 6) + ranked(n)

    first, cited = notes(with_lookup, top, cited=lambda n: with_lookup(n)[:1] * (n < 4))
    assert "take first place in 6 of 30" in first.message
    assert lookup(0) in first.message
    assert "lookup_ids" in cited.message
    assert cited.cases == ("c0", "c1", "c2", "c3")


def test_lookups_that_resemble_documents_show_by_segment():
    def lists(n):
        return [f"w{n}-9"] * (n < 6) + ranked(n)

    assert notes(lists, top) == []
    (note,) = notes(lists, top, segment=lambda n: "author" if n < 6 else "topic")
    assert len(note.cases) == 6


def test_a_popular_document_is_no_lookup():
    assert notes(lambda n: ["w0-3", *ranked(n)], top) == []
