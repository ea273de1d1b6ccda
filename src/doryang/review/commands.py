"""The `review` commands, which manage the queue."""

from pathlib import Path
from typing import Annotated

import typer

import doryang
from doryang.console.options import Config, Json, Store
from doryang.console.output import print_message, print_result

commands = typer.Typer()
_review = typer.Typer(
    name="review", help="Queue answers for people to label in the browser.", no_args_is_help=True
)
commands.add_typer(_review)

_FILE = typer.Option(metavar="FILE", help="Write them all to a file, such as .xlsx or .jsonl.")


@_review.command()
def add(
    run: Annotated[str, typer.Argument(help="A run's id, or its start.")] = "latest",
    size: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="How many to draw. Default: 100.")
    ] = None,
    cases: Annotated[
        str | None, typer.Option(metavar="A,B", help="These ids, in place of a draw.")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, metavar="N", help="Repeat a draw.")] = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Queue answers of a run, ahead of production's.

    Cases named with --cases are handed out first, but stay out of the corrected mean.
    """
    queued = doryang.queue_for_review(
        run, size=size, cases=cases, seed=seed, config=config, store=store
    )
    already = f" ({queued.already:,} more were queued already)" if queued.already else ""
    lines = [
        f"Queued from run {queued.run}: {queued.added:,}{already}. "
        "Reviewers label them at /review of `doryang serve`.",
        *queued.notes,
    ]
    print_message(as_json, queued, "\n".join(lines))


@_review.command("list")
def list_queue(config: Config = None, store: Store = None, as_json: Json = False) -> None:
    """Show what is queued, and how much of it is labelled."""
    from doryang.review.views import progress_view

    progress = doryang.review_progress(config=config, store=store)
    print_result(as_json, lambda: progress, lambda: progress_view(progress))


@_review.command()
def flagged(
    to: Annotated[Path | None, _FILE] = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """List the failures that the rubric does not cover."""
    from doryang.review.views import flagged_view

    found = doryang.flagged_reviews(to, config=config, store=store)
    print_result(as_json, lambda: {"flagged": found}, lambda: flagged_view(found, to))


@_review.command()
def labels(
    to: Annotated[Path, _FILE], config: Config = None, store: Store = None, as_json: Json = False
) -> None:
    """Export the reviewers' labels and notes."""
    rows = len(doryang.review_labels(to, config=config, store=store))
    print_message(as_json, {"path": str(to), "rows": rows}, f"Wrote {rows:,} rows to {to}.")
