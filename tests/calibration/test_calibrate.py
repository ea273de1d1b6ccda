import csv
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr
from support.commands import doryang as command, doryang_json, write_jsonl

import doryang
from doryang.records.runs import JudgeIdentity
from doryang.records.verdicts import Rating
from doryang.stats import inclusion_probabilities, systematic_sample
from doryang.store import stored_labels

TRUTH = np.random.default_rng(0).random(400)


def judged(noise, *, judge="judge", answer="It is so.", metric="faithfulness"):
    """A judge that is lenient by a fifth of the gap to 1."""
    scores = np.clip(0.2 + 0.8 * TRUTH + np.random.default_rng(1).normal(0, noise, 400), 0, 1)
    rows = [
        {"id": n, "answer": answer, "segment": "ab"[n % 2], metric: score}
        for n, score in enumerate(scores)
    ]
    return doryang.import_scores(rows, judge)


def labels(count=100, **fields):
    return [{"id": n, "metric": "faithfulness", "value": TRUTH[n], **fields} for n in range(count)]


def on_record(run):
    return stored_labels(run.stored.database, "faithfulness")


@pytest.mark.parametrize(
    ("noise", "count", "verdict", "status"),
    [(0.05, 100, "trusted", 0), (1.0, 100, "untrusted", 1), (0.05, 3, "need_labels", 3)],
)
def test_the_verdict_is_the_exit_status(noise, count, verdict, status):
    run = judged(noise)
    file = write_jsonl("labels.jsonl", labels(count))
    document = doryang_json("calibrate", file, "--run", run.id, status=status)
    found = document["metrics"]["faithfulness"]
    assert (found["verdict"], found["labels"], found["corrected"]) == (verdict, count, None)
    expected = spearmanr(TRUTH[:count], run.columns["faithfulness"].values[:count]).statistic
    assert found["spearman"] == pytest.approx(expected)
    assert "picked by hand" in command("calibrate", "--html", "c.html", status=status).stdout


def test_random_labels_correct_a_lenient_judge():
    found = doryang.calibrate(labels(), judged(0.05), random=True).metrics["faithfulness"]
    assert found.corrected.low < TRUTH.mean() < found.corrected.high < found.judge_mean.low
    width = found.corrected.high - found.corrected.low
    assert width < found.labels_only.high - found.labels_only.low
    assert found.segments["a"].labels == 50


def test_a_correction_is_appended_and_an_old_file_does_not_undo_it():
    run = judged(0.05)
    for value, counts in ((1, 1), (1, 1), (0, 0), (1, 0)):
        found = doryang.calibrate(labels(1, value=value, reviewer="r1"), run)
        assert found.metrics["faithfulness"].points[0].people == counts
    assert [label.value for label in on_record(run)] == [1, 0]


def test_labels_follow_the_answer_and_not_the_case():
    doryang.calibrate(labels(), judged(0.05))
    assert doryang.calibrate(None, judged(1.0, judge="other")).verdict == "untrusted"
    with pytest.raises(doryang.InputError, match=r"No label is stored.*`doryang score RUN`"):
        doryang.calibrate(None, judged(0.05, answer="It is otherwise."))


def test_several_reviewers_give_the_ceiling():
    found = doryang.calibrate(labels(reviewer="r1") + labels(40, reviewer="r2"), judged(0.05))
    people = found.metrics["faithfulness"].people
    assert (people.items, people.reviewers, people.agreement.spearman) == (40, 2, pytest.approx(1))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"id": "zzz"}, "row 101: run .* has no case 'zzz'"),
        ({"value": 4}, "row 101, column 'value': 4 is outside 0 to 1.*--scale"),
        ({"value": "maybe"}, "'maybe' is not a label"),
        ({"metric": "faithfullness"}, "Did you mean 'faithfulness'"),
        ({"probability": 0}, "not a probability"),
        ({"item": "i000000000000"}, "another answer"),
        ({"time": "2999-01-01"}, "in the future"),
    ],
)
def test_one_bad_label_stores_none(row, message):
    run = judged(0.05)
    with pytest.raises(doryang.InputError, match=message):
        doryang.calibrate([*labels(), {**labels(1)[0], **row}], run)
    assert on_record(run) == []


def test_scales_and_words_are_read():
    run = judged(0.05)
    text = "검토 결과\n\nID;Metric;Value\n0;Faithfulness;5\n1;faithfulness;2,0\n2;faithfulness;\n"
    Path("l.csv").write_bytes(
        (text + "3;faithfulness;아니오\n4;faithfulness;Yes\n").encode("cp949")
    )
    command("calibrate", "l.csv", "--scale", "1-5", status=3)
    assert [label.value for label in on_record(run)] == [1, 0.25, 0, 1]


