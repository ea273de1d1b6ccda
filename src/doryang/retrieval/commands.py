"""The command that scores a TREC or BEIR run."""

import os
from pathlib import Path
from typing import Annotated

import typer

import doryang
from doryang.console.options import Config, Json, Store
from doryang.runs import print_run

commands = typer.Typer()


@commands.command()
def retrieval(
    qrels: Annotated[Path, typer.Argument(help="Relevance judgments, TREC or BEIR.")],
    runfile: Annotated[Path, typer.Argument(help="Ranked results.")],
    metrics: Annotated[str | None, typer.Option(metavar="A,B", help="Such as ndcg@10,map.")] = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Score a TREC or BEIR run against its judgments.

    Reads TREC lines, tables with a header, or BEIR's nested JSON, gzipped or not. A higher score is
    better, so negate distances. Stores a run with one case for each judged query. The default
    metrics are ndcg@10, map, mrr, precision@10 and recall@100.
    """
    # No matrix is multiplied here, and numpy's idle threads would take a core from the parser.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    result = doryang.evaluate_retrieval(qrels, runfile, metrics, config=config, store=store)
    print_run(result, as_json)
