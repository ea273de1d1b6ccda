import time

import numpy as np
import pytest
from msgspec.structs import replace
from support.traffic import METRIC, add_scored, sample

from doryang.ingest import trends
from doryang.monitor.charts import TimeAxis, ValueAxis
from doryang.samples import current_setup, read_period, stored_scorers
from doryang.stats import mean_interval
from doryang.store import Database


@pytest.fixture
def database(tmp_path, each_store):
    return Database(each_store, tmp_path)


def week(database):
    period = read_period("7d", time.time())
    [whole] = trends.overall_trends(database, current_setup(database), period)
    return period, whole


def test_even_weights_give_the_interval_of_a_run(database):
    values = np.random.default_rng(0).beta(5, 1, 60)
    valued = [(sample(str(n), days_ago=n % 4), float(v)) for n, v in enumerate(values)]
    add_scored(database, [*valued, (sample("failed"), None)])
    summary = week(database)[1].summary
    expected = mean_interval(values, np.ones(60))
    assert (summary.mean, summary.low, summary.high) == pytest.approx(expected)
    assert (summary.scored, summary.total, summary.judge_failed) == (60, 61, 1)


def test_an_oversampled_segment_counts_for_its_share_of_traffic(database):
    common = [(sample(f"c{n}", "common", probability=0.05), 1.0) for n in range(40)]
    rare = [(sample(f"r{n}", "rare", probability=0.95), 0.0) for n in range(40)]
    add_scored(database, common + rare)
    period, whole = week(database)
    assert whole.summary.mean == pytest.approx(0.95)
    (worst, best), count = trends.segment_series(database, whole, "segment", period, slice(5))
    assert (worst.segment, best.segment, count) == ("rare", "common", 2)
    assert (worst.gap_to(whole), best.gap_to(whole)) == (pytest.approx(-0.95), None)


def test_the_highest_is_worst_where_lower_is_better(database):
    valued = [(sample("a", "calm"), 0.1), (sample("b", "wild"), 0.9)]
    add_scored(database, valued, metric=replace(METRIC, higher_is_better=False))
    period, whole = week(database)
    found, _ = trends.segment_series(database, whole, "segment", period, slice(5))
    assert [each.segment for each in found] == ["wild", "calm"]


def test_scorers_share_no_mean_and_no_line(database):
    add_scored(database, [(sample(f"a{day}", days_ago=day), 0.2) for day in (6, 5, 4)])
    add_scored(database, [(sample(f"b{day}", days_ago=day), 0.9) for day in (3, 2, 0)], "second")
    period, whole = week(database)
    assert (whole.summary.mean, whole.summary.scored) == (pytest.approx(0.9), 3)
    [change] = trends.scorer_changes(whole, stored_scorers(database))
    assert (change.start, change.differences) == (
        period.starts()[3],
        ["judge model: first → second"],
    )
    strokes = ValueAxis(TimeAxis(period), [whole]).strokes(whole)
    assert [len(stroke.marks) for stroke in strokes] == [3, 2, 1]
