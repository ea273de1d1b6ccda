"""Commands that compare runs."""

from pathlib import Path
from typing import Annotated

import typer

import doryang
from doryang.console import options
from doryang.console.output import print_result
from doryang.runs import api_options, print_estimate

commands = typer.Typer()


@commands.command()
def compare(
    run_a: Annotated[str, typer.Argument(metavar="RUN_A", help="The earlier run.")],
    run_b: Annotated[str, typer.Argument(metavar="[RUN_B]", help="The later run.")] = "latest",
    by: options.By = None,
    traffic: Annotated[
        Path | None, typer.Option(metavar="LOG", help="Also reweight both runs to these queries.")
    ] = None,
    weight_by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Shared with the log. Default: segment, or topics."),
    ] = None,
    column: options.Columns = None,
    html: options.Html = None,
    config: options.Config = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Show how two runs' scores differ, and the cases that moved.

    Reads stored runs, and calls neither the application nor a judge. --html writes one
    self-contained page. Exits with 0 whichever run is better. Exits with 3 if the runs had
    different scorers, a judge failed on a shared case, they have no score in common, or their
    cases cover none of --traffic.
    """
    from doryang.experiments.views import comparison_view

    comparison = doryang.compare_runs(
        run_a,
        run_b,
        by=by,
        traffic=traffic,
        weight_by=weight_by,
        columns=options.column_map(column),
        config=config,
        store=store,
    )
    if html:
        comparison.report(html)
    wrote = ["", f"Wrote {html}"] if html else []
    print_result(as_json, comparison.to_dict, lambda: [comparison_view(comparison), *wrote])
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
    """Judge two runs' answers against each other, in both orders.

    Needs a language model as judge, and stores no run. Exits with 0 whichever run wins, and with 3
    if a judgement is missing or no case could be compared.
    """
    from doryang.experiments.views import pairwise_view

    chosen = api_options(config, store, judge=judge, budget=budget, no_cache=no_cache)
    if dry_run:
        print_estimate(doryang.estimate_pairwise_cost(run_a, run_b, **chosen), as_json)
        return
    result = doryang.judge_pairwise(run_a, run_b, by=by, **chosen)
    print_result(as_json, result.to_dict, lambda: pairwise_view(result))
    raise typer.Exit(result.exit_status)
