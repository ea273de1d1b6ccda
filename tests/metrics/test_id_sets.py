from doryang.metrics import ranking
from doryang.metrics.registry import declared_in
from doryang.records.cases import Case

GOLD = {"a": 1.0, "b": 2.0, "c": 1.0, "d": 1.0, "x": 0.0}


def scores(**fields):
    case = Case(id="q", **fields)
    return {metric.name: metric.compute([case])[0] for metric in declared_in(ranking)}


def test_order_grades_and_repeats_do_not_matter():
    result = scores(retrieved_ids=tuple("xbbaa"), cited_ids=tuple("yaa"), relevant_ids=GOLD)
    assert {name: score.value for name, score in result.items()} == {
        "retrieval_precision": 2 / 3,
        "retrieval_recall": 2 / 4,
        "answer_evidence_precision": 1 / 2,
        "answer_evidence_recall": 1 / 4,
    }


def test_an_empty_list_scores_zero_and_says_why():
    result = scores(retrieved_ids=(), cited_ids=(), relevant_ids=GOLD)
    assert {score.value for score in result.values()} == {0}
    assert result["answer_evidence_precision"].reason == "cited_ids is empty"


def test_only_irrelevant_labels_are_a_miss_unless_there_is_no_answer():
    fields = {"retrieved_ids": ("x",), "cited_ids": (), "relevant_ids": {"x": 0.0}}
    assert {score.value for score in scores(**fields).values()} == {0}
    assert {s.status for s in scores(**fields, answerable=False).values()} == {"not_applicable"}


def test_evidence_metrics_need_no_retrieved_ids():
    needs = {metric.name: metric.reads for metric in declared_in(ranking)}
    assert needs["answer_evidence_recall"] == ("cited_ids", "relevant_ids")
    assert needs["retrieval_recall"] == ("retrieved_ids", "relevant_ids")
