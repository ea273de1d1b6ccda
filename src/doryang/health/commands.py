"""The command that says whether today's numbers can be trusted."""

import typer

import doryang
from doryang.console.options import Config, Json, Store
from doryang.console.output import print_result

commands = typer.Typer()


@commands.command()
def status(config: Config = None, store: Store = None, as_json: Json = False) -> None:
    """Say whether today's numbers can be trusted, with the commands that fix each "no".

    Exits with 0 if all five answers are yes, 1 if any is no, and 3 otherwise. It writes nothing.
    """
    from doryang.health.views import status_view

    found = doryang.check_status(config=config, store=store)
    print_result(as_json, lambda: found, lambda: status_view(found))
    raise typer.Exit(found.exit_status)
