"""The command that compares a set of cases with traffic."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

import doryang
from doryang.console.options import TIME_FORMATS, Columns, Config, Html, Json, Store, column_map
from doryang.console.output import print_result, write_text

commands = typer.Typer()


@commands.command()
def drift(
    reference: Annotated[Path, typer.Argument(help="A set of cases, or an earlier query log.")],
    window: Annotated[Path, typer.Argument(help="A log of recent queries, or production.")],
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Besides topics. Default: the columns that both have."),
    ] = None,
    since: Annotated[
        datetime | None,
        typer.Option(
            metavar="DATE",
            formats=TIME_FORMATS,
            help="Leave out the window's earlier queries.",
        ),
    ] = None,
    column: Columns = None,
    html: Html = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Check whether users still ask what the cases ask, and name what is new."""
    from doryang.reports.terminal_drift import drift_view

    result = doryang.check_drift(
        reference,
        window,
        by=by or None,
        since=since,
        columns=column_map(column),
        config=config,
        store=store,
    )
    if html:
        from doryang.reports.html_drift import drift_page

        write_text(html, drift_page(result))
    print_result(as_json, lambda: result, lambda: drift_view(result))
    raise typer.Exit(result.exit_status)
