"""Two runs' scores side by side, as a web page."""

from doryang.gate.comparison import RunComparison
from doryang.reports import comparison_wording, gate_wording
from doryang.reports.html import render

MOST_CASES = 300
"""On each side: those that lost most, and those that gained most."""
MOST_SEGMENTS = 100


def comparison_page(comparison: RunComparison) -> str:
    """One file that holds everything it shows and may load nothing else."""
    moved = comparison.moved
    groups = {
        "Worse": [case for case in moved if case.gain < 0],
        "Better": [case for case in reversed(moved) if case.gain > 0],
        "Otherwise changed": [case for case in moved if not case.gain],
    }
    moved_metrics = comparison_wording.moved_metrics(comparison) if comparison.segments else []
    return render(
        "comparison.html",
        comparison=comparison,
        words=comparison_wording,
        gate_wording=gate_wording,
        metrics={metric.name: metric for metric in comparison.metrics},
        moved_metrics=moved_metrics,
        segments=list(comparison.segments)[:MOST_SEGMENTS] if moved_metrics else [],
        groups=[
            (title, list(comparison.read_pairs(cases[:MOST_CASES])), len(cases))
            for title, cases in groups.items()
            if cases
        ],
    )
