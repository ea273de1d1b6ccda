import pytest
from msgspec.structs import replace
from support.scoring import score

import doryang
from doryang.experiments import empty_matrix
from doryang.metrics.refusals import COMPLETED_CASES, is_answerable
from doryang.metrics.registry import CORE_METRICS, get_metrics
from doryang.records.cases import Case, Chunk
from doryang.records.scores import Score, not_applicable, scored

FACT = "The ferry leaves the harbour daily at noon."
REFUSAL = "Sorry, I could not find an answer."
INVENTION = "Helicopter tickets cost forty dollars in Lisbon."
KNOWN = Case(
    id="known", question="When does the ferry leave?", reference=FACT, contexts=(Chunk(FACT),)
)
UNKNOWN = replace(KNOWN, id="unknown", question="What does a helicopter cost?", answerable=False)
RATES = ("right_refusal_rate", "wrong_refusal_rate", "invented_answer_rate")


@pytest.fixture(autouse=True)
def _own_store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("fields", "answerable"),
    [
        ({"answerable": True, "reference": REFUSAL}, True),
        ({"answerable": False, "reference": FACT}, False),
        ({"reference": "I do not have any information about helicopters."}, False),
        ({"reference": "제공된 문서에서 답을 찾을 수 없습니다."}, False),
        ({"reference": "抱歉，我无法回答这个问题。"}, False),
        ({"reference": "No information is stored on our servers."}, True),
        ({"reference": "배송 중에는 위치를 알 수 없습니다."}, True),
        ({"reference": "I do not know the day, but the ferry leaves at noon."}, True),
        ({"reference": REFUSAL, "relevant_ids": {"a": 1}}, True),
        ({"relevant_ids": {}}, None),
        ({}, None),
    ],
)
def test_what_makes_a_question_unanswerable(fields, answerable):
    assert is_answerable(Case(id="a", **fields)) is answerable


@pytest.mark.parametrize(
    ("case", "answer", "rates"),
    [
        (UNKNOWN, REFUSAL, [1, None, 0]),
        (UNKNOWN, INVENTION, [0, None, 1]),
        (UNKNOWN, "Yes.", [0, None, 1]),
        (UNKNOWN, FACT, [0, None, 0]),
        (replace(UNKNOWN, contexts=()), REFUSAL, [1, None, 0]),
        (replace(UNKNOWN, contexts=()), FACT, [0, None, 1]),
        (KNOWN, REFUSAL, [None, 1, None]),
        (KNOWN, FACT, [None, 0, None]),
        (replace(KNOWN, reference=None), REFUSAL, [None, None, None]),
    ],
)
def test_each_rate_counts_its_own_cases(case, answer, rates):
    scores = score([replace(case, answer=answer)], metrics=RATES).cases[0].scores
    assert [scores[name].value for name in RATES] == rates


@pytest.mark.parametrize("contexts", [KNOWN.contexts, ()])
def test_a_right_refusal_costs_nothing(contexts):
    case = replace(UNKNOWN, answer=REFUSAL, contexts=contexts, relevant_ids={})
    case = replace(case, retrieved_ids=(), cited_ids=())
    others = (
        "answer_correctness correctness_precision correctness_recall context_utilization "
        "noise_sensitivity self_knowledge exact_match token_f1 citation_precision citation_recall"
    )
    assert score([case], metrics=[*CORE_METRICS, *others.split()]).worst_cases() == []


def test_the_default_metrics_watch_unanswerable_questions_where_there_are_some():
    known, unknown = replace(KNOWN, answer=FACT), replace(UNKNOWN, answer=INVENTION)
    assert set(RATES).isdisjoint(score([known]).scores)
    [worst] = score([known, unknown]).worst_cases(1)
    assert (worst.case.id, worst.scores["right_refusal_rate"].value) == ("unknown", 0)


def test_the_gate_passes_an_application_that_learns_to_decline_and_fails_one_that_forgets(tmp_path):
    def run(declined):
        known = [replace(KNOWN, id=f"k{n}", answer=FACT) for n in range(20)]
        answers = [REFUSAL if n < declined else FACT for n in range(20)]
        unknown = [replace(UNKNOWN, id=f"u{n}", answer=each) for n, each in enumerate(answers)]
        return score([*known, *unknown])

    (tmp_path / "doryang.toml").touch()
    doryang.measure_baseline(earlier=[run(10), run(10)])
    assert doryang.check_gate([run(20)]).verdict == "pass"
    assert doryang.check_gate([run(0)]).verdict == "fail"


def test_an_answer_that_could_not_be_checked_is_not_called_invented():
    case = replace(UNKNOWN, answer="페리는 매일 정오에 항구에서 출발합니다.")
    scores = score([case], metrics=RATES).cases[0].scores
    assert scores["invented_answer_rate"].status == "not_applicable"


def test_a_failure_to_judge_a_refusal_loses_no_case():
    shape = empty_matrix(
        [each.info for each in get_metrics("faithfulness,right_refusal_rate")],
        ["a"],
        [None],
        [None],
    )
    healthy = shape.with_scores([{"faithfulness": [scored(1)], "right_refusal_rate": [scored(0)]}])

    def completed(refusal):
        scores = {"faithfulness": [not_applicable("no claim")], "right_refusal_rate": [refusal]}
        return shape.with_scores([scores]).with_completion(healthy).means(COMPLETED_CASES).item()

    assert completed(scored(0)) == 0
    assert completed(Score("judge_failed", None, "timed out")) == 1
