import asyncio
from collections import Counter
from datetime import date

import numpy as np
import pytest

from doryang.datasets import building
from doryang.datasets.building import build_notes, check_recipe, draw_cases, new_set
from doryang.datasets.records import Recipe
from doryang.datasets.strata import allocate, sample_strata
from doryang.datasets.traffic import Traffic
from doryang.records.errors import InputError

TODAY = date(2026, 3, 1)
SHARES = {"billing": 0.69, "delivery": 0.3, "fraud": 0.01}


def draw(log, **recipe):
    return asyncio.run(draw_cases(log, Recipe(**recipe), None, TODAY))


@pytest.fixture(scope="module")
def world():
    """A few very frequent easy queries, a hard tail, and shouted twins that always fail."""
    rng = np.random.default_rng(0)
    questions, counts, segments, scores = [], [], [], {}
    for segment, share in SHARES.items():
        zipf = 1 / np.arange(1, 121) ** 1.2
        for rank, mass in enumerate(zipf / zipf.sum() * share * 100_000):
            question = f"{segment} question {rank}"
            passing = 0.2 if segment == "fraud" else 0.98 if rank < 5 else 0.5
            scores |= {question: float(rng.random() < passing), question.upper(): 0.0}
            questions += [question, question.upper()]
            counts += [0.9 * mass, 0.1 * mass]
            segments += [segment] * 2
    counts = np.array(counts)
    log = Traffic(
        source="log", questions=questions, counts=counts, size=1e5, columns={"segment": segments}
    )
    return log, scores, np.average([scores[q] for q in questions], weights=counts)


def test_a_rare_stratum_gets_its_share_and_weighted_means_are_unbiased(world, monkeypatch):
    monkeypatch.setattr(building, "SNAPSHOT_SIZE", 5)
    log, scores, truth = world
    weighted, plain = [], []
    for seed in range(400):
        cases = draw(log, size=60, minimums={"fraud": 0.25}, seed=seed).cases
        fraud = [case for case in cases if case.segment == "fraud"]
        assert (len(cases), len(fraud)) == (60, 15)
        assert sum(case.weight for case in fraud) == pytest.approx(0.01)
        values = [scores[case.question] for case in cases]
        weighted.append(np.average(values, weights=[case.weight for case in cases]))
        plain.append(np.mean(values))
    error = np.std(weighted) / np.sqrt(len(weighted))
    assert abs(np.mean(weighted) - truth) < 3 * error < 0.02
    assert truth - np.mean(plain) > 0.1


def test_means_stay_unbiased_when_only_a_sample_gets_a_topic(world, monkeypatch):
    monkeypatch.setattr(building, "SNAPSHOT_SIZE", 5)
    monkeypatch.setattr(building, "MOST_ASSIGNED", 100)
    log, scores, truth = world
    means = []
    for seed in range(120):
        drawn = draw(log, size=20, by=("topic",), seed=seed)
        assert len(drawn.population.entries) < 110
        means.append(sum(scores[case.question] * case.weight for case in drawn.cases))
    assert abs(np.mean(means) - truth) < 3 * np.std(means) / np.sqrt(len(means)) < 0.04


def test_each_unit_is_drawn_as_often_as_its_stated_chance():
    masses, strata = np.array([100.0, 4, 3, 2, 1, 3, 1]), np.array([0, 0, 0, 0, 0, 1, 1])
    expected = np.array([1, 0.8, 0.6, 0.4, 0.2, 0.75, 0.25])
    rng, seen = np.random.default_rng(0), np.zeros(7)
    for _ in range(3000):
        units, chances = sample_strata(masses, strata, np.array([3, 1]), rng)
        assert np.allclose(chances, expected[units])
        seen[units] += 1
    assert seen / 3000 == pytest.approx(expected, abs=0.03)


def test_any_allocation_adds_up_and_leaves_no_stratum_out():
    rng = np.random.default_rng(0)
    for _ in range(200):
        count = rng.integers(1, 12)
        masses, available = rng.lognormal(0, 4, count), rng.integers(1, 40, count)
        size = int(rng.integers(count + 5, 150))
        recipe = Recipe(size=size, minimums={"0": 5})
        cases, _ = allocate(list(map(str, range(count))), masses, available, recipe)
        assert cases.sum() == min(size, available.sum())
        assert (cases >= 1).all() and (cases <= available).all()
        assert cases[0] >= min(5, available[0])


def test_risk_multiplies_a_claim_and_the_reason_says_so(world):
    cases = draw(world[0], size=129, risks={"Fraud": 30}).cases
    assert Counter((case.segment, case.metadata["reason"]) for case in cases) == {
        ("billing", "share of traffic"): 69,
        ("delivery", "share of traffic"): 30,
        ("fraud", "risk 30"): 30,
    }


def test_a_minimum_for_a_value_is_shared_by_its_strata():
    names = ["pro / web", "pro / app", "free / web"]
    recipe = Recipe(size=100, minimums={"pro": 40})
    cases, reasons = allocate(names, np.array([3.0, 1, 96]), np.full(3, 99), recipe)
    assert (cases.tolist(), reasons[0]) == ([30, 10, 60], "stated minimum")


def test_merged_queries_keep_their_count_and_a_small_log_is_taken_whole(world):
    drawn = draw(world[0], size=500, minimums={"fraud": 200})
    assert len(drawn.cases) == drawn.traffic.distinct == 360
    assert sum(case.metadata["asked"] for case in drawn.cases) == pytest.approx(1e5, rel=1e-3)
    assert "'fraud' has only 120 different queries; --min asks for 200." in build_notes(drawn)


def test_the_smoke_split_spreads_over_the_strata(world):
    cases = draw(world[0], size=100, minimums={"fraud": 20}).cases
    smoke = Counter(case.segment for case in cases if case.metadata["split"] == "smoke")
    assert (smoke.total(), smoke["fraud"]) == (20, 4)


def test_the_snapshot_is_a_sample_of_traffic_and_not_of_the_set(world):
    snapshot = draw(world[0], size=60, minimums={"fraud": 0.5}).snapshot
    assert sum(query.count for query in snapshot.queries) == 5000
    assert 30 < sum(query.count for query in snapshot.queries if query.segment == "fraud") < 75


def test_the_snapshot_of_a_log_takes_no_query_twice():
    questions = [f"question {number}" for number in range(6000)]
    columns = {"segment": ["all"] * 6000}
    log = Traffic(
        source="log", questions=questions, counts=np.ones(6000), size=6000, columns=columns
    )
    snapshot = draw(log).snapshot
    assert snapshot.size == len(snapshot.queries) == 5000


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ({"size": 2}, "3 strata, and each needs a case"),
        ({"size": 20, "minimums": {"fraud": 19}}, "need 21 cases"),
        ({"minimums": {"fraude": 5}}, "Did you mean 'fraud'"),
        ({"minimums": {"fraud": 1.5}}, "or a share below 1"),
        ({"risks": {"fraud": float("nan")}}, "give a factor"),
        ({"by": ("plan",)}, "no column 'plan'"),
        ({"without": ("segmnt",)}, "Did you mean 'segment'"),
    ],
)
def test_a_recipe_that_cannot_be_followed_is_refused(world, recipe, message):
    with pytest.raises(InputError, match=message):
        check_recipe(Recipe(**recipe))
        new_set(draw(world[0], **recipe), TODAY)
