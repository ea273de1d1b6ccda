"""The `@metric` decorator, and the registry of built-in metrics."""

import math

import pytest

import doryang
from doryang import Score
from doryang.metrics import CORE_METRICS, built_in_metrics, find_metric, get_metrics

ROW = {"answer": "Ferries leave at noon. Pigs fly.", "contexts": ["Ferries leave at noon."]}


def score(metric, row=ROW):
    [case] = doryang.evaluate([row], [metric]).read_cases()
    return case.scores[metric.name]


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (4, Score("scored", 4)),
        (True, Score("scored", 1)),
        (Score("scored", 2.5), Score("scored", 2.5)),
        (None, Score("not_applicable", None, "the function returned None")),
        ((None, "no stars"), Score("not_applicable", None, "no stars")),
        (Score("not_applicable", None, "no stars"), Score("not_applicable", None, "no stars")),
        (0.5, Score("judge_failed", None, "the rating 0.5 is not between 1 and 5")),
        (Score("scored", 6), Score("judge_failed", None, "the rating 6 is not between 1 and 5")),
        (math.nan, Score("judge_failed", None, "the rating nan is not between 1 and 5")),
        ("4", Score("judge_failed", None, "the function returned '4', not a number")),
    ],
)
def test_what_a_function_returns_is_held_to_its_range(result, expected):
    @doryang.metric(range=(1, 5))
    async def stars(case):
        return result

    assert score(stars) == expected


def test_the_function_stays_callable_and_its_docstring_describes_the_metric():
    @doryang.metric
    def is_short(case):
        """Whether the answer is short.

        That is under 100 characters.
        """
        return len(case.answer) < 100

    assert is_short(doryang.Case(id="a", answer="Yes.")) is True
    [info] = doryang.evaluate([ROW], is_short).record.metrics
    assert (info.name, info.description) == ("is_short", "Whether the answer is short")
    assert find_metric("is_short") is None


def test_it_is_called_only_on_cases_that_it_applies_to():
    def too_slow(case):
        return case.latency > 2

    timed_out = {"error": "timed out", "latency": 60}
    usual = doryang.metric(too_slow, reads="latency", rules_out=lambda case: case.segment)
    assert score(usual) == Score("not_applicable", None, "no latency")
    assert score(usual, ROW | {"latency": 1, "segment": "batch"}).reason == "batch"
    assert score(usual, timed_out).status == "app_failed"
    assert score(doryang.metric(too_slow, reads="latency", scores_failures=True), timed_out).value


def test_a_metric_can_be_arithmetic_on_the_judges_verdicts():
    @doryang.metric(reads=["answer", "contexts"], aspects="answer_support", lower_is_better=True)
    def any_unsupported(case, grounding):
        return any(claim.label != "supported" for claim in grounding.claims)

    @doryang.metric(aspects="answer_support", reads=["answer", "contexts"])
    def broken(case, grounding):
        return grounding.claims[9].support

    assert score(any_unsupported).value == 1
    assert score(any_unsupported, ROW | {"answer": "Ferries leave at noon."}).value == 0
    assert score(any_unsupported, ROW | {"contexts": []}) == Score("scored", 1, "no context")
    assert score(broken) == Score("judge_failed", None, "IndexError: tuple index out of range")
    assert doryang.evaluate([ROW], broken).fingerprint.judge_names == ("builtin",)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"range": (1, 1)}, "lowest and highest"),
        ({"range": (0, math.inf)}, "If it has no limit"),
        ({"range": 5}, "lowest and highest"),
        ({"reads": "answr"}, "Did you mean 'answer'"),
        ({"aspects": "support"}, "unknown aspect"),
        ({"name": "My metric"}, "lower case"),
        ({"name": "faithfulness"}, "There is a metric 'faithfulness' already"),
        ({"higher_is_better": False}, "Did you mean 'lower_is_better'"),
    ],
)
def test_a_wrong_declaration_is_refused(arguments, message):
    def mine(case):
        return 1

    with pytest.raises((doryang.InputError, TypeError), match=message):
        score(doryang.metric(**arguments)(mine))


def test_every_built_in_metric_is_listed_with_a_definition():
    listed = {metric.name: metric for metric in built_in_metrics()}
    assert {metric.name.partition("@")[0] for metric in get_metrics(CORE_METRICS)} <= {
        name.partition("@")[0] for name in listed
    }
    assert listed["hit@k"].description == "Whether any relevant id is in the top k"
    assert [name for name, m in listed.items() if not (m.description and m.definition)] == []
