"""Commands that make a run."""

import os
from pathlib import Path
from typing import Annotated

import typer

import doryang
from doryang.cli.run_output import api_options, file_or_run, print_estimate, print_run
from doryang.console.options import (
    Budget,
    By,
    Columns,
    Config,
    DryRun,
    Fresh,
    Json,
    Judges,
    LowerIsBetter,
    Metrics,
    NoCache,
    ScoreColumns,
    Store,
    column_map,
)

commands = typer.Typer()

Workers = Annotated[
    bool, typer.Option("--workers", help="Have `doryang worker` processes score, and wait.")
]


@commands.command()
def score(
    file: Annotated[Path, typer.Argument(help="A file of answers, or a RUN to score again.")],
    metrics: Metrics = None,
    by: By = None,
    column: Columns = None,
    judge: Judges = None,
    budget: Budget = None,
    no_cache: NoCache = False,
    dry_run: DryRun = False,
    fresh: Fresh = False,
    workers: Workers = False,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Score a file of answers."""
    options = api_options(config, store, column, judge, budget, no_cache, fresh)
    rows = file_or_run(file, config, store)
    if dry_run:
        print_estimate(doryang.estimate_cost(rows, metrics, **options), as_json)
    else:
        print_run(doryang.evaluate(rows, metrics, by=by, workers=workers, **options), as_json)


@commands.command()
def run(
    cases: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Cases, in place of the settings'.")
    ] = None,
    metrics: Metrics = None,
    by: By = None,
    column: Columns = None,
    judge: Judges = None,
    budget: Budget = None,
    no_cache: NoCache = False,
    dry_run: DryRun = False,
    fresh: Fresh = False,
    workers: Workers = False,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Ask your application every question, and score its answers."""
    options = api_options(config, store, column, judge, budget, no_cache, fresh)
    if dry_run:
        usage = doryang.estimate_cost(cases, metrics, answered=False, **options)
        print_estimate(usage, as_json, "Assumes five chunks of 120 words and an answer of 80.")
    else:
        result = doryang.run_app(cases=cases, metrics=metrics, by=by, workers=workers, **options)
        print_run(result, as_json)


@commands.command()
def retrieval(
    qrels: Annotated[Path, typer.Argument(help="Relevance judgments, TREC or BEIR.")],
    runfile: Annotated[Path, typer.Argument(help="Ranked results.")],
    metrics: Metrics = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Score a TREC or BEIR run against its judgments."""
    # No matrix is multiplied here, and numpy's idle threads would take a core from the parser.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    result = doryang.evaluate_retrieval(qrels, runfile, metrics, config=config, store=store)
    print_run(result, as_json)


@commands.command("import")
def import_scores(
    file: Annotated[Path, typer.Argument(help="Cases with columns named after metrics.")],
    judge: Annotated[str, typer.Option(metavar="NAME", help="Who or what gave the scores.")],
    metrics: ScoreColumns = "",
    lower_is_better: LowerIsBetter = "",
    by: By = None,
    column: Columns = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Store scores that were computed elsewhere."""
    result = doryang.import_scores(
        file,
        judge,
        metrics,
        lower_is_better=lower_is_better,
        by=by,
        columns=column_map(column),
        config=config,
        store=store,
    )
    print_run(result, as_json)
