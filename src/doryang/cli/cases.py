"""Commands that build and label a set of cases."""

from pathlib import Path
from typing import Annotated

import typer

import doryang
from doryang.console.options import Columns, Config, Json, Store, column_map
from doryang.console.output import print_result

commands = typer.Typer(
    name="cases", help="Build a set of cases from traffic, and keep it true.", no_args_is_help=True
)


def _amounts(pairs: list[str] | None, option: str) -> dict[str, float]:
    amounts = {}
    for pair in pairs or ():
        name, _, text = (part.strip() for part in pair.rpartition("="))
        try:
            amount = float(text.removesuffix("%"))
        except ValueError:
            name = ""
        if not name:
            raise typer.BadParameter(f"write STRATUM=NUMBER, not '{pair}'", param_hint=option)
        if text.endswith("%") and option == "--min" and amount >= 100:
            raise typer.BadParameter("a share must be below 100%", param_hint=option)
        amounts[name] = amount / 100 if text.endswith("%") else amount
    return amounts


@commands.command()
def build(
    log: Annotated[Path, typer.Argument(help="Queries, one a row, in any format.")],
    to: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Default: the settings' cases, or cases.jsonl."),
    ] = None,
    size: Annotated[int, typer.Option(min=1, metavar="N", help="How many cases.")] = 200,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Stratify; repeatable. Default: segment, or topics."),
    ] = None,
    minimum: Annotated[
        list[str] | None,
        typer.Option("--min", metavar="STRATUM=N", help="At least N cases, or a share like 10%."),
    ] = None,
    risk: Annotated[
        list[str] | None,
        typer.Option(metavar="STRATUM=FACTOR", help="Sample it this many times as heavily."),
    ] = None,
    without: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Keep this column out of the files.")
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Skip earlier queries.")] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Make another draw.")] = 0,
    column: Columns = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Draw a redacted, weighted set of cases from a query log."""
    from doryang.reports.terminal_cases import built_view

    built = doryang.build_cases(
        log,
        to,
        size=size,
        by=by or (),
        minimums=_amounts(minimum, "--min"),
        risks=_amounts(risk, "--risk"),
        without=without or (),
        since=since,
        seed=seed,
        columns=column_map(column),
        config=config,
        store=store,
    )
    print_result(as_json, lambda: built, lambda: built_view(built))


@commands.command()
def label(
    cases: Annotated[Path | None, typer.Argument(help="Default: the settings' cases.")] = None,
    size: Annotated[int, typer.Option(min=1, metavar="N", help="How many cases.")] = 20,
    to: Annotated[
        Path | None, typer.Option(metavar="SHEET", help="Write them, such as to gold.xlsx.")
    ] = None,
    sheet: Annotated[
        Path | None,
        typer.Option("--from", metavar="SHEET", help="Put a filled-in sheet into the set."),
    ] = None,
    run: Annotated[
        str | None,
        typer.Option("--run", metavar="RUN", help="Take candidate chunks from it, not the latest."),
    ] = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """List the cases to label next, with chunks to tick."""
    from doryang.reports.terminal_cases import labelling_view

    if sheet and (to or run):
        raise typer.BadParameter("it goes with neither --to nor --run", param_hint="--from")
    if sheet:
        found = doryang.label_cases(sheet, cases, config=config)
    else:
        found = doryang.cases_to_label(cases, size=size, to=to, run=run, config=config, store=store)
    print_result(as_json, lambda: found, lambda: labelling_view(found, named=cases is not None))
