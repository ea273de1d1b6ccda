"""Simulated conversations whose turns pass or fail together, and intervals around their mean."""

from functools import partial

import numpy as np

from doryang.calibration.agreement import estimate_means
from doryang.stats import cluster_means, difference_intervals, mean_interval

PASS_RATE = 0.7


def _passes(rng, clusters, correlation):
    conversations = clusters.max() + 1
    rates = np.full(conversations, PASS_RATE)
    if correlation:
        strength = 1 / correlation - 1
        rates = rng.beta(PASS_RATE * strength, (1 - PASS_RATE) * strength, conversations)
    return (rng.random(len(clusters)) < rates[clusters]) * 1.0


def _mean(run, _rng, given):
    passes = run()
    return PASS_RATE, *mean_interval(passes, np.ones(len(passes)), clusters=given)[1:]


def _difference(run, _rng, given):
    """Another version, which is as good overall but is good at other conversations."""
    moves = (run() - run())[None]
    merged = cluster_means(moves, np.ones_like(moves), given)
    _, (low,), (high,) = difference_intervals(*merged)
    return 0.0, low, high


def _corrected(run, rng, given):
    """People label half of the cases, and a judge that errs one time in ten scores all."""
    passes = run()
    judge = np.abs(passes - (rng.random(len(passes)) < 0.1))
    order = rng.permutation(len(passes))
    drawn, rest = np.array_split(order, 2)
    ones = np.ones(len(drawn))
    _, found = estimate_means(
        *(passes[drawn], judge[drawn], ones / 2, ones, judge[rest], np.ones(len(rest))),
        None if given is None else given[order],
    )
    return PASS_RATE, found.low, found.high


INTERVALS = {"mean": _mean, "difference": _difference, "corrected mean": _corrected}


def coverage(interval, conversations, correlation, *, clustered, draws):
    """The share of intervals that hold the truth, and their mean width."""
    rng, found = np.random.default_rng(0), []
    for _ in range(draws):
        clusters = np.repeat(np.arange(conversations), rng.integers(1, 10, conversations))
        run = partial(_passes, rng, clusters, correlation)
        given = clusters if clustered else None
        truth, low, high = INTERVALS[interval](run, rng, given)
        found.append((low <= truth <= high, high - low))
    return np.mean(found, axis=0)
