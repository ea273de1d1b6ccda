"""The commands for several machines: `worker` and `store`."""

from typing import Annotated

import typer

import doryang
from doryang.console.options import Config, Json, Store
from doryang.console.output import print_message

commands = typer.Typer()


@commands.command()
def worker(config: Config = None, store: Store = None, as_json: Json = False) -> None:
    """Score what `serve` and `--workers` hand out. Needs PostgreSQL and Redis.

    The broker is DORYANG_BROKER, or `broker` under [cluster]. Ctrl-C ends it after its task.
    """
    doryang.run_worker(
        config=config,
        store=store,
        ready=lambda name: print_message(as_json, {"worker": name}, f"Worker {name} is ready."),
    )


stores = typer.Typer(help="Move the store to PostgreSQL, to share it.", no_args_is_help=True)
commands.add_typer(stores, name="store")


@stores.command()
def move(
    to: Annotated[str, typer.Option(metavar="URL", help="An empty database: postgresql://…")],
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Copy the SQLite store to PostgreSQL. Stop the server first. A failure copies nothing."""
    moved = doryang.move_store(to, config=config, store=store)
    print_message(
        as_json,
        {"source": moved.source, "target": moved.target, "rows": moved.rows},
        f"Copied {sum(moved.rows.values()):,} rows to {moved.target}. {moved.source} is unchanged."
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
