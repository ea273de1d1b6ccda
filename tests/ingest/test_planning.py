import time
from collections import Counter

import numpy as np
import pytest
from support import commands
from support.samples import SEGMENTS, fill

import doryang
from doryang.ingest.sampling import Rates
from doryang.ingest.store import count_traffic
from doryang.project import Project
from doryang.samples import DAY, HOUR
from doryang.stats import scores_needed

TRIALS = 20_000


def alarm_share(generator, scores, mean, variance, drop, queries, rate):
    """How often a one-sided test sounds, when answers fall to 0 and each is kept by chance."""
    lost = drop / mean
    chances = [*np.full(len(scores), (1 - lost) / len(scores)), lost]
    sizes = generator.binomial(queries, rate, TRIALS)
    means = generator.multinomial(sizes, chances) @ [*scores, 0] / sizes
    return np.mean(means + 0.5 / sizes < mean - 1.645 * np.sqrt(variance / sizes))


@pytest.mark.parametrize("drop", [0.02, 0.05, 0.15])
@pytest.mark.parametrize(
    "scores", [[0, 1], [0] + [1] * 9, [0] + [1] * 49, [0.4, 0.7, 0.8, 0.9, 1, 1]]
)
def test_the_planned_size_has_the_promised_power(scores, drop):
    generator, mean, variance = np.random.default_rng(0), np.mean(scores), np.var(scores)
    rate = scores_needed(mean, variance, drop) / 100_000
    power, half, false_alarms = (
        alarm_share(generator, scores, mean, variance, fall, 100_000, share)
        for fall, share in ((drop, rate), (drop, rate / 2), (0, rate))
    )
    assert 0.78 < power < 0.9
    assert half < 0.78
    assert false_alarms < 0.06


def test_a_plan_from_options():
    options = "--queries-per-day 20000 --mean 0.9 --within 2d --cost-per-sample 0.01"
    plan = commands.doryang_json("plan", *options.split(), "--share", "0.1")
    overall, segment = plan["needs"]
    assert overall["rate"] == scores_needed(0.9, 0.09, 0.05) / 40_000
    assert segment["rate"] == pytest.approx(10 * overall["rate"])
    assert segment["rate"] <= plan["setting"] < 1.1 * segment["rate"]
    assert plan["dollars_per_day"] == pytest.approx(plan["setting"] * 200)
    assert "daily_budget" in plan["notes"][-1]
    printed = commands.doryang("plan", *options.split(), "--share", "0.001").stdout
    assert "No rate suffices for segment: 0.1% of traffic" in printed


def test_a_plan_from_stored_traffic_allows_for_the_higher_rates_of_rare_segments():
    database, now = Project.open().database, time.time()
    fill(database, 4000, days=7)
    hour = (now - 7 * DAY) // HOUR * HOUR
    sizes = Counter({name: round(share * 700_000) for name, share in SEGMENTS.items()})
    counts = {(hour, "segment", name): size for name, size in sizes.items()}
    with database.transaction() as connection:
        count_traffic(connection, {(hour, "", ""): 700_000, **counts}, now)
    plan = doryang.plan_sampling(0.05, "1d")
    needs = {need.segment: need for need in plan.needs}
    assert needs[""].queries_per_day == pytest.approx(100_000, rel=0.01)
    assert needs["returns"].mean == pytest.approx(2 / 3, abs=0.04)
    assert plan.setting < needs["legal"].rate
    rates = Rates(plan.setting, 50, {"segment": sizes})
    assert all(rates.probability({"segment": name}) >= needs[name].rate for name in SEGMENTS)
    assert plan.dollars_per_day == 0


@pytest.mark.parametrize(
    "wrong",
    [{"within": "soon"}, {"drop": 0}, {"share": 10}, {"mean": 0.01}, {"queries_per_day": None}],
)
def test_bad_input_names_its_option(wrong):
    with pytest.raises(doryang.InputError, match="--" + next(iter(wrong)).replace("_", "-")):
        doryang.plan_sampling(**{"queries_per_day": 100, **wrong})
