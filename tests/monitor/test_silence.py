"""Alerts for scores that do not come."""

from datetime import UTC, datetime, timedelta

import pytest
from support.incidents import project_with
from support.samples import new_setup, sample

import doryang
from doryang.ingest.store import count_traffic, purge
from doryang.monitor.live import check_stored_traffic
from doryang.monitor.store import stored_alerts
from doryang.records.scores import Score, scored
from doryang.samples import (
    HOUR,
    ScoredSample,
    ScoringFailure,
    add_samples,
    clear_scoring_failure,
    dequeue,
    save_scores,
)
from doryang.store import insert_rows, to_json
from doryang.store.schema import scoring_state

MONDAY = datetime(2026, 3, 2, tzinfo=UTC)


@pytest.fixture
def project(each_store):
    return project_with()


def kinds(project, now=None):
    return [alert.kind for alert in check_stored_traffic(project, now)]


def later(minutes):
    return datetime.now(UTC) + timedelta(minutes=minutes)


def office_hours(project, first, last):
    """Weekdays from 09:50 to 18:05, with rushes in the first and last minutes."""
    with project.database.transaction() as connection:
        for hour in range(round(first * 24), round(last * 24)):
            start = MONDAY + timedelta(hours=hour)
            if start.weekday() < 5 and 9 <= start.hour <= 18:
                end = start.timestamp() + (300 if start.hour == 18 else HOUR - 1)
                count_traffic(connection, {(start.timestamp(), "", ""): 200}, end)


def queue(project, ids):
    with project.database.transaction() as connection:
        add_samples(connection, [sample(id) for id in ids])


def in_trouble(project, minutes, **fields):
    trouble = ScoringFailure("The judge refuses the key.", later(-minutes), later(0), **fields)
    with project.database.transaction() as connection:
        insert_rows(connection, scoring_state, [("trouble", to_json(trouble))])


def test_nothing_is_missed_before_traffic_has_a_habit(project):
    assert kinds(project, MONDAY) == []
    office_hours(project, 0, 0.5)
    assert kinds(project, MONDAY + timedelta(hours=16)) == []


def test_nights_and_weekends_are_no_silence_but_an_empty_monday_is(project):
    office_hours(project, 0, 12)
    friday_evening = MONDAY + timedelta(days=11, hours=18, minutes=10)
    for hours in range(64):
        assert kinds(project, friday_evening + timedelta(hours=hours, minutes=-20)) == [], hours
    assert kinds(project, MONDAY + timedelta(days=14, hours=10, minutes=30)) == ["no_traffic"]


def test_a_silence_opens_once_and_ends_only_with_traffic(project):
    office_hours(project, 0, 2.5)
    stop = MONDAY + timedelta(days=2.5)
    assert kinds(project, stop + timedelta(minutes=20)) == []
    [alert] = check_stored_traffic(project, stop + timedelta(minutes=31))
    assert alert.kind == "no_traffic" and "are usual" in alert.message
    with project.database.transaction() as connection:
        purge(connection, (stop + timedelta(days=1)).timestamp())
    assert check_stored_traffic(project, stop + timedelta(days=100)) == [alert]
    office_hours(project, 105, 105.5)
    assert kinds(project, MONDAY + timedelta(days=105.5)) == []
    [ended] = stored_alerts(project.database, resolved=True)
    assert (ended.id, ended.resolution) == (alert.id, "recovered")


def test_a_backlog_that_shrinks_is_no_alert_and_one_that_grows_is(project):
    queue(project, range(400))
    assert kinds(project) == []
    with project.database.transaction() as connection:
        dequeue(connection, range(1, 101))
    assert kinds(project, later(61)) == []
    queue(project, range(400, 450))
    assert kinds(project, later(122)) == ["backlog"]
    with project.database.transaction() as connection:
        dequeue(connection, range(1, 451))
    assert kinds(project, later(123)) == []


def test_lasting_trouble_is_an_alert_until_a_sample_is_scored(project):
    queue(project, ["one that the judge cannot take"])
    in_trouble(project, 60)
    assert kinds(project) == []
    queue(project, "abc")
    for harmless in ({"minutes": 5}, {"minutes": 60, "budget_spent": True}):
        in_trouble(project, **harmless)
        assert kinds(project) == []
    in_trouble(project, 11)
    [alert] = check_stored_traffic(project)
    assert alert.kind == "judge_failing" and "refuses the key" in alert.message
    with project.database.transaction() as connection:
        clear_scoring_failure(connection)
    assert kinds(project) == []


def test_one_resolved_by_hand_returns_only_with_a_new_cause(project):
    queue(project, "abc")
    in_trouble(project, 11)
    doryang.resolve_alert(check_stored_traffic(project)[0].id)
    assert kinds(project) == []
    with project.database.transaction() as connection:
        clear_scoring_failure(connection)
    assert kinds(project) == []
    in_trouble(project, 11)
    assert kinds(project) == ["judge_failing"]


def test_a_judge_that_fails_on_most_samples_is_failing(project):
    setup, samples = new_setup(project.database, ["faithfulness"]), [sample(n) for n in range(30)]

    def judge(failures):
        given = [Score("judge_failed", None, "no JSON")] * failures + [scored(1)] * (30 - failures)
        results = [
            ScoredSample(key, each, {"faithfulness": score}, {})
            for key, (each, score) in enumerate(zip(samples, given, strict=True), 1)
        ]
        with project.database.exclusive("samples") as connection:
            add_samples(connection, samples)
            save_scores(connection, setup, results)
        return kinds(project)

    assert [judge(n) for n in (10, 20, 10, 2)] == [[], ["judge_failing"], ["judge_failing"], []]
    assert judge(20) == kinds(project, later(180)) == ["judge_failing"]
