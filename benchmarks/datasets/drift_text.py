"""Drift from raw text: false alarms, and how often withheld kinds of query are found.

    python -m benchmarks.datasets.drift_text banking77|parakqc_ko [--semantic] [--trials N]

Banking77 is by PolyAI (CC BY 4.0), paraKQC by Cho and others (CC BY-SA 4.0). Their labels only
draw the samples and mark the examples; the detector sees the text alone. Each side has about 5,000
queries, but splitting paraKQC by paraphrase group leaves about 600 independent ones. The withheld
intents count as found when the examples in the report are mostly theirs.

The figures are for `--seed 7001`. Four withheld intents of Banking77 are found in 36 of 40 trials,
and in 15 of 15 with `--semantic`. That option raises no false alarm in 15 trials on Banking77, or
in 12 on either split of paraKQC.
"""

import argparse
import asyncio
import time
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.shared.data import read_rows
from doryang.datasets.drift import measure_drift
from doryang.datasets.traffic import Traffic

SIDE = 5_000
NEW_SHARE = 0.05


class Remembered:
    """The local embedder's vectors, computed once for the whole corpus."""

    name = "local"

    def __init__(self, texts, vectors):
        self.vectors = dict(zip(texts, vectors, strict=True))

    async def embed(self, texts):
        return np.stack([self.vectors[text] for text in texts])


async def embed_once(texts, kept):
    from doryang.judges import LocalEmbedder

    if kept and kept.exists():
        return Remembered(texts, np.load(kept))
    vectors = await LocalEmbedder(None, Path.cwd()).embed(texts)
    if kept:
        np.save(kept, vectors)
    return Remembered(texts, vectors)


class Corpus:
    def __init__(self, name):
        rows = read_rows(f"{name}/queries")
        self.texts = [row["text"] for row in rows]
        self.labels = np.unique([row["label"] for row in rows], return_inverse=True)[1]
        self.groups = np.array([row.get("paraphrase_group", at) for at, row in enumerate(rows)])

    def shuffled(self, rows, rng, whole_groups):
        """With `whole_groups`, paraphrases stay together, and so land on the same side."""
        if not whole_groups:
            return rng.permutation(rows)
        return rows[np.argsort(rng.permutation(self.groups.max() + 1)[self.groups[rows]])]

    def draw(self, rng, withheld, whole_groups):
        """Disjoint sides of 5,000, or as near as the corpus allows, and the new queries' texts."""
        while True:
            kinds = rng.choice(self.labels.max() + 1, withheld, replace=False)
            is_new = np.isin(self.labels, kinds)
            if not withheld or is_new.sum() >= NEW_SHARE * SIDE:
                break
        old = self.shuffled(np.flatnonzero(~is_new), rng, whole_groups)
        size = min(SIDE, len(old) // 20 * 10)
        added = round(NEW_SHARE * size) if withheld else 0
        new = self.shuffled(np.flatnonzero(is_new), rng, whole_groups)[:added]
        window = [*old[size : 2 * size - added], *new]
        return self.traffic(old[:size]), self.traffic(window), {self.texts[row] for row in new}

    def traffic(self, rows):
        asked = Counter(self.texts[row] for row in rows)
        counts = np.array(list(asked.values()), dtype=float)
        return Traffic(source="sample", questions=list(asked), counts=counts, size=len(rows))


async def scenario(corpus, embedder, withheld, whole_groups, trials, seed):
    alarms = found = 0
    marks, sizes = [], []
    started = time.process_time()
    for trial in range(trials):
        rng = np.random.default_rng([seed, withheld, trial])
        reference, window, new = corpus.draw(rng, withheld, whole_groups)
        drift = await measure_drift(reference, window, embedder)
        hits = [example in new for change in drift.growing for example in change.examples]
        alarms += drift.drifted
        found += bool(hits) and np.mean(hits) > 0.5
        marks += hits
        sizes.append(drift.window.queries)
    label = f"{withheld} withheld, 5% together" if withheld else "no change"
    label += ", split by paraphrase group" if whole_groups else ""
    line = f"{label}: drifted {alarms}/{trials}"
    if withheld:
        line += f"; with examples mostly new {found}/{trials}"
        line += f"; {np.mean(marks):.0%} of examples new" if marks else ""
    cost = (time.process_time() - started) / trials
    print(f"{line} ({window.size} a side, counted as {np.mean(sizes):.0f}; {cost:.1f} CPU s each)")


async def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("corpus", choices=["banking77", "parakqc_ko"])
    parser.add_argument("--semantic", action="store_true", help="use the local embedder")
    parser.add_argument("--vectors", type=Path, help="a .npy file to keep its vectors in")
    parser.add_argument("--trials", type=int, default=50)
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    corpus = Corpus(options.corpus)
    embedder = await embed_once(corpus.texts, options.vectors) if options.semantic else None
    print(options.corpus, "with the local embedder" if embedder else "by words")
    scenarios = {
        "banking77": [(0, False), (2, False), (4, False), (6, False)],
        "parakqc_ko": [(0, True), (1, True), (0, False), (1, False)],
    }
    for withheld, whole_groups in scenarios[options.corpus]:
        await scenario(corpus, embedder, withheld, whole_groups, options.trials, options.seed)


if __name__ == "__main__":
    asyncio.run(main())
