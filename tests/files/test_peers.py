"""The shapes are those that ragas 0.4.3, DeepEval 4.3.1 and RAGChecker write."""

import csv
import json
from types import SimpleNamespace

import pytest

from doryang.files.cases import read_cases
from doryang.records.cases import Chunk, ToolCall, Turn
from doryang.records.errors import InputError
from doryang.runs import read_scores

SEARCH = ToolCall("search", {"q": "ferry's time"})
EARLIER = (Turn("user", "Hi"), Turn("assistant", "Hello"))
MESSAGES = [
    {"content": "Hi", "type": "human"},
    {"content": "Hello", "type": "ai", "tool_calls": [{"name": "greet", "args": {}}]},
    {"content": "ok", "type": "tool"},
    {"content": "When?", "type": "human"},
    {"content": "", "type": "ai", "tool_calls": [{"name": "search", "args": SEARCH.arguments}]},
    {"content": "06:40", "type": "tool"},
    {"content": "At 06:40.", "type": "ai"},
]
TURNS = [
    {"role": "user", "content": "Hi"},
    {"role": "assistant", "content": "Hello"},
    {"role": "user", "content": "When?"},
    {
        "role": "assistant",
        "content": "At 06:40.",
        "retrievalContext": ["a|b"],
        "toolsCalled": [{"name": "search", "inputParameters": SEARCH.arguments}],
    },
]


def imported(rows, *names):
    scored = read_scores(rows, "rows", {}, names)[1]
    return {name: [score.value for score in scores] for name, scores in scored.scores.items()}


def test_a_ragas_conversation_is_one_case_with_all_its_calls(tmp_path):
    with (tmp_path / "ragas.csv").open("w") as file:
        csv.writer(file).writerows([["user_input"], [MESSAGES]])
    (case,) = read_cases([{"user_input": MESSAGES}])
    assert (case.history, case.question, case.answer) == (EARLIER, "When?", "At 06:40.")
    assert case.tool_calls == (ToolCall("greet", {}), SEARCH)
    assert read_cases(tmp_path / "ragas.csv") == [case]


def test_a_deepeval_conversation_is_a_case_for_each_question():
    first, last = read_cases([{"id": "c", "turns": TURNS, "context": ["gold"]}])
    assert (first.id, first.question, first.answer, first.contexts) == ("c-1", "Hi", "Hello", None)
    assert (last.history, last.contexts, last.tool_calls) == (EARLIER, (Chunk("a|b"),), (SEARCH,))
    assert first.conversation == last.conversation == "c"


def test_the_score_of_a_conversation_counts_once(tmp_path):
    test = {"turns": TURNS, "metricsData": [{"name": "Turn Faithfulness", "score": 0.75}]}
    path = tmp_path / "run.json"
    path.write_text(json.dumps({"testCases": [], "conversationalTestCases": [test]}))
    assert imported(path, "Turn Faithfulness") == {"Turn Faithfulness": [None, 0.75]}


def test_a_deepeval_dataset_gives_its_test_cases_or_else_its_goldens():
    dataset = SimpleNamespace(goldens=[{"input": "When?"}], test_cases=[])
    assert [case.answer for case in read_cases(dataset)] == [None]
    dataset.test_cases.append({"input": "When?", "actual_output": "At 06:40."})
    assert [case.answer for case in read_cases(dataset)] == ["At 06:40."]


def test_other_lists_are_not_taken_for_conversations():
    (case,) = read_cases([{"input": "When?", "turns": TURNS}])
    assert (case.question, case.metadata) == ("When?", {"turns": TURNS})
    with pytest.raises(InputError, match="row 1, column 'user_input': expected text"):
        read_cases([{"user_input": ["When?", "Where?"]}])
    with pytest.raises(InputError, match="row 1: expected turns"):
        read_cases([{"turns": [{"role": "user"}]}])


@pytest.mark.parametrize(
    ("header", "metric"),
    [
        ("id_based_context_recall", "retrieval_recall"),
        ("noise_sensitivity(mode=relevant)", "noise_sensitivity"),
        ("noise_sensitivity(mode=irrelevant)", "noise_sensitivity_irrelevant"),
        ("factual_correctness(mode=precision)", "correctness_precision"),
        ("factual_correctness(mode=recall)", "factual_correctness(mode=recall)"),
        ("factual_correctness(mode=f1)", "factual_correctness(mode=f1)"),
        ("answer_correctness", "ragas_answer_correctness"),
        ("context_utilization", "ragas_context_utilization"),
    ],
)
def test_a_ragas_score_takes_our_name_only_if_it_is_our_quantity(header, metric):
    assert imported([{"user_input": "When?", header: 0.5}]) == {metric: [0.5]}


def test_our_own_columns_keep_their_names():
    assert list(imported([{"question": "?", "answer_correctness": 1}])) == ["answer_correctness"]


def test_ragchecker_names_are_read_by_its_definitions():
    scores = {"f1": 0.1, "recall": 0.2, "claim_recall": 0.3, "context_precision": 0.4}
    assert imported({"results": [{"query_id": "0", "query": "When?", "metrics": scores}]}) == {
        "answer_correctness": [0.1],
        "correctness_recall": [0.2],
        "context_recall": [0.3],
        "context_relevance": [0.4],
    }
