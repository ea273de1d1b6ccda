"""The command that compares two runs' answers."""

from typing import TYPE_CHECKING, Annotated

import typer

import doryang
from doryang.console import options
from doryang.console.output import print_result
from doryang.runs.output import print_estimate

if TYPE_CHECKING:
    from rich.console import RenderableType

commands = typer.Typer()


@commands.command()
def pairwise(
    run_a: Annotated[str, typer.Argument(metavar="RUN_A", help="The run to beat.")],
    run_b: Annotated[str, typer.Argument(metavar="RUN_B", help="The run whose wins are counted.")],
    by: options.By = None,
    judge: options.Judges = None,
    budget: options.Budget = None,
    no_cache: options.NoCache = False,
    dry_run: options.DryRun = False,
    config: options.Config = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Judge two runs' answers against each other, in both orders."""
    chosen = options.api_options(config, store, judge=judge, budget=budget, no_cache=no_cache)
    if dry_run:
        print_estimate(doryang.estimate_pairwise_cost(run_a, run_b, **chosen), as_json)
        return
    result = doryang.judge_pairwise(run_a, run_b, by=by, **chosen)

    def view() -> "RenderableType":
        from doryang.reports.terminal_pairwise import pairwise_view

        return pairwise_view(result)

    print_result(as_json, result.to_dict, view)
    raise typer.Exit(result.exit_status)
