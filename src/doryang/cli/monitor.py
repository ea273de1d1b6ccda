"""The command that looks for drops in each segment."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

import doryang
from doryang.cli.options import Columns, Config, Json, Store, column_map
from doryang.cli.output import print_result

commands = typer.Typer()


@commands.command()
def monitor(
    file: Annotated[
        Path | None,
        typer.Argument(help="Cases with a time and scores. Default: check the stored traffic."),
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Split on this column. Repeatable. Default: segment."),
    ] = None,
    metrics: Annotated[
        str, typer.Option(metavar="A,B", help="Further columns that hold scores from 0 to 1.")
    ] = "",
    lower_is_better: Annotated[
        str, typer.Option(metavar="A,B", help="Further columns in which 0 is the best score.")
    ] = "",
    since: Annotated[
        datetime | None,
        typer.Option(
            metavar="DATE",
            formats=["%Y-%m-%d", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M:%S%z"],
            help="Leave out earlier cases, so that the baseline starts here.",
        ),
    ] = None,
    column: Columns = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Find metrics that fell in a segment, in a file of scores or in stored traffic."""
    from doryang.reports.terminal_monitor import monitor_view

    if file is not None:
        higher, lower = (
            [name.strip() for name in names.split(",") if name.strip()]
            for names in (metrics, lower_is_better)
        )
        result = doryang.replay_monitor(
            file,
            by=by,
            metrics=higher,
            lower_is_better=lower,
            since=since,
            columns=column_map(column),
            config=config,
            store=store,
        )
    elif by or metrics or lower_is_better or since or column:
        raise typer.BadParameter(
            "these options need one. Stored traffic follows [production].", param_hint="FILE"
        )
    else:
        result = doryang.check_monitor(config=config, store=store)
    print_result(as_json, lambda: result, lambda: monitor_view(result))
    raise typer.Exit(result.exit_status)
