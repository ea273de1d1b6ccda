"""Commands that keep a set of cases true to traffic."""

from pathlib import Path
from typing import Annotated

import typer

import doryang
from doryang.console.options import Columns, Config, Json, Store, column_map
from doryang.console.output import print_result
from doryang.runs.output import file_or_run

commands = typer.Typer()


@commands.command()
def refresh(
    log: Annotated[Path | None, typer.Argument(help="Today's queries, in any format.")] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Make the proposed changes.")] = False,
    cases: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: the settings' cases.")
    ] = None,
    corpus: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Check gold chunks against these chunks.")
    ] = None,
    size: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Grow to it. Default: the set's own.")
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Skip earlier queries.")] = None,
    redraw: Annotated[
        bool, typer.Option("--redraw", help="Keep no earlier weight: draw a whole new sample.")
    ] = False,
    retire_hand_written: Annotated[
        bool, typer.Option("--retire-hand-written", help="Retire those too, if nobody asks them.")
    ] = False,
    column: Columns = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Propose cases to add, retire and relabel, and new weights."""
    from doryang.reports.terminal_upkeep import refresh_view

    proposal = doryang.refresh_cases(
        log,
        cases,
        apply=apply,
        corpus=corpus,
        size=size,
        since=since,
        redraw=redraw,
        retire_hand_written=retire_hand_written,
        columns=column_map(column),
        config=config,
        store=store,
    )
    print_result(as_json, lambda: proposal, lambda: refresh_view(proposal))


@commands.command()
def check(
    cases: Annotated[Path | None, typer.Argument(help="Default: the settings' cases.")] = None,
    traffic: Annotated[Path | None, typer.Option(metavar="LOG", help="Today's queries.")] = None,
    run: Annotated[
        str | None,
        typer.Option("--run", metavar="RUN", help="Default: the latest run of these cases."),
    ] = None,
    production: Annotated[
        Path | None, typer.Option(metavar="RUN|FILE", help="Scores of real traffic.")
    ] = None,
    drop: Annotated[
        float, typer.Option(metavar="X", help="The fall in a mean that the set should show.")
    ] = 0.05,
    column: Columns = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Warn of a set that is overdue, drifted, incomplete, too small or cherry-picked."""
    from doryang.reports.terminal_upkeep import checkup_view

    found = doryang.check_cases(
        cases,
        traffic=traffic,
        run=run,
        production=production and file_or_run(production, config, store),
        drop=drop,
        columns=column_map(column),
        config=config,
        store=store,
    )
    print_result(as_json, lambda: found, lambda: checkup_view(found))
    raise typer.Exit(found.exit_status)
