"""The commands that make and read runs, and the helpers that other features' commands share."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import doryang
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
    RunName,
    ScoreColumns,
    Store,
    column_map,
)
from doryang.console.output import CANNOT_TELL, print_message, print_result

if TYPE_CHECKING:
    from doryang.records.runs import Usage
    from doryang.render.view import View
    from doryang.runs.options import Options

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
    """Score a file of answers.

    Stores a new run. After an interruption, the same command resumes it within a day, if the cases,
    the settings and the commit are unchanged. Exits with 3 if a judge failed on any case.
    """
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
    """Ask your application every question, and score its answers.

    Stores a new run. After an interruption, the same command resumes it within a day, if nothing in
    the project has changed. Pass --fresh after you redeploy a service or rebuild an index, which
    Doryang cannot see.

    Exits with 3 if a judge failed on any case. A failure of the application is a result, and does
    not change the exit status.
    """
    options = api_options(config, store, column, judge, budget, no_cache, fresh)
    if dry_run:
        usage = doryang.estimate_cost(cases, metrics, answered=False, **options)
        print_estimate(usage, as_json, "Assumes five chunks of 120 words and an answer of 80.")
    else:
        result = doryang.run_app(cases=cases, metrics=metrics, by=by, workers=workers, **options)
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
    """Store scores that were computed elsewhere.

    Reads every column that is named after a metric, and stores a new run. A blank is
    not_applicable, and a value out of range is an error. Exits with 3 if a score is marked
    judge_failed.
    """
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


@commands.command()
def runs(
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many to list.")] = 20,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """List the stored runs, newest first."""
    from doryang.runs.views import runs_view

    records = doryang.list_runs(limit, config=config, store=store)
    print_result(as_json, lambda: {"runs": records}, lambda: runs_view(records))


@commands.command()
def show(
    run: RunName = "latest",
    case: Annotated[str | None, typer.Argument(help="A case's id.")] = None,
    by: By = None,
    worst: Annotated[int, typer.Option(min=0, metavar="N", help="Worst cases to list.")] = 5,
    metric: Annotated[
        str | None, typer.Option(metavar="NAME", help="Rank the worst cases by this metric alone.")
    ] = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Show a run, or one of its cases with the judge's reasoning.

    Without a case, exits with 3 if a judge failed on any case of the run.
    """
    from doryang.runs.run import case_document
    from doryang.runs.views import case_view

    found = doryang.load_run(run, by=by, config=config, store=store)
    if case is None:
        print_run(found, as_json, worst=worst, metric=metric)
    else:
        result = found.case(case)
        print_result(
            as_json, lambda: case_document(found, result), lambda: case_view(found, result)
        )


@commands.command()
def diagnose(
    run: RunName = "latest",
    by: By = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Say why cases score badly, and what to fix first.

    Each bad case gets one cause, and causes are ranked by the score that they lose. No model is
    called.
    """
    from doryang.runs.views import diagnosis_view

    found = doryang.load_run(run, by=by, config=config, store=store)
    print_result(
        as_json,
        lambda: {"run": found.id, "by": found.by, "diagnosis": found.diagnosis},
        lambda: diagnosis_view(found),
    )


@commands.command()
def report(
    run: RunName = "latest",
    to: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: doryang-RUN.html.")
    ] = None,
    by: By = None,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Write a run as one self-contained HTML file.

    The file holds your questions, answers and chunks, so share it as you would share them.
    """
    found = doryang.load_run(run, by=by, config=config, store=store)
    path = found.report(to or f"doryang-{found.id}.html")
    print_message(as_json, {"run": found.id, "path": str(path)}, f"Wrote {path}")


@commands.command()
def export(
    to: Annotated[
        Path, typer.Option(metavar="FILE", help=".jsonl, .json, .csv, .tsv, .xlsx or .parquet.")
    ],
    run: RunName = "latest",
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Write a run's cases and scores, one row a case."""
    from doryang.runs.api import run_to_export

    found = run_to_export(run, config, store)
    document = {"run": found.id, "path": str(found.export(to)), "rows": found.record.size}
    print_message(as_json, document, f"Wrote {found.record.size:,} rows to {to}")


@commands.command()
def delete(
    run: Annotated[str, typer.Argument(metavar="RUN", help="A run's id, or latest.")],
    labels: Annotated[
        bool, typer.Option("--labels", help="Also the labels of answers that only it holds.")
    ] = False,
    config: Config = None,
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Delete a run, with its cases, scores and review items.

    Chunks, cached replies and labels stay if another run or a sample shares them. A run with any
    other label is refused without --labels. Calibrations and baselines stay in force, and a gate's
    result for the run keeps only its decision.
    """
    from doryang.render.wording import counted

    deleted = doryang.delete_run(run, labels=labels, config=config, store=store)
    message = (
        f"Deleted run {deleted.run}, with {counted(deleted.cases, 'case')} and "
        f"{counted(deleted.labels, 'label')}. Other runs and your files are not changed."
    )
    print_message(as_json, deleted, message)


def print_run(
    run: "doryang.Run", as_json: bool, *, worst: int = 5, metric: str | None = None
) -> None:
    """Print a run, and exit with 3 if a judge failed on any of its cases."""
    from doryang.runs.run import run_document

    def view() -> "View":
        from doryang.render.view import Text
        from doryang.runs.views import run_view

        advice = f"Next: doryang show {run.id} CASE · doryang report {run.id}"
        if run.diagnosis.causes:
            advice += f" · doryang diagnose {run.id}"
        return [run_view(run, worst, metric), "", Text(advice, "muted")]

    print_result(as_json, lambda: run_document(run), view)
    if not run.complete:
        raise typer.Exit(CANNOT_TELL)


def print_estimate(usage: Sequence["Usage"], as_json: bool, assumption: str = "") -> None:
    from doryang.render import wording
    from doryang.runs.records import CostEstimate

    lines = [f"Would spend about this on {wording.usage(each)}" for each in usage]
    estimate = usage if isinstance(usage, CostEstimate) else CostEstimate(usage)
    if estimate.exceeds_budget:
        lines.append(f"That exceeds the budget of ${estimate.budget:g}: the run would stop early.")
    message = "\n".join([*lines, assumption]).strip() if lines else "No paid model would be called."
    document = {"dry_run": True, "usage": list(usage), "exceeds_budget": estimate.exceeds_budget}
    print_message(as_json, document, message)


def api_options(
    config: Path | None,
    store: str | None,
    column: list[str] | None = None,
    judge: list[str] | None = None,
    budget: float | None = None,
    no_cache: bool = False,
    fresh: bool = False,
) -> "Options":
    """A command's options, as the keyword arguments of the Python functions."""
    return {
        "config": config,
        "store": store,
        "columns": column_map(column),
        "judges": judge or None,
        "budget": budget,
        "cache": False if no_cache else None,
        "resume": not fresh,
    }


def file_or_run(name: Path, config: Path | None, store: str | None) -> "Path | doryang.Run":
    """The stored run, if the name looks like a run's and no such file exists; else the path."""
    if not name.exists() and re.fullmatch(r"latest|production|[0-9a-f]{4,}", str(name)):
        return doryang.load_run(str(name), config=config, store=store)
    return name
