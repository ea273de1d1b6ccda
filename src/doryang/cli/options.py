"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from doryang.cli.output import reserve_stdout


def _reserving(as_json: bool) -> bool:
    reserve_stdout()
    return as_json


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
By = Annotated[str | None, typer.Option(metavar="COLUMN", help="Split on this column's values.")]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="FIELD=HEADER", help="Read a field from this header."),
]
Fresh = Annotated[bool, typer.Option("--fresh", help="Start over instead of resuming.")]
RunName = Annotated[str, typer.Argument(metavar="[RUN]", help="A run's id, or latest.")]


def column_map(pairs: list[str] | None) -> dict[str, str]:
    columns = {}
    for pair in pairs or ():
        field, equals, header = pair.partition("=")
        if not field.strip() or not equals:
            raise typer.BadParameter(f"write FIELD=HEADER, not '{pair}'", param_hint="--column")
        columns[field.strip()] = header.strip()
    return columns
