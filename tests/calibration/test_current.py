"""What a label changes outside the review page."""

from datetime import UTC, datetime

from support.commands import wait_until
from support.review_pages import answers, served_queue
from support.reviewing import METRIC, queued_project

import doryang
from doryang.calibration.current import store_calibration, storing_calibrations
from doryang.project import Project
from doryang.records.calibrations import CalibrationRecord
from doryang.review import Reviewer
from doryang.runs import Results, calibration_note, find_run, scorer_of, write_calibrations
from doryang.store import stored_calibrations


def give_label(server):
    item = server.client.post("/review/next").json()["item"]
    body = {
        "key": item["key"],
        "shown": item["shown"],
        "values": {"faithfulness": 2, "answer_relevancy": 2},
    }
    reply = server.client.post("/review/label", json=body)
    assert reply.status_code == 200, reply.text


def latest(folder):
    project = Project.open(folder / "doryang.toml")
    return project, Results(find_run(project.database, "latest"))


def gate_note(folder):
    return calibration_note(latest(folder)[1].calibration_statuses)[0].message


def test_labels_reach_the_gate_though_no_page_is_opened(tmp_path):
    with served_queue(tmp_path, answers(6)) as server:
        assert "uncalibrated" in gate_note(tmp_path)
        give_label(server)
        give_label(server)
        wait_until(lambda: "(2 labels" in gate_note(tmp_path))
        give_label(server)
    assert "(3 labels" in gate_note(tmp_path)


def test_a_first_label_leaves_a_committed_calibration_in_force(tmp_path):
    with served_queue(tmp_path, answers(6)) as server:
        now, scorer = datetime.now(UTC), scorer_of(latest(tmp_path)[1].fingerprint, "faithfulness")
        committed = CalibrationRecord(
            metric="faithfulness",
            scorer=scorer,
            verdict="trusted",
            labels=200,
            as_of=now,
            issued=now,
            run="elsewhere",
        )
        write_calibrations(tmp_path, [committed])
        give_label(server)
    assert "faithfulness: trusted, current (200 labels" in gate_note(tmp_path)
    assert "answer_relevancy: needs more labels" in gate_note(tmp_path)


def test_calibration_opens_on_the_run_that_was_labelled_last(tmp_path):
    with served_queue(tmp_path, answers(6)) as server:
        doryang.evaluate(answers(2), config=tmp_path / "doryang.toml", progress=False)
        give_label(server)
        assert "more answers on the Review page" in server.client.get("/calibration").text
        assert "No person has checked" in server.client.get("/calibration?run=production").text


def test_the_calibration_page_stores_nothing_and_goes_by_the_labels_it_shows(tmp_path):
    config = tmp_path / "doryang.toml"
    with served_queue(tmp_path, answers(6)) as server:
        project, first = latest(tmp_path)
        labels = [{"id": id, "metric": "faithfulness", "value": 1} for id in first.ids]
        doryang.calibrate(labels, first, config=config)
        rows = [row | {"faithfulness": 0.5} for row in answers(6)]
        other = doryang.import_scores(rows, "another", config=config)
        before = stored_calibrations(project.database)
        shown = server.client.get(f"/calibration?run={other.id}").text
    assert "6 labels" in shown
    assert "These labels are old" not in shown
    assert stored_calibrations(project.database) == before


def test_undoing_the_only_label_withdraws_its_calibration_record():
    project = queued_project(3)
    reviewer = Reviewer(project, "one")
    with storing_calibrations(project):
        reviewer.label(reviewer.next().key, {METRIC: 2})
        store_calibration(project)
        assert stored_calibrations(project.database)
        reviewer.undo()
    assert stored_calibrations(project.database) == []


def test_labels_that_a_killed_server_left_are_calibrated_at_the_next_start():
    project = queued_project(3)
    reviewer = Reviewer(project, "one")
    for count in (1, 2):
        reviewer.label(reviewer.next().key, {METRIC: 2})
        with storing_calibrations(project):
            pass
        assert stored_calibrations(project.database)[-1].labels == count
