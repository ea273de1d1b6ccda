"""What commands print. Standard output carries the result and nothing else."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import typer

if TYPE_CHECKING:
    from rich.console import RenderableType

    from doryang.api.results import Run
    from doryang.records.runs import Usage

CANNOT_TELL = 3


@cache
def reserve_stdout() -> TextIO:
    """The real standard output. What an application or library prints goes to standard error."""
    sys.stdout.flush()
    reserved = os.fdopen(os.dup(1), "w", encoding=sys.stdout.encoding, errors="replace")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return reserved


def print_result(
    as_json: bool, document: Callable[[], object], view: Callable[[], "RenderableType"]
) -> None:
    if as_json:
        _print_document(document())
    else:
        from rich.console import Console

        stdout = reserve_stdout()
        # Rich takes the width from COLUMNS, or else from the terminal.
        known = stdout.isatty() or os.environ.get("COLUMNS", "").lstrip("0").isdecimal()
        console = Console(file=stdout, highlight=False, width=None if known else 110)
        console.print(view(), crop=False)


def print_run(run: "Run", as_json: bool, *, worst: int = 5, metric: str | None = None) -> None:
    """Print a run, and end with "cannot tell" if a judgement is missing from it."""
    from doryang.reports.documents import run_document

    def view() -> "RenderableType":
        from rich.console import Group
        from rich.text import Text

        from doryang.reports.terminal import run_view

        advice = f"Next: doryang show {run.id} CASE · doryang report {run.id}"
        if run.diagnosis.causes:
            advice += f" · doryang diagnose {run.id}"
        return Group(run_view(run, worst, metric), "", Text(advice, "dim"))

    print_result(as_json, lambda: run_document(run), view)
    if not run.complete:
        raise typer.Exit(CANNOT_TELL)


def print_estimate(usage: Sequence["Usage"], as_json: bool, assumption: str = "") -> None:
    from doryang.reports import wording
    from doryang.runs.estimates import CostEstimate

    lines = [f"Would spend about this on {wording.usage(each)}" for each in usage]
    estimate = usage if isinstance(usage, CostEstimate) else CostEstimate(usage)
    if estimate.exceeds_budget:
        lines.append(f"That exceeds the budget of ${estimate.budget:g}: the run would stop early.")
    message = "\n".join([*lines, assumption]).strip() if lines else "No paid model would be called."
    document = {"dry_run": True, "usage": list(usage), "exceeds_budget": estimate.exceeds_budget}
    print_message(as_json, document, message)


def print_message(as_json: bool, document: object, message: str) -> None:
    if as_json:
        _print_document(document)
    else:
        print(message, file=reserve_stdout(), flush=True)


def write_text(path: Path, text: str) -> None:
    from doryang.files import writing  # Late, to keep --help instant.

    writing.write_text(path, text)


def print_error(message: str) -> None:
    shown = "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in message)
    print(f"Error: {shown}", file=sys.stderr)
    print_error_document(shown)


def print_error_document(message: str) -> None:
    if "--json" in sys.argv:
        with suppress(OSError):  # Standard output itself may be what failed.
            _print_document({"error": message})


def _print_document(document: object) -> None:
    import msgspec

    stdout = reserve_stdout()
    stdout.buffer.write(msgspec.json.encode(document) + b"\n")
    stdout.flush()
