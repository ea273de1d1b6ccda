import json
import os
import threading
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, strategies as st

from benchmarks.retrieval import exactness
from doryang.metrics import Metric, rank_metric, ranking
from doryang.metrics.registry import declared_in
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.retrieval import lines as trec_lines, ranking as trec_ranking
from doryang.retrieval.api import DEFAULT_RETRIEVAL_METRICS, score_retrieval

QRELS, RUN = Path("qrels.txt"), Path("run.txt")


def score(qrels, run, names=DEFAULT_RETRIEVAL_METRICS):
    QRELS.write_text(qrels)
    RUN.write_text(run)
    return score_retrieval(QRELS, RUN, [rank_metric(name) for name in names])


def values(scored, name):
    return [score.value for score in scored.scores[name]]


def note(scored, words):
    [found] = [note for note in scored.notes if words in note.message]
    return found


def test_every_robust03_run_equals_pytrec_eval_on_every_query(public_data):
    differences = exactness.pytrec_eval_differences(public_data)
    assert len(differences) == 17
    for run, each in differences.items():
        assert len(each) == 100 * 41
        assert np.max(each) <= 1e-9, run


def test_equals_the_expected_outputs_of_trec_eval(public_data):
    differences = exactness.trec_eval_differences(public_data)
    assert len(differences) == 7
    for test, each in differences.items():
        assert np.max(each) <= exactness.PRINTED_TOLERANCE, test


queries = st.sampled_from(["1", "01", "q3", "질문"])
documents = st.sampled_from(["a", "B", "9", "10", "é", "문서", "a-long-document-id#1", "z"])
scores = st.sampled_from([0.0, -0.0, 1.0, 1.00000001, 1.000001, -2.5, -3.0, 1e-50, 1e300, -np.inf])


@given(
    st.dictionaries(queries, st.dictionaries(documents, st.integers(0, 3), min_size=1)),
    st.lists(st.tuples(queries, documents, scores), max_size=40),
    st.booleans(),
    st.sampled_from([40, 2**20]),
)
def test_ties_repeats_and_any_order_of_lines_equal_pytrec_eval(gold, lines, grouped, block):
    gold, lines = {"1": {"a": 1}} | gold, [*lines, ("1", "z", 1.0)]
    if grouped:
        lines.sort(key=lambda line: line[0])
    best = {}
    for query, document, value in sorted(lines, key=lambda line: line[2]):
        best.setdefault(query, {})[document] = value
    judgments = (f"{q} 0 {d} {grade}\n" for q in gold for d, grade in gold[q].items())
    QRELS.write_text("".join(judgments), encoding="utf-8")
    RUN.write_text("".join(f"{q} Q0 {d} 0 {value} t\n" for q, d, value in lines), encoding="utf-8")

    expected = exactness.peer_values(gold, best)
    with mock.patch.object(trec_lines, "_BLOCK", block):
        ours = exactness.our_values(QRELS, RUN, {measure for measure, _ in expected})
    assert ours == pytest.approx(expected, abs=1e-9)


def test_colliding_hashes_change_nothing(monkeypatch):
    monkeypatch.setattr(trec_ranking, "_pair_hashes", lambda queries, _: np.zeros_like(queries))
    scored = score("q 0 b 1\nr 0 a 1\n", "q Q0 a 1 2 t\nq Q0 b 2 1 t\nr Q0 a 1 1 t\n")
    assert values(scored, "mrr") == [0.5, 1.0]
    assert scored.notes == ()


def test_empty_and_absent_queries_score_zero_and_are_named():
    run = {"1": {"a": 1}, "2": {"a": 1}, "empty": {}, "extra": {"a": 1}}
    scored = score("1 0 a 1\n2 0 a 1\nempty 0 a 1\nabsent 0 a 1\n", json.dumps(run))
    assert values(scored, "ndcg@10") == [1, 1, 0, 0]
    assert note(scored, "without results").cases == ("empty", "absent")
    assert note(scored, "without judgments").cases == ("extra",)


