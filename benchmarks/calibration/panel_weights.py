"""Fitted panel weights against equal weights and the best single judge, on held-out sources.

The fit and its penalty were fixed on simulated panels and RAGTruth (ParticleMedia) before they
were first run on SummEval (three experts' consistency ratings; the six models' ratings are from
nitaytech/AltTest). Most of SummEval's labels tie at the top, so Doryang measures AUROC there;
Spearman is shown too. The simulation counts how often an absent gain is declared.

Sources are held out in five rounds of five folds.

                         Fitted    Equal    Best single    95% interval of the gain over it
    SummEval AUROC        0.876    0.867          0.860    [+0.007, +0.026]
    SummEval Spearman     0.520    0.510          0.532    [−0.024, +0.001]
    RAGTruth AUROC        0.923    0.921          0.880    [+0.036, +0.051]
"""

import tempfile
from pathlib import Path

import numpy as np

import doryang
from benchmarks.shared.data import read_rows
from doryang.calibration.comparison import Bootstrap, LabelSample
from doryang.calibration.records import Estimate, HeldOut
from doryang.calibration.weights import best_judge, fit_weights, held_out


def shown(estimate: Estimate, sign: str = "") -> str:
    return f"{estimate.mean:{sign}.3f} [{estimate.low:{sign}.3f}, {estimate.high:{sign}.3f}]"


def print_held_out(held: HeldOut) -> None:
    print(f"  held-out {held.measure}: fitted {shown(held.fitted)}")
    print(f"    equal {shown(held.equal)}, gain {shown(held.over_equal, '+')}")
    print(f"    best single {shown(held.best_single)}, gain {shown(held.over_best_single, '+')}")


def as_a_user(rows: list[dict], label: str) -> None:
    """One imported run for each judge, the labels stored, then `doryang weights`."""
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder) / "store.db"
        runs = [
            doryang.import_scores(
                [
                    {"id": r["id"], "source": r["source_id"], "faithfulness": r["judges"][judge]}
                    for r in rows
                ],
                judge,
                store=store,
            )
            for judge in rows[0]["judges"]
        ]
        labels = [
            {"id": r["id"], "metric": "faithfulness", "value": r["human"][label]} for r in rows
        ]
        doryang.calibrate(labels, runs[0], random=True, store=store)
        fit = doryang.fit_panel_weights(runs, cluster="source", store=store).metrics["faithfulness"]
    print(f"  {fit.labels:,} labels; advice: {fit.advice}; weights: {fit.weights}")
    assert fit.held_out
    print_held_out(fit.held_out)


def arrays(rows: list[dict], measure: str, label: str) -> tuple[LabelSample, np.ndarray]:
    people = np.array([row["human"][label] for row in rows], dtype=float)
    _, sources = np.unique([row["source_id"] for row in rows], return_inverse=True)
    scores = np.array([[row["judges"][judge] for judge in rows[0]["judges"]] for row in rows])
    return LabelSample(measure, people, np.ones(len(rows)), sources), scores


def few_labels(sample: LabelSample, scores: np.ndarray, draws: int = 200) -> None:
    """Fit on a few labels from half of the sources; measure on all of the other half."""
    random = np.random.default_rng(0)
    for size in (30, 100):
        found = []
        for _ in range(draws):
            seen = random.permutation(sample.clusters.max() + 1)[sample.clusters] % 2 == 0
            rows = random.choice(np.flatnonzero(seen), size, replace=False)
            given, unseen = (sample.take(rows), scores[rows]), scores[~seen]
            tried = unseen @ fit_weights(*given), unseen.mean(axis=1), unseen[:, best_judge(*given)]
            found.append(sample.take(np.flatnonzero(~seen)).agreement(np.column_stack(tried)))
        fitted, equal, single = np.mean(found, axis=0)
        print(
            f"  {size} labels, {sample.measure}: "
            f"fitted {fitted:.3f}, equal {equal:.3f}, best single {single:.3f}"
        )


def false_gains(trials: int = 200) -> None:
    """Four equally good judges, so neither weights nor another judge can gain. Aim: 2.5%."""
    random = np.random.default_rng(0)
    for measure in ("spearman", "auroc"):
        for size in (30, 100):
            advised = better = 0
            for _ in range(trials):
                truth = random.normal(size=size)
                people = truth if measure == "spearman" else (truth > -0.5).astype(float)
                sample = LabelSample(measure, people, np.ones(size), np.arange(size))
                scores = truth[:, None] + random.normal(size=(size, 4))
                if not sample.shortage():
                    advised += held_out(sample, scores).over_equal.low > 0
                    better += (
                        Bootstrap(sample, [(np.arange(size), scores[:, :2])]).gain(0, 1).low > 0
                    )
            print(
                f"  {measure}, {size} labels, {trials} trials: weights advised "
                f"{advised / trials:.1%}, candidate called better {better / trials:.1%}"
            )


def main() -> None:
    print("RAGTruth, seven detectors")
    rows = read_rows("ragtruth/test_scores_only")
    as_a_user(rows, "faithful")
    few_labels(*arrays(rows, "auroc", "faithful"))

    print("SummEval, six language models")
    rows = read_rows("summeval/summeval")
    as_a_user(rows, "score")
    few_labels(*arrays(rows, "auroc", "faithful"))
    print_held_out(held_out(*arrays(rows, "spearman", "score")))
    few_labels(*arrays(rows, "spearman", "score"))

    print("Gains that are not there")
    false_gains()


if __name__ == "__main__":
    main()
