from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from doryang.experiments import empty_matrix, paired_changes
from doryang.records.runs import MetricInfo
from doryang.stats import difference_intervals

NAN = float("nan")
QUALITY = MetricInfo("quality", "")


def trials(*runs, metric=QUALITY, weights=None):
    size = len(runs[0])
    ids = [f"c{at}" for at in range(size)]
    empty = empty_matrix([metric], ids, [None] * size, weights or [None] * size)
    values = np.array(runs, dtype=float)[:, None]
    return replace(empty, values=values, statuses=np.isnan(values).astype(np.int8))


def test_sides_are_averaged_over_their_runs_and_paired_where_both_scored():
    before = trials([1, 1, NAN, 0.5, 1], [1, NAN, NAN, 0.5, 0])
    change = paired_changes(before, trials([0.75, 0, 1, NAN, 1]))["quality"]
    assert (change.paired, change.total) == (3, 5)
    assert (change.before, change.after) == pytest.approx((2.5 / 3, 1.75 / 3))
    assert change.difference == pytest.approx(-0.25)
    assert (change.worse, change.better) == (("c1", "c0"), ("c4",))


def test_weights_direction_and_scale():
    cost = {"metric": MetricInfo("cost", "", False, (1, 5)), "weights": [3, 1, 0]}
    change = paired_changes(trials([1, 5, 1], **cost), trials([3, 4, 5], **cost))["cost"]
    assert change.difference == pytest.approx(1.25)
    assert -4 < change.low < 0 < 1.25 < change.high < 4
    assert (change.worse, change.better) == (("c2", "c0"), ("c1",))


def test_nothing_paired_gives_no_number():
    change = paired_changes(trials([NAN, 1]), trials([1, NAN]))["quality"]
    assert (change.before, change.difference, change.low, change.paired) == (None, None, None, 0)
    assert paired_changes(trials([1]), trials([1], metric=MetricInfo("other", ""))) == {}


def test_rounding_in_a_mean_of_runs_is_no_move():
    change = paired_changes(trials(*[[0.1] * 30] * 3), trials([0.1] * 30))["quality"]
    assert (change.difference, change.worse, change.better) == (0, (), ())
    assert change.high == -change.low == pytest.approx(0.1135, abs=1e-4)


def test_pass_or_fail_scores_get_tangos_interval():
    fell, rose, size = 6, 1, 30
    after = [0] * fell + [1] * (size - fell)
    change = paired_changes(trials([1] * (size - rose) + [0] * rose), trials(after))["quality"]
    for end, sign in ((change.low, 1), (change.high, -1)):
        linear = -fell - rose + (2 * size - rose + fell) * end
        falls = (np.sqrt(linear**2 + 8 * size * fell * end * (1 - end)) - linear) / (4 * size)
        score = (rose - fell - size * end) / np.sqrt(size * (2 * falls + end * (1 - end)))
        assert score == pytest.approx(sign * 1.96, abs=1e-3)


def draw(random, shape, falls, rises, noise):
    jumps = random.choice([-1, 0, 1], shape, p=[falls, 1 - falls - rises, rises])
    return np.where(jumps, jumps, random.uniform(-noise, noise, shape))


@pytest.mark.parametrize("uneven", [False, True])
@pytest.mark.parametrize("noise", [0, 0.1, 0.6])
@pytest.mark.parametrize(
    ("falls", "rises"), [(0, 0), (0.03, 0), (0.09, 0), (0.13, 0), (0.05, 0.05), (0.3, 0.1)]
)
def test_the_interval_holds_at_thirty_cases(falls, rises, noise, uneven):
    random, shape = np.random.default_rng(7), (4000, 30)
    weights = random.choice([1.0, 4.0], shape) if uneven else np.ones(shape)
    _, low, high = difference_intervals(draw(random, shape, falls, rises, noise), weights)
    assert np.mean((low <= rises - falls) & (rises - falls <= high)) >= 0.93


@pytest.mark.parametrize("size", [30, 100, 500])
def test_it_is_no_wider_than_a_t_interval_where_many_cases_moved(size):
    differences = draw(np.random.default_rng(7), (500, size), 0.15, 0.1, 0.2)
    _, low, high = difference_intervals(differences, np.ones_like(differences))
    usual = 2 * stats.t.ppf(0.975, size - 1) * stats.sem(differences, axis=1)
    assert np.mean(high - low) <= 1.03 * usual.mean()
