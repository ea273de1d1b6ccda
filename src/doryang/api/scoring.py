"""Make runs."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from doryang.api.blocking import blocking
from doryang.api.results import Run
from doryang.files.cases import read_cases
from doryang.files.sources import Rows, describe
from doryang.metrics.catalog import get_metrics
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.runs import JudgeIdentity
from doryang.runs.project import Location, Project
from doryang.runs.recording import new_record, save_scored
from doryang.runs.results import Results, labels_of

if TYPE_CHECKING:
    from doryang.runs.evaluation import Evaluation

MetricNames = str | Iterable[str]


async def aevaluate(
    rows: Rows | Results,
    metrics: MetricNames | None = None,
    *,
    by: str | None = None,
    columns: Mapping[str, str] | None = None,
    resume: bool = True,
    progress: bool = True,
    config: Location | None = None,
    store: Location | None = None,
) -> Run:
    """Score answers that exist already, as `doryang score` does.

    `rows` is a path, mappings, a data frame, or an earlier run whose answers are scored again.
    `columns` maps fields to headers, and `by` names the column that `run.segments` splits on.
    """
    project = Project.open(config, store)
    if isinstance(rows, Results):
        if rows.record.kind == "retrieval":
            raise InputError("A retrieval run keeps no result lists. Repeat `doryang retrieval`.")
        cases, source = [result.case for result in rows.read_cases()], f"run {rows.id}"
    else:
        cases, source = await _read(project, rows, columns, by), describe(rows)
    async with _evaluation(project, metrics, resume, progress) as evaluation:
        return Run(await evaluation.score(cases, source), by)


async def arun_app(
    app: Callable[..., Any] | None = None,
    cases: Rows | None = None,
    metrics: MetricNames | None = None,
    *,
    by: str | None = None,
    columns: Mapping[str, str] | None = None,
    resume: bool = True,
    progress: bool = True,
    config: Location | None = None,
    store: Location | None = None,
) -> Run:
    """Ask the application every question and score its answers, as `doryang run` does.

    `app` and `cases` default to the settings'. A run of a function passed here never resumes,
    since nothing tells whether its state has changed.
    """
    from doryang.runs.applications import open_application

    project = Project.open(config, store)
    asked = await _read(project, project.cases_file if cases is None else cases, columns, by)
    async with _evaluation(project, metrics, resume and app is None, progress) as evaluation:
        application = open_application(project.settings.app, project.root, app)
        try:
            return Run(await evaluation.run(asked, application), by)
        finally:
            await application.close()


evaluate = blocking(aevaluate)
run_app = blocking(arun_app)


def evaluate_retrieval(
    qrels: Location,
    run_file: Location,
    metrics: MetricNames | None = None,
    *,
    config: Location | None = None,
    store: Location | None = None,
) -> Run:
    """Score a TREC or BEIR run against its judgments, as `doryang retrieval` does."""
    from doryang.runs.retrieval import DEFAULT_RETRIEVAL_METRICS, score_retrieval

    project = Project.open(config, store)
    chosen = get_metrics(DEFAULT_RETRIEVAL_METRICS if metrics is None else metrics)
    scored = score_retrieval(Path(qrels), Path(run_file), chosen)
    record = new_record(project, "retrieval", os.fspath(run_file), scored.cases, chosen)
    return Run(save_scored(project, record, scored))


def import_scores(
    rows: Rows,
    judge: str,
    metrics: Sequence[str] = (),
    *,
    by: str | None = None,
    columns: Mapping[str, str] | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> Run:
    """Store scores that `judge` gave elsewhere, as `doryang import` does.

    Columns named after Doryang's metrics are read, and those in `metrics` besides.
    """
    from doryang.runs.imports import read_scores

    if not judge.strip():
        raise InputError("Name the judge that gave these scores.")
    project, source = Project.open(config, store), describe(rows)
    found, scored = read_scores(rows, source, project.columns(columns), metrics)
    labels_of(scored.cases, by)
    identity = JudgeIdentity(judge.strip(), version="imported")
    record = new_record(project, "import", source, scored.cases, found, [identity])
    return Run(save_scored(project, record, scored), by)


async def _read(
    project: Project, rows: Rows, columns: Mapping[str, str] | None, by: str | None
) -> list[Case]:
    cases = await asyncio.to_thread(read_cases, rows, project.columns(columns))
    labels_of(cases, by)  # A mistyped column is refused before any work is spent.
    return cases


@asynccontextmanager
async def _evaluation(
    project: Project, metrics: MetricNames | None, resume: bool, progress: bool
) -> AsyncIterator["Evaluation"]:
    from doryang.judges.selection import open_judge
    from doryang.reports.progress import progress_bar
    from doryang.runs.evaluation import Evaluation

    names = project.settings.metrics if metrics is None else metrics
    chosen = None if names is None else get_metrics(names)
    judge = open_judge(project.settings)
    try:
        with progress_bar(progress) as advance:
            yield Evaluation(
                project=project, judge=judge, metrics=chosen, resume=resume, progress=advance
            )
    finally:
        await judge.close()
