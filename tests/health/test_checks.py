import random
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from support.commands import doryang, wait_until, write_jsonl
from support.receivers import WEBHOOK_SECRET, Receiver
from support.reviewing import METRIC, queued_project
from support.samples import add_scored, new_setup, sample
from support.server import Server

from doryang import check_status
from doryang.actions import all_events
from doryang.health import case_set, run_due_checks
from doryang.project import Project
from doryang.records.calibrations import CalibrationRecord
from doryang.records.errors import InputError
from doryang.review import Reviewer
from doryang.runs import scorer_of
from doryang.store import add_calibrations

OLD = ("refund invoice card payment charge billing", "parcel courier delivery late tracking box")
NEW = "battery scooter helmet brake wheel motor"


def told(project, kind):
    events = sorted(all_events(project.database), key=lambda event: event.time)
    return [event.change for event in events if event.kind == kind]


def check(project, **later):
    run_due_checks(project, datetime.now(UTC) + timedelta(**later))


def questions(topics, count, seed):
    chance = random.Random(seed)
    return [" ".join(chance.sample(chance.choice(topics).split(), 4)) for _ in range(count)]


def with_set(days_old=0, more=""):
    time = (datetime.now(UTC) - timedelta(days_old)).isoformat()
    asked = enumerate(questions(OLD, 200, 0))
    write_jsonl("cases.jsonl", [{"id": f"c{n}", "question": q, "time": time} for n, q in asked])
    Path("doryang.toml").write_text(f'cases = "cases.jsonl"\n{more}')
    return Project.open()


def traffic(project, topics, seed):
    asked = enumerate(questions(topics, 400, seed))
    add_scored(
        project.database, [(sample(f"{seed}-{n}", question=q), {METRIC: 1}) for n, q in asked]
    )


def certify(project, setup, verdict, days_old=0, shortfall=None):
    now = datetime.now(UTC)
    calibration_record = CalibrationRecord(
        metric=METRIC,
        scorer=scorer_of(setup.fingerprint, METRIC),
        verdict=verdict,
        labels=40,
        as_of=now - timedelta(days_old),
        issued=now,
        shortfall=shortfall,
    )
    add_calibrations(project.database, [calibration_record])


def test_an_overdue_set_is_one_event_each_time():
    project = with_set(days_old=100)
    check(project), check(project, minutes=2)
    with_set()
    check(project, minutes=2, seconds=20)
    assert told(project, "stale_set") == ["opened"]
    check(project, minutes=4), check(project, days=100)
    assert told(project, "stale_set") == ["opened", "resolved", "opened"]


def test_drift_opens_once_and_its_remedy_resolves_it():
    project = with_set()
    traffic(project, OLD, 1)
    check(project)
    assert (told(project, "drift"), check_status()["set"].answer) == ([], "yes")
    traffic(project, [NEW], 2)
    check(project, hours=25), check(project, hours=50)
    assert (told(project, "drift"), check_status()["set"].answer) == (["opened"], "no")
    [event] = all_events(project.database)
    assert not set(NEW.split()) & set(event.message.split())
    assert check_status()["set"].evidence[0].commands == (event.remedy,)
    doryang(*event.remedy.split()[1:])
    assert check_status()["set"].answer == "yes"
    check(project, hours=51)
    assert told(project, "drift") == ["opened", "resolved"]


def test_doubtful_drift_must_last_a_week(monkeypatch):
    monkeypatch.setattr(case_set, "_SURE", 0)
    project = with_set()
    traffic(project, [*OLD, NEW], 1)
    check(project), check(project, days=6)
    assert (told(project, "drift"), check_status()["set"].answer) == ([], "unknown")
    check(project, days=7, hours=1)
    assert told(project, "drift") == ["opened"]


@pytest.mark.parametrize(
    "state",
    [("untrusted", 0, 0.3), ("need_labels", 0, 0.05), ("trusted", 40), ("trusted", 100)],
)
def test_a_doubted_judge_is_an_event_until_it_is_trusted(state):
    project = Project.open()
    setup = new_setup(project.database, (METRIC,), judge="builtin")
    certify(project, setup, "need_labels")
    check(project)
    assert (told(project, "calibration"), check_status()["judge"].answer) == ([], "unknown")
    certify(project, setup, *state)
    check(project, minutes=2)
    assert check_status()["judge"].answer == "no"
    certify(project, setup, "need_labels")
    check(project, minutes=4)
    assert told(project, "calibration") == ["opened"]
    certify(project, setup, "trusted")
    check(project, minutes=6)
    assert told(project, "calibration") == ["opened", "resolved"]


def test_an_event_ends_with_its_metric_or_set():
    project = with_set(days_old=100)
    traffic(project, [NEW], 2)
    certify(project, new_setup(project.database, (METRIC,), judge="builtin"), "untrusted")
    check(project)
    new_setup(project.database, ("answer_relevancy",), judge="builtin")
    Path("cases.jsonl").unlink()
    check(project, minutes=2)
    for kind in ("calibration", "drift", "stale_set"):
        assert told(project, kind) == ["opened", "resolved"], kind


def test_flags_above_the_bar_open_an_event():
    project = queued_project(80)
    desk, seen = Reviewer(project, "one"), []
    for turn, (count, flagged) in enumerate([(5, True), (15, False), (35, False), (20, False)]):
        for _ in range(count):
            desk.label(desk.next().key, {METRIC: 2}, flagged=flagged)
        check(project, minutes=2 * turn)
        seen.append(told(project, "flagged"))
    assert seen == [[], ["opened"], ["opened"], ["opened", "resolved"]]


def test_a_damaged_set_holds_up_no_other_check():
    project = with_set()
    Path("cases.jsonl").write_text("{")
    certify(project, new_setup(project.database, (METRIC,)), "untrusted")
    with pytest.raises(InputError):
        check(project)
    assert told(project, "calibration") == ["opened"]


def test_the_server_checks_and_delivers():
    with Receiver() as receiver:
        with_set(100, f'[[receivers]]\nname = "hook"\nkind = "webhook"\nurl = "{receiver.url}"\n')
        with Server(env={"DORYANG_WEBHOOK_SECRET": WEBHOOK_SECRET}) as server:
            wait_until(lambda: receiver.requests, 20)
            assert "Overdue since" in server.client.get("/").text
    [request] = receiver.requests
    assert b"stale_set" in request.body
