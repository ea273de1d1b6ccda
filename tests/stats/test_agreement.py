import numpy as np
import pytest
from hypothesis import assume, given, strategies as st
from scipy.stats import mannwhitneyu, spearmanr

from doryang.stats.agreement import (
    auroc,
    best_threshold,
    held_out_predictions,
    kappa,
    spearman,
    spearman_interval,
)
from doryang.stats.intervals import effective_count

scores = st.sampled_from([0, 0.5, 1]) | st.floats(0, 1)
items = st.lists(st.tuples(scores, scores, st.integers(1, 4)), min_size=2, max_size=30)


@given(items)
def test_spearman_equals_scipys_with_items_repeated_by_their_weights(rows):
    first, second, weights = np.array(rows, dtype=float).T
    assume(np.ptp(first) and np.ptp(second))
    times = weights.astype(int)
    expected = spearmanr(first.repeat(times), second.repeat(times)).statistic
    assert spearman(first, second, weights) == pytest.approx(expected, abs=1e-12)


@given(items)
def test_auroc_equals_mann_whitneys_with_items_repeated_by_their_weights(rows):
    labels, values, weights = np.array(rows, dtype=float).T
    positive, times = labels > 0.5, weights.astype(int)
    assume(0 < positive.sum() < len(positive))
    high, low = (values[side].repeat(times[side]) for side in (positive, ~positive))
    expected = mannwhitneyu(high, low, method="asymptotic").statistic / (len(high) * len(low))
    assert auroc(positive, values, weights) == pytest.approx(expected, abs=1e-12)


def test_a_constant_side_has_no_correlation_and_one_class_no_auroc():
    varied, ones = np.array([0.1, 0.2, 0.3]), np.ones(3)
    assert spearman(varied, ones, ones) is None
    assert spearman(ones, varied, ones) is None
    assert auroc(ones == 1, varied, ones) is None


def test_a_flawless_order_of_few_items_leaves_doubt():
    assert spearman_interval(1.0, 5)[0] < 0.7 < spearman_interval(1.0, 30)[0] < 1


def test_kappa_of_a_table_worked_by_hand():
    # Of 25 bad items the judge finds 20, and of 25 good ones 15: 70% agree, 50% would by chance.
    assert kappa(20 / 25, 15 / 25, 0.5) == pytest.approx(0.4)
    assert kappa(0, 1, 0.1) == pytest.approx(0)


def test_unequal_weights_count_for_fewer_items():
    assert effective_count(np.full(7, 0.2)) == 7
    assert effective_count(np.array([1.0, 3.0])) == pytest.approx(1.6)


def test_the_threshold_lies_midway_between_the_classes():
    values = np.array([0.1, 0.2, 0.6, 0.9])
    assert best_threshold(values > 0.5, values, np.ones(4)) == pytest.approx(0.4)


def test_a_threshold_fitted_to_noise_gains_nothing_on_held_out_items():
    random, good, ones = np.random.default_rng(0), np.arange(40) >= 10, np.ones(40)
    fitted, held_out = [], []
    for values in random.random((200, 40)):
        for found, calls in (
            (fitted, values >= best_threshold(good, values, ones)),
            (held_out, held_out_predictions(good, values, ones)),
        ):
            found.append((calls[good].mean() + 1 - calls[~good].mean()) / 2)
    assert np.mean(fitted) > 0.57
    assert np.mean(held_out) == pytest.approx(0.5, abs=0.025)
