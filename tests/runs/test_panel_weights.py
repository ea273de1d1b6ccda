from pathlib import Path

import pytest
from support.model_server import ModelServer

import doryang
from doryang.runs.fingerprints import same_scorer, scorer_differences

ROWS = [{"id": "a", "question": "When?", "answer": "It leaves at six.", "contexts": ["No trams."]}]
MODEL = "openai:gpt-5-mini"


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


def scored(server, model, builtin="1", *, app="claude", more="", metrics="faithfulness"):
    Path("doryang.toml").write_text(
        f'[app]\nmodel = "{app}"\n'
        f'[[judges]]\nmodel = "{MODEL}"\nbase_url = "{server.base_url}"\nweight = {model}\n{more}\n'
        f'[[judges]]\nmodel = "builtin"\nweight = {builtin}\n'
    )
    return doryang.evaluate(ROWS, metrics)


@pytest.mark.parametrize("weight", ["3", "{ Faithfulness = 3 }"])
def test_the_mean_honours_weights(server, weight):
    [score] = scored(server, weight).scores["faithfulness"]
    model, builtin = score.judges[MODEL].value, score.judges["builtin"].value
    assert model != builtin
    assert score.value == pytest.approx(0.75 * model + 0.25 * builtin)


def test_shares_are_part_of_the_scorer_of_their_metric_alone(server):
    both = "faithfulness,abstention_rate"
    equal, doubled, heavy, scaled = (
        scored(server, *weights, metrics=both)
        for weights in (
            ("1", "1"),
            ("2", "2"),
            ("{ faithfulness = 3 }", "1"),
            ("{ faithfulness = 0.75 }", "{ faithfulness = 0.25 }"),
        )
    )
    assert not scorer_differences(equal.fingerprint, doubled.fingerprint)
    assert not scorer_differences(heavy.fingerprint, scaled.fingerprint)
    assert scorer_differences(equal.fingerprint, heavy.fingerprint) == [
        f"metric faithfulness: weights: equal → builtin 0.25, {MODEL} 0.75"
    ]
    same = [same_scorer(m, equal.fingerprint, heavy.fingerprint) for m in equal.record.metrics]
    assert same == [False, True]


def test_a_judge_of_weight_zero_is_not_asked(server):
    run = scored(server, "{ faithfulness = 0 }", metrics="faithfulness,clarity")
    assert list(run.case("a").verdicts[MODEL]) == ["rubric:clarity"]
    assert not run.panels
    equal = scored(server, "1", metrics="faithfulness,clarity")
    assert scorer_differences(equal.fingerprint, run.fingerprint)


@pytest.mark.parametrize(("builtin", "message"), [("0.4", "in effect alone"), ("0", "may not")])
def test_weights_cannot_leave_the_own_family_alone(server, builtin, message):
    with pytest.raises(doryang.InputError, match=message):
        scored(server, "1", builtin, app="gpt-5")
    assert not server.chats


def test_the_own_family_may_lead_within_its_limit_or_with_a_reason(server):
    assert not scored(server, "0.7", "0.3", app="gpt-5").record.caveats
    excused = scored(server, "9", app="gpt-5", more='same_family_reason = "Calibrated."')
    assert "Calibrated." in excused.record.caveats[0]
    assert not scored(server, "1", app="ours").record.unchecked
    assert scored(server, "9", app="ours").record.unchecked == ("faithfulness",)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        (("-1",), ">= 0"),
        (("inf",), "<= 1"),
        (("nan",), ">= 0"),
        (("0", "0"), "Every judge of faithfulness"),
        (("{ faithfullness = 2 }",), "weight of openai.*faithfulness"),
        (('{ "ndcg@10" = 2 }',), "not a judged metric"),
    ],
)
def test_bad_weights_are_refused(server, weights, message):
    with pytest.raises(doryang.InputError, match=message):
        scored(server, *weights)
