"""Names and values that files from other tools bring along."""

import pytest

import doryang
from doryang.metrics.registry import get_metrics

FACT = "The ferry leaves at noon."


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def values(metric, *rows):
    return [case.scores[metric].value for case in doryang.evaluate(list(rows), metric).cases]


def test_class_names_and_other_spellings_are_understood():
    names = "ResponseRelevancy,LLMContextRecall,ToolCallF1,noise_sensitivity_relevant,nDCG@5"
    assert [metric.name for metric in get_metrics(names)] == [
        "answer_relevancy",
        "context_recall",
        "tool_call_f1",
        "noise_sensitivity",
        "ndcg@5",
    ]


@pytest.mark.parametrize(
    ("guess", "advice"),
    [("correctness", "answer_correctness"), ("ToolCorrectness", "tool_call_f1")],
)
def test_a_guess_is_led_to_what_it_means(guess, advice):
    with pytest.raises(doryang.InputError, match=advice):
        get_metrics(guess)


def test_a_negative_cosine_imports_as_zero():
    rows = [{"response": "a", "semantic_similarity": -0.02}]
    assert doryang.import_scores(rows, "ragas").metrics["semantic_similarity"].mean == 0
    with pytest.raises(doryang.InputError, match="outside"):
        doryang.import_scores([{"response": "a", "faithfulness": -0.02}], "ragas")


def test_without_chunks_only_a_citation_can_be_wrong():
    rows = [{"answer": answer, "contexts": []} for answer in (FACT, f"{FACT} [1]")]
    assert values("citation_precision", *rows) == [None, 0]


@pytest.mark.parametrize("label", ["Insufficient information.", "알 수 없음", "답변 불가"])
def test_a_label_in_place_of_the_reference_makes_a_refusal_right(label):
    row = {"answer": "자료에서 찾을 수 없습니다.", "reference": label}
    assert values("right_refusal_rate", row) == [1]
    assert values("answer_correctness", row) == [None]


def test_a_refusal_in_the_words_of_the_reference_is_no_correct_claim():
    refusal = "The documents do not say."
    rows = [{"answer": answer, "reference": refusal} for answer in (refusal, FACT)]
    assert values("correctness_precision", *rows) == [None, 0]


def test_another_tools_metric_object_is_refused_with_the_way_out():
    with pytest.raises(doryang.InputError, match=r"Faithfulness is neither .* by its name"):
        doryang.evaluate([{"answer": FACT}], [type("Faithfulness", (), {})()])


def test_a_bare_korean_time_or_date_is_not_off_topic():
    answers = (
        "오전 6시 40분입니다.",
        "2026년 10월 19일입니다.",
        "박물관 입장료는 1인당 3천 원입니다.",
    )
    rows = [{"question": "여객선은 언제 출발하나요?", "answer": answer} for answer in answers]
    assert values("answer_relevancy", *rows) == [None, None, 0]
