"""Commands that make a run."""

import os
import re
from pathlib import Path
from typing import Annotated

import typer

import doryang
from doryang.cli.options import By, Columns, Config, Fresh, Json, Metrics, Store, column_map
from doryang.cli.output import print_run

commands = typer.Typer()

_RUN_NAME = re.compile(r"latest|[0-9a-f]{4,}")


@commands.command()
def score(
    file: Annotated[Path, typer.Argument(help="A file of answers, or a RUN to score again.")],
    metrics: Metrics = None,
    by: By = None,
    column: Columns = None,
    fresh: Fresh = False,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Score a file of answers."""
    is_run = not file.exists() and _RUN_NAME.fullmatch(str(file))
    result = doryang.evaluate(
        doryang.load_run(str(file), config=config, store=store) if is_run else file,
        metrics,
        by=by,
        columns=column_map(column),
        resume=not fresh,
        config=config,
        store=store,
    )
    print_run(result, as_json)


@commands.command()
def run(
    cases: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Cases, in place of the settings'.")
    ] = None,
    metrics: Metrics = None,
    by: By = None,
    column: Columns = None,
    fresh: Fresh = False,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Ask your application every question, and score its answers."""
    result = doryang.run_app(
        cases=cases,
        metrics=metrics,
        by=by,
        columns=column_map(column),
        resume=not fresh,
        config=config,
        store=store,
    )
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
    metrics: Annotated[
        str, typer.Option(metavar="A,B", help="Further columns that hold scores from 0 to 1.")
    ] = "",
    by: By = None,
    column: Columns = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Store scores that were computed elsewhere."""
    further = [name.strip() for name in metrics.split(",") if name.strip()]
    result = doryang.import_scores(
        file, judge, further, by=by, columns=column_map(column), config=config, store=store
    )
    print_run(result, as_json)
