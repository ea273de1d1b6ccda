"""The commands `drift` and `cases`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

import doryang
from doryang.console.options import (
    TIME_FORMATS,
    Budget,
    Columns,
    Config,
    DryRun,
    Html,
    Json,
    Judges,
    Store,
    column_map,
)
from doryang.console.output import print_result, write_text
from doryang.runs import api_options, file_or_run, print_estimate

commands = typer.Typer()
case_commands = typer.Typer(
    name="cases", help="Build a case set from traffic, and keep it current.", no_args_is_help=True
)
commands.add_typer(case_commands)

_Cases = Annotated[Path | None, typer.Argument(help="Default: the settings' cases.")]
_NewSet = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Default: the settings' cases, or cases.jsonl.")
]
_Size = Annotated[int, typer.Option(min=1, metavar="N", help="How many cases.")]
_Since = Annotated[str | None, typer.Option(metavar="DATE", help="Skip earlier queries.")]


@commands.command()
def drift(
    reference: Annotated[Path, typer.Argument(help="A set of cases, or an earlier query log.")],
    window: Annotated[Path, typer.Argument(help="A log of recent queries, or production.")],
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Besides topics. Default: the columns that both have."),
    ] = None,
    since: Annotated[
        datetime | None,
        typer.Option(
            metavar="DATE",
            formats=TIME_FORMATS,
            help="Leave out the window's earlier queries.",
        ),
    ] = None,
    column: Columns = None,
    html: Html = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Check whether users still ask what the cases ask, and name what is new.

    Exits with 1 if traffic has drifted, and with 3 if there are too few queries to tell.
    """
    from doryang.datasets.views import drift_page, drift_view

    result = doryang.check_drift(
        reference,
        window,
        by=by or None,
        since=since,
        columns=column_map(column),
        config=config,
        store=store,
    )
    if html:
        write_text(html, drift_page(result))
    print_result(as_json, lambda: result, lambda: drift_view(result))
    raise typer.Exit(result.exit_status)


@case_commands.command()
def build(
    log: Annotated[Path, typer.Argument(help="Queries, one a row, in any format.")],
    to: _NewSet = None,
    size: _Size = 200,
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
    since: _Since = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Make another draw.")] = 0,
    column: Columns = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Draw a redacted, weighted set of cases from a query log.

    Writes the cases and, beside them, a manifest with a sample of 5,000 queries. Both hold users'
    words, so read them before you commit them. An existing set is never replaced.
    """
    from doryang.datasets.views import build_view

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
    print_result(as_json, lambda: built, lambda: build_view(built))


@case_commands.command()
def label(
    cases: _Cases = None,
    size: _Size = 20,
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
    """List the cases to label next, with chunks to tick.

    Only --to and --from write anything.
    """
    from doryang.datasets.views import labelling_view

    if sheet and (to or run):
        raise typer.BadParameter("it goes with neither --to nor --run", param_hint="--from")
    if sheet:
        found = doryang.label_cases(sheet, cases, config=config)
    else:
        found = doryang.cases_to_label(cases, size=size, to=to, run=run, config=config, store=store)
    print_result(as_json, lambda: found, lambda: labelling_view(found, named=cases is not None))


@case_commands.command()
def generate(
    corpus: Annotated[
        Path, typer.Argument(help="A table of ids and texts, or a folder of .txt and .md files.")
    ],
    to: _NewSet = None,
    size: _Size = 50,
    model: Annotated[
        str | None,
        typer.Option("--model", metavar="MODEL", help="Writes them. Default: the first judge."),
    ] = None,
    judge: Judges = None,
    budget: Budget = None,
    dry_run: DryRun = False,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Write checked, synthetic cases from a corpus, until there is traffic.

    Exits with 1 if fewer cases passed than were wanted; those are written. Exits with 3, and writes
    nothing, if the budget or failed calls stopped it. Repeating it reuses the cached replies.
    """
    from doryang.datasets.views import generation_view

    chosen = api_options(config, store, judge=judge, budget=budget)
    if dry_run:
        usage = doryang.estimate_generation_cost(corpus, size=size, model=model, **chosen)
        print_estimate(usage, as_json, "Replacing rejected questions can triple that.")
        return
    made = doryang.generate_cases(corpus, to, size=size, model=model, **chosen)
    print_result(as_json, lambda: made, lambda: generation_view(made))
    raise typer.Exit(made.exit_status)


@case_commands.command()
def refresh(
    log: Annotated[Path | None, typer.Argument(help="Today's queries, in any format.")] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Make the proposed changes.")] = False,
    cases: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: the settings' cases.")
    ] = None,
    corpus: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Check gold chunks against these chunks.")
    ] = None,
    size: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Grow to it. Default: the set's own.")
    ] = None,
    since: _Since = None,
    redraw: Annotated[
        bool, typer.Option("--redraw", help="Keep no earlier weight: draw a whole new sample.")
    ] = False,
    retire_hand_written: Annotated[
        bool, typer.Option("--retire-hand-written", help="Retire those too, if nobody asks them.")
    ] = False,
    column: Columns = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Propose cases to add, retire and relabel, and new weights.

    Only --apply writes the set. The gate's rules follow it from the next baseline on.
    """
    from doryang.datasets.views import refresh_view

    proposal = doryang.refresh_cases(
        log,
        cases,
        apply=apply,
        corpus=corpus,
        size=size,
        since=since,
        redraw=redraw,
        retire_hand_written=retire_hand_written,
        columns=column_map(column),
        config=config,
        store=store,
    )
    print_result(as_json, lambda: proposal, lambda: refresh_view(proposal))


@case_commands.command()
def check(
    cases: _Cases = None,
    traffic: Annotated[Path | None, typer.Option(metavar="LOG", help="Today's queries.")] = None,
    run: Annotated[
        str | None,
        typer.Option("--run", metavar="RUN", help="Default: the latest run of these cases."),
    ] = None,
    production: Annotated[
        Path | None, typer.Option(metavar="RUN|FILE", help="Scores of real traffic.")
    ] = None,
    drop: Annotated[
        float, typer.Option(metavar="X", help="The fall in a mean that the set should show.")
    ] = 0.05,
    column: Columns = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Warn of a set that is overdue, drifted, incomplete, too small or cherry-picked.

    Exits with 1 if there is a warning.
    """
    from doryang.datasets.views import checks_view

    found = doryang.check_cases(
        cases,
        traffic=traffic,
        run=run,
        production=production and file_or_run(production, config, store),
        drop=drop,
        columns=column_map(column),
        config=config,
        store=store,
    )
    print_result(as_json, lambda: found, lambda: checks_view(found))
    raise typer.Exit(found.exit_status)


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
