"""What ragas 0.4.3 gave for the same verdicts, by way of benchmarks/metrics/ragas_arithmetic.py."""

import pytest
from support.known_verdicts import draw, scores_of

# In these, answer and reference share as many claims each way, so both recalls are the same.
SEEDS = [13, 16, 27, 31, 45, 51]
RAGAS = {
    "faithfulness": [0.6667, 0.75, 0.75, 0.5, 0.75, 0.4],
    "context_precision": [0.3333, 0.5833, 0.325, 0.0, 1.0, 1.0],
    "context_recall": [0.5, 1.0, 1.0, 0.0, 0.25, 0.0],
    "answer_relevancy": [0.8518, 0.7339, 0.6862, 0.733, 0.6588, 0.645],
    "correctness_precision": [0.67, 0.5, 0.5, 0.25, 0.75, 0.2],
    "correctness_recall": [1.0, 0.5, 0.67, 1.0, 0.75, 0.5],
    "answer_correctness": [0.8, 0.5, 0.57, 0.4, 0.75, 0.29],
    "noise_sensitivity": [0.0, 0.5, 0.25, 0.0, 0.25, 0.0],
    "noise_sensitivity_irrelevant": [0.3333, 0.0, 0.25, 0.25, 0.0, 0.4],
    "retrieval_precision": [0.6667, 0.0, 0.5, 1.0, 0.3333, 0.5],
    "retrieval_recall": [0.6667, 0.0, 0.75, 0.5, 0.25, 0.3333],
    "semantic_similarity": [0.9037, 0.5207, 0.6762, 0.7588, 0.9088, 0.9312],
    "tool_call_accuracy": [0.0, 1.0, 0.0, 0.5, 0.0, 1.0],
    "tool_call_f1": [0.0, 1.0, 0.5, 0.5, 0.8, 1.0],
}


def test_the_same_verdicts_give_the_same_scores(tmp_path):
    ours = scores_of(list(map(draw, SEEDS)), list(RAGAS), tmp_path / "store.db")
    for metric, theirs in RAGAS.items():
        rounding = 0.00501 if "correctness" in metric else 0.0001
        assert ours[metric] == pytest.approx(theirs, abs=rounding), metric
