"""The commands that show and close alerts."""

from typing import TYPE_CHECKING, Annotated

import typer

import doryang
from doryang.console.options import Config, Json, Store
from doryang.console.output import print_message, print_result

if TYPE_CHECKING:
    from rich.console import RenderableType

alerts = typer.Typer(help="List, acknowledge and resolve the alerts on live traffic.")
commands = typer.Typer()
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
    found = doryang.list_alerts(all=all, config=config, store=store)

    def view() -> "RenderableType":
        from doryang.reports.terminal_alerts import alerts_view

        return alerts_view(found) if found else f"No {'' if all else 'open '}alerts."

    print_result(as_json, lambda: {"alerts": found}, view)


@alerts.command()
def show(id: Id, config: Config = None, store: Store = None, as_json: Json = False) -> None:
    """Show an alert, its worst queries and the actions that it triggered."""
    from doryang.production.alerts.details import alert_details
    from doryang.project import Project
    from doryang.reports.terminal_alerts import details_view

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
    """Close an alert by hand. For a drop, the new level becomes the baseline."""
    alert = doryang.resolve_alert(id, config=config, store=store)
    anchored = alert.kind == "drop" and alert.resolution == "accepted"
    effect = " Its series learns a new baseline from now on." if anchored else ""
    print_message(as_json, {"alert": alert}, f"Alert {alert.id} is resolved.{effect}")
