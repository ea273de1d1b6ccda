"""Whether the corrected mean of production is unbiased when reviewers label part of the queue.

Every trial goes through the real queue, desks and calibration, on simulated traffic.
"""

import sys
from statistics import fmean, stdev

from common import ROOT

sys.path.insert(0, str(ROOT / "tests"))

from support.reviewing import METRIC, live_through, project_with

from doryang.production.review import current_calibration

EFFORTS = {"steady": (30, 30, 30, 30), "fading": (70, 25, 15, 10), "late": (0, 10, 0, 110)}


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
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
