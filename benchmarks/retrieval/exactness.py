"""Compare retrieval metrics with pytrec_eval, query by query, and with trec_eval's own outputs.

pytrec_eval scores the 17 runs of TREC Robust 2003 (NIST). All 473 values that trec_eval's tests
expect for our measures agree to their four decimals. Its tests of `-l`, `-M`, `-R` and `-Z` do not
apply. The exit status is 1 if a value differs.
"""

import gzip
import json
import sys
from collections import defaultdict
from pathlib import Path

import pytrec_eval

from benchmarks.shared.data import DATA
from doryang.metrics import rank_metric, ranking
from doryang.metrics.registry import declared_in
from doryang.records.errors import InputError
from doryang.retrieval.api import score_retrieval

TOLERANCE = 1e-9
PRINTED_TOLERANCE = 0.5e-4 + TOLERANCE  # trec_eval prints four decimals
CUTOFFS = (1, 5, 10, 20, 100, 1000)
FAMILIES = ("success", "recall", "P", "map_cut", "ndcg_cut")
MEASURES = ["recip_rank", "map", "ndcg", "set_P", "set_recall"] + [
    f"{family}_{cutoff}" for family in FAMILIES for cutoff in CUTOFFS
]
# Other input formats, a depth limit, a relevance level and z-scores.
UNSUPPORTED_OPTIONS = ("-R", "-M", "-l", "-Z")

Values = dict[tuple[str, str], float]
"""By trec_eval's name of the measure, and query."""


def our_metric(measure: str):
    by_name = {metric.name: metric for metric in declared_in(ranking)}
    sets = {"set_P": by_name["retrieval_precision"], "set_recall": by_name["retrieval_recall"]}
    try:
        return sets.get(measure) or rank_metric(measure)
    except InputError:
        return None


def our_values(qrels: Path, run: Path, measures) -> Values:
    metrics = {measure: our_metric(measure) for measure in measures}
    scored = score_retrieval(qrels, run, list(metrics.values()))
    return {
        (measure, case.id): score.value
        for measure, metric in metrics.items()
        for case, score in zip(scored.cases, scored.scores[metric.name], strict=True)
    }


def peer_values(gold: dict, results: dict) -> Values:
    """pytrec_eval leaves out a query that the run lacks; `trec_eval -c` gives it 0."""
    scores = pytrec_eval.RelevanceEvaluator(gold, set(MEASURES)).evaluate(results)
    values = {
        (measure, query): scores[query][measure] if query in results else 0.0
        for measure in MEASURES
        for query in gold
    }
    for cutoff in CUTOFFS:  # trec_eval has no cut-off on the reciprocal rank
        for query in gold:
            uncut = values["recip_rank", query]
            values[f"mrr@{cutoff}", query] = uncut if uncut >= 1 / cutoff else 0.0
    return values


def pytrec_eval_differences(data: Path) -> dict[str, list[float]]:
    """For each run of TREC Robust 2003, the difference in every measure on every query."""
    qrels = data / "trec_robust03" / "qrels.txt.gz"
    with gzip.open(qrels, "rt") as lines:
        gold = pytrec_eval.parse_qrel(lines)
    differences = {}
    for run in sorted((data / "trec_robust03" / "runs").iterdir()):
        with gzip.open(run, "rt") as lines:
            expected = peer_values(gold, pytrec_eval.parse_run(lines))
        ours = our_values(qrels, run, {measure for measure, _ in expected})
        differences[run.name] = [abs(ours[key] - expected[key]) for key in ours | expected]
    return differences


def trec_eval_differences(data: Path) -> dict[str, list[float]]:
    """For each of trec_eval's own tests, the difference in each value that we also compute."""
    folder = data / "trec_eval"
    with gzip.open(folder / "cases.jsonl.gz", "rt") as lines:
        tests = [json.loads(line) for line in lines]
    differences = {}
    for test in tests:
        if any(option.startswith(UNSUPPORTED_OPTIONS) for option in test["options"]):
            continue
        printed = [line.split() for line in (folder / test["expected"]).read_text().splitlines()]
        expected = {(row[0], row[1]): float(row[2]) for row in printed if our_metric(row[0])}
        ours = our_values(folder / test["qrels"], folder / test["run"], {m for m, _ in expected})
        columns = defaultdict(list)
        for (measure, _), value in ours.items():
            columns[measure].append(value)
        ours |= {(measure, "all"): sum(each) / len(each) for measure, each in columns.items()}
        name = f"{test['qrels']}, {test['run']}: {test['expected']}"
        differences[name] = [abs(ours[key] - value) for key, value in expected.items()]
    return differences


def main() -> None:
    failed = False
    for peer, differences, tolerance in (
        ("pytrec_eval", pytrec_eval_differences(DATA), TOLERANCE),
        ("trec_eval's expected outputs", trec_eval_differences(DATA), PRINTED_TOLERANCE),
    ):
        print(f"\n| Against {peer} | Values | Largest difference |\n|---|---|---|")
        every = [difference for each in differences.values() for difference in each]
        for name, each in (differences | {"All": every}).items():
            print(f"| {name} | {len(each):,} | {max(each):.1e} |")
        failed |= not all(difference <= tolerance for difference in every)
    sys.exit("Some values differ." if failed else 0)


if __name__ == "__main__":
    main()
