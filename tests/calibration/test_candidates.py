from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr
from support.commands import doryang as command, doryang_json
from support.model_server import ModelServer

import doryang
from doryang.records.runs import JudgeIdentity
from doryang.records.verdicts import Rating, Unjudged

SIZE = 80
TRUTH = np.random.default_rng(0).permutation(np.linspace(0, 1, SIZE))
ROWS = [
    {"id": f"c{at:02}", "question": "Why?", "answer": f"Answer {at}.", "source": at // 4}
    for at in range(SIZE)
]


def noisy(noise, seed=1):
    return np.clip(TRUTH + np.random.default_rng(seed).normal(0, noise, SIZE), 0, 1)


def imported(judge, values, rows=ROWS, metric="faithfulness", **options):
    scored = [{**row, metric: value} for row, value in zip(rows, list(values), strict=True)]
    return doryang.import_scores(scored, judge, **options)


def label(run, values=TRUTH, metric="faithfulness", chances=None):
    rows = [
        {"id": f"c{at:02}", "metric": metric, "value": float(value)}
        | ({} if chances is None else {"probability": chances[at]})
        for at, value in enumerate(values)
    ]
    doryang.calibrate(rows, run)
    return run


class Scripted:
    batch_size, concurrency = 7, 2

    def __init__(self, name, values, failing=()):
        self.name, self.values, self.failing, self.asked = name, values, failing, []
        self.aspects = {"rubric:clarity": (), "rubric:tone": ()}

    async def identify(self):
        return JudgeIdentity(self.name, "1")

    async def judge(self, tasks):
        self.asked += [(case.id, aspect) for case, aspects in tasks for aspect in aspects]
        return [dict.fromkeys(aspects, self.verdict(int(case.id[1:]))) for case, aspects in tasks]

    def verdict(self, at):
        if at in self.failing:
            return Unjudged("judge_failed", "timed out")
        return Rating(float(self.values[at]), f"{self.name} on {at}")

    async def close(self):
        pass


def test_the_exit_status_tells_better_worse_and_unclear():
    present = label(imported("present", noisy(0.3)))
    sharp, blunt = imported("sharp", noisy(0.03, 2)), imported("blunt", noisy(3, 3))
    twin = imported("twin", noisy(0.3))
    found = doryang_json("improve", present.id, "--candidate", sharp.id, "--cluster", "source")
    result = found["metrics"]["faithfulness"]
    gain = spearmanr(TRUTH, noisy(0.03, 2))[0] - spearmanr(TRUTH, noisy(0.3))[0]
    assert result["difference"]["mean"] == pytest.approx(gain)
    assert 0 < result["difference"]["low"] < gain < result["difference"]["high"]
    assert (found["verdict"], result["candidate"]["verdict"]) == ("better", "trusted")
    shown = command("improve", present.id, "--candidate", blunt.id, status=1).stdout
    assert "Result: worse" in shown and "flatters the winner" in shown
    command("improve", present.id, "--candidate", twin.id, status=3)


def test_a_candidate_judges_only_what_is_labelled_and_stores_no_run():
    run = doryang.evaluate(ROWS, "clarity,tone", judges=[Scripted("old", noisy(0.5))])
    label(label(run, TRUTH[:50], "clarity"), TRUTH[:30], "tone")
    new = Scripted("new", TRUTH)
    result = doryang.compare_judges(run, judges=[new])
    assert sorted(new.asked) == sorted(
        (row["id"], f"rubric:{name}")
        for name, n in (("clarity", 50), ("tone", 30))
        for row in ROWS[:n]
    )
    clarity = result.metrics["clarity"]
    errors = np.abs(noisy(0.5) - TRUTH)[:50]
    assert (result.verdict, clarity.breaks) == ("better", ())
    assert len(clarity.fixes) == (errors >= 0.25).sum()
    worst = clarity.fixes[0]
    assert worst.present_reasoning == f"old on {errors.argmax()}"
    assert worst.candidate_reasoning == f"new on {errors.argmax()}"
    assert len(doryang.list_runs()) == 1


@pytest.mark.parametrize(("failures", "verdict"), [(1, "better"), (30, "unclear")])
def test_failed_judgements_are_named_and_cannot_win(failures, verdict):
    run = doryang.evaluate(ROWS, "clarity", judges=[Scripted("old", noisy(0.5))])
    label(run, metric="clarity")
    new = Scripted("new", TRUTH, failing=range(failures))
    result = doryang.compare_judges(run, judges=[new]).metrics["clarity"]
    assert result.difference.low > 0
    assert (result.verdict, result.labels, result.paired) == (verdict, SIZE, SIZE - failures)
    assert [(gap.case, gap.judge, gap.status) for gap in result.left_out] == [
        (row["id"], "candidate", "judge_failed") for row in ROWS[:failures]
    ]


def test_a_candidate_that_always_fails_is_unclear():
    run = doryang.evaluate(ROWS, "clarity", judges=[Scripted("old", TRUTH)])
    new = Scripted("new", TRUTH, failing=range(SIZE))
    result = doryang.compare_judges(label(run, metric="clarity"), judges=[new])
    assert (result.exit_status, len(result.metrics["clarity"].left_out)) == (3, SIZE)


def test_labels_count_by_their_inverse_probability():
    chances = np.where(np.arange(SIZE) % 2, 0.1, 0.3)
    present = label(imported("present", noisy(0.3)), chances=chances.tolist())
    result = doryang.compare_judges(present, candidate=imported("new", noisy(0.1, 2)))
    rows = np.repeat(np.arange(SIZE), np.where(chances == 0.1, 3, 1))
    old, new = (spearmanr(TRUTH[rows], each[rows])[0] for each in (noisy(0.3), noisy(0.1, 2)))
    assert result.metrics["faithfulness"].difference.mean == pytest.approx(new - old)
    assert not any(note.cases for note in result.notes)


def test_copies_of_one_source_are_no_further_evidence():
    copies = np.arange(SIZE) // 4 * 4
    present = label(imported("present", noisy(0.3)[copies]), TRUTH[copies])
    new = imported("new", noisy(0.2, 2)[copies])
    apart, together = (
        doryang.compare_judges(present, candidate=new, cluster=cluster)
        .metrics["faithfulness"]
        .difference
        for cluster in (None, "source")
    )
    assert together.high - together.low > 1.7 * (apart.high - apart.low)


def test_binary_labels_of_a_lower_is_better_metric_without_texts():
    bare, toxic = [{"id": row["id"]} for row in ROWS], (TRUTH > 0.7).astype(float)
    mistaken = np.where(np.arange(SIZE) < 20, 1 - toxic, toxic)
    present, new = (
        imported(name, values, bare, "toxicity", lower_is_better="toxicity")
        for name, values in (("present", mistaken), ("new", toxic))
    )
    label(present, toxic, "toxicity")
    result = doryang.compare_judges(present, candidate=new).metrics["toxicity"]
    assert (result.verdict, result.measure, result.breaks) == ("better", "auroc", ())
    assert result.present.sensitivity == pytest.approx(mistaken[toxic == 1].mean())
    assert result.difference.mean == pytest.approx(1 - result.present.auroc)
    assert [case.case for case in result.fixes] == [row["id"] for row in ROWS[:20]]
    with pytest.raises(doryang.InputError, match="hold no answers"):
        doryang.compare_judges(present, judges=["builtin"])


def test_another_answer_under_the_same_id_is_not_compared():
    present = label(imported("present", noisy(0.3)))
    edited = [{**ROWS[0], "answer": "Other."}, {**ROWS[1], "id": "renamed"}, *ROWS[2:]]
    result = doryang.compare_judges(present, candidate=imported("new", TRUTH, edited))
    [gap] = result.metrics["faithfulness"].left_out
    assert gap.case == "c00" and "another answer" in gap.reason
    strangers = imported("new", TRUTH, [{**row, "answer": "Other."} for row in ROWS])
    with pytest.raises(doryang.InputError, match="none of the answers"):
        doryang.compare_judges(present, candidate=strangers)


def test_several_candidate_runs_are_a_panel():
    present = label(imported("present", noisy(0.3)))
    members = [imported(f"m{seed}", noisy(0.3, seed)) for seed in (2, 3)]
    result = doryang.compare_judges(present, candidate=members).metrics["faithfulness"]
    mean = (noisy(0.3, 2) + noisy(0.3, 3)) / 2
    assert result.candidate.spearman == pytest.approx(spearmanr(TRUTH, mean)[0])


def test_few_labels_decide_nothing():
    present = label(imported("present", 1 - TRUTH), TRUTH[:12])
    result = doryang.compare_judges(present, candidate=imported("new", TRUTH))
    assert result.verdict == "unclear"
    assert "too few" in result.metrics["faithfulness"].reason


def test_a_candidate_file_brings_its_prompt_and_keeps_the_projects_application():
    run = doryang.evaluate(ROWS, "clarity", judges=[Scripted("old", TRUTH)])
    label(run, TRUTH[:25], "clarity")
    doryang.copy_prompts("trial/prompts")
    prompt = Path("trial/prompts/rubric.txt")
    prompt.write_text(prompt.read_text() + "\nBe strict about jargon.")
    with ModelServer() as server:
        Path("trial/new.toml").write_text(
            f'[[judges]]\nmodel = "openai:gpt-4o-mini"\nbase_url = "{server.base_url}"\n'
            'prompts = "prompts"\nprice = { input = 1 }\n'
        )
        trial = "improve", "--candidate-config", "trial/new.toml"
        assert doryang_json(*trial, "--dry-run")["usage"][0]["calls"] >= 25
        assert not server.chats
        broke = doryang_json(*trial, "--budget", "0", status=3)
        assert "budget" in str(broke)
        found = doryang_json(*trial, status=1)
        asked = [call for call in server.chats if not call.is_probe]
        assert len(asked) == 25 and all("jargon" in call.text for call in asked)
        assert found["usage"][0]["dollars"] > 0
        assert not Path("trial/.doryang").exists()
        Path("doryang.toml").write_text('[app]\nmodel = "gpt-5"\n')
        assert "same model family" in command(*trial, status=2).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "exactly one way"),
        ({"judges": ["builtin"], "candidate": "latest"}, "exactly one way"),
        ({"candidate": "latest", "cluster": "sauce"}, "no column 'sauce'"),
        ({"candidate": "latest", "metrics": "tone"}, "has a label for tone"),
        ({"judges": ["builtin"]}, "does not judge clarity"),
        ({"candidate_config": "absent.toml"}, "Cannot read"),
    ],
)
def test_bad_usage_is_explained(options, message):
    run = doryang.evaluate(ROWS, "clarity,tone", judges=[Scripted("old", TRUTH)])
    with pytest.raises(doryang.InputError, match=message):
        doryang.compare_judges(label(run, metric="clarity"), **options)


def test_each_table_says_which_calibration_holds():
    present, other = label(imported("present", noisy(0.05))), imported("other", noisy(0.3, 2))
    for result in (
        doryang.compare_judges(present, candidate=other),
        doryang.fit_panel_weights([present, other]),
        doryang.audit_judge(present, other),
    ):
        said = " ".join(note.message for note in result.notes)
        assert "Calibration of present. faithfulness: trusted, current" in said
        assert "Calibration of other. faithfulness: void" in said


def test_a_judge_that_is_called_does_not_inherit_the_calibration():
    run = label(
        doryang.evaluate(ROWS, "clarity", judges=[Scripted("old", TRUTH)]), metric="clarity"
    )
    notes = doryang.compare_judges(run, judges=[Scripted("new", TRUTH)]).notes
    said = " ".join(note.message for note in notes)
    assert "of old. clarity: trusted, current" in said and "of new. clarity: void" in said
