from support.reviewing import METRIC, queued_project

from doryang.calibration.current import store_calibration, storing_calibrations
from doryang.review.desk import Desk, flagged_failures
from doryang.store import stored_calibrations


def test_a_flag_is_hidden_from_those_who_may_yet_label_its_item():
    project = queued_project(1, double=1.0)

    def viewers():
        return [name for name in ("one", "two", "three") if flagged_failures(project, viewer=name)]

    first, second = Desk(project, "one"), Desk(project, "two")
    first.label(first.next().key, {}, "Rude.", flagged=True)
    item = second.next()
    assert viewers() == ["one"]
    second.label(item.key, {METRIC: 2})
    assert viewers() == ["one", "two", "three"]


def test_undoing_the_only_label_withdraws_its_certificate():
    project = queued_project(3)
    desk = Desk(project, "one")
    with storing_calibrations(project):
        desk.label(desk.next().key, {METRIC: 2})
        store_calibration(project)
        assert stored_calibrations(project.database)
        desk.undo()
    assert stored_calibrations(project.database) == []


def test_labels_that_a_killed_server_left_reach_the_standing_at_the_next_start():
    project = queued_project(3)
    desk = Desk(project, "one")
    for count in (1, 2):
        desk.label(desk.next().key, {METRIC: 2})
        with storing_calibrations(project):
            pass
        assert stored_calibrations(project.database)[-1].labels == count
