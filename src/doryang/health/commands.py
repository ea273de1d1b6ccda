"""The command that says whether today's numbers can be trusted."""

import typer

import doryang
from doryang.console.options import Config, Json, Store
from doryang.console.output import print_result

commands = typer.Typer()


@commands.command()
def status(config: Config = None, store: Store = None, as_json: Json = False) -> None:
    """Say whether today's numbers can be trusted, and what mends each "no"."""
    from doryang.health.terminal import status_view

    found = doryang.check_status(config=config, store=store)
    print_result(as_json, lambda: found, lambda: status_view(found))
    raise typer.Exit(found.exit_status)
