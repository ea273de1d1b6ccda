"""What holds for every metric on any cases."""

import asyncio
from pathlib import Path

from hypothesis import given, settings, strategies as st
from msgspec.structs import replace

from doryang.metrics import citations, correctness
from doryang.metrics.registry import CORE_METRICS, declared_in, get_metrics
from doryang.project import Project
from doryang.records.cases import Case, Chunk, ToolCall
from doryang.records.settings import Settings
from doryang.runs import JudgeSet, Scorer

OTHERS = ["exact_match", "token_f1", "wrong_refusal_rate", "map", "latency_p95", "cost_p50"]
METRICS = [
    *get_metrics([*CORE_METRICS, *OTHERS]),
    *declared_in(correctness),
    *declared_in(citations),
]
SENTENCES = ["It leaves at noon [1].", "Gate 4 is shut [d2].", "I don't know.", "주차는 무료예요."]

TEXT = st.lists(st.sampled_from(SENTENCES) | st.text(max_size=8), max_size=3).map(" ".join)
ID = st.sampled_from(["d1", "d2", "d3"])
IDS = st.lists(ID, max_size=4).map(tuple)
ARGUMENTS = st.dictionaries(ID, st.integers(0, 2) | IDS, max_size=2)
CALLS = st.lists(st.builds(ToolCall, ID, st.none() | ARGUMENTS), max_size=3).map(tuple)
CASE = st.builds(
    Case,
    id=ID,
    question=TEXT,
    answer=TEXT,
    reference=st.none() | TEXT,
    contexts=st.lists(st.builds(Chunk, TEXT, st.none() | ID), max_size=3).map(tuple),
    retrieved_ids=IDS,
    cited_ids=IDS,
    relevant_ids=st.dictionaries(ID, st.sampled_from([0.0, 1.0, 3.0])),
    answerable=st.none() | st.booleans(),
    tool_calls=CALLS,
    expected_tool_calls=CALLS,
    route=ID,
    expected_route=st.lists(ID, min_size=1, max_size=2).map(tuple),
    latency=st.floats(0, 100),
    cost=st.none() | st.floats(0, 1),
)


def score(cases, metrics=METRICS):
    scorer = Scorer(metrics, JudgeSet(Project(root=Path.cwd(), settings=Settings())))
    return asyncio.run(scorer.score(cases)).scores


@settings(max_examples=30)
@given(st.lists(CASE, min_size=2, max_size=3))
def test_scores_are_within_bounds_and_do_not_depend_on_the_other_cases(cases):
    together, alone = score(cases), score(cases[-1:])
    for metric in METRICS:
        assert together[metric.name][-1:] == alone[metric.name]
        for each in together[metric.name]:
            assert each.status != "judge_failed", each
            low, high = metric.bounds
            assert low <= each.value <= high if each.status == "scored" else each.value is None


@settings(max_examples=30)
@given(st.lists(st.builds(ToolCall, ID, ARGUMENTS), max_size=3).map(tuple), CALLS)
def test_the_expected_calls_are_perfect_and_order_does_not_move_their_f1(expected, made):
    case = Case(id="a", expected_tool_calls=expected)
    cases = [replace(case, tool_calls=calls) for calls in (expected, made, made[::-1])]
    accuracy, f1 = score(cases, get_metrics("tool_call_accuracy, tool_call_f1")).values()
    assert accuracy[0].value == f1[0].value == 1
    assert f1[1].value == f1[2].value


def test_a_case_too_large_to_judge_fails_alone():
    case = Case(id="a", answer="It leaves at noon.", contexts=(Chunk("It leaves at noon."),))
    long, many = (
        replace(case, answer="a " * 2_500_000),
        replace(case, contexts=case.contexts * 10_001),
    )
    first, second, third = score([long, case, many], get_metrics("faithfulness"))["faithfulness"]
    assert (first.status, second.value, third.status) == ("judge_failed", 1, "judge_failed")
    assert "over 5,000,000 characters" in first.reason
