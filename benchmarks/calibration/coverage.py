"""Coverage and label saving of the corrected mean, beside ppi-python (`pip install ppi-python`).

    python -m benchmarks.calibration.coverage [--public]

The synthetic populations are in tests/support/labelled_worlds.py. Each cell has 2,000 trials. The
peer is slower, so it is given the first 250 of the same samples. Its coverage is under 93% in 120
cells with uniform labels, and in 38 with disagreements oversampled threefold.

The saving is how many times the labels an interval needs, without a judge, to be as narrow. With
100 binary labels it is 2.03 to 2.21 at a correlation of 0.8 (but 1.98 in one cell of six), and 2.6
to 3.4 at 0.9.

`--public` takes recorded judges instead, and nothing is tuned on them. SummEval has three experts'
consistency ratings, and models' ratings from nitaytech/AltTest. mtRAG (IBM) and RAGTruth
(ParticleMedia) have people's faithfulness labels. Each set stands for the population: each of
1,000 draws resamples its rows and labels 100 of them. Drawing without replacement would flatter
coverage, as the labels would be part of the truth.

    Set                          Saving          Coverage      ppi-python's
    SummEval, six judges         0.93 to 1.35    96.5–97.8%    92.5–94.5%
    mtRAG                        1.11 to 1.22    94.9–95.9%    93.2–93.9%
    RAGTruth, seven detectors    1.42 to 1.72    96.4–97.4%    94.7–96.0%

RAGTruth's range of savings leaves out zero-shot NLI, which has 0.94.
"""

import argparse
import math
import os
import sys
from itertools import product
from typing import NamedTuple

# The arrays are small, so threads only burn time.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
from support import labelled_worlds as worlds

from benchmarks.shared.data import read_rows
from doryang.calibration.records import Estimate
from doryang.stats import wilson_interval

TRIALS = 2000
PEER_TRIALS = 250
LEAST_COVERAGE = 0.93
SCALES = [("binary", "binary"), ("binary", "continuous"), ("five-level", "continuous")]
MEANS = (0.7, 0.9, 0.95)
CORRELATIONS = (0.3, 0.5, 0.7, 0.8, 0.9)
LABELS = (30, 50, 100, 300)
DRAWS = 1000
PUBLIC_LABELS = 100
SETS = {
    "summeval/summeval": ("faithful", "score"),
    "mtrag/mtrag_human_eval": ("faithful", "score"),
    "ragtruth/test_scores_only": ("faithful",),
}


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


def on_synthetic_scores() -> bool:
    """Whether every cell has enough coverage."""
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
    return covered


def paired(rows: list[dict], label: str, judge: str) -> tuple[np.ndarray, np.ndarray]:
    pairs = [(row["human"][label], row["judges"].get(judge)) for row in rows]
    people, scores = np.array([pair for pair in pairs if pair[1] is not None], dtype=float).T
    return people, scores.clip(0, 1)


def draws(people: np.ndarray, judge: np.ndarray) -> list[worlds.Sample]:
    world = worlds.Population(people, judge, np.zeros(len(people), dtype=bool))
    random = np.random.default_rng(0)
    return [world.sample(random, PUBLIC_LABELS, len(people) - PUBLIC_LABELS) for _ in range(DRAWS)]


def mean_line(people: np.ndarray, judge: np.ndarray, binary: bool) -> str:
    samples, truth = draws(people, judge), people.mean()
    labels_only, corrected = zip(*(sample.estimates() for sample in samples), strict=True)
    line = (
        f"correlation {worlds.pearson(people, judge):5.2f}  "
        f"coverage {worlds.coverage(corrected, truth):.1%}  "
        f"ppi-python {worlds.coverage(map(peer_estimate, samples), truth):.1%}  "
        f"saving {saving(labels_only, corrected):.2f}x"
    )
    if binary:
        line += f", against Wilson {saving([wilson_estimate(s) for s in samples], corrected):.2f}x"
    return line


def on_public_data() -> None:
    print(f"Standard error of coverage at 95%: {standard_error(0.95, DRAWS)}")
    for name, labels in SETS.items():
        rows = read_rows(name)
        for label in labels:
            print(f"{name}, {label}")
            for judge in rows[0]["judges"]:
                line = mean_line(*paired(rows, label, judge), binary=label == "faithful")
                print(f"  {judge:23} {line}", flush=True)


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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--public", action="store_true", help="recorded judges on public data")
    if parser.parse_args().public:
        on_public_data()
    else:
        sys.exit(not on_synthetic_scores())
