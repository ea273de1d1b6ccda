import numpy as np
import pytest

from doryang.stats.permutation import adjusted_p_values


def p_values(before, after, groups=None, seed=0, **options):
    groups = np.full(before.shape[2], -1) if groups is None else groups
    weights = options.pop("weights", np.ones(before.shape[1:]))
    return adjusted_p_values(before, after, weights, groups, np.random.default_rng(seed), **options)


@pytest.mark.parametrize(
    ("earlier", "later", "cases"), [(3, 3, 1), (3, 2, 1), (1, 1, 3), (3, 1, 2)]
)
def test_broken_cases_get_the_chance_of_their_split(earlier, later, cases):
    splits = {(3, 3): 20, (3, 2): 10, (1, 1): 2, (3, 1): 4}[earlier, later]
    [p_value] = p_values(np.ones((earlier, 1, cases)), np.zeros((later, 1, cases)))
    assert p_value == pytest.approx(splits**-cases, abs=0.02)


def test_improvements_and_equal_scores_are_no_evidence():
    before = np.array([[[0.0] * 5, [1.0] * 5]] * 3)
    assert p_values(before, np.ones_like(before)).tolist() == [1, 1]


def test_a_weight_of_zero_leaves_a_pair_out():
    weights = np.array([[1.0] * 4, [0.0] * 4])
    tested, left_out = p_values(np.ones((3, 2, 4)), np.zeros((3, 2, 4)), weights=weights)
    assert tested < 0.01
    assert left_out == 1


def test_missing_scores_are_no_evidence_and_hide_none():
    before, after = np.ones((6, 2, 2)), np.zeros((6, 2, 2))
    after[:, 0] = after[0, 1] = np.nan
    missing, partly_missing = p_values(before, after)
    assert missing == 1
    assert partly_missing < 0.01


def test_a_fall_in_one_group_is_not_offset_by_a_rise_in_another():
    before = np.tile([1.0, 0.0], (3, 1, 5))
    assert p_values(before, 1 - before)[0] > 0.3
    assert p_values(before, 1 - before, np.tile([0, 1], 5))[0] < 0.01


def test_false_alarms_are_controlled_over_metrics_groups_and_cases():
    random, alarms = np.random.default_rng(0), 0
    for seed in range(300):
        scores = (random.random((6, 4, 12)) < random.random((4, 12))) * 1.0
        scores[random.random(scores.shape) < 0.1] = np.nan
        groups = np.arange(12) % 3
        alarms += p_values(scores[:3], scores[3:], groups, seed, each_case=True).min() <= 0.1
    assert 15 <= alarms <= 42


def test_a_slight_fall_is_found_among_many_cases():
    random = np.random.default_rng(0)
    before, after = random.random((2, 3, 2, 50_000))
    after[:, 0] *= 0.98
    fallen, healthy = p_values(before, after, np.arange(50_000) % 5)
    assert fallen < 0.01 < healthy
