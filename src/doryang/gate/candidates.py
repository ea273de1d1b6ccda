"""Gets the runs to measure or to check: from the application, from files, or from the store."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import replace

from msgspec import structs

from doryang.experiments import ScoreMatrix, empty_matrix
from doryang.files import read_cases
from doryang.judges import verdicts_vary
from doryang.project import Project
from doryang.records.cases import OUTPUT_FIELDS, Case
from doryang.records.errors import InputError
from doryang.records.hashes import value_hash
from doryang.records.runs import MetricInfo, Note
from doryang.records.settings import Settings
from doryang.runs import (
    Application,
    Evaluation,
    Results,
    StoredRun,
    applicable_metrics,
    new_record,
    scorer_differences,
    segments_of,
)

Answers = Results | tuple[list[Case], str]
"""A finished run, or answered cases with the name of their source."""

Evaluating = Callable[[Project, Sequence[str] | None], AbstractAsyncContextManager[Evaluation]]
"""Opens the project's judges for these metrics, or else for the metrics in its settings."""


def are_runs(given: Sequence[Answers]) -> bool:
    """Whether everything that was given is a run that has been scored already."""
    return bool(given) and all(isinstance(answers, Results) for answers in given)


def has_application(settings: Settings) -> bool:
    return bool(settings.app.python or settings.app.url or settings.app.command)


async def project_cases(project: Project) -> tuple[list[Case], str]:
    path = project.cases_file
    return await asyncio.to_thread(read_cases, path, project.settings.columns), path.name


def in_split(cases: Sequence[Case], split: str | None) -> list[Case]:
    if split is None:
        return list(cases)
    labels = segments_of(cases, "split")
    chosen = [case for case, label in zip(cases, labels, strict=True) if label == split]
    if not chosen:
        raise InputError(
            f"No case is in the split '{split}'. Splits: {', '.join(sorted(set(labels)))}."
        )
    return chosen


async def run_once(
    evaluation: Evaluation, cases: Sequence[Case], source: Application | str
) -> Results:
    """Answer, if `source` is an application, and score. Failed judgements get a second try."""
    # The runs of a baseline must be independent, so none may resume an earlier one.
    evaluation = replace(evaluation, resume=False)
    cases = in_split(cases, evaluation.split)
    if isinstance(source, str):
        stored = await evaluation.score(cases, source)
    else:
        stored = await evaluation.run(cases, source)
    return await _completed(evaluation, stored)


async def as_run(evaluation: Evaluation, answers: Answers) -> Results:
    if isinstance(answers, Results):
        return await _with_missing_scores(evaluation, answers)
    return await run_once(evaluation, *answers)


def without_repeats(runs: Sequence[Results]) -> tuple[list[Results], list[Note]]:
    """Keep each set of answers once, in order. A repeat would look like a run without noise.

    Runs that called the application each count, even if it gave the same answers.
    """
    if len(runs) < 2:
        return list(runs), []
    kept: dict[str, Results] = {}
    seen = set()
    by_id = {run.id: run for run in runs}
    for run in sorted(by_id.values(), key=_original_first):
        answers = _answers_hash(run)
        if run.record.kind == "run" or answers not in seen:
            kept[run.id] = run
        seen.add(answers)
    distinct = [run for run in by_id.values() if run.id in kept]
    if len(distinct) == len(runs):
        return distinct, []
    message = "The same answers were given more than once, so the"
    return distinct, [Note(f"{message} {len(runs)} runs or files count as {len(distinct)}.")]


def _original_first(run: Results) -> tuple[bool, float]:
    """Among copies, the newest is kept, since it is of the newest code version."""
    return run.record.kind != "run", -run.record.started.timestamp()


def _answers_hash(run: Results) -> str:
    """A hash of the answers that does not depend on the file's name, format or order of rows."""
    cases, fields = cases_of(run), (*OUTPUT_FIELDS, "error", "latency", "cost")
    rows = [[getattr(case, field) for field in fields] for case in cases]
    if run.record.kind in ("import", "retrieval") and not any(case.answer for case in cases):
        # Only the scores tell such runs apart.
        rows = [[run.scores[name][at] for name in sorted(run.scores)] for at in range(len(cases))]
    return value_hash([run.fingerprint.cases, sorted(zip(run.ids, rows, strict=True))])


def cases_of(run: Results) -> list[Case]:
    return list(run.stored.cases(range(len(run.ids))))


def judged_metrics(run: Results) -> tuple[MetricInfo, ...]:
    """Marks what a model judged. Scores imported from elsewhere may have come from one."""
    judges = run.fingerprint.judges
    by_model = {judge.sole_metric: judge.embedder is not None for judge in judges}
    usual = any(verdicts_vary(judge.name) and not judge.sole_metric for judge in judges)
    return tuple(
        structs.replace(metric, by_model=metric.judged and by_model.get(metric.name, usual))
        for metric in run.record.metrics
    )


def scores_like(shape: ScoreMatrix, runs: Sequence[Results]) -> ScoreMatrix:
    """These runs' scores on the metrics and cases of `shape`, which every run must have."""
    ids, scores = shape.ids.tolist(), []
    for run in runs:
        position = {id: at for at, id in enumerate(run.ids)}
        order = [position[id] for id in ids]
        scores.append({name: [column[at] for at in order] for name, column in run.scores.items()})
        # A baseline file does not say which cases are of one conversation.
        shape = replace(shape, clusters=None if run.clusters is None else run.clusters[order])
    return shape.with_scores(scores)


def shape_of(run: Results, cases: Sequence[Case]) -> ScoreMatrix:
    segments, weights = [case.segment for case in cases], [case.weight for case in cases]
    return empty_matrix(run.record.metrics, run.ids, segments, weights, run.clusters)


async def _completed(evaluation: Evaluation, stored: StoredRun) -> Results:
    run = Results(stored)
    if run.complete:
        return run
    await evaluation.complete(stored, cases_of(run))
    return Results(stored)


async def _with_missing_scores(evaluation: Evaluation, run: Results) -> Results:
    """Score a run's stored answers on the metrics that it lacks. The store is not changed."""
    own = run.fingerprint
    missing = [metric for metric in evaluation.also if metric.name not in own.metrics]
    if not missing or run.record.kind not in ("run", "score"):
        return run
    cases = cases_of(run)
    if not (missing := applicable_metrics(missing, cases, evaluation.judge_set)):
        return run
    judges, _ = await evaluation.judge_set.identify(missing)
    every = {judge.name: judge for judge in (*own.judges, *judges)}
    present = structs.replace(own, judges=tuple(every.values()))
    if own.judges and scorer_differences(own, present):
        return run
    more = new_record(evaluation.project, run.record.kind, "", cases, missing, judges)
    fingerprint = structs.replace(
        own, metrics=own.metrics | more.fingerprint.metrics, judges=own.judges or present.judges
    )
    whole = Results(run.stored)
    whole.record = structs.replace(
        run.record, metrics=(*run.record.metrics, *more.metrics), fingerprint=fingerprint
    )
    whole.scores = run.scores | await replace(evaluation, metrics=missing, also=()).scores_of(cases)
    return whole
