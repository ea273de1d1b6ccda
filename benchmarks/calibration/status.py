"""How often calibration's verdict is wrong or undecided, on synthetic scores.

The populations are in tests/support/labelled_worlds.py. A judge exactly at the bar has no right
verdict: there the rate is that of `trusted`, which a 90% interval allows 5% of the time.
"""

from itertools import product

import numpy as np

from benchmarks.calibration.common import standard_error, worlds
from doryang.calibration.agreement import ACCURACY_BAR, SPEARMAN_BAR
from doryang.calibration.records import MOST_LABELS_ASKED

TRIALS = 1000
FOLLOW_UPS = 100
LABELS = (30, 50, 100)
RANKED = worlds.rank_correlation, SPEARMAN_BAR, (0.6, 0.7, 0.8)
CLASSED = worlds.balanced_accuracy, ACCURACY_BAR, (0.7, 0.8, 0.9)
WORLDS = [
    ("five-level", "continuous", 0.5, *RANKED),
    ("binary", "binary", 0.7, *CLASSED),
    ("binary", "binary", 0.9, *CLASSED),
    ("binary", "continuous", 0.7, *CLASSED),
    ("binary", "continuous", 0.9, *CLASSED),
]


def verdict_rates(world, binary: bool, wrong: str, oversampling: int) -> str:
    random = np.random.default_rng(0)
    rates, settled = [], []
    for labels in LABELS:
        found = [
            world.sample(random, labels, oversampling=oversampling).agreement(binary)
            for _ in range(TRIALS)
        ]
        verdicts = np.array([agreement.verdict for agreement in found])
        rates.append(f"{(verdicts == wrong).mean():5.1%} {(verdicts == 'need_labels').mean():4.0%}")
        asked = [a.more_labels for a in found if a.more_labels not in (None, MOST_LABELS_ASKED)]
        for more in asked[:FOLLOW_UPS]:
            larger = world.sample(random, labels + more, 5000, oversampling)
            settled.append(larger.agreement(binary).verdict != "need_labels")
    return f"{' | '.join(rates)} | {np.mean(settled):4.0%}"


def main() -> None:
    print(f"Wrong and undecided at {LABELS} labels; then decided by a sample of the size asked for")
    print(f"Standard error at 2%: {standard_error(0.02, TRIALS)}")
    for people, judge, mean, measure, bar, truths in WORLDS:
        print(f"{people} labels of mean {mean}, {judge} judge, bar {bar}")
        for truth, oversampling in product(truths, (1, 3)):
            world = worlds.population(people, judge, mean, measure, truth)
            wrong = "untrusted" if truth > bar else "trusted"
            rates = verdict_rates(world, people == "binary", wrong, oversampling)
            print(f"  true {truth}, oversampled {oversampling}x: {rates}", flush=True)


if __name__ == "__main__":
    main()
