"""The demo's command."""

from pathlib import Path
from typing import Annotated

import typer

import doryang
from doryang.console.options import Json
from doryang.console.output import print_result

commands = typer.Typer()


@commands.command()
def demo(
    folder: Annotated[Path, typer.Argument(help="Where to put the example.")] = Path(
        "doryang-demo"
    ),
    as_json: Json = False,
) -> None:
    """Score, gate and monitor an example application, without a key."""
    from doryang.cli.demo_story import story

    done = doryang.run_demo(folder)
    steps = {"baseline": done.proof, "gate": done.gate, "drift": done.drift, "alerts": done.alerts}
    print_result(as_json, lambda: done.run.to_dict() | steps, lambda: story(done, folder))
