from math import inf, sqrt

import pytest

from doryang.stats import sample_size


@pytest.mark.parametrize("step", [0, 1])
@pytest.mark.parametrize(("margin", "effect"), [(0.98, 0.05), (0.1, 0.3), (6, 2)])
def test_at_the_sample_size_the_margin_equals_the_effect(margin, effect, step):
    size = sample_size(margin, effect, step)
    assert margin / sqrt(size) + step / (2 * size) == pytest.approx(effect)


def test_a_share_within_five_points_takes_the_textbook_384():
    assert round(sample_size(1.96 * 0.5, 0.05)) == 384


def test_an_effect_without_noise_needs_no_sample():
    assert sample_size(6, inf) == sample_size(0, 0.1) == 0
