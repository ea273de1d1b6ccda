"""The commands `monitor` and `alerts`."""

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
from doryang.console.output import print_message, print_result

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
            help="Leave out earlier cases, and learn the usual level from here.",
        ),
    ] = None,
    column: Columns = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Find metrics that fell in a segment, in a file of scores or in stored traffic.

    With FILE nothing is stored or sent. Without it, alerts are opened and resolved in the store.
    Exits with 1 if there are alerts, 3 if no series has 14 days and 30 scores yet, and otherwise 0.
    """
    from doryang.monitor.views import monitor_view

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


alerts = typer.Typer(help="List, acknowledge and resolve the alerts on live traffic.")
commands.add_typer(alerts, name="alerts")

Id = Annotated[str, typer.Argument(help="As `doryang alerts` lists it.")]
All = Annotated[bool, typer.Option("--all", help="The resolved ones too.")]


@alerts.callback(invoke_without_command=True)
def _without_command(
    context: typer.Context,
    all: All = False,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    if context.invoked_subcommand is None:
        list_(all, config, store, as_json)
    elif all or config or store or as_json:
        raise typer.BadParameter(f"Put the options after `{context.invoked_subcommand}`.")


@alerts.command("list")
def list_(
    all: All = False, config: Config = None, store: Store = None, as_json: Json = False
) -> None:
    """List the open alerts."""
    from doryang.monitor.views import alerts_view

    found = doryang.list_alerts(all=all, config=config, store=store)
    none = f"No {'' if all else 'open '}alerts."
    print_result(as_json, lambda: {"alerts": found}, lambda: alerts_view(found) if found else none)


@alerts.command()
def show(id: Id, config: Config = None, store: Store = None, as_json: Json = False) -> None:
    """Show an alert, its worst queries and the actions that it triggered."""
    from doryang.monitor.alerts import alert_details
    from doryang.monitor.views import details_view
    from doryang.project import Project

    alert = doryang.load_alert(id, config=config, store=store)
    details = alert_details(Project.open(config, store).database, alert)
    print_result(as_json, lambda: details, lambda: details_view(details))


@alerts.command()
def ack(id: Id, config: Config = None, store: Store = None, as_json: Json = False) -> None:
    """Say that someone is on it. It stays open until its cause ends."""
    alert = doryang.acknowledge_alert(id, config=config, store=store)
    said = "is resolved already" if alert.resolved else "is acknowledged"
    print_message(as_json, {"alert": alert}, f"Alert {alert.id} {said}.")


@alerts.command()
def resolve(id: Id, config: Config = None, store: Store = None, as_json: Json = False) -> None:
    """Close an alert by hand. After a drop, the new level becomes the usual level."""
    alert = doryang.resolve_alert(id, config=config, store=store)
    accepted = alert.kind == "drop" and alert.resolution == "accepted"
    effect = " Its series learns a new usual level from now on." if accepted else ""
    print_message(as_json, {"alert": alert}, f"Alert {alert.id} is resolved.{effect}")
