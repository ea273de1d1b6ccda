"""A harder mix of one dimension is no drop in another. The scores are random numbers."""

import polars as pl
import pytest
from support.incidents import day, project_with
from support.samples import add_scored, new_setup, sample

import doryang
from benchmarks.monitor.mix import outcome
from doryang.monitor.live import check_stored_traffic
from doryang.project import Project
from doryang.samples import delete_samples_before


@pytest.fixture(autouse=True)
def _away_from_any_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_shift_alerts_only_where_the_other_dimension_is_unknown():
    assert outcome(0, ["tier"], shift=45)[0] >= 2
    assert outcome(0, shift=45)[0] == 0


@pytest.mark.parametrize(("shift", "drop"), [(1000, 45), (45, 45), (45, 55)])
def test_a_real_drop_is_found_whenever_the_mix_shifts(shift, drop):
    false, days = outcome(0, shift=shift, drop=drop)
    assert false == 0 and days < 4


def test_a_handful_of_hard_cases_does_not_sink_the_usual_level():
    assert outcome(15, shift=45, drop=45)[1] < 7  # its first alarm rests on five, all hard


def traffic(first, last, hard_of_ten=1, loss=0.0):
    pairs = []
    for step in range(first * 60, last * 60):
        hard, gold = step // 2 % 10 < hard_of_ten, step % 2
        segments = {"type": "hard" if hard else "easy", "tier": "gold" if gold else "free"}
        value = (0.45 if hard else 0.9) + step % 7 / 100 - loss * gold
        pairs.append(
            (sample(step, time=day(step / 60), segments=segments), {"faithfulness": value})
        )
    return pairs


def tiers(alerts):
    return [alert.segment for alert in alerts if alert.dimension == "tier"]


def test_live_traffic_and_its_export_agree():
    project = project_with()
    add_scored(project.database, traffic(-32, -10) + traffic(-10, -4, 7))
    assert check_stored_traffic(project, day(-4)) == []
    add_scored(project.database, traffic(-4, 0, 7, loss=0.35))
    assert tiers(check_stored_traffic(project, day(0))) == ["gold"]
    doryang.load_run("production").export("all.csv")
    assert tiers(doryang.replay_monitor("all.csv", by=["tier", "type"]).alerts) == ["gold"]
    assert "free" in tiers(doryang.replay_monitor("all.csv", by="tier").alerts)


def test_a_shift_stays_explained_when_its_samples_are_gone():
    project = project_with()
    add_scored(project.database, traffic(-30, -10) + traffic(-10, 0, 7))
    assert check_stored_traffic(project, day(0)) == []
    delete_samples_before(project.database, day(-1))
    project_with("[monitor]\nfalse_alert_days = 91")  # so all history is read again
    assert check_stored_traffic(Project.open(), day(0)) == []


@pytest.mark.parametrize("name", ["all.csv", "all.jsonl", "all.parquet"])
def test_an_export_shows_a_judge_that_changed_under_the_same_name(name):
    database = project_with().database
    add_scored(database, traffic(-6, -3))
    add_scored(database, traffic(-3, 0, loss=0.4), new_setup(database, ["faithfulness"]))
    run = doryang.load_run("production")
    counts = run.to_polars().group_by("judged_by").agg(pl.col("faithfulness").count())
    assert dict(counts.rows()) == {"random (earlier scorer 1)": 0, "random": 180}
    assert run.to_polars()["faithfulness"].mean() == pytest.approx(run.metrics["faithfulness"].mean)
    replayed = doryang.replay_monitor(run.export(name), by="tier")
    assert (replayed.alerts, replayed.series) == ((), 4)
    assert doryang.replay_monitor(name, by="tier", columns={"judge": ""}).alerts
