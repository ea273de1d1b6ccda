"""The monitor on histories of scores, as users give them."""

from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from support.commands import doryang, doryang_json

from doryang import InputError, replay_monitor
from doryang.metrics import find_metric
from doryang.monitor.alarms import Monitor, totals_frame
from doryang.records.settings import MonitorSettings
from doryang.samples import Total

START = datetime(2026, 1, 1, tzinfo=UTC)
day = pl.col("day")
RARE = pl.col("segment") == "rare"


@pytest.fixture(autouse=True)
def _away_from_any_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def traffic(days=60, daily=500, **means):
    """All-or-nothing scores, whose means are expressions in `day` and `segment`."""
    rng, size = np.random.default_rng(1), int(days * daily)
    cases = pl.DataFrame(
        {
            "id": [f"q{number}" for number in range(size)],
            "day": np.sort(rng.uniform(0, days, size)),
            "segment": rng.choice(["common", "other", "rare"], size, p=[0.7, 0.25, 0.05]),
        }
    )
    return cases.with_columns(
        time=pl.lit(START) + pl.duration(seconds=(day * 86_400).cast(pl.Int64)),
        **{
            name: (pl.lit(pl.Series(rng.random(size))) < mean).cast(pl.Float64)
            for name, mean in (means or {"faithfulness": 0.9}).items()
        },
    )


def step(when, to, usual=0.9):
    return pl.when(when).then(to).otherwise(usual)


def replayed(cases, **options):
    cases.write_parquet("scores.parquet")
    return replay_monitor("scores.parquet", **options)


def day_of(time):
    return (time - START) / timedelta(days=1)


def test_a_lasting_drop_opens_once_and_resolves_on_recovery():
    cases = traffic(160, faithfulness=step(RARE & day.is_between(40, 140), 0.6))
    [alert] = replayed(cases).alerts
    assert (alert.metric, alert.dimension, alert.segment) == ("faithfulness", "segment", "rare")
    assert 39 < day_of(alert.since) < 42
    assert 40 < day_of(alert.at) < 44
    assert 140 < day_of(alert.resolved) < 150
    worst = cases.filter(pl.col("id").is_in(alert.cases))
    assert worst.select("segment", "faithfulness").unique().rows() == [("rare", 0)]


def test_a_further_fall_under_an_open_alert_is_a_new_alert():
    means = step(RARE & (day > 55), 0.35, step(RARE & (day > 40), 0.7))
    first, second = replayed(traffic(80, faithfulness=means)).alerts
    assert "fell further" in first.message and first.resolved and not second.resolved
    assert 54 < day_of(second.since) < 56 and day_of(second.at) < 59
    assert second.before == first.before


def test_a_shift_of_the_mix_raises_nothing():
    cases = traffic(daily=1000, faithfulness=step(pl.col("segment") == "other", 0.5))
    result = replayed(cases.filter((day < 40) | (pl.col("segment") != "common")))
    assert (result.alerts, result.exit_status) == ((), 0)


@pytest.mark.parametrize("start", [0.125, 2.5, 40.5])
def test_a_collapse_is_found_within_the_hour_however_young_the_series(start):
    cases = traffic(start + 0.3, 2400, faithfulness=step(day > start, 0.3)).drop("segment")
    [alert] = replayed(cases).alerts
    assert alert.segment is None
    assert start < day_of(alert.at) <= start + 1 / 24
    assert alert.drop == pytest.approx(0.6, abs=0.15)


@pytest.mark.parametrize(
    ("metric", "usual", "then", "alerts"),
    [
        ("faithfulness", 1.0, 1.0, 0),
        ("faithfulness", 0.0, 0.0, 0),
        ("faithfulness", 0.0, 0.9, 0),
        ("faithfulness", 1.0, 0.8, 1),
        ("answer_failure_rate", 0.0, 0.2, 1),
        ("answer_failure_rate", 0.3, 0.0, 0),
    ],
)
def test_only_a_change_for_the_worse_counts(metric, usual, then, alerts):
    result = replayed(traffic(**{metric: step(RARE & (day > 40), then, usual)}))
    assert [alert.drop > 0 for alert in result.alerts] == [True] * alerts


def test_continuous_scores():
    cases = traffic()
    noise = pl.Series(np.random.default_rng(2).normal(0, 0.05, len(cases)))
    cases = cases.with_columns(faithfulness=step(RARE & (day > 40), 0.55, 0.7) + noise)
    [alert] = replayed(cases).alerts
    assert day_of(alert.at) < 43
    assert alert.drop == pytest.approx(0.15, abs=0.03)


