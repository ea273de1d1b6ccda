"""The command that writes a first set of cases from a corpus."""

from pathlib import Path
from typing import Annotated

import typer

import doryang
from doryang.console import options
from doryang.console.output import print_result
from doryang.runs.output import print_estimate

commands = typer.Typer()


@commands.command()
def generate(
    corpus: Annotated[
        Path, typer.Argument(help="A table of ids and texts, or a folder of .txt and .md files.")
    ],
    to: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Default: the settings' cases, or cases.jsonl."),
    ] = None,
    size: Annotated[int, typer.Option(min=1, metavar="N", help="How many cases.")] = 50,
    model: Annotated[
        str | None,
        typer.Option("--model", metavar="MODEL", help="Writes them. Default: the first judge."),
    ] = None,
    judge: options.Judges = None,
    budget: options.Budget = None,
    dry_run: options.DryRun = False,
    config: options.Config = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Write checked, synthetic cases from a corpus, until there is traffic."""
    from doryang.reports.terminal_generation import generated_view

    chosen = options.api_options(config, store, judge=judge, budget=budget)
    if dry_run:
        usage = doryang.estimate_generation_cost(corpus, size=size, model=model, **chosen)
        print_estimate(usage, as_json, "Replacing rejected questions can triple that.")
        return
    made = doryang.generate_cases(corpus, to, size=size, model=model, **chosen)
    print_result(as_json, lambda: made, lambda: generated_view(made))
    raise typer.Exit(made.exit_status)
