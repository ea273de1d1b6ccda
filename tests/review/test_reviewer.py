import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest
from sqlalchemy import select
from support.reviewing import METRIC, arrive, project_with, queued_project
from support.samples import sample

import doryang
from doryang.calibration import current_calibration
from doryang.records.settings import CriterionSettings
from doryang.review import Reviewer
from doryang.review.reviewer import flagged_failures
from doryang.samples import replace_samples
from doryang.store import delete_review_items, stored_labels
from doryang.store.schema import review_items, review_labels, reviews

pytestmark = pytest.mark.usefixtures("each_store")

GOOD = {METRIC: 2}


def values(project):
    return [(each.value, each.seen_judge) for each in stored_labels(project.database)]


def test_the_judge_is_shown_only_after_the_label():
    project = project_with(share=1.0)
    arrive(project, [sample("a", metadata={"score": 0.123})], [0.123])
    reviewer = Reviewer(project, "one")
    item = reviewer.next()
    assert b"0.123" not in msgspec.json.encode(item)
    [judgement] = reviewer.label(item.key, GOOD).judgements
    assert (judgement.judge, judgement.value, judgement.agrees) == (0.123, 1.0, False)


def test_a_reload_gives_the_same_item_and_a_second_submit_counts_once():
    project = queued_project(3)
    item = Reviewer(project, "one").next()
    reviewer = Reviewer(project, "one")
    assert reviewer.next() == item
    assert reviewer.label(item.key, GOOD) == reviewer.label(item.key, {METRIC: 0})
    assert values(project) == [(1.0, False)]
    assert reviewer.next().key != item.key


def test_reviewers_on_several_connections_share_only_the_double_items():
    queued_project(80, double=0.25)

    def work(name):
        reviewer, done = Reviewer(project_with(), name), []
        while item := reviewer.next():
            reviewer.label(item.key, GOOD)
            done.append(item.key)
        return done

    with ThreadPoolExecutor(4) as pool:
        lists = list(pool.map(work, "abcd"))
    assert all(len(set(done)) == len(done) for done in lists)
    with project_with().database.transaction() as connection:
        seats = dict(connection.execute(select(review_items.c.key, review_items.c.seats)).all())
    assert Counter(key for done in lists for key in done) == seats
    assert set(seats.values()) == {1, 2}
    assert doryang.review_progress().waiting == 0


def test_a_lease_expires_and_a_late_label_is_still_kept():
    project = queued_project(1)
    item = Reviewer(project, "slow").next()
    assert Reviewer(project, "other").next() is None
    time.sleep(0.02)
    assert Reviewer(project_with(lease=0.01), "other").next().key == item.key
    Reviewer(project, "slow").label(item.key, GOOD)
    assert values(project) == [(1.0, False)]


def test_a_skipped_item_goes_to_others_only():
    project = queued_project(1)
    one, two = Reviewer(project, "one"), Reviewer(project, "two")
    item = one.next()
    one.skip(item.key)
    assert one.next() is None
    assert (one.progress().waiting, two.progress().waiting) == (0, 1)
    assert one.undo() == item
    one.skip(item.key)
    assert two.next() == item
    with pytest.raises(doryang.InputError, match="Another reviewer"):
        one.undo()
    assert one.next() is None


def test_undo_stops_a_label_counting_and_marks_the_next_as_not_blind():
    project = queued_project(2)
    reviewer = Reviewer(project, "one")
    first = reviewer.next()
    reviewer.label(first.key, GOOD, "kept on record", flagged=True)
    second = reviewer.next()
    assert current_calibration(project).metrics[METRIC].labels == 1
    again = reviewer.undo()
    assert (again.key, again.seen_judge) == (first.key, True)
    assert reviewer.undo(first.key) == reviewer.next() == again
    assert current_calibration(project) is None
    assert flagged_failures(project) == []
    assert Reviewer(project, "two").next() == second
    reviewer.label(first.key, {METRIC: 0})
    assert values(project) == [(0.0, True)]
    assert any("flatter" in note.message for note in current_calibration(project).notes)
    with project.database.transaction() as connection:
        assert "kept on record" in connection.scalars(select(reviews.c.note)).all()


