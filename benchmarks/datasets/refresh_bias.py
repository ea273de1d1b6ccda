"""How far a refreshed set of 200 cases is from today's traffic, and how many new labels it needs.

    python -m benchmarks.datasets.refresh_bias [--trials N] [--only banking|rentals]

The figures are for 30 trials.

Banking77 is by PolyAI (CC BY 4.0). Its intents only draw the logs and set the scores; Doryang sees
the text alone. Ten intents arrive and score 0.2, ten vanish and score 1, and the rest score 0.7.
The refreshed set's error is the same with and without `--redraw`. Reweighting the stale set with
`compare --traffic` reports 5% of traffic as not covered, where about 13% is new.

The rental logs have 4,000 queries from 1,000 model-written templates, with a long tail of rare
ones. "Scooter" replaces "bike" in some queries, and all other words stay alike. In another change,
which drift saw in no trial, some queries only have their words in another order. The weight is that
of the changed queries in the refreshed set. Its standard error is at most 0.3 points, and it was
over 1% in every trial.

    Next log                                   Weight    --redraw    New labels    --redraw
    The same log                                                              0          88
    Unchanged traffic                                                        44          96
    15% scooters                                15.3%       15.1%            83         120
    5% reordered                                 4.9%        4.6%            50         101
    Three refreshes: 5%, 10%, 15% scooters      14.9%       15.0%           168         286
"""

import argparse
import itertools
import tempfile
from collections import defaultdict
from contextlib import chdir
from pathlib import Path

import numpy as np

import doryang
from benchmarks.shared.data import read_rows
from doryang.datasets import read_set, write_set
from doryang.files import case_row

QUERIES = 4_000
CASES, REDRAWN = Path("cases.jsonl"), Path("redrawn.jsonl")
ASKS = ("How do I unlock", "Can I return", "Who repairs", "Where do I park", "Can I reserve")
TIMES = ("today", "at night", "on Sunday", "in the rain")
RENTALS = [f"{a} my bike at dock {n} {t}?" for n, a, t in itertools.product(range(50), ASKS, TIMES)]


def banking(seed):
    rows, rng = read_rows("banking77/queries"), np.random.default_rng(seed)
    intents = rng.permutation(sorted({row["label"] for row in rows})).tolist()
    new, gone = set(intents[:10]), set(intents[10:20])
    score = {
        row["text"].strip(): 0.2 if row["label"] in new else 1.0 if row["label"] in gone else 0.7
        for row in rows
    }
    halves = np.array_split(rng.permutation(rows), 2)
    then, now, steady = (
        [{"question": row["text"]} for row in half if row["label"] not in without][:QUERIES]
        for half, without in ((halves[0], new), (halves[1], gone), (halves[1], new))
    )
    truth = np.mean([score[row["question"].strip()] for row in now])

    def scored(path):
        # The few queries that redaction changed count as the usual kind.
        return [(case, score.get(case.question, 0.7)) for case in read_set(path).cases]

    def error(path):
        return sum(case.weight * value for case, value in scored(path)) - truth

    doryang.build_cases(then, CASES, seed=seed)
    write_set(read_set(CASES), REDRAWN)
    stale = scored(CASES)
    run = doryang.import_scores([case_row(case) | {"mrr": value} for case, value in stale], "known")
    reweighted = doryang.compare_runs(run, run, traffic=now).reweighted
    yield "error, stale", error(CASES)
    yield "error, reweighted", reweighted.metrics["mrr"].after - truth
    yield "uncovered", reweighted.uncovered
    yield "added, unchanged traffic", len(doryang.refresh_cases(steady, CASES).added)
    for path, name in ((CASES, "default"), (REDRAWN, "redraw")):
        refresh = doryang.refresh_cases(now, path, apply=True, redraw=path == REDRAWN)
        yield f"error, {name}", error(path)
        yield f"added, {name}", len(refresh.added)


def rentals(seed):
    rng = np.random.default_rng(seed)
    popularity = 1 / np.arange(10, len(RENTALS) + 10)

    def scooter(question):
        return question.replace("bike", "scooter")

    def reordered(question):
        ask, place = question.rstrip("?").split(" at dock ")
        return f"At dock {place}, {ask}?"

    def log(share, change=scooter):
        asked = rng.choice(RENTALS, QUERIES, p=popularity / popularity.sum()).tolist()
        changed = round(share * QUERIES)
        return [{"question": q} for q in (*map(change, asked[:changed]), *asked[changed:])]

    first = log(0)
    doryang.build_cases(first, "built.jsonl", seed=seed)
    stories = {
        "same log": [first],
        "unchanged traffic": [log(0)],
        "15% scooters": [log(0.15)],
        "5% reordered": [log(0.05, reordered)],
        "5, 10, then 15% scooters": [log(0.05), log(0.1), log(0.15)],
    }
    yield (
        "drift sees the reordering",
        doryang.check_drift("built.jsonl", stories["5% reordered"][0]).drifted,
    )
    for (story, logs), name in itertools.product(stories.items(), ("default", "redraw")):
        path, added = Path(f"{story} {name}.jsonl"), 0
        write_set(read_set(Path("built.jsonl")), path)
        for rows in logs:
            added += len(
                doryang.refresh_cases(rows, path, apply=True, redraw=name == "redraw").added
            )
        yield f"{story}, {name}: added", added
        if "%" in story:
            weight = sum(
                case.weight for case in read_set(path).cases if case.question not in RENTALS
            )
            yield f"{story}, {name}: weight", weight
            yield f"{story}, {name}: at most 1%", weight <= 0.01


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--only", choices=("banking", "rentals"))
    options = parser.parse_args()
    for trial in (each for each in (rentals, banking) if options.only in (None, each.__name__)):
        figures = defaultdict(list)
        for seed in range(options.trials):
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                for name, value in trial(seed):
                    figures[name].append(value)
        for name, values in figures.items():
            spread = np.std(values) / len(values) ** 0.5
            print(f"{name:48}{np.mean(values):8.3f} ± {spread:.3f}", flush=True)


if __name__ == "__main__":
    main()
