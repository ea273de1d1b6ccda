"""Whether the corrected mean is unbiased when reviewers label part of the queue, or only flag.

    python -m benchmarks.review.bias [TRIALS]

Every trial goes through the real queue and calibration, with simulated traffic and reviewers.
Sampling rates are unequal, and disagreements are oversampled. Each row has 100 trials.

    Reviewers' effort    Bias              Coverage    Bias of the labels' plain mean
    Steady               −0.003 ± 0.005         90%    −0.162
    Fading               +0.009 ± 0.005         99%    −0.065
    Late                 −0.001 ± 0.004         96%    −0.179

Reviewers also flag answers without rating them, among 100 reviews where about 87% of answers are
good. Flagging good answers biases the mean downwards.

    Flagged and not rated                     Trials    Bias              Coverage    Width
    Half of the bad answers, in a run             50    −0.004 ± 0.004        100%     0.18
    Half of the bad answers, in production        30    +0.008 ± 0.006         97%     0.18
    Also 3% of the good answers, in a run         30    −0.023 ± 0.006        100%     0.20
"""

import sys
import tempfile
from contextlib import chdir
from statistics import fmean, stdev

from support.reviewing import METRIC, live_through, project_with, review_a_run

import doryang
from doryang.calibration import current_calibration
from doryang.calibration.records import Estimate

EFFORTS = {"steady": (30, 30, 30, 30), "fading": (70, 25, 15, 10), "late": (0, 10, 0, 110)}
FLAGS = {"none": (0, 0), "half of the bad": (0.5, 0), "also 3% of the good": (0.5, 0.03)}
"""The shares of bad and of good answers that are flagged and not rated."""


def flagged_run(flags: tuple[float, float], seed: int) -> tuple[Estimate, float]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        run, good = review_a_run(seed, flags)
        return doryang.calibrate(run=run).metrics[METRIC].corrected, fmean(good.values())


def flagged_production(flags: tuple[float, float], seed: int) -> tuple[Estimate, float]:
    project = project_with(":memory:")
    truth = live_through(project, (100,), f"flags{seed}", flags=flags, quality=0.9)
    return current_calibration(project).metrics[METRIC].corrected, truth


def with_flags(trials: int) -> None:
    print("flagged and not rated            bias (standard error)  covered  width")
    for name, flags in FLAGS.items():
        for place, trial in (("run", flagged_run), ("production", flagged_production)):
            found = [trial(flags, seed) for seed in range(trials)]
            errors = [each.mean - truth for each, truth in found]
            print(
                f"{name:20} {place:11} {fmean(errors):+.3f} ({stdev(errors) / trials**0.5:.3f})"
                f"{fmean(each.low <= truth <= each.high for each, truth in found):16.1%}"
                f" {fmean(each.high - each.low for each, _ in found):6.2f}",
                flush=True,
            )


def main(trials: int) -> None:
    print("effort   bias (standard error)  covered  width  plain mean of labels")
    for name, efforts in EFFORTS.items():
        errors, covered, widths, plain = [], [], [], []
        for seed in range(trials):
            project = project_with(":memory:")
            truth = live_through(project, efforts, f"{name}{seed}")
            found = current_calibration(project).metrics[METRIC]
            errors.append(found.corrected.mean - truth)
            covered.append(found.corrected.low <= truth <= found.corrected.high)
            widths.append(found.corrected.high - found.corrected.low)
            plain.append(fmean(point.people for point in found.points) - truth)
        print(
            f"{name:8} {fmean(errors):+.3f} ({stdev(errors) / trials**0.5:.3f})"
            f"{fmean(covered):16.1%} {fmean(widths):6.2f}  {fmean(plain):+.3f}",
            flush=True,
        )


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 100
    main(count)
    with_flags(count)
