"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from doryang.console.output import reserve_stdout

TIME_FORMATS = ["%Y-%m-%d", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M:%S%z"]


def _reserving(as_json: bool) -> bool:
    reserve_stdout()
    return as_json


def ending_in(suffix: str) -> Callable[[Path | None], Path | None]:
    """A slip of the hand must not replace a file of another kind."""

    def check(path: Path | None) -> Path | None:
        if path and path.suffix.lower() != suffix:
            raise typer.BadParameter(f"the name must end in {suffix}")
        return path

    return check


Html = Annotated[
    Path | None,
    typer.Option(metavar="FILE", callback=ending_in(".html"), help="Also write an HTML page."),
]
Json = Annotated[bool, typer.Option("--json", callback=_reserving, help="Print one JSON document.")]
Config = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Settings. Default: the nearest doryang.toml.")
]
Store = Annotated[
    str | None,
    typer.Option(metavar="URL", help="The store's URL or path, in place of the settings'."),
]
Metrics = Annotated[
    str | None, typer.Option(metavar="A,B", help="Such as faithfulness,ndcg@10. Default: the core.")
]
ScoreColumns = Annotated[
    str, typer.Option(metavar="A,B", help="Further columns that hold scores from 0 to 1.")
]
LowerIsBetter = Annotated[
    str, typer.Option(metavar="A,B", help="Further columns in which 0 is the best score.")
]
By = Annotated[str | None, typer.Option(metavar="COLUMN", help="Split on this column's values.")]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="FIELD=HEADER", help="Read a field from this header."),
]
Fresh = Annotated[bool, typer.Option("--fresh", help="Start over instead of resuming.")]
Judges = Annotated[
    list[str] | None,
    typer.Option("--judge", metavar="MODEL", help="In place of the settings'. Repeat for a panel."),
]
Budget = Annotated[
    float | None, typer.Option(min=0, metavar="DOLLARS", help="Stop judging at this cost.")
]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Ask the judges anew.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Estimate the cost; call nothing.")]
RunName = Annotated[str, typer.Argument(metavar="[RUN]", help="A run's id, latest, or production.")]


def column_map(pairs: list[str] | None) -> dict[str, str]:
    columns = {}
    for pair in pairs or ():
        field, equals, header = pair.partition("=")
        if not field.strip() or not equals:
            raise typer.BadParameter(f"write FIELD=HEADER, not '{pair}'", param_hint="--column")
        columns[field.strip()] = header.strip()
    return columns