def test_a_new_judge_starts_a_new_usual_level_and_so_does_since():
    cases = traffic(faithfulness=step(day > 40, 0.6))
    assert len(replayed(cases).alerts) == 3
    assert not replayed(cases.with_columns(judge=step(day > 40, 2, 1))).alerts
    assert not replayed(cases, since=START + timedelta(days=40)).alerts


def test_a_drop_across_a_long_gap_is_found_and_stays_open_without_scores():
    cases = traffic(150, faithfulness=step(RARE & (day > 100), 0.5))
    cases = cases.filter(~day.is_between(30, 120), ~(RARE & (day > 130)))
    [alert] = replayed(cases).alerts
    assert 120 < day_of(alert.at) < 123
    assert not alert.resolved


@pytest.mark.parametrize(
    ("healthy", "during"), [(0.8, 0.55), (0.65, 0.4), (0.99, 0.78)], ids=["same", "strict", "mild"]
)
def test_a_new_judge_must_show_the_recovery_on_its_own_scale(healthy, during):
    broken, later = RARE & day.is_between(30, 55), day > 35.5
    means = step(later, step(broken, during, healthy), step(broken, 0.55, 0.8))
    cases = traffic(65, 1500, faithfulness=means).with_columns(judge=step(later, 2, 1))
    [alert] = replayed(cases).alerts
    assert alert.resolution == "recovered" and 55 < day_of(alert.resolved) < 60


def test_a_judge_that_misses_a_drop_does_not_end_the_alert_of_one_that_sees_it():
    seeing = traffic(50, faithfulness=step(RARE & (day > 30), 0.4)).with_columns(judge=1)
    [alert] = replayed(pl.concat([seeing, traffic(50).with_columns(judge=2)])).alerts
    assert not alert.resolved


def test_a_deeper_fall_is_found_under_a_new_judge():
    means = step(RARE & (day > 40), 0.1, step(RARE & (day > 30), 0.6))
    cases = traffic(45, faithfulness=means).with_columns(judge=step(day > 35, 2, 1))
    first, second = replayed(cases).alerts
    assert first.resolution == "fell further" and 39.5 < day_of(second.since) < 40.5


@pytest.mark.parametrize("start", [20.1, 20.3, 20.6])
def test_a_deeper_fall_twelve_hours_later_is_a_new_alert(start):
    means = step(day > start + 0.5, 0.1, step(day > start, 0.55))
    first, second = replayed(traffic(22, 600, faithfulness=means).drop("segment")).alerts
    assert start + 0.5 < day_of(second.at) < start + 0.7
    assert (first.after, second.after) == pytest.approx((0.55, 0.1), abs=0.07)


def test_each_short_drop_is_recorded_without_the_healthy_scores_around_it():
    broken = day.is_between(20, 20.01) | day.is_between(22, 22.02)
    means = {"faithfulness": step(broken, 0, 0.96), "context_recall": step(broken, 0)}
    cases = traffic(24, 3000, **means).drop("segment")
    alerts = [alert for alert in replayed(cases).alerts if alert.metric == "faithfulness"]
    assert [round(day_of(alert.since), 2) for alert in alerts] == [20, 22]
    assert all(alert.after < 0.05 and alert.stage == "retrieval" for alert in alerts)


@pytest.mark.parametrize(("year", "rows"), [(2062, 1), (9999, 300), (1970, 300), (2025, 1)])
def test_rows_with_far_off_times_change_nothing_and_are_named(year, rows):
    cases = traffic(35, 200, faithfulness=step(RARE & (day > 28), 0.2))
    strays = cases.filter(RARE).head(rows)
    strays = strays.with_columns(time=START.replace(year=year), id=pl.lit("odd"))
    expected, result = replayed(cases), replayed(pl.concat([cases, strays]))
    assert [alert.resolved for alert in result.alerts] == [None]
    assert (result.alerts, result.last) == (expected.alerts, expected.last)
    assert f"{rows} row" in result.notes[0] and f"odd on {year}-01-01" in result.notes[0]


@pytest.mark.parametrize(
    ("release", "recall", "version", "stage"),
    [(40.3, 0.4, "2", "retrieval"), (36, 0.9, None, "generation"), (10, 0.9, None, "generation")],
)
def test_the_version_and_the_stage(release, recall, version, stage):
    broken = RARE & (day > 40.3)
    cases = traffic(faithfulness=step(broken, 0.4), context_recall=step(broken, recall))
    result = replayed(cases.with_columns(version=step(day > release, 2, 1)))
    [alert] = [alert for alert in result.alerts if alert.metric == "faithfulness"]
    assert (alert.version, alert.stage) == (version, stage)