def test_a_metric_whose_best_is_zero_is_read_the_right_way_round():
    rows = [{"id": n, "answer": "x", "abstention_rate": float(n % 3 == 0)} for n in range(120)]
    said = [
        {"id": n, "metric": "abstention_rate", "value": "good" if n % 3 else "yes"}
        for n in range(90)
    ]
    found = doryang.calibrate(said, doryang.import_scores(rows, "j"), random=True)
    assert found.verdict == "trusted"
    assert found.metrics["abstention_rate"].corrected.mean == pytest.approx(1 / 3, abs=0.01)


@pytest.mark.parametrize(("days", "state"), [(29, "current"), (31, "due"), (91, "void")])
def test_calibration_ages_with_its_labels(days, state):
    run = judged(0.05)
    assert run.calibration_statuses["faithfulness"].state == "uncalibrated"
    assert "uncalibrated" in repr(run)
    dated = labels(time=datetime.now(UTC) - timedelta(days=days))
    assert doryang.calibrate(dated, run, random=True).exit_status == (3 if state == "void" else 0)
    doryang.calibrate(labels(1, reviewer="today"), run)
    later = judged(0.05)
    assert later.calibration_statuses["faithfulness"].state == state
    assert later.calibration_statuses["faithfulness"].trusted == (state != "void")
    assert state in repr(later)
    assert later.to_dict()["calibration"]["faithfulness"]["state"] == state


@pytest.mark.parametrize(("count", "lasts"), [(100, False), (400, True)])
def test_hand_picked_labels_give_a_verdict_but_no_lasting_trust(count, lasts):
    result = doryang.calibrate(labels(count), judged(0.05))
    assert (result.verdict, result.exit_status) == ("trusted", 0)
    assert judged(0.05).calibration_statuses["faithfulness"].trusted == lasts
    assert any("no trust" in note.message for note in result.notes) != lasts


def test_another_judge_voids_it():
    doryang.calibrate(labels(), judged(0.05))
    status = judged(0.05, judge="newer").calibration_statuses["faithfulness"]
    assert (status.state, status.trusted) == ("void", False)


def test_a_sheet_comes_back_with_its_probabilities():
    run = judged(0.05)
    for name in ("first.csv", "second.csv"):
        command("sheet", "--to", name, "--size", 40, "--seed", 1)
        with Path(name).open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        assert "faithfulness" not in rows[0]
        assert sum(int(row["id"]) % 2 for row in rows) == 20
        write_jsonl("done.jsonl", [{**row, "value": TRUTH[int(row["id"])]} for row in rows])
        found = doryang.calibrate("done.jsonl", run).metrics["faithfulness"]
    assert found.labels == 80
    assert [label.probability for label in on_record(run)] == pytest.approx([0.1] * 80)
    assert found.corrected is not None
    assert "exists" in command("sheet", "--to", "first.csv", status=2).stderr


class Rater:
    batch_size, concurrency = 500, 1

    def __init__(self, name, rate):
        self.name, self.rate, self.aspects = name, rate, {"rubric:clarity": ()}

    async def identify(self):
        return JudgeIdentity(self.name)

    async def judge(self, tasks):
        return [{"rubric:clarity": Rating(self.rate(int(c.id)), "So it seems.")} for c, _ in tasks]

    async def close(self):
        pass


def test_a_panels_disagreements_are_oversampled_and_its_members_calibrated():
    rows = [{"id": n, "question": "Why?", "answer": f"Because {n}."} for n in range(400)]
    judges = [Rater("exact", lambda n: float(n >= 100)), Rater("kind", lambda n: 1.0)]
    run = doryang.evaluate(rows, ["clarity"], judges=judges)
    doryang.write_sheet("sheet.jsonl", run, size=120, seed=0)
    sheet = [json.loads(line) for line in Path("sheet.jsonl").read_text().splitlines()]
    assert {(int(r["id"]) < 100, round(r["probability"], 6)) for r in sheet} == {(1, 0.6), (0, 0.2)}
    said = [{**row, "value": int(row["id"]) >= 100} for row in sheet]
    found = doryang.calibrate(said, run).metrics["clarity"]
    assert found.corrected.mean == pytest.approx(0.75, abs=0.01)
    assert [each.verdict for each in found.judges.values()] == ["trusted", "untrusted"]
    assert "So it seems." in found.disagreements[0].reasoning


def test_each_item_is_drawn_with_its_stated_chance():
    chances = inclusion_probabilities(np.array([30.0, 3, 3, 1, 1, 1, 1]), 3)
    rng, strata = np.random.default_rng(0), np.array([0, 1, 1, 2, 2, 3, 3])
    draws = [systematic_sample(chances, strata, rng) for _ in range(4000)]
    assert {len(draw) for draw in draws} == {3}
    assert np.bincount(np.concatenate(draws)) / 4000 == pytest.approx(chances, abs=0.03)
