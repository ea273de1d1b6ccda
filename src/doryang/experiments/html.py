"""Two runs' scores side by side, as a web page."""

from doryang.datasets import Reweighted
from doryang.experiments import change_wording, comparison_wording, reweighting_wording
from doryang.experiments.comparison import RunComparison
from doryang.render.html import render

MOST_CASES = 300
"""On each side: those that lost most, and those that gained most."""
MOST_SEGMENTS = 100


def comparison_page(comparison: RunComparison, today: Reweighted | None = None) -> str:
    """One file that holds everything it shows and may load nothing else."""
    return render("comparison.html", **comparison_context(comparison, today))


def comparison_context(
    comparison: RunComparison, today: Reweighted | None = None, most_cases: int = MOST_CASES
) -> dict[str, object]:
    moved = comparison.moved
    groups = {
        "Worse": [case for case in moved if case.gain < 0],
        "Better": [case for case in reversed(moved) if case.gain > 0],
        "Otherwise changed": [case for case in moved if not case.gain],
    }
    moved_metrics = comparison_wording.moved_metrics(comparison) if comparison.segments else []
    return {
        "comparison": comparison,
        "today": today,
        "reweighting": reweighting_wording,
        "words": comparison_wording,
        "change_wording": change_wording,
        "metrics": {metric.name: metric for metric in comparison.metrics},
        "causes": comparison_wording.causes(comparison),
        "moved_metrics": moved_metrics,
        "segments": list(comparison.segments)[:MOST_SEGMENTS] if moved_metrics else [],
        "groups": [
            (title, list(comparison.read_pairs(cases[:most_cases])), len(cases))
            for title, cases in groups.items()
            if cases
        ],
    }
