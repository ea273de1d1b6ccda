"""The documented functions that make, read and delete runs."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from doryang.files import Rows, input_name, read_cases
from doryang.project import Location, Project
from doryang.records.cases import Case
from doryang.records.errors import InputError, StoreError
from doryang.records.runs import PRODUCTION, JudgeIdentity, RunRecord, Usage
from doryang.runs.concurrency import blocking
from doryang.runs.imported_scores import read_scores
from doryang.runs.options import (
    Metrics,
    Names,
    Options,
    as_list,
    evaluating,
    listed_names,
    open_project,
)
from doryang.runs.preparation import typically_answered
from doryang.runs.production import production_run
from doryang.runs.recording import new_record, save_scored
from doryang.runs.records import DeletedRun
from doryang.runs.results import Results, find_run
from doryang.runs.run import Run
from doryang.runs.store import deleted_case, rescored_source, stored_runs
from doryang.runs.summaries import segments_of

if TYPE_CHECKING:
    from doryang.runs.evaluation import Evaluation

Runs = str | Results | Sequence[str | Results]
"""One run or several, each loaded or given by name."""


async def aevaluate(
    rows: Rows | Results,
    metrics: Metrics | None = None,
    *,
    by: str | None = None,
    workers: bool = False,
    **options: Unpack[Options],
) -> Run:
    """Score answers that exist already, and store the run, as `doryang score` does.

    `rows` is a path, mappings, a data frame, or an earlier run whose answers are scored again.
    `metrics` defaults to the settings, or else to the core metrics that the cases and the judges
    allow. `by` names the column that `run.segments` splits on. With `workers`, the processes of
    `doryang worker` do the scoring. Bad input raises `InputError`.
    """
    project = open_project(options)
    cases, source = await read_rows(project, rows, by)
    async with _evaluation(project, metrics, options, workers) as evaluation:
        return Run(await evaluation.score(cases, source), by)


async def arun_app(
    app: Callable[..., Any] | None = None,
    cases: Rows | None = None,
    metrics: Metrics | None = None,
    *,
    by: str | None = None,
    workers: bool = False,
    **options: Unpack[Options],
) -> Run:
    """Ask the application every question and score its answers, as `doryang run` does.

    `app` and `cases` default to the settings. The other arguments are those of `evaluate`.
    A run of a function passed here never resumes, since its state may have changed unseen.
    An async function runs on the caller's event loop, so it can use the clients opened there.
    The timeout cannot interrupt it while it blocks that loop.
    """
    from doryang.runs.applications import open_application

    project = open_project(options)
    asked, _ = await read_rows(project, project.cases_file if cases is None else cases, by)
    if app is not None:
        options["resume"] = False
    application = open_application(project.settings.app, project.root, app)
    try:
        async with _evaluation(project, metrics, options, workers) as evaluation:
            return Run(await evaluation.run(asked, application), by)
    finally:
        await application.close()


async def aestimate_cost(
    rows: Rows | Results | None = None,
    metrics: Metrics | None = None,
    *,
    answered: bool = True,
    **options: Unpack[Options],
) -> tuple[Usage, ...]:
    """What each judge's model would spend, without calling it, as `--dry-run` does.

    `rows` defaults to the cases in the settings. With `answered=False`, each case is assumed to get
    five chunks of 120 words and an answer of 80.
    """
    project = open_project(options)
    cases, source = await read_rows(project, project.cases_file if rows is None else rows)
    if not answered:
        cases = [typically_answered(case) for case in cases]
    async with evaluating(project, metrics, options, dry_run=True) as evaluation:
        return await evaluation.estimate(cases, source)


evaluate = blocking(aevaluate)
run_app = blocking(arun_app)
estimate_cost = blocking(aestimate_cost)


def import_scores(
    rows: Rows,
    judge: str,
    metrics: Names = None,
    *,
    lower_is_better: Names = None,
    by: str | None = None,
    columns: Mapping[str, str] | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> Run:
    """Store scores that `judge` gave elsewhere, as `doryang import` does.

    Every column that is named after a metric is read, in Doryang's or another tool's spelling.
    `metrics` and `lower_is_better` name further columns, whose scores run from 0 to 1. A value out
    of range is an error. `columns` maps a field to its header.
    """
    if not judge.strip():
        raise InputError("Name the judge that gave these scores.")
    project, source = Project.open(config, store), input_name(rows)
    higher, lower = listed_names(metrics), listed_names(lower_is_better)
    found, scored = read_scores(rows, source, project.columns(columns), higher, lower)
    segments_of(scored.cases, by)
    identity = JudgeIdentity(judge.strip(), version="imported")
    record = new_record(project, "import", source, scored.cases, found, [identity])
    return Run(save_scored(project, record, scored), by)


def load_run(
    run: str = "latest",
    *,
    by: str | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> Run:
    """A finished run, by its id, the start of its id, `latest`, or `production`.

    `production` is the sampled traffic. `by` names the column that `run.segments` splits on.
    """
    return Run(find_run(Project.open(config, store).open_database(create=False), run), by)


def list_runs(
    limit: int | None = None, *, config: Location | None = None, store: Location | None = None
) -> list[RunRecord]:
    """The records of the stored runs, newest first. Sampled traffic, if any, comes before them."""
    database = Project.open(config, store).open_database(create=False)
    production = production_run(database).record
    records = [stored.record for stored in stored_runs(database, limit)]
    return [production, *records][:limit] if production.size else records


def delete_run(
    run: str | Run,
    *,
    labels: bool = False,
    config: Location | None = None,
    store: Location | None = None,
) -> DeletedRun:
    """Delete a run with its cases, scores and review items, as `doryang delete` does.

    `run` is a run, its id or `latest`. It is refused if people have labelled answers that no other
    run or sample holds, unless `labels` allows those labels to be deleted too.
    """
    from doryang.runs import erasing

    name = run if isinstance(run, str) else run.id
    if name == PRODUCTION:
        raise InputError(
            "The run production is the sampled traffic. `doryang forget` erases a user's samples, "
            "and retention_days under [production] the old ones."
        )
    if not name.strip():
        raise InputError("The run's id is empty. `doryang runs` lists the runs.")
    if isinstance(run, str):
        stored = find_run(Project.open(config, store).existing_database(), run, finished=False)
    else:
        stored = run.stored
    deleted_labels = erasing.delete_run(stored, with_labels=labels)
    stored.database.rewrite()
    if not stored.database.empty_log():
        raise StoreError(
            f"Run {stored.record.id} is deleted, but a long read keeps its text in "
            f"{stored.database.name}-wal until that read has ended and the log is reused."
        )
    return DeletedRun(stored.record.id, stored.record.size, deleted_labels)


def run_to_export(run: str, config: Location | None, store: Location | None) -> Run:
    """Like `load_run`, but `production` may be empty, so that a scheduled export does not fail."""
    if run == PRODUCTION:
        database = Project.open(config, store).open_database(create=False)
        if database.exists:
            return Run(production_run(database))
    return load_run(run, config=config, store=store)


def resolve_run(run: str | Results, config: Location | None, store: Location | None) -> Results:
    return run if isinstance(run, Results) else load_run(run, config=config, store=store)


def resolve_runs(runs: Runs, config: Location | None, store: Location | None) -> list[Results]:
    return [resolve_run(run, config, store) for run in as_list(runs)]


async def read_rows(
    project: Project, rows: Rows | Results, by: str | None = None
) -> tuple[list[Case], str]:
    """The cases of a file, a table or a run, and the name of that source."""
    if not isinstance(rows, Results):
        cases = await asyncio.to_thread(read_cases, rows, project.settings.columns)
        source = input_name(rows)
    elif rows.record.kind == "retrieval":
        raise InputError("A retrieval run keeps no result lists. Repeat `doryang retrieval`.")
    else:
        cases = [each.case for each in rows.read_cases() if each.case != deleted_case(each.id)]
        source = rescored_source(rows.stored, project.open_database(create=False))
    segments_of(cases, by)  # Refuses a mistyped column before anything is spent.
    return cases, source


@asynccontextmanager
async def _evaluation(
    project: Project, metrics: Metrics | None, options: Options, workers: bool
) -> AsyncIterator["Evaluation"]:
    async with evaluating(project, metrics, options) as evaluation:
        if not workers:
            yield evaluation
            return
        from doryang.workers import Broker, score_on_workers

        with closing(Broker(evaluation.project)) as broker:
            broker.check()
            delegate = partial(score_on_workers, evaluation.project, evaluation.judge_set, broker)
            yield replace(evaluation, delegate=delegate)
