"""The command that runs a worker."""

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
