import random
from collections import Counter
from statistics import fmean, stdev

import pytest

from doryang.ingest.sampling import OTHER, Rates, is_kept


def probabilities(values, rate=0.05, max_segments=50):
    """Of each exchange, as it comes, with the segment that it is placed in."""
    rates, found = Rates(rate, max_segments, {}), []
    for value in values:
        placed = rates.placed({"kind": value})
        rates.count(placed)
        found.append((placed["kind"], rates.probability(placed)))
    return found


def skewed(count, seed=0):
    return random.Random(seed).choices(["common", "some", "rare"], [90, 9, 1], k=count)


def test_the_share_kept_is_the_probability_and_a_higher_one_keeps_the_same_ids():
    ids = [f"event-{number}" for number in range(40_000)]
    few, more = ({each for each in ids if is_kept(each, p)} for p in (0.05, 0.2))
    assert len(few) == pytest.approx(2000, rel=0.07)
    assert few < more
    assert not any(is_kept(each, 0) for each in ids)
    assert all(is_kept(each, 1) for each in ids)


def test_one_segment_stays_at_the_stated_rate():
    assert {p for _, p in probabilities(["only"] * 500)} == {0.05}


@pytest.mark.parametrize("rate", [0, 1])
def test_none_and_all_hold_for_rare_segments_too(rate):
    assert {p for _, p in probabilities(skewed(2000), rate)} == {rate}


def test_a_rare_segment_gets_the_square_root_of_its_rarity():
    last = dict(probabilities(skewed(30_000)))
    assert last["common"] == 0.05
    assert last["some"] == pytest.approx(0.05 * 10**0.5, rel=0.1)
    assert last["rare"] == pytest.approx(0.05 * 90**0.5, rel=0.1)


def test_an_attribute_that_never_repeats_changes_no_rate():
    found = probabilities([f"session-{number}" for number in range(5000)])
    segments = Counter(segment for segment, _ in found)
    assert (len(segments), segments[OTHER]) == (51, 4950)
    assert {p for _, p in found} == {0.05}


def test_a_long_tail_at_most_doubles_what_is_kept():
    rng = random.Random(1)
    values = ["head" if rng.random() < 0.6 else f"tail-{rng.randrange(45)}" for _ in range(20_000)]
    assert 0.09 < fmean(p for _, p in probabilities(values)) <= 0.101


def test_weighted_means_have_no_bias_where_plain_ones_have_much():
    scores = {"common": 0.9, "some": 0.5, "rare": 0.1}
    traffic = probabilities(skewed(4000))
    truth = fmean(scores[segment] for segment, _ in traffic)
    weighted, plain = [], []
    for trial in range(150):
        kept = [(scores[s], p) for at, (s, p) in enumerate(traffic) if is_kept(f"{trial}/{at}", p)]
        weighted.append(fmean([score for score, _ in kept], [1 / p for _, p in kept]))
        plain.append(fmean(score for score, _ in kept))
    assert abs(fmean(weighted) - truth) < 3 * stdev(weighted) / 150**0.5 < 0.002
    assert truth - fmean(plain) > 0.05
