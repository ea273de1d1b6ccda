"""Panels and both-order judging, replayed on judges' recorded verdicts. Nothing is tuned here.

SummEval: consistency as rated by three experts; the models' ratings are from nitaytech/AltTest.
LLMBar (princeton-nlp): people's preferences, with models' verdicts in both orders.
"""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
from scipy.stats import spearmanr

from benchmarks.shared.agreement import Estimate, auroc
from benchmarks.shared.common import read_rows
from doryang.experiments import both_orders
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


def estimate(measure: Callable[[np.ndarray], float], sources: Sequence) -> Estimate:
    """A measure of some rows, with a 95% interval from resampling whole sources."""
    _, source_of = np.unique(sources, return_inverse=True)
    groups = [np.flatnonzero(source_of == source) for source in range(source_of.max() + 1)]
    picks = np.random.default_rng(0).integers(len(groups), size=(1000, len(groups)))
    draws = [measure(np.concatenate([groups[at] for at in picked])) for picked in picks]
    return Estimate(measure(np.arange(len(sources))), *np.quantile(draws, [0.025, 0.975]))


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


def both_order_line(rows: list[dict], judge: str) -> str:
    """Only pairs with a verdict in both orders count, as in the product."""
    given = [row for row in rows if judge in row["judges"]]
    whole = [row for row in given if None not in row["judges"][judge].values()]
    verdicts = [row["judges"][judge] for row in whole]
    gold = np.array([float(row["gold"] == "b") for row in whole])
    found = [both_orders(float(v["ab"] == "a"), float(v["ba"] == "b")) for v in verdicts]
    credit = 1 - np.abs(np.array([preference.value for preference in found]) - gold)
    changed = np.array([preference.order_changed for preference in found])
    ab, ba = (np.mean([v[order] == "b" for v in verdicts] == gold) for order in ("ab", "ba"))
    decided = estimate(lambda at: credit[at][~changed[at]].mean(), range(len(whole)))
    return (
        f"{judge:<28}{len(whole):>4}/{len(given):<5}{ab:>8.3f}{ba:>8.3f}{credit.mean():>8.3f}"
        f"{changed.mean():>9.3f}   {decided}"
    )


def llmbar() -> None:
    rows = read_rows("llmbar/pairs")
    print(f"\nLLMBar: accuracy of each judge that was recorded on all {len(rows)} pairs")
    print(f"  {'':<28}{'scored':<10} A first B first    both  flipped   where the orders agree")
    for judge in sorted(set.intersection(*(set(row["judges"]) for row in rows))):
        print(f"  {both_order_line(rows, judge)}")
    print("  A flip is a tie and earns half, so `both` is the mean of the two single orders.")


if __name__ == "__main__":
    summeval = SummEval()
    fixed_panel(summeval)
    every_panel(summeval)
    llmbar()
