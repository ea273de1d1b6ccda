"""The commands that try other judges and panel weights on the stored labels."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import doryang
from doryang.console import options
from doryang.console.output import print_result
from doryang.runs.output import print_estimate

if TYPE_CHECKING:
    from rich.console import RenderableType

commands = typer.Typer()

Metrics = Annotated[str | None, typer.Option(metavar="A,B", help="Default: all that have labels.")]
Cluster = Annotated[
    str | None,
    typer.Option(metavar="COLUMN", help="Keep together the cases that share this column's value."),
]


@commands.command()
def improve(
    run: options.RunName = "latest",
    judge: Annotated[
        list[str] | None,
        typer.Option(metavar="MODEL", help="The candidate judge. Repeat for a panel."),
    ] = None,
    candidate_config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Settings whose judges are the candidate.")
    ] = None,
    candidate: Annotated[
        list[str] | None,
        typer.Option(metavar="RUN", help="Stored scores of the same answers. Repeat for a panel."),
    ] = None,
    metrics: Metrics = None,
    cluster: Cluster = None,
    budget: options.Budget = None,
    no_cache: options.NoCache = False,
    dry_run: options.DryRun = False,
    config: options.Config = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Compare a candidate judge with a run's own, on the labelled answers."""
    chosen = options.api_options(config, store, judge=judge, budget=budget, no_cache=no_cache)
    result = (doryang.estimate_candidate_cost if dry_run else doryang.compare_judges)(
        run,
        candidate=candidate or (),
        candidate_config=candidate_config,
        metrics=metrics,
        cluster=cluster,
        **chosen,
    )
    if isinstance(result, tuple):
        print_estimate(result, as_json)
        return

    def view() -> "RenderableType":
        from doryang.reports.terminal_improve import improvement_view

        return improvement_view(result)

    print_result(as_json, lambda: result, view)
    raise typer.Exit(result.exit_status)


@commands.command()
def weights(
    runs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RUN]...", help="A panel's run, or a run for each judge."),
    ] = None,
    metrics: Metrics = None,
    cluster: Cluster = None,
    config: options.Config = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Fit a panel's weights to the labels, and test them on labels held out."""
    result = doryang.fit_panel_weights(
        runs or "latest", metrics=metrics, cluster=cluster, config=config, store=store
    )

    def view() -> "RenderableType":
        from doryang.reports.terminal_improve import weights_view

        return weights_view(result)

    print_result(as_json, lambda: result, view)
    raise typer.Exit(result.exit_status)
