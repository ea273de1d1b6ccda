"""Doryang's arithmetic beside that of ragas 0.4.3, given the same seeded verdicts and vectors.

    python -m benchmarks.metrics.ragas_arithmetic [CASES]

ragas's own metric classes run in its environment, with a scripted model and no network, for which
`unshare` needs root. The largest differences are:

- 0 for faithfulness, context recall, both noise sensitivities, and id precision and recall.
- Under 0.000001 for context precision, tool call accuracy, answer relevancy and semantic
  similarity.
- 0.0033 for tool call F1 and correctness precision, as ragas rounds.
- Up to 1 for correctness recall, its F1 and exact match. docs/reference/files.md gives the reasons.

The benchmark fails if any other difference is larger than rounding explains.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from support.known_verdicts import draw, scores_of

from benchmarks.shared.processes import QUIET, peer_python

# ragas rounds factual correctness to two places and tool call F1 to four; we round cosines to six.
ROUNDING = {
    "faithfulness": 1e-9,
    "context_precision": 1e-9,
    "context_recall": 1e-9,
    "answer_relevancy": 1e-6,
    "correctness_precision": 0.00501,
    "correctness_recall": 0.00501,
    "answer_correctness": 0.00501,
    "noise_sensitivity": 1e-9,
    "noise_sensitivity_irrelevant": 1e-9,
    "retrieval_precision": 1e-9,
    "retrieval_recall": 1e-9,
    "semantic_similarity": 1e-6,
    "tool_call_accuracy": 1e-9,
    "tool_call_f1": 0.0000501,
}


def ragas_scores(draws: list[dict], metrics: list[str]) -> dict[str, list[float]]:
    script = Path(__file__).resolve().with_name("ragas_arithmetic_peer.py")
    reply = subprocess.check_output(
        ["unshare", "-n", peer_python("ragas"), script, *metrics],
        input=json.dumps(draws).encode(),
        env=os.environ | QUIET,
    )
    rows = json.loads(reply)
    return {metric: [row[metric] for row in rows] for metric in metrics}


def as_many_shared(drawn: dict) -> bool:
    """Where this holds, it does not matter that ragas counts the answer's claims for recall."""
    return sum(drawn["said_in_reference"]) == sum(drawn["true_in_answer"])


def answered(drawn: dict, respell) -> dict:
    return drawn | {"row": drawn["row"] | {"response": respell(drawn["row"]["reference"])}}


def compare(draws: list[dict], metrics: list[str], note: str = "") -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        ours = scores_of(draws, metrics, Path(scratch, "store.db"))
    theirs, largest = ragas_scores(draws, metrics), {}
    for metric in metrics:
        gaps = [abs(a - b) for a, b in zip(ours[metric], theirs[metric], strict=True)]
        beyond = sum(gap > ROUNDING.get(metric, 0) for gap in gaps)
        means = "".join(f"{sum(each[metric]) / len(gaps):>8.3f}" for each in (ours, theirs))
        print(f"{f'{metric} {note}':<52}{len(gaps):>6}{means}{max(gaps):>10.2g}{beyond:>8}")
        largest[metric] = max(gaps)
    return {metric: gap for metric, gap in largest.items() if gap > ROUNDING.get(metric, 0)}


def main(count: int) -> None:
    draws = [draw(seed) for seed in range(count)]
    on_recall = ["correctness_recall", "answer_correctness"]
    copied = [answered(each, str) if at % 2 else each for at, each in enumerate(draws)]
    print(f"{'':<52}{'Cases':>6}{'Ours':>8}{'ragas':>8}{'Max gap':>10}{'Differ':>8}")
    unexplained = compare(draws, [metric for metric in ROUNDING if metric not in on_recall])
    unexplained |= compare([*filter(as_many_shared, draws)], on_recall, "(as many shared each way)")
    unexplained |= compare(copied, ["exact_match"])
    print("By design:")
    compare(draws, on_recall, "(all cases)")
    compare([answered(each, str.upper) for each in draws], ["exact_match"], "(in capitals)")
    if unexplained:
        sys.exit(f"Unexplained differences: {unexplained}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
