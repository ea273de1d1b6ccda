"""The estimate's bias and coverage, on a model of the queue that allows many trials."""

from itertools import pairwise

import numpy as np
import pytest

from doryang.calibration.agreement import estimate_means
from doryang.calibration.review_queue import Reach, StoredEntry, shares_reached

TRIALS = 400


def trial(efforts, seed):
    """The corrected estimate, one that ignores how far reviewers got, and the truth."""
    random = np.random.default_rng(seed)
    week = np.repeat(np.arange(len(efforts)), 5000)
    rare = random.random(len(week)) < 0.1
    good = random.random(len(week)) < 0.95 - 0.4 * week / len(efforts) - 0.3 * rare
    truth, rate = good.mean(), np.where(rare, 0.8, 0.2)
    kept = random.random(len(week)) < rate
    week, good, weights = week[kept], good[kept], 1 / rate[kept]
    judge = np.minimum(random.uniform(0.5, 0.9, len(week)) + 0.05 * good, 1)
    chance = np.where(random.random(len(week)) < np.where(good, 0.02, 0.15), 1, 0.15)
    waiting, rank = random.random(len(week)) < chance, random.random(len(week))

    reaches = []
    for now, effort in enumerate(efforts):
        there = np.flatnonzero(waiting & (week <= now))
        line = there[np.argsort(rank[there])].tolist()
        for key, following in pairwise(line[: effort + 1]):
            entry = StoredEntry(key=key, run="", place=key, rank=rank[key], seats=1)
            reaches.append(Reach(entry, int(there.max()), rank[following]))
            waiting[key] = False
    shares = shares_reached(reaches)
    at = np.array(list(shares))
    rest = np.setdiff1d(np.arange(len(week)), at)
    return *(
        estimate_means(good[at] * 1.0, judge[at], each, weights[at], judge[rest], weights[rest])[1]
        for each in (chance[at] * np.array(list(shares.values())), chance[at])
    ), truth


@pytest.mark.parametrize(
    ("efforts", "uneven"),
    [((50, 50, 50, 50), False), ((130, 30, 20, 20), True), ((0, 10, 0, 190), False)],
)
def test_a_partly_labelled_growing_queue_gives_an_unbiased_mean_that_covers(efforts, uneven):
    trials = [trial(efforts, seed) for seed in range(TRIALS)]
    assert abs(np.mean([found.mean - truth for found, _, truth in trials])) < 0.01
    assert np.mean([found.low <= truth <= found.high for found, _, truth in trials]) > 0.92
    assert (np.mean([naive.mean - truth for _, naive, truth in trials]) > 0.04) == uneven
