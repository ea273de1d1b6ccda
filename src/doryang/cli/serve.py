"""The command that runs the server."""

from typing import Annotated

import typer

import doryang
from doryang.console.options import Config, Json, Store
from doryang.console.output import print_message

commands = typer.Typer()


@commands.command()
def serve(
    port: Annotated[int, typer.Option(metavar="N", help="0 takes a free one.")] = 4318,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    sample: Annotated[
        float | None,
        typer.Option(metavar="RATE", help="Share of traffic to keep, in place of the settings'."),
    ] = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Take in live traffic, score a sample of it, and serve the pages.

    The admin token is DORYANG_TOKEN; without it, one is generated and shown.
    """
    doryang.serve(
        port=port,
        host=host,
        sample=sample,
        config=config,
        store=store,
        ready=lambda listening: print_message(as_json, listening, str(listening)),
    )
