"""The command that measures judges' biases."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import doryang
from doryang.calibration.audit import SAMPLE, TOLERANCE
from doryang.console import options
from doryang.console.output import CANNOT_TELL, print_result
from doryang.runs.output import print_estimate

if TYPE_CHECKING:
    from rich.console import RenderableType

commands = typer.Typer()


@commands.command()
def audit(
    runs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RUN]...", help="Whose answers to use. Default: the latest run."),
    ] = None,
    metrics: Annotated[
        str | None, typer.Option(metavar="A,B", help="Default: the runs' that read the answer.")
    ] = None,
    sample: Annotated[
        int, typer.Option(min=1, metavar="N", help="Answers to probe, each judged up to 8 times.")
    ] = SAMPLE,
    tolerance: Annotated[
        float, typer.Option(metavar="SHARE", help="The largest effect that is harmless.")
    ] = TOLERANCE,
    generator: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Names the model behind each answer.")
    ] = None,
    adjusted: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the length-adjusted scores.")
    ] = None,
    pairs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Audit verdicts recorded in both orders.")
    ] = None,
    column: options.Columns = None,
    judge: options.Judges = None,
    budget: options.Budget = None,
    dry_run: options.DryRun = False,
    config: options.Config = None,
    store: options.Store = None,
    as_json: options.Json = False,
) -> None:
    """Measure judges' position, length, self-preference and style biases."""
    chosen = options.api_options(config, store, judge=judge, budget=budget)
    if pairs and (runs or judge or metrics or generator or adjusted or dry_run):
        raise typer.BadParameter("it takes no run and calls no judge", param_hint="--pairs")
    if column and not pairs:
        raise typer.BadParameter("it maps the headers of --pairs", param_hint="--column")
    if adjusted and adjusted.exists():
        raise typer.BadParameter(f"{adjusted} exists; name a new file", param_hint="--adjusted")
    names = runs or []
    if dry_run:
        usage = doryang.estimate_audit_cost(*names, metrics=metrics, sample=sample, **chosen)
        print_estimate(usage, as_json)
        return
    if pairs:
        result = doryang.audit_pairs(pairs, columns=options.column_map(column), tolerance=tolerance)
    else:
        result = doryang.audit_judge(
            *names,
            metrics=metrics,
            sample=sample,
            generator=generator,
            tolerance=tolerance,
            **chosen,
        )

    def view() -> "RenderableType":
        from doryang.reports.terminal_audit import audit_view

        return audit_view(result)

    # The findings were paid for, so they are shown even if the file cannot be written.
    print_result(as_json, result.to_dict, view)
    if adjusted:
        try:
            result.export_adjusted(adjusted)
        except doryang.InputError as error:
            typer.echo(f"Error: {error}", err=True)
            raise SystemExit(result.exit_status or CANNOT_TELL) from None
    raise typer.Exit(result.exit_status)
