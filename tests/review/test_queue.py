from collections import Counter
from math import fsum
from pathlib import Path

import pytest
from support.commands import doryang as command, doryang_json
from support.reviewing import METRIC, arrive, live_through, project_with
from support.samples import sample

import doryang
from doryang.calibration.current import current_calibration, store_calibration
from doryang.calibration.labels import people_scores
from doryang.review import Reviewer

pytestmark = pytest.mark.usefixtures("each_store")


def work(project, count, level=lambda item: 2, **extras):
    reviewer, ids = Reviewer(project, "one"), []
    while len(ids) < count and (item := reviewer.next()):
        reviewer.label(item.key, {each.metric: level(item) for each in item.rubric}, **extras)
        ids.append(item.case.id)
    return ids


def scored_run(size):
    rows = [
        {
            "id": f"c{n}",
            "question": f"Q{n}?",
            "answer": "Yes.",
            "contexts": ["Yes."],
            METRIC: n / size,
        }
        for n in range(size)
    ]
    return doryang.import_scores(rows, "judge")


def test_a_share_and_every_disagreement_is_queued():
    project = project_with()
    disputed = {str(n) for n in range(20)}
    arrive(project, [*map(sample, range(500)), sample("failed", error="down")], None, disputed)
    ids = work(project, 500)
    assert disputed <= set(ids)
    assert "failed" not in ids
    assert 50 < len(ids) - 20 < 95
    chances = {each.case: each.probability for each in doryang.review_labels()}
    assert chances == {id: 1.0 if id in disputed else 0.15 for id in ids}


def test_each_cohort_weighs_by_its_size_however_hard_reviewers_worked():
    project = project_with(share=1.0, double=0.0)
    for cohort, effort in (("early", 150), ("late", 30)):
        arrive(project, [sample(f"{cohort} {n}") for n in range(300)])
        work(project, effort)
    stands_for = Counter()
    for label in doryang.review_labels():
        stands_for[label.case.split()[0]] += 1 / label.probability
    assert stands_for == pytest.approx({"early": 300, "late": 300}, rel=0.3)


def test_the_corrected_mean_finds_the_truth_and_the_command_sees_the_same_labels():
    project = project_with()
    truth = live_through(project, (70, 60, 40), seed=1, exchanges=3000)
    quick = current_calibration(project)
    store_calibration(project)
    assert doryang.load_run("production").calibration_statuses[METRIC].state == "current"
    found, full = quick.metrics[METRIC], doryang.calibrate(run="production").metrics[METRIC]
    assert found.corrected.low < truth < found.corrected.high < found.judge_mean.mean + 0.1
    assert found.judge_mean.total < full.judge_mean.total
    assert (found.labels, found.statistic) == (full.labels, full.statistic)
    assert found.corrected.mean == pytest.approx(full.corrected.mean, abs=0.01)


def test_there_is_no_corrected_mean_while_labelling_is_far_behind():
    project = project_with(share=1.0)
    arrive(project, [sample(n) for n in range(20)])
    work(project, 5)
    arrive(project, [sample(n) for n in range(20, 40)])
    behind = doryang.calibrate(run="production")
    assert behind.metrics[METRIC].corrected is None
    assert any(note.message.startswith("50% of the queued") for note in behind.notes)
    work(project, 1)
    assert current_calibration(project).metrics[METRIC].corrected


def test_two_draws_that_are_partly_labelled_stand_for_the_run_once():
    run, project = scored_run(200), project_with()
    for seed in (1, 2):
        assert doryang.queue_for_review(run, size=60, seed=seed).added == 60
        work(project, 40)
    found = people_scores(project.database, run, METRIC).values()
    assert len(found) == 80
    assert fsum(1 / each.probability for each in found) == pytest.approx(200, rel=0.3)
    assert all(label.draw and label.population for each in found for label in each.labels)


def test_picked_cases_come_first_and_stay_out_of_the_corrected_mean():
    run, project = scored_run(20), project_with(share=1.0)
    arrive(project, [sample(n) for n in range(30)])
    doryang.queue_for_review("production", cases="17")
    assert doryang.queue_for_review(run, cases=["c3"]).added == 1
    assert doryang.queue_for_review(run, cases=["c3"]).already == 1
    assert set(work(project, 2)) == {"c3", "17"}
    assert current_calibration(project, run.id).metrics[METRIC].drawn == 0


def test_a_draw_from_production_counts_until_more_samples_come():
    project = project_with(share=0.0)
    arrive(project, [sample(n) for n in range(30)])
    doryang.queue_for_review("production", size=10, seed=0)
    work(project, 10)
    assert doryang.calibrate(run="production").metrics[METRIC].drawn == 10
    arrive(project, [sample("new")])
    assert doryang.calibrate(run="production").metrics[METRIC].drawn == 0


def test_a_few_labels_of_another_run_do_not_undo_a_verdict():
    large, small, project = scored_run(100), scored_run(7), project_with()
    rows = [{"id": f"c{n}", "metric": METRIC, "value": n / 100} for n in range(10, 100)]
    assert doryang.calibrate(rows, large, random=True).verdict == "trusted"
    doryang.queue_for_review(small, size=2)
    work(project, 2)
    assert current_calibration(project, small.id).verdict == "need_labels"
    store_calibration(project, small.id)
    assert doryang.load_run(large.id).calibration_statuses[METRIC].trusted


def test_the_commands():
    assert "Nothing is queued" in command("review", "list").stdout
    run = scored_run(20)
    assert "no case 'c99'" in command("review", "add", "--cases", "c1,c99", status=2).stderr
    assert doryang_json("review", "add", run.id, "--size", 5)["added"] == 5
    work(project_with(), 2, note="=1+1 [red]\x1b[2J", flagged=True)
    assert f"{run.id}: 2 of 5 labelled" in command("review", "list").stdout
    shown = command("review", "flagged", "--to", "flagged.csv").stdout
    assert "=1+1 [red]" in shown
    assert "\x1b" not in shown
    command("review", "labels", "--to", "labels.csv")
    for name in ("flagged.csv", "labels.csv"):
        text = Path(name).read_text("utf-8")
        assert text.count("=1+1") == 2
        assert ",=1+1" not in text