@pytest.mark.parametrize(
    ("levels", "note", "message"),
    [
        ({}, "", "Rate faithfulness"),
        ({METRIC: 3}, "", "levels 0 to 2"),
        ({"other": 0}, "", "no question on 'other'"),
        (GOOD, "x" * 20_001, "longer than"),
    ],
    ids=["missing", "level", "metric", "note"],
)
def test_a_bad_label_stores_nothing(levels, note, message):
    project = queued_project(1)
    reviewer = Reviewer(project, "one")
    with pytest.raises(doryang.InputError, match=message):
        reviewer.label(reviewer.next().key, levels, note)
    assert values(project) == []


def test_only_the_holder_may_act_on_an_item():
    project = queued_project(1)
    key, other = Reviewer(project, "one").next().key, Reviewer(project, "two")
    for act in (other.skip, other.undo, other.promote, lambda key: other.label(key, GOOD)):
        for wanted in (key, 10**30):
            with pytest.raises(doryang.InputError, match="not handed to you"):
                act(wanted)


def test_a_rubric_keeps_each_metrics_direction_and_may_ask_what_no_judge_scores():
    rubric = (
        CriterionSettings(metric="abstention_rate"),
        CriterionSettings(metric="polite", question="존댓말?", levels=("아니요", "예")),
        CriterionSettings(metric="context_recall"),
    )
    project = queued_project(1, rubric=rubric)
    reviewer = Reviewer(project, "one")
    item = reviewer.next()
    assert [each.levels[1] for each in item.rubric] == ["Answers", "예"]
    reviewer.label(item.key, {"abstention_rate": 1, "polite": 1})
    assert {e.metric: e.value for e in doryang.review_labels()} == {
        "abstention_rate": 0,
        "polite": 1,
    }


def test_a_misspelt_metric_in_the_rubric_is_refused():
    project = queued_project(1, rubric=(CriterionSettings(metric="faithfullness"),))
    with pytest.raises(doryang.InputError, match="no metric 'faithfullness'"):
        Reviewer(project, "one").next()


def test_forgetting_a_sample_removes_its_labels_and_notes():
    project = project_with(share=1.0, double=0.0)
    keys = arrive(project, [sample("gone"), sample("stays")])
    reviewer = Reviewer(project, "one")
    while item := reviewer.next():
        reviewer.label(item.key, GOOD, f"note on {item.case.id}", flagged=True)
    with project.database.transaction() as connection:
        delete_review_items(connection, "production", keys[:1])
        for table in (reviews, review_items, review_labels):
            assert len(connection.execute(select(table)).all()) == 1
    assert [each.note for each in stored_labels(project.database)] == ["note on stays"]
    assert [each.note for each in flagged_failures(project)] == ["note on stays"]


def test_text_that_changed_since_it_was_shown_takes_no_label():
    project = project_with(share=1.0)
    arrive(project, [sample("a")], [0.5])
    reviewer = Reviewer(project, "one")
    item = reviewer.next()
    with project.database.exclusive("samples") as connection:
        replace_samples(connection, [sample("a", answer="A late span's answer.")])
    with pytest.raises(doryang.InputError, match="has changed"):
        reviewer.label(item.key, GOOD, shown=item.shown)
    assert not values(project)
    reviewer.label(item.key, GOOD, shown=reviewer.next().shown)
    assert values(project) == [(1.0, False)]


def test_a_flag_is_hidden_from_those_who_may_yet_label_its_item():
    project = queued_project(1, double=1.0)

    def viewers():
        return [name for name in ("one", "two", "three") if flagged_failures(project, viewer=name)]

    first, second = Reviewer(project, "one"), Reviewer(project, "two")
    first.label(first.next().key, {}, "Rude.", flagged=True)
    item = second.next()
    assert viewers() == ["one"]
    second.label(item.key, {METRIC: 2})
    assert viewers() == ["one", "two", "three"]
