"""An answer that is flagged and not rated stays in the corrected mean."""

from statistics import fmean

import pytest
from support.reviewing import METRIC, project_with, queued_project, review_a_run

import doryang
from doryang.calibration.current import current_calibration
from doryang.records.settings import CriterionSettings
from doryang.review import Reviewer


def test_in_a_run_flags_count_as_bad_until_they_are_rated():
    run, good = review_a_run(0, flags=(0.5, 0), size=60, labels=60)
    result = doryang.calibrate(run=run)
    found, [note] = result.metrics[METRIC], [n for n in result.notes if "flagged" in n.message]
    assert found.corrected.mean == pytest.approx(fmean(good.values()))
    assert found.labels == 60 - len(note.cases) < 60

    rescored = doryang.evaluate(run, METRIC, judges="builtin")
    assert doryang.calibrate(run=rescored).metrics[METRIC].corrected == found.corrected

    ratings = [{"id": id, "metric": METRIC, "value": 1} for id in note.cases]
    rated = doryang.calibrate(ratings, run).metrics[METRIC].corrected
    assert rated.mean == pytest.approx(found.corrected.mean + len(ratings) / 60)
    assert rated.high == pytest.approx(found.corrected.high)
    assert rated.low > found.corrected.low


def work(project, ratings):
    """`None` flags the item without a rating."""
    reviewer = Reviewer(project, "first")
    for rating in ratings:
        item = reviewer.next()
        values = {} if rating is None else {each.metric: rating for each in item.rubric}
        reviewer.label(item.key, values, flagged=rating is None)
    return reviewer


def test_in_production_flags_count_until_they_are_undone(each_store):
    project = queued_project(10)
    reviewer = work(project, [None, *[2] * 8, None])
    assert current_calibration(project).metrics[METRIC].corrected.mean == pytest.approx(0.8)
    reviewer.undo()
    assert current_calibration(project).metrics[METRIC].corrected.mean == pytest.approx(8 / 9)


def test_flags_from_before_a_metric_was_asked_about_stay_out_of_it():
    project = queued_project(10)
    other = project_with(rubric=(CriterionSettings(metric="tone", question="Polite?"),))
    work(other, [None, None, 2])
    work(project, [2] * 7)
    assert current_calibration(project).metrics[METRIC].corrected.mean == 1
