"""What the commands that make or take a run share."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import typer

import doryang
from doryang.console.options import column_map
from doryang.console.output import CANNOT_TELL, print_message, print_result

if TYPE_CHECKING:
    from rich.console import RenderableType

    from doryang.records.runs import Usage
    from doryang.runs.options import Options
    from doryang.runs.run import Run


def print_run(run: "Run", as_json: bool, *, worst: int = 5, metric: str | None = None) -> None:
    """Print a run, and end with "cannot tell" if a judgement is missing from it."""
    from doryang.runs.documents import run_document

    def view() -> "RenderableType":
        from rich.console import Group
        from rich.text import Text

        from doryang.runs.terminal import run_view

        advice = f"Next: doryang show {run.id} CASE · doryang report {run.id}"
        if run.diagnosis.causes:
            advice += f" · doryang diagnose {run.id}"
        return Group(run_view(run, worst, metric), "", Text(advice, "dim"))

    print_result(as_json, lambda: run_document(run), view)
    if not run.complete:
        raise typer.Exit(CANNOT_TELL)


def print_estimate(usage: Sequence["Usage"], as_json: bool, assumption: str = "") -> None:
    from doryang.render import wording
    from doryang.runs.estimates import CostEstimate

    lines = [f"Would spend about this on {wording.usage(each)}" for each in usage]
    estimate = usage if isinstance(usage, CostEstimate) else CostEstimate(usage)
    if estimate.exceeds_budget:
        lines.append(f"That exceeds the budget of ${estimate.budget:g}: the run would stop early.")
    message = "\n".join([*lines, assumption]).strip() if lines else "No paid model would be called."
    document = {"dry_run": True, "usage": list(usage), "exceeds_budget": estimate.exceeds_budget}
    print_message(as_json, document, message)


def api_options(
    config: Path | None,
    store: str | None,
    column: list[str] | None = None,
    judge: list[str] | None = None,
    budget: float | None = None,
    no_cache: bool = False,
    fresh: bool = False,
) -> "Options":
    return {
        "config": config,
        "store": store,
        "columns": column_map(column),
        "judges": judge or None,
        "budget": budget,
        "cache": False if no_cache else None,
        "resume": not fresh,
    }


def file_or_run(name: Path, config: Path | None, store: str | None) -> "Path | doryang.Run":
    if not name.exists() and re.fullmatch(r"latest|production|[0-9a-f]{4,}", str(name)):
        return doryang.load_run(str(name), config=config, store=store)
    return name
