"""Synthetic populations scored by people and a judge, whose true figures are known."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr

from doryang.calibration.agreement import assess, estimate_means
from doryang.stats import best_threshold, spearman

POPULATION = 100_000
LENIENCY = 0.15
"""The share of the gap to a perfect score that the judge gives away."""

# Each turns a normal draw, shifted to reach the wanted mean, into scores.
SCALES = {
    "binary": lambda z: (z > 0).astype(float),
    "five-level": lambda z: np.clip(np.ceil(2 * z) + 1, 0, 4) / 4,
    "continuous": lambda z: ndtr(4 * z),
}


@dataclass(frozen=True)
class Sample:
    people: np.ndarray
    judge: np.ndarray
    probabilities: np.ndarray
    other_judge: np.ndarray
    other_probabilities: np.ndarray

    def estimates(self):
        weights, other_weights = np.ones(len(self.people)), np.ones(len(self.other_judge))
        return estimate_means(
            self.people, self.judge, self.probabilities, weights, self.other_judge, other_weights
        )

    def agreement(self, binary):
        return assess(self.people, self.judge, binary=binary, probabilities=self.probabilities)


@dataclass(frozen=True)
class Population:
    people: np.ndarray
    judge: np.ndarray
    disputed: np.ndarray
    """Where a second judge, as good as the first, disagrees with it."""

    def sample(self, random, labels, others=2000, oversampling=1):
        """Cases drawn with replacement, some labelled, with exact probabilities of selection."""
        cases = random.integers(len(self.people), size=labels + others)
        odds = 1 + (oversampling - 1) * self.disputed[cases]
        probabilities = odds * (labels / odds.sum())
        drawn = np.searchsorted(np.cumsum(probabilities), random.random() + np.arange(labels))
        judge = self.judge[cases]
        return Sample(
            self.people[cases[drawn]],
            judge[drawn],
            probabilities[drawn],
            np.delete(judge, drawn),
            np.delete(probabilities, drawn),
        )


def pearson(people, judge):
    return np.corrcoef(people, judge)[0, 1]


def rank_correlation(people, judge):
    return spearman(people, judge, np.ones(len(people)))


def balanced_accuracy(people, judge):
    """At the best threshold for the whole population."""
    good = people == 1
    called = judge >= best_threshold(good, judge, np.ones(len(good)))
    return (called[good].mean() + (~called[~good]).mean()) / 2


@cache
def _normals():
    return np.random.default_rng(0).standard_normal((3, POPULATION))


@cache
def _shift(scale, mean):
    return brentq(lambda by: SCALES[scale](_normals()[0] + by).mean() - mean, -6, 6, xtol=1e-4)


@cache
def population(people_scale, judge_scale, mean, measure, target):
    """One in which `measure(people, judge)` is `target`, or `None` if no judge can reach that."""
    truth, noise, second_noise = _normals()
    people = SCALES[people_scale](truth + _shift(people_scale, mean))
    shift = _shift(judge_scale, mean + LENIENCY * (1 - mean))

    def judged(latent, errors=noise):
        return SCALES[judge_scale](latent * truth + np.sqrt(1 - latent**2) * errors + shift)

    if measure(people, judged(1)) < target:
        return None
    latent = brentq(lambda latent: measure(people, judged(latent)) - target, 0, 1, xtol=1e-4)
    judge = judged(latent)
    return Population(people, judge, np.abs(judge - judged(latent, second_noise)) > 0.3)


def coverage(estimates, truth):
    return np.mean([estimate.low <= truth <= estimate.high for estimate in estimates])


def mean_width(estimates):
    return np.mean([estimate.high - estimate.low for estimate in estimates])
