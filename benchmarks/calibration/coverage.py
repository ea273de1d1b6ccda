"""Coverage and label saving of the corrected mean, beside ppi-python, on synthetic scores.

The populations are in tests/support/labelled_worlds.py. The peer is slower, so it is given the
first of the same samples.
"""

import sys
from itertools import product
from typing import NamedTuple

import numpy as np

from benchmarks.calibration.common import (
    peer_estimate,
    saving,
    standard_error,
    wilson_estimate,
    worlds,
)

TRIALS = 2000
PEER_TRIALS = 250
LEAST_COVERAGE = 0.93
SCALES = [("binary", "binary"), ("binary", "continuous"), ("five-level", "continuous")]
MEANS = (0.7, 0.9, 0.95)
CORRELATIONS = (0.3, 0.5, 0.7, 0.8, 0.9)
LABELS = (30, 50, 100, 300)


class Cell(NamedTuple):
    name: str
    coverage: float
    peer_coverage: float
    saving: float | None


def measure_cells(oversampling: int) -> list[Cell]:
    random = np.random.default_rng(oversampling)
    cells = []
    for scales, mean, correlation, labels in product(SCALES, MEANS, CORRELATIONS, LABELS):
        world = worlds.population(*scales, mean, worlds.pearson, correlation)
        if world is None:
            continue
        samples = [world.sample(random, labels, oversampling=oversampling) for _ in range(TRIALS)]
        ours = [sample.estimates()[1] for sample in samples]
        theirs = [peer_estimate(sample) for sample in samples[:PEER_TRIALS]]
        truth = world.people.mean()
        compared = oversampling == 1 and scales[0] == "binary" and labels == 100
        cells.append(
            Cell(
                f"{'/'.join(scales)}, mean {mean}, correlation {correlation}, {labels} labels",
                worlds.coverage(ours, truth),
                worlds.coverage(theirs, truth),
                saving([wilson_estimate(s) for s in samples], ours) if compared else None,
            )
        )
    return cells


def report(cells: list[Cell], side: str, rates: list[float]) -> None:
    worst, short = int(np.argmin(rates)), sum(rate < LEAST_COVERAGE for rate in rates)
    print(
        f"  {side:10} median {np.median(rates):.1%}, under {LEAST_COVERAGE:.0%} in {short} of "
        f"{len(cells)} cells, worst {rates[worst]:.1%} ({cells[worst].name})"
    )


def main() -> int:
    print(
        f"Standard error of a cell at 95%: {standard_error(0.95, TRIALS)}; "
        f"the peer's: {standard_error(0.95, PEER_TRIALS)}"
    )
    covered = True
    for design, oversampling in (("Uniform labels", 1), ("Disagreements oversampled 3x", 3)):
        cells = measure_cells(oversampling)
        print(design)
        report(cells, "doryang", [cell.coverage for cell in cells])
        report(cells, "ppi-python", [cell.peer_coverage for cell in cells])
        for cell in cells:
            if cell.saving is not None:
                print(f"  Saving against Wilson {cell.saving:.2f}x: {cell.name}", flush=True)
        covered &= all(cell.coverage >= LEAST_COVERAGE for cell in cells)
    return 0 if covered else 1


if __name__ == "__main__":
    sys.exit(main())
