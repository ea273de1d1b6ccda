"""Runs as web pages and in notebooks."""

from doryang.render.html import render
from doryang.runs.diagnosis.causes import CAUSES
from doryang.runs.html_cases import case_list
from doryang.runs.html_overview import metric_figures, segment_table
from doryang.runs.results import Results

MOST_SEGMENT_ROWS = 40
_NOTEBOOK_SEGMENT_ROWS = 8


def run_page(run: Results) -> str:
    """One file that holds everything it shows and may load nothing else."""
    return render("run.html", **run_context(run))


def run_context(run: Results, texts_at: str | None = None) -> dict[str, object]:
    segments = segment_table(run, MOST_SEGMENT_ROWS)
    return {
        "run": run,
        "metrics": metric_figures(run),
        "segments": segments,
        "worst": run.worst_cases(3),
        "causes": CAUSES,
        "questions": _example_questions(run),
        "cases": case_list(run, segments.labels, texts_at),
    }


def _example_questions(run: Results) -> dict[str, str | None]:
    ids = {example.id for cost in run.diagnosis.causes for example in cost.examples}
    positions = [at for at, id in enumerate(run.ids) if id in ids]
    return {case.id: case.question for case in run.stored.cases(positions)}


def notebook_view(run: Results) -> str:
    """A fragment without scripts, whose styles reach nothing outside it."""
    return render(
        "notebook.html",
        run=run,
        metrics=metric_figures(run),
        segments=segment_table(run, _NOTEBOOK_SEGMENT_ROWS),
        worst=run.worst_cases(),
    )
