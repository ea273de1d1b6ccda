import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.stats import binomtest

from doryang.stats.intervals import mean_interval, wilson_interval

POPULATIONS = {
    "one failure in fifty": lambda rng, n: rng.random(n) < 0.98,
    "one failure in ten": lambda rng, n: rng.random(n) < 0.9,
    "coin": lambda rng, n: rng.random(n) < 0.5,
    "rare event": lambda rng, n: rng.random(n) < 0.05,
    "bunched at 1": lambda rng, n: np.where(rng.random(n) < 0.85, 1, rng.random(n)),
    "high with rare zeros": lambda rng, n: (rng.random(n) < 0.95) * rng.uniform(0.85, 0.95, n),
    "smooth": lambda rng, n: rng.beta(8, 2, n),
}


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("count", [8, 30, 200])
@pytest.mark.parametrize("population", POPULATIONS)
def test_the_interval_covers_the_true_mean(population, count, weighted):
    rng, draw = np.random.default_rng(1), POPULATIONS[population]
    truth = draw(rng, 400_000).mean()
    covered = 0
    for _ in range(1000):
        weights = rng.lognormal(0, 1, count) if weighted else np.ones(count)
        _, low, high = mean_interval(draw(rng, count).astype(float), weights)
        covered += low <= truth <= high
    assert covered >= 930


def test_the_interval_is_no_wider_than_it_needs_to_be():
    values = np.array([1.0] * 80 + [0.0] * 20)
    _, low, high = mean_interval(values, np.ones(100))
    exact = binomtest(80, 100).proportion_ci()
    assert high - low < exact.high - exact.low


def test_wilson_interval_equals_scipys():
    assert wilson_interval(0.9, 30) == pytest.approx(
        binomtest(27, 30).proportion_ci(method="wilson")
    )


@given(st.floats(0, 1), st.lists(st.floats(0.001, 1000), min_size=1, max_size=40))
def test_equal_scores_have_exactly_that_mean_and_some_doubt(value, weights):
    mean, low, high = mean_interval(np.full(len(weights), value), np.array(weights))
    assert 0 <= low <= mean == value <= high <= 1
    assert low < high
