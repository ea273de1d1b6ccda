"""`doryang run` on a BM25 retriever over SciFact, with pytrec_eval on the same results.

This file is also the application: `retrieve` is what the temporary project's settings name.
SciFact is by Wadden et al. (allenai/scifact; CC BY 4.0 and ODC-By).

Both give an nDCG@10 of 0.663.
"""

import json
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from statistics import fmean

import numpy as np
import pytrec_eval

from benchmarks.shared.data import DATA, read_rows
from benchmarks.shared.processes import DORYANG

K1, B = 1.2, 0.75
DEPTH = 100
MEASURES = {"ndcg@10": "ndcg_cut_10", "recall@100": "recall_100", "mrr": "recip_rank", "map": "map"}
SETTINGS = f"""
cases = "cases.jsonl"
metrics = {json.dumps(list(MEASURES))}

[app]
python = "benchmarks.retrieval.scifact:retrieve"
concurrency = 1  # The work is all CPU, and the first call builds the index.
"""


def tokenize(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


@cache
def build_index() -> tuple[list[str], dict[str, tuple[np.ndarray, np.ndarray]]]:
    """Document ids, and for each word the documents that hold it with their BM25 weights."""
    corpus = read_rows("scifact/corpus")
    counts = [Counter(tokenize(f"{row['title']} {row['text']}")) for row in corpus]
    lengths = np.array([each.total() for each in counts])
    damping = K1 * (1 - B + B * lengths / lengths.mean())
    postings = defaultdict(list)
    for document, words in enumerate(counts):
        for word, count in words.items():
            postings[word].append((document, count))
    weights = {}
    for word, pairs in postings.items():
        documents, count = np.array(pairs).T
        idf = math.log(1 + (len(corpus) - len(pairs) + 0.5) / (len(pairs) + 0.5))
        weights[word] = documents, idf * count * (K1 + 1) / (count + damping[documents])
    return [row["id"] for row in corpus], weights


def retrieve(question: str) -> dict[str, list[str]]:
    ids, weights = build_index()
    scores = np.zeros(len(ids))
    for word in tokenize(question):
        if word in weights:
            documents, weight = weights[word]
            scores[documents] += weight
    best = np.argsort(-scores, kind="stable")[:DEPTH]
    return {"retrieved_ids": [ids[document] for document in best if scores[document] > 0]}


def run_doryang(cases: list[dict]) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        (project / "doryang.toml").write_text(SETTINGS)
        (project / "cases.jsonl").write_text("".join(f"{json.dumps(case)}\n" for case in cases))
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        output = subprocess.check_output([DORYANG, "run", "--json"], cwd=project, env=environment)
    return json.loads(output)


def main() -> None:
    with (DATA / "scifact" / "qrels.test.txt").open() as lines:
        gold = pytrec_eval.parse_qrel(lines)
    cases = [
        {"id": row["id"], "question": row["text"], "relevant_ids": gold[row["id"]]}
        for row in read_rows("scifact/queries")
        if row["id"] in gold
    ]
    started = time.perf_counter()
    ours = run_doryang(cases)
    print(f"doryang run: {len(cases)} claims in {time.perf_counter() - started:.1f} s")

    # The retriever is deterministic. Scores made from ranks keep its order through ties.
    rankings = {case["id"]: retrieve(case["question"])["retrieved_ids"] for case in cases}
    theirs = pytrec_eval.RelevanceEvaluator(gold, set(MEASURES.values())).evaluate(
        {query: {id_: -rank for rank, id_ in enumerate(ids)} for query, ids in rankings.items()}
    )
    print(f"{'metric':<12}{'doryang':<9}{'95% interval':<15}{'pytrec_eval':<13}largest gap")
    scores = {case["id"]: case["scores"] for case in ours["cases"]}
    gaps = {}
    for name, measure in MEASURES.items():
        summary = ours["metrics"][name]
        gaps[name] = max(abs(scores[id_][name]["value"] - theirs[id_][measure]) for id_ in gold)
        print(
            f"{name:<12}{summary['mean']:<9.4f}{summary['low']:.3f} to {summary['high']:<6.3f}"
            f"{fmean(each[measure] for each in theirs.values()):<13.4f}{gaps[name]:.1e}"
        )
    if max(gaps.values()) > 1e-9:
        sys.exit("Doryang and pytrec_eval disagree.")


if __name__ == "__main__":
    main()
