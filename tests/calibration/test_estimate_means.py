"""The simulations here are small versions of benchmarks/calibration/coverage.py."""

import numpy as np
import pytest
from hypothesis import given, strategies as st
from support import labelled_worlds as worlds

from doryang.calibration.agreement import estimate_means

scores = st.sampled_from([0, 1]) | st.floats(0, 1)
weights = st.just(0) | st.floats(0.01, 1000)


def binary_world(mean, correlation):
    return worlds.population("binary", "binary", mean, worlds.pearson, correlation)


def estimates(world, labels, **design):
    random = np.random.default_rng(0)
    found = [world.sample(random, labels, **design).estimates() for _ in range(600)]
    return zip(*found, strict=True)


@pytest.mark.filterwarnings("error")
@given(
    st.lists(st.tuples(scores, scores, st.floats(0.001, 1), weights), max_size=12),
    st.lists(st.tuples(scores, weights), max_size=12),
)
def test_one_label_gives_the_first_estimate_and_three_the_second(labelled, others):
    found = estimate_means(
        *np.array(labelled, dtype=float).reshape(-1, 4).T,
        *np.array(others, dtype=float).reshape(-1, 2).T,
    )
    count = sum(weight > 0 for *_, weight in labelled)
    assert [estimate is not None for estimate in found] == [count >= 1, count >= 3]
    assert all(0 <= e.low <= e.mean <= e.high <= 1 and e.low < e.high for e in found if e)


def test_with_every_case_labelled_the_judge_and_the_draw_do_not_matter():
    people, nothing = np.array([0.0, 1, 1, 1]), np.empty(0)
    probabilities, traffic = np.array([0.1, 1, 1, 1]), np.array([2.0, 1, 1, 1])
    labels_only, corrected = estimate_means(
        people, people, probabilities, traffic, nothing, nothing
    )
    assert corrected == labels_only
    assert corrected.mean == pytest.approx(0.6)


def test_a_perfect_judge_gives_its_weighted_mean_over_all_cases():
    people, ones = np.array([0.0, 0, 0, 1]), np.ones(4)
    _, corrected = estimate_means(people, people, ones / 2, ones, np.ones(2), np.full(2, 3.0))
    assert corrected.mean == pytest.approx(0.7)


def test_a_constant_or_backward_judge_does_not_move_the_mean():
    people, ones = np.array([0.0, 1, 1, 1]), np.ones(4)
    for judge in (ones * 0.3, 1 - people):
        _, corrected = estimate_means(people, judge, ones / 9, ones, np.ones(32), np.ones(32))
        assert corrected.mean == pytest.approx(0.75)


@pytest.mark.parametrize("oversampling", [1, 3])
@pytest.mark.parametrize(("labels", "others"), [(30, 2000), (100, 2000), (100, 300)])
def test_the_interval_covers_the_truth(labels, others, oversampling):
    world = binary_world(0.9, 0.8)
    _, corrected = estimates(world, labels, others=others, oversampling=oversampling)
    truth = world.people.mean()
    assert worlds.coverage(corrected, truth) >= 0.93
    assert np.mean([estimate.mean for estimate in corrected]) == pytest.approx(truth, abs=0.006)


@pytest.mark.parametrize("others", [0, 1, 10])
def test_few_unlabelled_cases_neither_help_nor_harm(others):
    world = binary_world(0.7, 0.8)
    labels_only, corrected = estimates(world, 100, others=others)
    assert worlds.coverage(corrected, world.people.mean()) >= 0.93
    assert worlds.mean_width(corrected) == pytest.approx(worlds.mean_width(labels_only), rel=0.05)


def test_traffic_weights_that_follow_the_score_are_respected():
    world, random = binary_world(0.7, 0.8), np.random.default_rng(0)
    traffic = random.lognormal(0, 0.7, len(world.people)) * (2 - world.people)
    corrected = []
    for cases in random.integers(len(traffic), size=(600, 1000)):
        drawn, rest = cases[:100], cases[100:]
        labelled = world.people[drawn], world.judge[drawn], np.full(100, 0.1), traffic[drawn]
        corrected.append(estimate_means(*labelled, world.judge[rest], traffic[rest])[1])
    assert worlds.coverage(corrected, np.average(world.people, weights=traffic)) >= 0.93


def test_a_good_judge_halves_the_labels():
    labels_only, corrected = estimates(binary_world(0.9, 0.8), 100)
    assert (worlds.mean_width(labels_only) / worlds.mean_width(corrected)) ** 2 >= 2
