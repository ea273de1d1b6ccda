"""The healthy runs that a baseline is measured on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from doryang.experiments import SCORED, ScoreMatrix
from doryang.gate.candidates import (
    Answers,
    as_run,
    cases_of,
    has_application,
    project_cases,
    run_once,
    scores_like,
    shape_of,
    without_repeats,
)
from doryang.gate.deciding.case_tests import fewest_broken_cases
from doryang.judges import verdicts_vary
from doryang.records.cases import Case
from doryang.records.errors import InputError, JudgeError
from doryang.records.runs import MetricInfo, Note
from doryang.records.settings import Settings
from doryang.runs import Evaluation, Results, open_application, scorer_differences


@dataclass(frozen=True, kw_only=True)
class Healthy:
    runs: list[Results]
    """The runs of the newest code version."""
    metrics: tuple[MetricInfo, ...]
    answered: list[Case]
    """The first run's cases."""
    matrix: ScoreMatrix
    earlier: list[ScoreMatrix]
    """The runs of each older code version."""
    notes: tuple[Note, ...]


async def repeat_runs(evaluation: Evaluation, count: int) -> list[Results]:
    """Run the application `count` times. Without one, the file of answers is one run."""
    project = evaluation.project
    cases, name = await project_cases(project)
    if not has_application(project.settings):
        return [await run_once(evaluation, cases, name)]
    application = open_application(project.settings.app, project.root)
    try:
        runs = [await run_once(evaluation, cases, application)]
        _require_healthy(runs[0])
        same = replace(evaluation, metrics=project.metrics(runs[0].metrics))
        return runs + [await run_once(same, cases, application) for _ in range(count - 1)]
    finally:
        await application.close()


async def gather_healthy(evaluation: Evaluation, count: int, given: Sequence[Answers]) -> Healthy:
    if given:
        runs = [await as_run(evaluation, answers) for answers in given]
    else:
        runs = await repeat_runs(evaluation, count)
    for run in runs:
        _require_healthy(run)
        _require_alike(runs[0], run)
    runs, repeats = without_repeats(runs)
    versions: dict[object, list[Results]] = {}
    for run in sorted(runs, key=lambda run: run.record.started, reverse=True):
        record = run.record
        code = record.commit, record.uncommitted_changes, *record.fingerprint.prompts.items()
        versions.setdefault(code, []).insert(0, run)
    newest, *older = versions.values()
    first = newest[0]
    answered = cases_of(first)
    metrics = tuple(_with_judging(metric, first) for metric in first.record.metrics)
    shape = replace(shape_of(first, answered), metrics=metrics)
    matrix, *earlier = (scores_like(shape, version) for version in (newest, *older))
    return Healthy(
        runs=newest,
        metrics=metrics,
        answered=answered,
        matrix=matrix.with_completion(matrix),
        earlier=[version.with_completion(version) for version in earlier],
        notes=(*repeats, *_notes(evaluation, matrix, older)),
    )


def _with_judging(metric: MetricInfo, run: Results) -> MetricInfo:
    """Mark what a model judged. Scores imported from elsewhere may have come from one."""
    judges = run.fingerprint.judges
    if own := next((judge for judge in judges if judge.sole_metric == metric.name), None):
        by_model = own.embedder is not None
    else:
        by_model = any(verdicts_vary(j.name) and not j.sole_metric for j in judges)
    return msgspec.structs.replace(metric, by_model=metric.judged and by_model)


def _require_healthy(run: Results) -> None:
    if not run.complete:
        raise JudgeError(
            f"Run {run.id} cannot be a baseline: {run.failures['judge_failed'].message}"
        )
    failures = run.metrics.get("answer_failure_rate")
    if "app_failed" in run.failures and failures and failures.mean and failures.mean > 0.5:
        raise InputError(f"Run {run.id} is not healthy: {run.failures['app_failed'].message}")
    if run.record.unchecked:
        raise InputError(f"Run {run.id} cannot be a baseline. {' '.join(run.record.caveats)}")


def _require_alike(first: Results, run: Results) -> None:
    differences = scorer_differences(first.fingerprint, run.fingerprint)
    if first.fingerprint.cases != run.fingerprint.cases:
        differences.append("the case set")
    if first.metrics.keys() != run.metrics.keys():
        differences.append("the list of metrics")
    if differences:
        raise InputError(
            f"Runs {first.id} and {run.id} cannot share a baseline. They differ in: "
            f"{'; '.join(differences)}."
        )


def one_run_advice(settings: Settings) -> str:
    """What a baseline of one run can and cannot detect, and how to get more."""
    limits = (
        "One run shows none of the application's noise, so proposed limits catch only a collapse"
    )
    if has_application(settings):
        return f"{limits}. For closer limits, measure three runs with `doryang baseline`."
    return (
        f"{limits}, and the case tests need at least {fewest_broken_cases(1, 1)} broken cases "
        "on a metric, and more among noisy cases. "
        f"Files from three separate runs bring that to {fewest_broken_cases(3, 1)}: "
        "give them to `doryang baseline` with --from. If the application always answers the same, "
        "set [app] deterministic = true, and one broken case fails."
    )


def _notes(
    evaluation: Evaluation, matrix: ScoreMatrix, older: Sequence[Sequence[Results]]
) -> list[Note]:
    notes = []
    deterministic = evaluation.project.settings.app.deterministic
    if older:
        notes.append(
            Note(
                f"The runs come from {len(older) + 1} code versions. The newest sets the level "
                f"with {matrix.runs} of them; the others only add evidence of noise."
            )
        )
    if matrix.runs == 1 and not older and not deterministic:
        notes.append(Note(one_run_advice(evaluation.project.settings)))
    steady = [
        row
        for row, metric in enumerate(matrix.metrics)
        if not (metric.by_model or metric.percentile)
    ]
    values = np.where(matrix.statuses == SCORED, matrix.values, -1)[:, steady]
    if deterministic and (varied := (np.ptp(values, axis=0) > 1e-9).any(axis=0)).any():
        message = "[app] deterministic is set, but these cases scored differently between runs."
        notes.append(Note(f"{message} The gate will be flaky.", tuple(matrix.ids[varied])))
    return notes
