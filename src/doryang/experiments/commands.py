"""Commands that compare runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import doryang
from doryang.console import options
from doryang.console.options import By, Columns, Config, Html, Json, Store, column_map
from doryang.console.output import print_result
from doryang.runs import api_options, print_estimate

if TYPE_CHECKING:
    from rich.console import RenderableType

commands = typer.Typer()


@commands.command()
def compare(
    run_a: Annotated[str, typer.Argument(metavar="RUN_A", help="The earlier run.")],
    run_b: Annotated[str, typer.Argument(metavar="[RUN_B]", help="The later run.")] = "latest",
    by: By = None,
    traffic: Annotated[
        Path | None, typer.Option(metavar="LOG", help="Also reweight both runs to these queries.")
    ] = None,
    weight_by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Shared with the log. Default: segment, or topics."),
    ] = None,
    column: Columns = None,
    html: Html = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Show how two runs' scores differ, and the cases that moved."""
    comparison = doryang.compare_runs(
        run_a,
        run_b,
        by=by,
        traffic=traffic,
        weight_by=weight_by,
        columns=column_map(column),
        config=config,
        store=store,
    )
    if html:
        comparison.report(html)

    def view() -> "RenderableType":
        from rich.console import Group

        from doryang.experiments.terminal_comparison import comparison_view
        from doryang.render.terminal_parts import plain

        shown = comparison_view(comparison, comparison.reweighted)
        return Group(shown, "", plain(f"Wrote {html}")) if html else shown

    print_result(as_json, comparison.to_dict, view)
    raise typer.Exit(comparison.exit_status)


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
    chosen = api_options(config, store, judge=judge, budget=budget, no_cache=no_cache)
    if dry_run:
        print_estimate(doryang.estimate_pairwise_cost(run_a, run_b, **chosen), as_json)
        return
    result = doryang.judge_pairwise(run_a, run_b, by=by, **chosen)

    def view() -> "RenderableType":
        from doryang.experiments.terminal_pairwise import pairwise_view

        return pairwise_view(result)

    print_result(as_json, result.to_dict, view)
    raise typer.Exit(result.exit_status)
