import csv
from pathlib import Path

import pytest
from support.commands import doryang as command

import doryang
from doryang.calibration.labels import people_scores
from doryang.calibration.records import MOST_LABELS_ASKED
from doryang.calibration.views import next_step


def imported(changed=0):
    rows = [
        {"id": n, "answer": "New." if n < changed else "Old.", "faithfulness": n / 400}
        for n in range(400)
    ]
    return doryang.import_scores(rows, "judge")


def labels(ids, value=lambda n: n / 400):
    return [{"id": n, "metric": "faithfulness", "value": value(n)} for n in ids]


def filled_sheet(run, size, seed):
    doryang.write_sheet(f"{seed}.csv", run, size=size, seed=seed)
    rows = csv.DictReader(Path(f"{seed}.csv").read_text("utf-8-sig").splitlines())
    return [row | {"value": float(int(row["id"]) >= 200)} for row in rows]


def test_a_few_more_labels_weigh_no_more_than_the_first():
    run = imported()
    doryang.calibrate(labels(range(0, 400, 8)), run, random=True)
    for size in (100, 10):
        doryang.calibrate(filled_sheet(run, size, seed=size), run)
    found = people_scores(run.stored.database, run, "faithfulness")
    assert [each.probability for each in found.values()] == pytest.approx([160 / 400] * 160)


def test_labels_picked_by_hand_do_not_bias_a_later_sheet():
    run = imported()
    doryang.calibrate(labels(range(200), lambda n: 0), run)
    found = doryang.calibrate(filled_sheet(run, 100, seed=1), run).metrics["faithfulness"]
    assert found.corrected.low < 0.5 < found.corrected.high


def test_answers_that_stayed_the_same_are_no_random_sample():
    doryang.calibrate(labels(range(0, 400, 4)), imported(), random=True)
    assert doryang.calibrate(None, imported()).metrics["faithfulness"].corrected
    found = doryang.calibrate(None, imported(changed=200)).metrics["faithfulness"]
    assert (found.labels, found.corrected) == (50, None)


def test_no_number_of_labels_is_asked_for_where_none_may_decide():
    result = doryang.calibrate(labels(range(390), lambda n: 1), imported())
    assert result.metrics["faithfulness"].more_labels == MOST_LABELS_ASKED
    assert next_step(result).startswith("More labels may not decide")


def test_piped_output_keeps_to_columns(monkeypatch):
    doryang.calibrate(labels(range(100)), imported())
    monkeypatch.delenv("COLUMNS", raising=False)
    assert 70 < max(map(len, command("calibrate").stdout.splitlines())) <= 110
    monkeypatch.setenv("COLUMNS", "70")
    assert max(map(len, command("calibrate").stdout.splitlines())) <= 70


def test_a_sample_of_some_cases_is_none_of_more():
    rows = [{"id": n, "answer": "Old.", "faithfulness": n / 400} for n in range(200)]
    drawn = [row | {"probability": 0.25} for row in labels(range(0, 200, 4))]
    doryang.calibrate(drawn, doryang.import_scores(rows, "judge"))
    assert doryang.calibrate(None, imported()).metrics["faithfulness"].corrected is None


def test_once_all_is_labelled_all_labels_count():
    run = imported()
    doryang.calibrate(labels(range(300, 400)), run, random=True)
    found = doryang.calibrate(labels(range(400)), run).metrics["faithfulness"]
    assert (found.drawn, found.corrected.mean) == (400, pytest.approx(0.5, abs=0.002))


def test_rows_pasted_twice_are_no_second_reviewer():
    assert (
        doryang.calibrate(labels(range(50)) * 2, imported()).metrics["faithfulness"].people is None
    )


def test_the_advised_command_works():
    step = next_step(doryang.calibrate(labels(range(3)), imported()))
    command(*step.split("`")[1].split()[1:])
