"""How far a set's weighted mean is from today's traffic: stale, reweighted, refreshed, redrawn.

Banking77 is by PolyAI (CC BY 4.0). Its intents only draw the logs and set the scores; Doryang sees
the text alone. Ten intents arrive and score 0.2, ten vanish and score 1, and the rest score 0.7.

    refresh_bias.py [--trials N]
"""

import argparse
import tempfile
from collections import defaultdict
from contextlib import chdir
from pathlib import Path

import numpy as np
from common import read_rows

import doryang
from doryang.evalsets.set_files import read_set
from doryang.files.writing import case_row

QUERIES = 4_000
CASES, REDRAWN = Path("cases.jsonl"), Path("redrawn.jsonl")


def trial(rows, seed):
    rng = np.random.default_rng(seed)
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
    stale = scored(CASES)
    run = doryang.import_scores([case_row(case) | {"mrr": value} for case, value in stale], "known")
    reweighted = doryang.compare_runs(run, run, traffic=now).reweighted
    idle = doryang.refresh_cases(steady, CASES)
    figures = {
        "error, stale": error(CASES),
        "error, reweighted": reweighted.metrics["mrr"].after - truth,
        "uncovered": reweighted.uncovered,
    }
    doryang.build_cases(then, REDRAWN, seed=seed)
    doryang.refresh_cases(now, REDRAWN, apply=True, redraw=True)
    refresh = doryang.refresh_cases(now, CASES, apply=True)
    vanished = {case.id for case, value in stale if value == 1}
    return figures | {
        "error, refreshed": error(CASES),
        "error, redrawn": error(REDRAWN),
        "added": len(refresh.added),
        "of vanished intents": len(vanished),
        "retired rightly": sum(each.id in vanished for each in refresh.retired),
        "retired wrongly": sum(each.id not in vanished for each in refresh.retired),
        "added without drift": len(idle.added),
        "retired without drift": len(idle.retired),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    rows, figures = read_rows("banking77/queries"), defaultdict(list)
    for seed in range(parser.parse_args().trials):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for name, value in trial(rows, seed).items():
                figures[name].append(value)
    for name, values in figures.items():
        print(f"{name:24}{np.mean(values):8.3f} ± {np.std(values) / len(values) ** 0.5:.3f}")


if __name__ == "__main__":
    main()
