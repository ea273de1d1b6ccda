"""Panels of two or three model families, replayed on recorded verdicts. Nothing is tuned here.

The data is SummEval's consistency, as rated by three experts. The models' ratings are from
nitaytech/AltTest. One panel was chosen before any result was seen:

    Judge          Spearman                AUROC
    gpt-4o         0.532                   0.860
    gemini_pro     0.473                   0.796
    llama-31       0.426                   0.762
    Their panel    0.509 [0.472, 0.547]    0.860 [0.836, 0.886]

The 15% of cases that it marks for review have a mean error of 0.275, against 0.160 for the rest.
"""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
from scipy.stats import spearmanr

from benchmarks.shared.agreement import Estimate, auroc, estimate
from benchmarks.shared.data import read_rows
from doryang.metrics import panel_score
from doryang.records.scores import scored
from doryang.records.settings import Settings

PANEL = ("gpt-4o", "gemini_pro", "llama-31")
"""Chosen before any result was seen."""
FAMILIES = {
    "gpt-4o": "openai",
    "gpt-4o-mini": "openai",
    "gemini_pro": "google",
    "gemini_flash": "google",
    "llama-31": "meta",
    "mistral-v03": "mistral",
}


class SummEval:
    def __init__(self) -> None:
        self.rows = read_rows("summeval/summeval")
        self.sources = [row["source_id"] for row in self.rows]
        self.human = np.array([row["human"]["score"] for row in self.rows])
        self.faithful = np.array([row["human"]["faithful"] for row in self.rows])
        self.judges = {n: np.array([row["judges"][n] for row in self.rows]) for n in FAMILIES}

    def panel(self, members: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each row's score, and whether it is marked for review at the default setting."""
        scores = [
            panel_score({n: scored(row["judges"][n]) for n in members}, Settings().disagreement)
            for row in self.rows
        ]
        return np.array([s.value for s in scores]), np.array([s.review for s in scores])

    def spearman(self, scores: np.ndarray, rows=slice(None)) -> float:
        return float(spearmanr(self.human[rows], scores[rows]).statistic)

    def auroc(self, scores: np.ndarray, rows=slice(None)) -> float:
        return auroc(self.faithful[rows], scores[rows])

    def line(self, scores: np.ndarray, minus: np.ndarray | None = None) -> str:
        def shown(measure: Callable) -> Estimate:
            if minus is None:
                return estimate(lambda rows: measure(scores, rows), self.sources)
            return estimate(lambda rows: measure(scores, rows) - measure(minus, rows), self.sources)

        return f"Spearman {shown(self.spearman)}  AUROC {shown(self.auroc)}"


def fixed_panel(data: SummEval) -> None:
    scores, marked = data.panel(PANEL)
    print(f"SummEval: {len(scores):,} summaries of {len(set(data.sources))} articles")
    for name in PANEL:
        print(f"  {name:<20}{data.line(data.judges[name])}")
    print(f"  {'panel':<20}{data.line(scores)}")
    best = max(PANEL, key=lambda name: data.spearman(data.judges[name]))
    print(f"  {f'panel less {best}':<20}{data.line(scores, data.judges[best])}")
    errors = np.abs(scores - data.human)
    for name, group in (("Marked for review", marked), ("The rest", ~marked)):
        error = estimate(lambda rows, group=group: errors[rows][group[rows]].mean(), data.sources)
        print(
            f"  {name}: {group.mean():.1%} of cases; mean absolute error {error}; "
            f"{group[errors > 0.25].mean():.1%} of errors over a rating step; "
            f"{1 - data.faithful[group].mean():.1%} are unfaithful"
        )


def every_panel(data: SummEval) -> None:
    for size in (2, 3):
        panels = [p for p in combinations(FAMILIES, size) if len({FAMILIES[n] for n in p}) == size]
        scores = [data.panel(members)[0] for members in panels]
        for name, measure in (("Spearman", data.spearman), ("AUROC", data.auroc)):
            own = np.array([measure(each) for each in scores])
            alone = np.array([[measure(data.judges[n]) for n in members] for members in panels])
            mean, best = alone.mean(axis=1), alone.max(axis=1)
            print(
                f"  {len(panels)} panels of {size} families, mean {name} {own.mean():.3f}: "
                f"{(own > mean).sum()} beat their average member ({mean.mean():.3f}), "
                f"{(own > best).sum()} their best ({best.mean():.3f})"
            )


if __name__ == "__main__":
    summeval = SummEval()
    fixed_panel(summeval)
    every_panel(summeval)
