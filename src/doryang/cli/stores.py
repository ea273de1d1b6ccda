"""The commands that look after the store."""

from typing import Annotated

import typer

import doryang
from doryang.console.options import Config, Json, Store
from doryang.console.output import print_message

stores = typer.Typer(help="Move the store to PostgreSQL, to share it.", no_args_is_help=True)
commands = typer.Typer()
commands.add_typer(stores, name="store")


@stores.command()
def move(
    to: Annotated[str, typer.Option(metavar="URL", help="An empty database: postgresql://…")],
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Copy the SQLite store to PostgreSQL: all of it, or nothing. Stop the server first."""
    moved = doryang.move_store(to, config=config, store=store)
    print_message(
        as_json,
        {"source": moved.source, "target": moved.target, "rows": moved.rows},
        f"Copied {sum(moved.rows.values()):,} rows to {moved.target}. {moved.source} is as it was."
        "\nNow give the new URL as `store` in doryang.toml, or as DORYANG_STORE.",
    )


@stores.command()
def adopt_key(config: Config = None, store: Store = None, as_json: Json = False) -> None:
    """Make this host's redaction key the one that all servers must have. Stop them first."""
    doryang.adopt_key(config=config, store=store)
    print_message(
        as_json,
        {"adopted": True},
        "Servers now need this key. Keep the old one: `doryang forget` needs it for older samples.",
    )
