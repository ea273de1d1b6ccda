"""How well correctness agrees with people, on RAGChecker's meta-evaluation set.

    python -m benchmarks.metrics.correctness_accuracy [JUDGE [PAIRS]]

`local 40`, for example, takes a seeded sample. The data is amazon-science/RAGChecker (Apache-2.0),
and nothing was fitted or tuned on it. Two people each said which of two answers is more correct,
more complete and better overall. The difference between the answers' scores is correlated with
each person's preference. Intervals resample pairs. The local judge's partial credit was chosen on
`graded_answers.txt`, whose model-written answers have grades for correctness and completeness.

Pearson correlations, on 272 to 274 of the 280 pairs:

    Preference      Built-in judge       RAGChecker, recorded    One person with the other
    Correctness     0.35 [0.25, 0.45]    0.44 [0.34, 0.52]       0.60 [0.51, 0.68]
    Completeness    0.47 [0.36, 0.56]    0.58 [0.49, 0.65]       0.70 [0.62, 0.77]

For the overall preference, RAGChecker's interval is [0.52, 0.65] and the people's [0.60, 0.75].
"""

import random
import sys
import tempfile
from pathlib import Path

import numpy as np

import doryang
from benchmarks.shared.data import read_rows
from doryang.stats import spearman

METRICS = {
    "correctness": "correctness_precision",
    "completeness": "correctness_recall",
    "overall": "answer_correctness",
}
RESAMPLES = 1000


def our_differences(rows: list[dict], judge: str) -> dict[str, np.ndarray]:
    """Answer b's score less answer a's; NaN where either has none."""
    cases = [
        {"question": row["question"], "reference": row["reference"], "answer": row[answer]}
        for row in rows
        for answer in ("answer_a", "answer_b")
    ]
    with tempfile.TemporaryDirectory() as scratch:
        store = Path(scratch, "runs.db")
        run = doryang.evaluate(cases, METRICS.values(), judges=[judge], store=store, progress=False)
        values = {
            quality: np.array([score.value for score in run.scores[metric]], dtype=float)
            for quality, metric in METRICS.items()
        }
    return {quality: each[1::2] - each[::2] for quality, each in values.items()}


def pearson(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.corrcoef(first, second)[0, 1])


def by_rank(first: np.ndarray, second: np.ndarray) -> float:
    return spearman(first, second, np.ones(len(first)))


def figures(ours: np.ndarray, theirs: np.ndarray, people: np.ndarray, correlate) -> list[float]:
    judges = [correlate(np.repeat(each, 2), people.ravel()) for each in (ours, theirs)]
    return [*judges, judges[0] - judges[1], correlate(people[:, 0], people[:, 1])]


def main(judge: str = "builtin", pairs: str | None = None) -> None:
    rows = read_rows("ragchecker_meta/pairs")
    if pairs:
        rows = random.Random(0).sample(rows, int(pairs))
    titles = (judge, "RAGChecker", "difference", "person with person")
    print(f"{'':<32}" + "".join(f"{title:<24}" for title in titles))
    for quality, ours in our_differences(rows, judge).items():
        recorded = [row["judges"]["ragchecker"] for row in rows]
        theirs = np.array([each["b"][quality] - each["a"][quality] for each in recorded])
        people = np.array([row["human"][quality] for row in rows], dtype=float)
        kept = np.flatnonzero(~np.isnan(ours))
        draws = np.random.default_rng(0).choice(kept, (RESAMPLES, len(kept)))
        for name, correlate in (("Pearson", pearson), ("Spearman", by_rank)):
            found, *resampled = (
                figures(ours[at], theirs[at], people[at], correlate) for at in (kept, *draws)
            )
            lows, highs = np.percentile(resampled, [2.5, 97.5], axis=0)
            cells = [
                f"{value:.2f} ({low:.2f} to {high:.2f})"
                for value, low, high in zip(found, lows, highs, strict=True)
            ]
            label = f"{quality}, {name}, {len(kept)}/{len(rows)}"
            print(f"{label:<32}" + "".join(f"{cell:<24}" for cell in cells))


if __name__ == "__main__":
    main(*sys.argv[1:])
