"""The command that compares two runs' scores."""

from typing import TYPE_CHECKING, Annotated

import typer

import doryang
from doryang.cli.options import By, Config, Html, Json, Store
from doryang.cli.output import CANNOT_TELL, print_result

if TYPE_CHECKING:
    from rich.console import RenderableType

commands = typer.Typer()


@commands.command()
def compare(
    run_a: Annotated[str, typer.Argument(metavar="RUN_A", help="The earlier run.")],
    run_b: Annotated[str, typer.Argument(metavar="[RUN_B]", help="The later run.")] = "latest",
    by: By = None,
    html: Html = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Show how two runs' scores differ, and the cases that moved."""
    comparison = doryang.compare_runs(run_a, run_b, by=by, config=config, store=store)
    if html:
        comparison.report(html)

    def view() -> "RenderableType":
        from rich.console import Group

        from doryang.reports.terminal import plain
        from doryang.reports.terminal_comparison import comparison_view

        shown = comparison_view(comparison)
        return Group(shown, "", plain(f"Wrote {html}")) if html else shown

    print_result(as_json, comparison.to_dict, view)
    if comparison.doubts:
        raise typer.Exit(CANNOT_TELL)
