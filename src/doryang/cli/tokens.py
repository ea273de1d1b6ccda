"""The commands that give and take access to the server."""

from typing import Annotated, Literal

import typer

import doryang
from doryang.console.options import Config, Json, Store
from doryang.console.output import print_message, print_result

tokens = typer.Typer(help="Give and take access to the server.", no_args_is_help=True)
commands = typer.Typer()
commands.add_typer(tokens, name="tokens")

Name = Annotated[str, typer.Argument(help="Whose it is. A reviewer's labels carry this name.")]


@tokens.command()
def add(
    name: Name,
    role: Annotated[
        Literal["ingest", "reviewer", "reader", "admin"],
        typer.Option(help="Sends traffic; labels; reads the other pages; does all three."),
    ],
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Make a token, and show it this once."""
    token = doryang.add_token(name, role, config=config, store=store)
    print_message(as_json, {"name": name, "role": role, "token": token}, token)
    if not as_json:
        typer.echo(f"Keep this {role} token for {name}: it cannot be shown again.", err=True)


@tokens.command("list")
def list_(config: Config = None, store: Store = None, as_json: Json = False) -> None:
    """List the tokens' names and roles."""
    from doryang.reports.terminal_tokens import tokens_view

    found = doryang.list_tokens(config=config, store=store)

    print_result(as_json, lambda: {"tokens": found}, lambda: tokens_view(found))


@tokens.command()
def revoke(name: Name, config: Config = None, store: Store = None, as_json: Json = False) -> None:
    """End a token and its browser sessions at once."""
    doryang.revoke_token(name, config=config, store=store)
    print_message(as_json, {"revoked": name}, f"Revoked the token of {name}.")
