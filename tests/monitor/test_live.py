"""Drops in live traffic: each opens one alert, whenever its scores come."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from support.incidents import add_incident, day, project_with, traffic
from support.samples import add_scored, new_setup, sample

import doryang
from doryang.actions.store import recent_events
from doryang.monitor import live
from doryang.monitor.alerts import close_alert
from doryang.monitor.live import check_stored_traffic
from doryang.monitor.store import read_monitor_status, save_state
from doryang.project import Project
from doryang.samples import add_samples, delete_samples_before

pytestmark = pytest.mark.usefixtures("each_store")


@pytest.fixture
def project(each_store):
    return project_with()


def changes(project):
    return sorted(each.event.change for each in recent_events(project.database, 100))


def test_quiet_history_builds_a_usual_level_and_raises_nothing(project):
    assert (
        check_stored_traffic(project, day(-31)) == [] and read_monitor_status(project).series == []
    )
    add_scored(project.database, traffic(-30, 0))
    assert check_stored_traffic(project, day(0)) == [] and changes(project) == []
    watch = read_monitor_status(project)
    assert watch.checked == day(0) and [each.ready for each in watch.series] == [True] * 4


def test_a_drop_is_explained_and_opens_once_for_several_servers(project):
    add_incident(project.database)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: check_stored_traffic(Project.open(), day(n / 24)), range(8)))
    [alert] = check_stored_traffic(project, day(0.5))
    assert (alert.metric, alert.segment) == ("faithfulness", "refunds")
    assert (alert.version, alert.stage, alert.since) == ("2.0", "generation", day(-2))
    assert alert.drop == pytest.approx(0.6, abs=0.05)
    assert len(alert.cases) == 10 and all(-192 <= int(id[1:]) < 0 for id in alert.cases)
    assert changes(project) == ["opened"]


def test_history_that_comes_after_the_drop_reveals_it(project):
    add_scored(project.database, traffic(-4, 0, rare=0.3))
    assert check_stored_traffic(project, day(0)) == []
    add_scored(project.database, traffic(-30, -4))
    [alert] = check_stored_traffic(project, day(0))
    assert alert.since == day(-4)
    add_scored(project.database, traffic(-50, -30))
    assert [each.id for each in check_stored_traffic(project, day(0))] == [alert.id]
    assert changes(project) == ["opened"]


def test_checking_as_scores_come_gives_one_alert_that_recovers(project):
    add_scored(project.database, traffic(-40, -10))
    seen = []
    for quarter in range(-40, 0):
        start, end = quarter / 4, (quarter + 1) / 4
        add_scored(project.database, traffic(start, end, rare=0.3 if -9 <= start < -6 else 0.9))
        seen.append(len(check_stored_traffic(project, day(end))))
    assert seen == sorted(seen[:16]) + sorted(seen[16:], reverse=True) and seen[8] == 1
    [alert] = doryang.list_alerts(all=True)
    assert alert.resolution == "recovered" and day(-6) < alert.resolved < day(-2)
    assert changes(project) == ["opened", "resolved"]


def test_a_collapse_shows_within_its_hour_and_does_not_flicker(project):
    def burst(name, start, count, value):
        times = [day(start + number / 200_000) for number in range(count)]
        made = [sample(f"{name}{n}", time=at, segment="shipping") for n, at in enumerate(times)]
        add_scored(project.database, [(each, {"faithfulness": value}) for each in made])

    add_scored(project.database, traffic(-30, 0))
    burst("bad", 0, 40, 0.0)
    [alert] = check_stored_traffic(project, day(0.005))
    burst("good", 0.01, 1000, 0.95)
    assert (
        check_stored_traffic(project, day(0.02))
        == check_stored_traffic(project, day(0.05))
        == [alert]
    )
    burst("later", 0.05, 30, 0.9)
    assert check_stored_traffic(project, day(0.06)) == [] and changes(project) == [
        "opened",
        "resolved",
    ]


def test_a_busy_segment_is_explained_from_a_draw_of_its_samples(project, monkeypatch):
    monkeypatch.setattr(live, "_MOST_CASES", 16)
    add_incident(project.database)
    [alert] = check_stored_traffic(project, day(0))
    assert 5 <= alert.scores < 24 and alert.version == "2.0"
    assert alert.drop == pytest.approx(0.6, abs=0.1)


def test_a_second_drop_is_a_second_alert_with_its_own_onset(project):
    add_scored(project.database, traffic(-40, -8) + traffic(-8, -6, rare=0.3))
    [first] = check_stored_traffic(project, day(-6))
    add_scored(project.database, traffic(-6, -2) + traffic(-2, 0, rare=0.3))
    assert [each.id for each in check_stored_traffic(project, day(-2))] == []
    [second] = check_stored_traffic(project, day(0))
    assert second.id != first.id and second.since == day(-2)


@pytest.mark.parametrize(
    ("first", "between", "why"), [(0.3, 0.9, "recovered"), (0.6, 0.6, "fell further")]
)
def test_a_later_drop_between_two_checks_replaces_the_open_alert(project, first, between, why):
    add_scored(project.database, traffic(-40, -8) + traffic(-8, -6, rare=first))
    [old] = check_stored_traffic(project, day(-6))
    add_scored(project.database, traffic(-6, -2, rare=between) + traffic(-2, 0, rare=0.1))
    [new] = check_stored_traffic(project, day(0))
    assert new.id != old.id and day(-2.2) < new.since < day(-1.8)
    assert new.drop == pytest.approx(0.8, abs=0.07)
    assert doryang.load_alert(old.id).resolution == why
    add_scored(project.database, traffic(-45, -40) + traffic(0, 1, rare=0.1))
    assert [each.id for each in check_stored_traffic(project, day(1))] == [new.id]
    assert changes(project) == ["opened", "opened", "resolved"]


def test_a_drop_that_ended_long_ago_is_recorded_but_never_open(project):
    add_scored(project.database, traffic(-50, -20) + traffic(-20, -17, rare=0.3))
    with project.database.transaction() as connection:
        add_samples(connection, [sample("not scored yet")])
    assert check_stored_traffic(project) == []
    add_scored(project.database, [*traffic(-17, 0.5), (sample("now"), {"faithfulness": 1})])
    assert check_stored_traffic(project) == []
    add_scored(project.database, traffic(-52, -50))
    assert check_stored_traffic(project) == []
    [past] = doryang.list_alerts(all=True)
    assert day(-20.2) < past.since < day(-19.8) and past.resolution == "recovered"


def test_traffic_that_always_comes_late_is_checked_too(project):
    add_incident(project.database)
    with project.database.transaction() as connection:
        add_samples(connection, [sample("not scored yet")])
    assert check_stored_traffic(project) == []
    assert len(check_stored_traffic(project, datetime.now(UTC) + timedelta(minutes=61))) == 1


def test_an_accepted_level_is_the_new_usual_level_even_after_a_replay(project):
    add_incident(project.database)
    [alert] = check_stored_traffic(project, day(0))
    assert doryang.acknowledge_alert(alert.id) == doryang.acknowledge_alert(alert.id)
    assert doryang.resolve_alert(alert.id) == doryang.resolve_alert(alert.id)
    assert check_stored_traffic(project) == []
    add_scored(project.database, traffic(0, 20, rare=0.6))
    assert check_stored_traffic(project, day(20)) == []
    add_scored(project.database, traffic(-35, -30))
    assert check_stored_traffic(project, day(20)) == []
    assert changes(project) == ["acknowledged", "opened", "resolved"]
    add_scored(project.database, traffic(20, 23, rare=0.1))
    [again] = check_stored_traffic(project, day(23))
    assert again.before == pytest.approx(0.6, abs=0.05)


def test_retention_neither_ends_nor_repeats_an_alert(project):
    add_incident(project.database)
    [alert] = check_stored_traffic(project, day(0))
    assert delete_samples_before(project.database, day(1).timestamp())
    assert check_stored_traffic(project, day(1)) == [alert] and changes(project) == ["opened"]


def change_judge(project):
    new_setup(project.database, ("faithfulness", "context_relevance"), "another")


def test_an_alert_outlasts_a_new_judge_until_the_scores_recover(project):
    add_incident(project.database)
    [alert] = check_stored_traffic(project, day(0))
    change_judge(project)
    assert check_stored_traffic(project, day(0.1)) == [alert]
    add_scored(project.database, traffic(0, 35, rare=0.3))
    assert (
        check_stored_traffic(project, day(3)) == check_stored_traffic(project, day(35)) == [alert]
    )
    assert changes(project) == ["opened"]
    add_scored(project.database, traffic(35, 40))
    assert check_stored_traffic(project, day(40)) == []
    assert doryang.load_alert(alert.id).resolution == "recovered"


def test_a_level_accepted_after_a_new_judge_holds_for_that_judge(project):
    add_incident(project.database)
    [alert] = check_stored_traffic(project, day(-1))
    change_judge(project)
    add_scored(project.database, traffic(0, 5, rare=0.3))
    doryang.resolve_alert(alert.id)
    assert check_stored_traffic(project, day(5)) == [] and changes(project) == [
        "opened",
        "resolved",
    ]


@pytest.mark.parametrize("closed", [False, True])
def test_alerts_stay_as_they_are_when_the_saved_state_has_an_earlier_format(project, closed):
    add_incident(project.database)
    [alert] = check_stored_traffic(project, day(0))
    with project.database.transaction() as connection:
        unreadable = {"until": day(-2.5).timestamp(), "monitor": "{}", "kept_until": 1e12}
        save_state(connection, "checkpoint", unreadable)
        if closed:
            close_alert(connection, project.settings, alert.id, day(0), "ruler changed")
    change_judge(project)
    add_scored(project.database, traffic(0, 2, rare=0.3))
    assert check_stored_traffic(project, day(2)) == ([] if closed else [alert])


def test_time_without_scores_ends_no_alert(project):
    add_incident(project.database)
    [alert] = check_stored_traffic(project, day(0))
    add_scored(project.database, traffic(0, 20, segment="another"))
    assert (
        check_stored_traffic(project, day(20)) == check_stored_traffic(project, day(400)) == [alert]
    )


def test_scores_dated_decades_ago_are_named_and_left_out(project):
    add_scored(project.database, traffic(-20_000, -19_998) + traffic(-5, 0, rare=0.3))
    result = doryang.check_monitor()
    assert (result.alerts, result.ready) == ((), 0)
    assert "384 scores" in result.notes[0] and f"{day(-20_000):%Y-%m-%d}" in result.notes[0]


def busy(first, last, value, **fields):
    """Ten scores in each hour, counted from three days ago."""
    return [
        (sample(f"b{n}", time=day(n / 240 - 3), **fields), {"faithfulness": value})
        for n in range(round(first * 10), round(last * 10))
    ]


@pytest.mark.parametrize("checks", [(26, 27, 28, 30, 34, 48), (27, 48), (48,)])
def test_healthy_traffic_does_not_rewrite_a_drop(project, checks):
    add_scored(project.database, busy(0, 24, 0.96) + busy(24, 26, 0.0, contexts=()))
    add_scored(project.database, busy(26, 48, 0.96))
    for hour in checks:
        check_stored_traffic(project, day(hour / 24 - 3))
    [alert] = doryang.list_alerts(all=True)
    assert (alert.since, alert.after, alert.scores) == (day(-2), 0, 20)
    assert (alert.stage, alert.resolution) == ("retrieval", "recovered")


@pytest.mark.parametrize("first_lasts", [12, 1])
@pytest.mark.parametrize("backdated", [False, True])
def test_a_deeper_fall_twelve_hours_later_is_a_new_alert(project, first_lasts, backdated):
    add_scored(project.database, busy(0, 37, 0.96) + busy(37, 37 + first_lasts, 0.5))
    [first] = check_stored_traffic(project, day(0) if backdated else day(49 / 24 - 3))
    doryang.acknowledge_alert(first.id)
    add_scored(project.database, busy(49, 51, 0.0))
    [second] = check_stored_traffic(project, day(0) if backdated else day(50.9 / 24 - 3))
    assert (second.since, second.after, second.before) == (day(49 / 24 - 3), 0, first.before)
    add_scored(project.database, busy(51, 70, 0.0))
    assert [each.id for each in check_stored_traffic(project, day(0.1))] == [second.id]
    assert doryang.load_alert(first.id).after == 0.5
    assert changes(project) == ["acknowledged", "opened", "opened", "resolved"]


def test_a_check_that_is_cut_off_loses_nothing(project, monkeypatch):
    add_incident(project.database)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(live, "save_state", lambda *_: 1 / 0)
        check_stored_traffic(project, day(0))
    assert changes(project) == []
    assert len(check_stored_traffic(project, day(0))) == 1 and changes(project) == ["opened"]


def test_a_check_reads_only_the_last_days_and_nothing_if_nothing_changed(project, monkeypatch):
    add_scored(project.database, traffic(-30, 0))
    check_stored_traffic(project, day(0.02))
    starts, read = [], live.hourly_totals
    monkeypatch.setattr(live, "hourly_totals", lambda *a, **k: starts.append(a[1]) or read(*a, **k))
    check_stored_traffic(project, day(0.03))
    assert starts == []
    add_scored(project.database, traffic(0, 0.03))
    check_stored_traffic(project, day(0.03))
    assert starts == [day(-2.5)]


def test_a_drop_that_deepens_meets_the_rule_for_larger_drops():
    project = project_with('[[actions]]\nname = "back"\ndrop = 0.45\ncommand = ["true"]')
    add_scored(project.database, traffic(-40, -6) + traffic(-6, -5, rare=0.48))
    [alert] = check_stored_traffic(project, day(-5))
    doryang.acknowledge_alert(alert.id)
    assert not any(each.actions for each in recent_events(project.database))
    add_scored(project.database, traffic(-5, 0, rare=0.41))
    [deeper] = check_stored_traffic(project, day(0))
    assert (deeper.id, deeper.at) == (alert.id, alert.at) and deeper.acknowledged
    assert [each.actions for each in recent_events(project.database)] == [(), ("back",)]


def test_a_retired_segment_is_no_longer_watched(project):
    retired = sample("old", time=day(-20), segment="retired")
    add_scored(project.database, [*traffic(-30, -10), (retired, {"faithfulness": 0.9})])
    check_stored_traffic(project, day(-10))
    assert "retired" in {each.series.segment for each in read_monitor_status(project).series}
    add_scored(project.database, traffic(-10, 0))
    check_stored_traffic(project, day(0))
    assert {each.series.segment for each in read_monitor_status(project).series} == {
        "refunds",
        "shipping",
    }
