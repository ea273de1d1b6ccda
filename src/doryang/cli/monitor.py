"""The command that looks for drops in each segment."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

import doryang
from doryang.console.options import (
    TIME_FORMATS,
    Columns,
    Config,
    Json,
    LowerIsBetter,
    ScoreColumns,
    Store,
    column_map,
)
from doryang.console.output import print_result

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
    metrics: ScoreColumns = "",
    lower_is_better: LowerIsBetter = "",
    since: Annotated[
        datetime | None,
        typer.Option(
            metavar="DATE",
            formats=TIME_FORMATS,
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
        result = doryang.replay_monitor(
            file,
            by=by,
            metrics=metrics,
            lower_is_better=lower_is_better,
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
