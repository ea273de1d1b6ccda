"""Commands that check a judge against people."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

import doryang
from doryang.console.options import By, Columns, Config, Html, Json, RunName, Store, column_map
from doryang.console.output import print_message, print_result, write_text

commands = typer.Typer()


@commands.command()
def sheet(
    to: Annotated[Path, typer.Option(metavar="FILE", help="Such as labels.xlsx or labels.csv.")],
    run: RunName = "latest",
    size: Annotated[int, typer.Option(min=1, metavar="N", help="How many answers.")] = 100,
    metrics: Annotated[
        str, typer.Option(metavar="A,B", help="To label. Default: the first judged one.")
    ] = "",
    by: By = None,
    seed: Annotated[int | None, typer.Option(min=0, metavar="N", help="Repeat a draw.")] = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Draw answers at random for people to label."""
    found = doryang.load_run(run, by=by, config=config, store=store)
    rows = doryang.write_sheet(to, found, metrics, size=size, seed=seed)
    message = (
        f"Wrote {rows:,} rows to {to}. Fill in `value` from the top, with yes, no or a number from "
        f"0 to 1, then:\ndoryang calibrate {shlex.quote(str(to))} --run {found.id}"
    )
    print_message(as_json, {"run": found.id, "path": str(to), "rows": rows}, message)


@commands.command()
def calibrate(
    labels: Annotated[
        Path | None, typer.Argument(help="With id, metric and value. Default: the stored labels.")
    ] = None,
    run: Annotated[
        str, typer.Option("--run", metavar="RUN", help="The run whose answers were labelled.")
    ] = "latest",
    scale: Annotated[
        list[str] | None,
        typer.Option(metavar="[METRIC=]LOW-HIGH", help="Of the ratings, such as 1-5."),
    ] = None,
    random: Annotated[
        bool, typer.Option("--random", help="Labels without a probability were drawn at random.")
    ] = False,
    by: By = None,
    column: Columns = None,
    html: Html = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Check the judge against people's labels, and correct its mean."""
    from doryang.files.labels import parse_scale
    from doryang.reports.terminal_calibration import calibration_view

    found = doryang.load_run(run, by=by, config=config, store=store)
    stated = (text.rpartition("=") for text in scale or ())
    result = doryang.calibrate(
        labels,
        found,
        scale={metric or None: parse_scale(ends) for metric, _, ends in stated},
        random=random,
        columns=column_map(column),
        config=config,
    )
    if html:
        from doryang.reports.html_calibration import calibration_page

        write_text(html, calibration_page(result, found))
    print_result(as_json, lambda: result, lambda: calibration_view(result, found))
    raise typer.Exit(result.exit_status)
