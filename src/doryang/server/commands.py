"""The commands `serve` and `tokens`."""

from typing import Annotated, Literal

import typer

import doryang
from doryang.console.options import Config, Json, Store
from doryang.console.output import print_message, print_result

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

    The admin token is DORYANG_TOKEN. Without it, one is generated and shown once. Ctrl-C or SIGTERM
    gives open requests 10 seconds to finish, and exits with 0.
    """
    doryang.serve(
        port=port,
        host=host,
        sample=sample,
        config=config,
        store=store,
        ready=lambda listening: print_message(as_json, listening, str(listening)),
    )


tokens = typer.Typer(help="Add, list and revoke the server's tokens.", no_args_is_help=True)
commands.add_typer(tokens, name="tokens")

Name = Annotated[str, typer.Argument(help="Whose it is. A reviewer's labels carry this name.")]


@tokens.command()
def add(
    name: Name,
    role: Annotated[
        Literal["ingest", "reviewer", "reader", "admin"],
        typer.Option(help="ingest sends traffic, reviewer labels, reader reads, admin does all."),
    ],
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Make a token, and print its secret. The secret cannot be shown again."""
    token = doryang.add_token(name, role, config=config, store=store)
    print_message(as_json, {"name": name, "role": role, "token": token}, token)
    if not as_json:
        typer.echo(f"Keep this {role} token for {name}: it cannot be shown again.", err=True)


@tokens.command("list")
def list_(config: Config = None, store: Store = None, as_json: Json = False) -> None:
    """List the tokens' names and roles."""
    from doryang.server.views import tokens_view

    found = doryang.list_tokens(config=config, store=store)
    print_result(as_json, lambda: {"tokens": found}, lambda: tokens_view(found))


@tokens.command()
def revoke(name: Name, config: Config = None, store: Store = None, as_json: Json = False) -> None:
    """End a token and its browser sessions at once."""
    doryang.revoke_token(name, config=config, store=store)
    print_message(as_json, {"revoked": name}, f"Revoked the token of {name}.")
