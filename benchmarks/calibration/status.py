"""Recorded judges' calibration statuses, and how often a synthetic judge's is wrong or undecided.

SummEval has three experts' consistency ratings, and models' ratings from nitaytech/AltTest. Nothing
is tuned on it. `mistral-v03` is untrusted (balanced accuracy 0.516), gpt-4o needs labels (0.798),
and a perfect continuous judge is trusted although its Spearman is only 0.675.

The synthetic populations are in tests/support/labelled_worlds.py. A judge exactly at the bar has no
right status: there the rate is that of `trusted`, which a 90% interval allows 5% of the time.
"""

from collections import Counter
from itertools import product

import numpy as np
from support import labelled_worlds as worlds

from benchmarks.calibration.coverage import PUBLIC_LABELS, draws, paired, standard_error
from benchmarks.shared.data import read_rows
from doryang.calibration.agreement import ACCURACY_BAR, SPEARMAN_BAR, assess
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


def status_rates(world, binary: bool, wrong: str, oversampling: int) -> str:
    random = np.random.default_rng(0)
    rates, settled = [], []
    for labels in LABELS:
        found = [
            world.sample(random, labels, oversampling=oversampling).agreement(binary)
            for _ in range(TRIALS)
        ]
        statuses = np.array([agreement.verdict for agreement in found])
        rates.append(f"{(statuses == wrong).mean():5.1%} {(statuses == 'need_labels').mean():4.0%}")
        asked = [a.more_labels for a in found if a.more_labels not in (None, MOST_LABELS_ASKED)]
        for more in asked[:FOLLOW_UPS]:
            larger = world.sample(random, labels + more, 5000, oversampling)
            settled.append(larger.agreement(binary).verdict != "need_labels")
    return f"{' | '.join(rates)} | {np.mean(settled):4.0%}"


def on_synthetic_scores() -> None:
    print(f"Wrong and undecided at {LABELS} labels; then decided by a sample of the size asked for")
    print(f"Standard error at 2%: {standard_error(0.02, TRIALS)}")
    for people, judge, mean, measure, bar, truths in WORLDS:
        print(f"{people} labels of mean {mean}, {judge} judge, bar {bar}")
        for truth, oversampling in product(truths, (1, 3)):
            world = worlds.population(people, judge, mean, measure, truth)
            wrong = "untrusted" if truth > bar else "trusted"
            rates = status_rates(world, people == "binary", wrong, oversampling)
            print(f"  true {truth}, oversampled {oversampling}x: {rates}", flush=True)


def status_line(people: np.ndarray, judge: np.ndarray) -> str:
    whole = assess(people, judge, binary=False)
    counts = Counter(sample.agreement(binary=False).verdict for sample in draws(people, judge))
    statistic = whole.statistic
    return (
        f"{whole.verdict:11} {whole.basis} {statistic.mean:.3f} "
        f"[{statistic.low:.3f}, {statistic.high:.3f}]  Spearman {whole.spearman:.3f}  "
        f"on {PUBLIC_LABELS} labels: {dict(sorted(counts.items()))}"
    )


def on_summeval() -> None:
    print("Statuses on SummEval's graded labels")
    rows = read_rows("summeval/summeval")
    for judge in rows[0]["judges"]:
        print(f"  {judge:13} {status_line(*paired(rows, 'score', judge))}")
    people = np.array([row["human"]["score"] for row in rows])
    # It keeps people's order, and breaks their ties at random.
    perfect = 0.99 * people + 0.01 * np.random.default_rng(0).random(len(people))
    print(f"  {'perfect':13} {status_line(people, perfect)}")


if __name__ == "__main__":
    on_summeval()
    on_synthetic_scores()
