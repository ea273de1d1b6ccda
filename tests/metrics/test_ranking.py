from math import log2
from unicodedata import normalize

import pytest
import pytrec_eval
from hypothesis import given, strategies as st

from doryang.metrics.ranking import RANK_METRIC_FORMS, rank_metric
from doryang.records.cases import Case
from doryang.records.errors import InputError

EVERY_FORM = [form.replace("@k", "@3") for form in RANK_METRIC_FORMS]


def case(retrieved, gold):
    grades = gold if isinstance(gold, dict) else dict.fromkeys(gold, 1.0)
    return Case(id="q", retrieved_ids=tuple(retrieved), relevant_ids=grades)


def value(name, retrieved, gold):
    return rank_metric(name).compute([case(retrieved, gold)])[0].value


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("hit@1", 0),
        ("hit@2", 1),
        ("recall@2", 1 / 3),
        ("precision@10", 2 / 10),
        ("mrr", 1 / 2),
        ("mrr@1", 0),
        ("mrr@2", 1 / 2),
        ("map", (1 / 2 + 2 / 4) / 3),
        ("map@2", 1 / 2 / 3),
        ("ndcg@2", (1 / log2(3)) / (3 + 2 / log2(3))),
        ("ndcg", (1 / log2(3) + 3 / log2(5)) / (3 + 2 / log2(3) + 1 / 2)),
    ],
)
def test_worked_example(name, expected):
    gold = {"a": 1, "b": 3, "c": 2, "x": 0, "y": -1}
    assert value(name, "xayb", gold) == pytest.approx(expected, abs=1e-12)


def test_only_the_first_of_a_repeated_id_counts():
    assert value("recall@3", "aab", "a") == 1
    assert value("ndcg@3", "aab", "a") == 1
    assert value("precision@3", "aab", "a") == 1 / 3
    assert value("mrr", "aab", "b") == 1 / 2


def test_ids_match_however_their_letters_are_composed():
    assert value("recall@2", [normalize("NFD", "환불"), "é"], ["환불", normalize("NFD", "é")]) == 1


@pytest.mark.parametrize("name", EVERY_FORM)
def test_nothing_retrieved_is_zero_and_no_gold_is_not_applicable(name):
    cases = [case("", "a"), case("a", ""), case("a", {"a": 0}), case("abc", "abc")]
    empty, no_gold, only_zeros, perfect = rank_metric(name).compute(cases)
    for score in (empty, only_zeros):
        assert (score.status, score.value) == ("scored", 0)
    assert (no_gold.status, no_gold.value) == ("not_applicable", None)
    assert "relevant_ids" in no_gold.reason
    assert perfect.value == 1


@given(st.lists(st.floats(0.001, 1000), min_size=1, max_size=200))
def test_a_perfect_result_is_exactly_one(grades):
    gold = {str(index): grade for index, grade in enumerate(grades)}
    best_first = sorted(gold, key=gold.get, reverse=True)
    for name in ("ndcg", "ndcg@7", "map", "mrr", "recall@200", f"precision@{len(gold)}"):
        assert value(name, best_first, gold) == 1.0


ids = st.sampled_from("abcdefghij")
golds = st.dictionaries(ids, st.integers(0, 3)).filter(lambda gold: any(gold.values()))


@given(st.lists(st.tuples(st.lists(ids, min_size=1, unique=True), golds), min_size=1))
def test_a_batch_of_cases_equals_pytrec_eval(batch):
    measures = {"success_3", "recall_3", "P_3", "recip_rank", "map", "map_cut_3", "ndcg_cut_3"}
    qrels = {str(index): gold for index, (_, gold) in enumerate(batch)}
    run = {
        str(index): {document: -float(rank) for rank, document in enumerate(retrieved)}
        for index, (retrieved, _) in enumerate(batch)
    }
    expected = pytrec_eval.RelevanceEvaluator(qrels, measures).evaluate(run)
    for measure in measures:
        scores = rank_metric(measure).compute([case(*pair) for pair in batch])
        assert [score.value for score in scores] == pytest.approx(
            [expected[query][measure] for query in qrels], abs=1e-9
        )


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("P@10", "precision@10"),
        ("P.10", "precision@10"),
        ("success@5", "hit@5"),
        ("hit_rate@5", "hit@5"),
        ("ndcg_cut_10", "ndcg@10"),
        (" nDCG @ 010", "ndcg@10"),
        ("recip_rank", "mrr"),
        ("RR@10", "mrr@10"),
        ("recall_at_5", "recall@5"),
        ("AP", "map"),
    ],
)
def test_other_tools_spellings_resolve(spelling, name):
    assert rank_metric(spelling).name == name


@pytest.mark.parametrize("name", ["faithfulness", "retrieval_recall", "recall_of_facts", "", "@3"])
def test_other_names_are_not_rank_metrics(name):
    assert rank_metric(name) is None


@pytest.mark.parametrize(
    "name", ["recall", "ndcg_cut", "ndcg@", "ndcg@k", "hit@0", "p@-1", "map@2.5", "mrr@" + "9" * 30]
)
def test_a_bad_cutoff_is_refused(name):
    with pytest.raises(InputError, match="cut-off"):
        rank_metric(name)
