"""The demo's command."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import doryang
from doryang.cli.options import Json
from doryang.cli.output import print_result

if TYPE_CHECKING:
    from rich.console import RenderableType

    from doryang.api.demo import Demo

commands = typer.Typer()


@commands.command()
def demo(
    folder: Annotated[Path, typer.Argument(help="Where to put the example.")] = Path(
        "doryang-demo"
    ),
    as_json: Json = False,
) -> None:
    """Evaluate an example application and gate a bad change. Needs no key."""
    done = doryang.run_demo(folder)
    print_result(
        as_json,
        lambda: done.run.to_dict() | {"baseline": done.proof, "gate": done.gate},
        lambda: _story(done, folder),
    )


def _story(done: "Demo", folder: Path) -> "RenderableType":
    from rich.console import Group
    from rich.rule import Rule
    from rich.text import Text

    from doryang.api.demo import BAD_CHANGE
    from doryang.reports.terminal import run_view
    from doryang.reports.terminal_gate import gate_view

    sound = sum(rule.verdict == "sound" for rule in done.proof.rules)
    planted = sum(bool(defect.damaged) for defect in done.proof.defects)
    pages = (folder / "report.html", folder / "bad-change" / "gate.html")
    return Group(
        Rule("1. doryang run", align="left"),
        "A help desk in English and Korean. Its articles and cases are model-written.\n",
        run_view(done.run),
        "",
        Rule("2. doryang baseline, a change, doryang gate", align="left"),
        f"The baseline measured {len(done.proof.runs)} runs, planted {planted} defects and proved "
        f"{sound} rules sound. Then a plausible clean-up makes the search match whole words in "
        f"Korean, as it does in English: {BAD_CHANGE[1]}.\n",
        gate_view(done.gate, done.changed_run),
        "",
        Rule("Next", align="left"),
        *(Text(f"Open {page.absolute().as_uri()}") for page in pages),
        Text(f"cd {shlex.quote(str(folder))}, change helpdesk.py, and try `doryang gate`."),
    )
