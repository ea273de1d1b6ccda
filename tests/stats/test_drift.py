import numpy as np
import pytest
from scipy.stats import entropy

from doryang.stats.drift import Grouping, clump_size, compare_mixes, membership
from doryang.stats.sampling import thin_counts

SHARES = 1 / np.arange(1, 21) / np.sum(1 / np.arange(1, 21))


def grouping(reference, window):
    return Grouping(np.array(reference, float), np.array(window, float), np.arange(len(window)))


def outcome(reference, window):
    return compare_mixes([grouping(reference, window)], np.random.default_rng(0))[0]


def test_many_columns_share_one_budget_of_false_alarms():
    rng = np.random.default_rng(0)

    def alarm():
        columns = [
            grouping(rng.multinomial(100, SHARES), rng.multinomial(500, SHARES)) for _ in range(6)
        ]
        return any(each.drifted for each in compare_mixes(columns, rng))

    assert sum(alarm() for _ in range(150)) <= 12


def test_kl_is_of_the_window_from_the_reference():
    assert outcome([90, 10, 0], [40, 40, 20]).kl == pytest.approx(
        entropy([40.5, 40.5, 20.5], [90.5, 10.5, 0.5])
    )


@pytest.mark.parametrize(
    ("before", "after", "grew"),
    [
        ([0], [2], True),
        ([0], [0.8], False),
        ([0, 0], [0.8, 0.8], True),
        ([5], [9.5], False),
        ([5], [10], True),
    ],
)
def test_growth_takes_a_doubling_and_a_point(before, after, grew):
    sides = (np.array([*side, 100 - sum(side)]) * 10_000 for side in (before, after))
    assert outcome(*sides).drifted == grew


def test_broad_drift_needs_no_topic_to_double():
    found = outcome([5000, 5000], [7000, 3000])
    assert found.broad and not found.growing


def test_the_detectable_share_is_where_detection_starts():
    reference = SHARES * 200
    limit = outcome([*reference, 0], [*SHARES * 2000, 0]).detectable
    for share, found in ((limit * 0.6, False), (limit * 1.4, True)):
        window = [*SHARES * 2000 * (1 - share), 2000 * share]
        assert bool(outcome([*reference, 0], window).growing) == found


def test_thinning_keeps_the_total_and_whole_counts():
    rng, counts = np.random.default_rng(0), np.array([3.0, 0, 1, 96])
    assert thin_counts(counts, 100, rng).tolist() == counts.tolist()
    draws = np.array([thin_counts(counts, 10, rng) for _ in range(2000)])
    assert set(draws.sum(axis=1)) == {10}
    assert draws.mean(axis=0) == pytest.approx(counts / 10, abs=0.04)


@pytest.mark.parametrize("together", [1, 6])
def test_paraphrases_count_as_one_only_if_they_fall_on_one_side(together):
    rng = np.random.default_rng(0)
    vectors = np.repeat(rng.normal(size=(400, 32)), 6, axis=0) + rng.normal(0, 0.1, (2400, 32))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    window = np.repeat(rng.integers(2, size=2400 // together), together).astype(float)
    assert clump_size(1 - window, window, vectors, rng) == pytest.approx(together, rel=0.2)


@pytest.mark.parametrize(("fringe", "grew"), [(70, True), (40, False)])
def test_the_floor_counts_what_surrounds_a_clear_core(fringe, grew):
    reference, window = np.array([0.0, 30, 9970]), np.array([70.0, fringe, 9930 - fringe])
    groups = membership([np.array([0]), np.array([0, 1])], 3)
    sought = Grouping(reference, window, np.zeros(3, dtype=np.intp), groups)
    (found,) = compare_mixes([sought], np.random.default_rng(0))
    assert [sorted(move.cells) for move in found.growing] == ([[0, 1]] if grew else [])
