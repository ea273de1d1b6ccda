"""Make runs."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from doryang.files import Rows, describe, read_cases
from doryang.project import Location, Project
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.runs import JudgeIdentity, Usage
from doryang.runs.arguments import Names, listed_names
from doryang.runs.options import Metrics, Options, evaluating, open_project
from doryang.runs.recording import new_record, save_scored
from doryang.runs.results import Results
from doryang.runs.run import Run
from doryang.runs.splitting import labels_of
from doryang.runs.sync import blocking

if TYPE_CHECKING:
    from doryang.runs.evaluation import Evaluation


async def aevaluate(
    rows: Rows | Results,
    metrics: Metrics | None = None,
    *,
    by: str | None = None,
    workers: bool = False,
    **options: Unpack[Options],
) -> Run:
    """Score answers that exist already, as `doryang score` does.

    `rows` is a path, mappings, a data frame, or an earlier run whose answers are scored again.
    `by` names the column that `run.segments` splits on. With `workers`, they do the scoring.
    """
    project = open_project(options)
    cases, source = await read_rows(project, rows, by)
    async with _scoring(project, metrics, options, workers) as evaluation:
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

    `app` and `cases` default to the settings'. A run of a function passed here never resumes,
    since nothing tells whether its state has changed.
    """
    from doryang.runs.applications import open_application

    project = open_project(options)
    asked, _ = await read_rows(project, project.cases_file if cases is None else cases, by)
    if app is not None:
        options["resume"] = False
    application = open_application(project.settings.app, project.root, app)
    try:
        async with _scoring(project, metrics, options, workers) as evaluation:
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
    """What the judges would spend, without calling anything, as `--dry-run` does.

    Unless `answered`, each case is taken to get five chunks of 120 words and an answer of 80.
    """
    from doryang.runs.evaluation import typically_answered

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

    Columns named after Doryang's metrics are read, and those in the two lists besides.
    """
    from doryang.runs.imports import read_scores

    if not judge.strip():
        raise InputError("Name the judge that gave these scores.")
    project, source = Project.open(config, store), describe(rows)
    higher, lower = listed_names(metrics), listed_names(lower_is_better)
    found, scored = read_scores(rows, source, project.columns(columns), higher, lower)
    labels_of(scored.cases, by)
    identity = JudgeIdentity(judge.strip(), version="imported")
    record = new_record(project, "import", source, scored.cases, found, [identity])
    return Run(save_scored(project, record, scored), by)


@asynccontextmanager
async def _scoring(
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


async def read_rows(
    project: Project, rows: Rows | Results, by: str | None = None
) -> tuple[list[Case], str]:
    """The cases, and what to call their source."""
    if not isinstance(rows, Results):
        cases = await asyncio.to_thread(read_cases, rows, project.settings.columns)
        source = describe(rows)
    elif rows.record.kind == "retrieval":
        raise InputError("A retrieval run keeps no result lists. Repeat `doryang retrieval`.")
    else:
        from doryang.runs.store import deleted_case, rescored_source

        cases = [each.case for each in rows.read_cases() if each.case != deleted_case(each.id)]
        source = rescored_source(rows.stored, project.open_database(create=False))
    labels_of(cases, by)  # A mistyped column is refused before any work is spent.
    return cases, source
