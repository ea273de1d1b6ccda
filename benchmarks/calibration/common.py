"""What the calibration benchmarks share. The peer needs `pip install ppi-python`."""

import math
import os

# The arrays are small, so threads only burn time.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from support import labelled_worlds as worlds

from doryang.calibration.records import Estimate
from doryang.stats import wilson_interval


def peer_estimate(sample: worlds.Sample) -> Estimate:
    """ppi-python's PPI++ interval, with both groups of cases weighted for the draw."""
    from ppi_py import ppi_mean_ci

    with np.errstate(all="ignore"):
        low, high = ppi_mean_ci(
            sample.people,
            sample.judge,
            sample.other_judge,
            alpha=0.05,
            w=1 / sample.probabilities,
            w_unlabeled=1 / (1 - sample.other_probabilities),
        )
    return Estimate((low.item() + high.item()) / 2, low.item(), high.item())


def wilson_estimate(sample: worlds.Sample) -> Estimate:
    """The usual interval for binary labels that were drawn uniformly."""
    mean = sample.people.mean()
    return Estimate(mean, *wilson_interval(mean, len(sample.people)))


def saving(before: list[Estimate], after: list[Estimate]) -> float:
    """How many times the labels `before` needs to be as narrow as `after`."""
    return (worlds.mean_width(before) / worlds.mean_width(after)) ** 2


def standard_error(rate: float, trials: int) -> str:
    return f"{100 * math.sqrt(rate * (1 - rate) / trials):.1f} points"
