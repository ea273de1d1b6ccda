"""Time `doryang retrieval` against pytrec_eval, each as a whole process on the same files.

    python -m benchmarks.retrieval.speed [SHAPE ...]

The files are synthetic and seeded. The standard shape is that of the MS MARCO passage development
set: 6,980 queries with 1,000 results and one judgment each. Both sides compute five metrics and
must print the same means. Doryang also stores the run, uses both cores, and spends about 0.4 s on
imports. Times are medians of three.

On the standard shape, pytrec_eval takes 5.09 s and 1,170 MiB. On the others:

    Shape                    Doryang            pytrec_eval           Faster
    200 judgments a query    2.90 s, 529 MiB     6.66 s, 1,362 MiB    2.3×
    Shuffled lines           2.12 s, 548 MiB    13.33 s, 1,171 MiB    6.3×
    Long ids                 1.59 s, 217 MiB     5.31 s, 1,597 MiB    3.3×
    Mostly tied scores       1.48 s, 233 MiB     5.34 s, 1,171 MiB    3.6×
    Padded fields            2.04 s, 202 MiB     4.89 s, 1,171 MiB    2.4×
"""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.shared.processes import DORYANG, time_process

QUERIES, DEPTH, COLLECTION = 6_980, 1_000, 8_841_823
REPEATS = 3
MEASURES = {
    "ndcg@10": "ndcg_cut_10",
    "map": "map",
    "mrr": "recip_rank",
    "precision@10": "P_10",
    "recall@100": "recall_100",
}
PEER = """
import json, sys, pytrec_eval
with open(sys.argv[1]) as qrels, open(sys.argv[2]) as run:
    gold, results = pytrec_eval.parse_qrel(qrels), pytrec_eval.parse_run(run)
measures = sys.argv[3:]
scores = pytrec_eval.RelevanceEvaluator(gold, set(measures)).evaluate(results).values()
print(json.dumps({m: sum(query[m] for query in scores) / len(scores) for m in measures}))
"""


@dataclass(frozen=True)
class Shape:
    judged: int = 1
    """Judgments a query. About half of them are retrieved."""
    id_prefix: str = ""
    decimals: int = 6
    shuffled: bool = False
    separator: str = " "


SHAPES = {
    "standard": Shape(),
    "dense": Shape(judged=200),
    "shuffled": Shape(shuffled=True),
    "long-ids": Shape(id_prefix="msmarco_v2.1_doc_50_2286987788#13_"),
    "tied": Shape(decimals=0),
    "padded": Shape(separator=" \t "),
}


def write_files(shape: Shape, qrels: Path, run: Path) -> None:
    import numpy as np
    import polars as pl

    random = np.random.default_rng(0)
    queries = random.choice(1_200_000, QUERIES, replace=False)
    pool = np.array([random.choice(COLLECTION, 2 * DEPTH, replace=False) for _ in queries])
    scores = -np.sort(-random.gamma(9, 1.5, (QUERIES, DEPTH)).round(shape.decimals))
    # Judged documents bunch near the top, as they do for a retriever that works.
    chance = np.concatenate([1 / np.arange(1, DEPTH + 1), np.full(DEPTH, 0.005)])
    chance /= chance.sum()
    judged = np.array([random.choice(row, shape.judged, replace=False, p=chance) for row in pool])
    document = pl.lit(shape.id_prefix) + pl.col("document").cast(pl.String)

    judgments = pl.DataFrame({"query": queries.repeat(shape.judged), "document": judged.ravel()})
    grades = random.integers(0, 4, judged.size) if shape.judged > 1 else np.ones(QUERIES, int)
    judgments.select("query", pl.lit(0), document.alias("document"), grade=grades).write_csv(
        qrels, separator=" ", include_header=False
    )
    results = pl.DataFrame(
        {
            "query": queries.repeat(DEPTH),
            "document": pool[:, :DEPTH].ravel(),
            "rank": np.tile(np.arange(1, DEPTH + 1), QUERIES),
            "score": scores.ravel(),
        }
    )
    if shape.shuffled:
        results = results.sample(fraction=1, shuffle=True, seed=0)
    fields = ["query", pl.lit("Q0"), document, "rank", "score", pl.lit("bm25")]
    results.select(pl.concat_str(fields, separator=shape.separator)).write_csv(
        run, include_header=False, quote_style="never"
    )


def compare(name: str, folder: Path) -> None:
    qrels, run = folder / "qrels.txt", folder / "run.txt"
    # A child's peak memory starts at its parent's, so the parent must stay small.
    with ProcessPoolExecutor(1) as writer:
        writer.submit(write_files, SHAPES[name], qrels, run).result()
    os.sync()
    ours = [DORYANG, "retrieval", str(qrels), str(run), "--metrics", ",".join(MEASURES)]
    peer = [sys.executable, "-c", PEER, str(qrels), str(run), *MEASURES.values()]

    our_means = json.loads(subprocess.check_output([*ours, "--json"], cwd=folder))["metrics"]
    peer_means = json.loads(subprocess.check_output(peer))
    for metric, measure in MEASURES.items():
        if abs(our_means[metric]["mean"] - peer_means[measure]) > 1e-9:
            sys.exit(f"{name}: {metric} is {our_means[metric]['mean']}, not {peer_means[measure]}")

    # Each of our runs starts in an empty folder, so it pays for creating its store.
    pairs = [
        (time_process(ours, cwd=Path(tempfile.mkdtemp(dir=folder))), time_process(peer))
        for _ in range(REPEATS)
    ]
    cells = []
    for cost, digits in (("wall", 2), ("cpu", 2), ("peak_mib", 0)):
        we, they = (median(getattr(one, cost) for one in side) for side in zip(*pairs, strict=True))
        cells.append(f"{we:.{digits}f} / {they:.{digits}f} ({they / we:.1f}×)")
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    names = sys.argv[1:] or list(SHAPES)
    if not set(names) <= set(SHAPES):
        sys.exit(f"The shapes are {', '.join(SHAPES)}.")
    print(f"{QUERIES:,} queries × {DEPTH:,} results; doryang / pytrec_eval; median of {REPEATS}")
    print("| Shape | Wall s | CPU s | Peak MiB |\n|---|---|---|---|")
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            compare(name, Path(folder))


if __name__ == "__main__":
    main()
