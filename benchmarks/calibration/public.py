"""Label saving, coverage and verdicts for recorded judges on public data. Nothing is tuned here.

SummEval: three experts' consistency ratings; the models' ratings are from nitaytech/AltTest.
mtRAG (IBM) and RAGTruth (ParticleMedia): people's faithfulness labels.

Each set stands for the population: a draw resamples its rows and labels 100 of them. Drawing
without replacement would flatter coverage, as the labels would be part of the truth.
"""

from collections import Counter

import numpy as np

from benchmarks.calibration.common import (
    peer_estimate,
    saving,
    standard_error,
    wilson_estimate,
    worlds,
)
from benchmarks.shared.common import read_rows
from doryang.calibration.agreement import assess

DRAWS = 1000
LABELS = 100
SETS = {
    "summeval/summeval": ("faithful", "score"),
    "mtrag/mtrag_human_eval": ("faithful", "score"),
    "ragtruth/test_scores_only": ("faithful",),
}


def paired(rows: list[dict], label: str, judge: str) -> tuple[np.ndarray, np.ndarray]:
    pairs = [(row["human"][label], row["judges"].get(judge)) for row in rows]
    people, scores = np.array([pair for pair in pairs if pair[1] is not None], dtype=float).T
    return people, scores.clip(0, 1)


def draws(people: np.ndarray, judge: np.ndarray) -> list[worlds.Sample]:
    world = worlds.Population(people, judge, np.zeros(len(people), dtype=bool))
    random = np.random.default_rng(0)
    return [world.sample(random, LABELS, len(people) - LABELS) for _ in range(DRAWS)]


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


def verdict_line(people: np.ndarray, judge: np.ndarray) -> str:
    whole = assess(people, judge, binary=False)
    counts = Counter(sample.agreement(binary=False).verdict for sample in draws(people, judge))
    statistic = whole.statistic
    return (
        f"{whole.verdict:11} {whole.basis} {statistic.mean:.3f} "
        f"[{statistic.low:.3f}, {statistic.high:.3f}]  Spearman {whole.spearman:.3f}  "
        f"on {LABELS} labels: {dict(sorted(counts.items()))}"
    )


def main() -> None:
    print(f"Standard error of coverage at 95%: {standard_error(0.95, DRAWS)}")
    for name, labels in SETS.items():
        rows = read_rows(name)
        for label in labels:
            print(f"{name}, {label}")
            for judge in rows[0]["judges"]:
                line = mean_line(*paired(rows, label, judge), binary=label == "faithful")
                print(f"  {judge:23} {line}", flush=True)

    print("Verdicts on SummEval's graded labels")
    rows = read_rows("summeval/summeval")
    for judge in rows[0]["judges"]:
        print(f"  {judge:13} {verdict_line(*paired(rows, 'score', judge))}")
    people = np.array([row["human"]["score"] for row in rows])
    # It keeps people's order, and breaks their ties at random.
    perfect = 0.99 * people + 0.01 * np.random.default_rng(0).random(len(people))
    print(f"  {'perfect':13} {verdict_line(people, perfect)}")


if __name__ == "__main__":
    main()