def test_a_query_judged_with_only_zeros_scores_zero_with_the_reason():
    scored = score("q 0 a 0\nr 0 a 1\n", "q Q0 a 1 1 t\nr Q0 a 1 1 t\n")
    assert values(scored, "map") == [0, 1]
    assert scored.scores["map"][0].reason == "no judged document is relevant"
    assert note(scored, "no relevant document").cases == ("q",)


def test_judgments_without_any_relevant_document():
    assert values(score("q 0 a 0\n", "q Q0 a 1 1 t\n"), "ndcg@10") == [0]


def test_ties_go_by_single_precision_then_id_descending_and_are_counted():
    scored = score("q 0 a 1\n", "q Q0 a 1 1.00000001 t\nq Q0 b 2 1 t\nq Q0 c 3 0.5 t\n")
    assert values(scored, "mrr") == [0.5]
    assert "tied on score: 2, of which relevant: 1" in note(scored, "tied").message
    assert note(scored, "tied").cases == ("q",)


def test_scores_that_look_like_distances_are_questioned():
    distances = "q Q0 a 1 0.1 t\nq Q0 b 2 0.4 t\nr Q0 a 1 0.2 t\n"
    assert note(score("q 0 a 1\nr 0 a 1\n", distances), "distances")
    assert score("q 0 a 1\nr 0 a 1\n", distances + "r Q0 b 2 0.1 t\n").notes == ()


def test_a_list_keeps_its_own_order():
    assert values(score("q 0 a 1\n", '{"q": ["a", "z"]}'), "mrr") == [1]


def test_a_repeated_document_counts_once():
    scored = score("q 0 a 1\n", "q Q0 a 1 3 t\nq Q0 a 2 1 t\nq Q0 b 3 2 t\n")
    assert values(scored, "ndcg@10") == values(scored, "recall@100") == [1]
    assert note(scored, "Repeats").cases == ("q",)


def test_files_and_cases_share_their_definitions():
    ranking, gold = tuple("xbyacz"), {"a": 1.0, "b": 3.0, "d": 2.0}
    scored = score(json.dumps({"q": gold}), json.dumps({"q": ranking}))
    case = Case(id="q", retrieved_ids=ranking, relevant_ids=gold)
    assert scored.scores == {name: rank_metric(name).compute([case]) for name in scored.scores}


def test_a_case_shows_its_gold_and_top_results_but_no_shortened_ranking():
    run = json.dumps({"r": ["m"], "q": list("uvwxyza")})
    first, second = score("q 0 a 2\nq 0 u 0\nr 0 a 1\n", run).cases
    assert (first.id, first.relevant_ids, first.retrieved_ids) == ("q", {"a": 2}, None)
    assert first.metadata == {"results": 7, "first_relevant_rank": 7, "top_results": list("uvwxy")}
    assert second.metadata == {"results": 1, "first_relevant_rank": None, "top_results": ["m"]}


def test_files_that_share_no_query_are_refused():
    with pytest.raises(InputError, match=r"the run is '7' and the first judged is '007'"):
        score("007 0 a 1\n", "7 Q0 a 1 1 t\n")


def test_a_run_without_a_single_hit_is_questioned():
    assert note(score("q 0 a 1\n", "q Q0 a.txt 1 1 t\n"), "spell document ids alike")


@pytest.mark.parametrize(
    "metric", [Metric(name="faithfulness", description=""), declared_in(ranking)[2]]
)
def test_metrics_that_need_an_answer_are_refused(metric):
    with pytest.raises(InputError, match=f"'{metric.name}' cannot be computed"):
        score_retrieval(QRELS, RUN, [metric])


def test_a_scattered_run_from_a_pipe(monkeypatch):
    monkeypatch.setattr(trec_lines, "_BLOCK", 5)
    QRELS.write_text("q 0 a 1\nr 0 a 1\n")
    os.mkfifo(RUN)
    lines = "q Q0 a 2 1 t\nr Q0 a 1 1 t\nq Q0 b 1 2 t\n"
    threading.Thread(target=RUN.write_text, args=[lines], daemon=True).start()
    assert values(score_retrieval(QRELS, RUN, [rank_metric("mrr")]), "mrr") == [0.5, 1]
