"""How well the local judge agrees with people, beside the built-in judge on the same rows.

These sets are for reporting only: never choose a design by their figures. Each is a seeded sample,
as the model is slow. `--development` takes the sources that training keeps back instead.

On SummEdits, an answer counts as faithful from `THRESHOLD` up. That was fixed on the kept-back
sources of its other four domains. ChatGPT's published balanced accuracy on these four is 69.6.
"""

import argparse
import random
from statistics import fmean

import doryang
from benchmarks.judges.fit_local.examples import PUBLIC, public_rows
from benchmarks.shared.agreement import auroc_interval
from benchmarks.shared.data import read_rows

REPORT_ONLY = {
    "klue/nli_dev": 800,
    "summeval/summeval": 300,
    "mtrag/mtrag_human_eval": 200,
    "summedits/report": 500,
}
THRESHOLD = 0.7


def faithfulness(rows: list[dict], judge: str) -> list[float | None]:
    cases = [{key: row[key] for key in ("question", "contexts", "answer")} for row in rows]
    run = doryang.evaluate(cases, "faithfulness", judges=judge, store="sqlite://", progress=False)
    return [score.value for score in run.scores["faithfulness"]]


def compare(name: str, rows: list[dict]) -> None:
    scores = (faithfulness(rows, judge) for judge in ("local", "builtin"))
    paired = [
        (row["human"]["faithful"], row["source_id"], *both)
        for row, *both in zip(rows, *scores, strict=True)
        if None not in both
    ]
    labels, sources, ours, theirs = zip(*paired, strict=True)
    local, builtin = (auroc_interval(labels, each, sources) for each in (ours, theirs))
    right = [[(s >= THRESHOLD) == side for y, _, s, _ in paired if y == side] for side in (0, 1)]
    print(
        f"{name}: both judged {len(paired)} of {len(rows)}, {sum(labels)} of them faithful\n"
        f"  AUROC local {local}  builtin {builtin}"
        f"  difference {auroc_interval(labels, ours, sources, minus=theirs)}\n"
        f"  local's balanced accuracy at {THRESHOLD}: {fmean(map(fmean, right)):.1%}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--development", action="store_true")
    if parser.parse_args().development:
        for name in PUBLIC:
            compare(name, public_rows(name, development=True))
    else:
        for name, size in REPORT_ONLY.items():
            compare(name, random.Random(0).sample(read_rows(name), size))