def test_every_format_gives_the_same_alerts(tmp_path):
    cases = traffic(30, 200, faithfulness=step(RARE & (day > 20), 0.2)).drop("day")
    expected = replayed(cases)
    assert expected.alerts
    cases.write_csv("plain.csv")
    cases.write_ndjson("plain.jsonl")
    german = cases.rename({"faithfulness": "Faithfulness", "time": "Timestamp"})
    german.write_csv("de.csv", separator=";", decimal_comma=True, datetime_format="%d.%m.%Y %T")
    (tmp_path / "wide.csv").write_text(cases.write_csv(), encoding="utf-16")
    for rows in ("plain.csv", "plain.jsonl", "de.csv", "wide.csv", cases):
        assert replay_monitor(rows) == expected


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("faithfulness\n1\n", {}, "row 2: it has no time"),
        ("time,faithfulness\n2026-01-01,1\n2026-01-02,7\n", {}, "row 3.*outside 0 to 1"),
        ("time,faithfulness\n2026-01-01,good\n", {}, "row 2, column 'faithfulness'"),
        ("time,faithfulness\nsoon,1\n", {}, "expected a time"),
        ("time,grade\n2026-01-01,1\n", {}, "no column named after a metric"),
        ("time,faithfulness\n2026-01-01,1\n", {"by": "tier"}, "no column 'tier'"),
        ("time,faithfulness\n2026-01-01,1\n", {"metrics": ["tone"]}, "no column 'tone'"),
    ],
)
def test_bad_input_is_refused(tmp_path, content, options, message):
    (tmp_path / "bad.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        replay_monitor("bad.csv", **options)


def test_the_command():
    cases = traffic(faithfulness=step(RARE & (day > 40), 0.5))
    cases = cases.with_columns(metadata=pl.struct(tier="segment")).drop("segment")
    for name, days in (("short", 3), ("quiet", 40), ("all", 60)):
        cases.filter(day < days).write_ndjson(f"{name}.jsonl")
    assert "too short" in doryang("monitor", "short.jsonl", status=3).stdout
    assert doryang_json("monitor", "quiet.jsonl", "--by", "tier")["alerts"] == []
    [alert] = doryang_json("monitor", "all.jsonl", "--by", "tier", status=1)["alerts"]
    assert (alert["dimension"], alert["segment"], len(alert["cases"])) == ("tier", "rare", 10)


def hourly(hours, good):
    """Of 100 scores in each hour, 60 are in a segment."""
    return [
        Total("faithfulness", *group, hour * 3600, 1, count, 0, 0, 0, *[count * good] * 2, *[0] * 4)
        for hour in hours
        for group, count in ((("", ""), 100), (("tier", "gold"), 60))
    ]


def test_a_saved_monitor_goes_on_as_one_that_never_stopped_and_can_be_reset():
    metrics, settings = [find_metric("faithfulness").info], MonitorSettings()
    totals = hourly(range(60), 0.9) + hourly(range(60, 80), 0.2) + hourly(range(80, 90), 0.9)
    totals += hourly(range(90, 100), 0.2)
    expected = Monitor(settings).advance(totals_frame(totals), metrics)
    saved, changes = None, []
    for end in range(0, len(totals) + 1, 2):
        monitor = Monitor(settings, saved)
        changes += monitor.advance(totals_frame(totals[:end]), metrics)
        saved = monitor.saved()
    assert changes == expected
    assert [alarm.ending for alarm in changes] == [None] * 2 + ["recovered"] * 2 + [None] * 2
    assert [alarm.scores for alarm in changes[:2]] == [40, 60]

    now = datetime.fromtimestamp(100 * 3600, UTC)
    assert len(monitor.accept([each.series for each in monitor.watched], now)) == 2
    assert not monitor.advance(totals_frame(totals + hourly(range(100, 400), 0.2)), metrics)


@pytest.mark.parametrize("header", ["time,segment,faithfulness", "faithfulness"])
def test_a_header_without_rows_is_too_short_a_history(tmp_path, header):
    (tmp_path / "empty.csv").write_text(f"{header}\n")
    result = replay_monitor("empty.csv")
    assert (result.alerts, result.series, result.exit_status) == ((), 0, 3)
