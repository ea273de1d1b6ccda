import gzip
import json
import tomllib
from pathlib import Path

import numpy as np
import pytest
from support.commands import doryang as command, doryang_json, write_jsonl

import doryang
from doryang.calibration.comparison import LabelSample
from doryang.calibration.weights import fit_weights, held_out
from doryang.stats import agreement

JUDGES = """
from doryang.records.runs import JudgeIdentity
from doryang.records.verdicts import Rating

class Sharp:
    name, batch_size, concurrency, aspects = "sharp", 50, 1, {"rubric:clarity": ()}

    async def identify(self):
        return JudgeIdentity(self.name, "1")

    async def judge(self, tasks):
        return [{"rubric:clarity": Rating(case.metadata[self.name])} for case, _ in tasks]

    async def close(self):
        pass

class Blind(Sharp):
    name = "blind"
"""


def world(noises, size, seed=0):
    random = np.random.default_rng(seed)
    truth = random.random(size)
    scores = np.clip(truth[:, None] + random.normal(0, noises, (size, len(noises))), 0, 1)
    return LabelSample("spearman", truth, np.ones(size), np.arange(size)), scores


def label(run, values, metric="faithfulness"):
    rows = [{"id": str(at), "metric": metric, "value": float(v)} for at, v in enumerate(values)]
    doryang.calibrate(rows, run, random=True)


def runs_of(columns, people):
    runs = [
        doryang.import_scores(
            [{"id": str(at), "faithfulness": v} for at, v in enumerate(own)], name
        )
        for name, own in columns.items()
    ]
    label(runs[0], people)
    return runs


def test_resampled_measures_equal_the_plain_ones():
    sample, scores = world([0.3], 60)
    weights, tied = np.random.default_rng(1).uniform(1, 5, 60), scores.round(1)
    graded = LabelSample("spearman", sample.people.round(1), weights, sample.clusters)
    binary = LabelSample("auroc", sample.people.round(), weights, sample.clusters)
    rho = agreement.spearman(graded.people, tied[:, 0], weights)
    area = agreement.auroc(binary.people == 1, tied[:, 0], weights)
    assert [*graded.agreement(tied), *binary.agreement(tied)] == pytest.approx([rho, area])


def test_thirty_labels_cost_little_where_equal_weights_are_right():
    large, scores = world([0.3] * 6, 3000)
    fits = np.array([fit_weights(*world([0.3] * 6, 30, seed)) for seed in range(1, 41)])
    assert (fits >= 0).all() and fits.sum(axis=1) == pytest.approx(1)
    [equal] = large.agreement(scores.mean(axis=1, keepdims=True))
    assert equal - large.agreement(scores @ fits.T).mean() < 0.01


@pytest.mark.parametrize("scores", [np.full((40, 2), 0.3), 1 - world([0.1, 0.1], 40)[1]])
def test_judges_that_tell_nothing_keep_equal_weights(scores):
    assert fit_weights(world([0.1, 0.1], 40)[0], scores).tolist() == [0.5, 0.5]


def test_noise_fitted_to_a_source_shows_no_gain_on_other_sources():
    random, source = np.random.default_rng(0), np.arange(200) // 10
    people, scores = random.random(20)[source], random.random((20, 40))[source]
    leaky = held_out(LabelSample("spearman", people, np.ones(200), np.arange(200)), scores)
    grouped = held_out(LabelSample("spearman", people, np.ones(200), source), scores)
    assert leaky.over_equal.low > 0 > grouped.over_equal.low
    assert leaky.best_single.low > 0 > grouped.best_single.low


def test_printed_weights_can_be_pasted_and_then_improve_the_panel():
    sample, scores = world([0.15, 9], 120)
    rows = [
        {"id": str(at), "question": "Why?", "answer": f"{at}.", "sharp": sharp, "blind": blind}
        for at, (sharp, blind) in enumerate(scores.tolist())
    ]
    write_jsonl("cases.jsonl", rows)
    Path("mine.py").write_text(JUDGES)
    Path("doryang.toml").write_text(
        "".join(
            f'[[judges]]\nmodel = "python:mine:{name.title()}"\nname = "{name}"\n'
            for name in ("sharp", "blind")
        )
    )
    label(
        doryang_json("score", "cases.jsonl", "--metrics", "clarity")["run"],
        sample.people,
        "clarity",
    )
    found = doryang_json("weights")
    fit = found["metrics"]["clarity"]
    assert fit["advice"] == "use" and fit["weights"]["sharp"] > 0.8
    assert sum(fit["weights"].values()) == pytest.approx(1)
    assert found["settings"] in command("weights").stdout
    Path("weighted.toml").write_text(found["settings"])
    assert doryang_json("improve", "--candidate-config", "weighted.toml")["verdict"] == "better"


def test_weights_without_a_gain_are_advised_against_and_gaps_are_named():
    sample, scores = world([0.3] * 3, 60)
    columns = dict(zip("abc", scores.T.tolist(), strict=True))
    columns["b"][7] = None
    result = doryang.fit_panel_weights(runs_of(columns, sample.people))
    fit = result.metrics["faithfulness"]
    assert (fit.advice, fit.labels, result.settings) == ("keep_equal", 59, "")
    assert [(gap.case, gap.judge) for gap in fit.left_out] == [("7", "b")]


def test_the_applications_own_family_is_held_to_its_limit():
    sample, scores = world([0.02, 0.5], 200)
    columns = dict(zip(("gpt-5-mini", "claude-haiku"), scores.T.tolist(), strict=True))
    runs = runs_of(columns, sample.people)
    assert doryang.fit_panel_weights(runs).metrics["faithfulness"].weights["gpt-5-mini"] > 0.8
    Path("doryang.toml").write_text('[app]\nmodel = "gpt-5"\n')
    result = doryang.fit_panel_weights(runs)
    assert result.metrics["faithfulness"].best_judge == "claude-haiku"
    pasted = tomllib.loads(result.settings)["judges"]
    assert [judge["weight"]["faithfulness"] for judge in pasted] == [0.7, 0.3]


def test_too_few_labels_or_judges():
    sample, scores = world([0.1, 0.3], 40)
    one, two = runs_of(dict(zip("ab", scores.T.tolist(), strict=True)), sample.people[:10])
    assert "too few" in command("weights", one.id, two.id, status=3).stdout
    for runs, message in (([one], "at least two"), ([one, one], "Two of"), ([two, one], "label")):
        with pytest.raises(doryang.InputError, match=message):
            doryang.fit_panel_weights(runs)


def test_on_summeval_weights_match_the_best_judge_on_held_out_sources(public_data):
    with gzip.open(public_data / "summeval/summeval.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    cases = [{"id": str(at), "source": row["source_id"]} for at, row in enumerate(rows)]
    runs = [
        doryang.import_scores(
            [
                case | {"faithfulness": r["judges"][name]}
                for case, r in zip(cases, rows, strict=True)
            ],
            name,
        )
        for name in rows[0]["judges"]
    ]
    label(runs[0], [row["human"]["score"] for row in rows])
    fit = doryang.fit_panel_weights(runs, cluster="source").metrics["faithfulness"]
    assert (len(fit.weights), fit.labels) == (6, 1600)
    assert fit.held_out.over_best_single.mean >= 0
