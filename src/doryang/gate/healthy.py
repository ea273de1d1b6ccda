"""The healthy runs that a baseline is measured on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from doryang.experiments import SCORED, ScoreMatrix
from doryang.gate.candidates import (
    Answers,
    as_run,
    cases_of,
    has_application,
    judged_metrics,
    project_cases,
    run_once,
    scores_like,
    shape_of,
    without_repeats,
)
from doryang.gate.deciding.case_tests import fewest_broken_cases
from doryang.gate.records import Baseline
from doryang.gate.terms.baseline_file import healthy_scores
from doryang.gate.terms.changes import find_differences, rejudged_metrics
from doryang.records.cases import Case
from doryang.records.errors import InputError, JudgeError
from doryang.records.runs import MetricInfo, Note, Usage
from doryang.records.settings import Settings
from doryang.runs import Evaluation, Results, open_application, scorer_differences


@dataclass(frozen=True, kw_only=True)
class Healthy:
    runs: list[Results]
    """The runs of the newest code version."""
    run_ids: tuple[str, ...]
    """One for each run of `matrix`."""
    metrics: tuple[MetricInfo, ...]
    answered: list[Case]
    """The first run's cases."""
    matrix: ScoreMatrix
    earlier: list[ScoreMatrix]
    """The runs of each older code version."""
    notes: tuple[Note, ...]
    spent: list[Usage]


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
    metrics = judged_metrics(first)
    shape = replace(shape_of(first, answered), metrics=metrics)
    matrix, *earlier = (scores_like(shape, version) for version in (newest, *older))
    paid = {run.id for run in given if isinstance(run, Results)}
    spent = [use for run in runs if run.id not in paid for use in run.record.usage]
    return Healthy(
        runs=newest,
        run_ids=tuple(run.id for run in newest),
        metrics=metrics,
        answered=answered,
        matrix=matrix.with_completion(matrix),
        earlier=[version.with_completion(version) for version in earlier],
        notes=(*repeats, *_notes(evaluation, matrix, older)),
        spent=[*spent, *evaluation.judge_set.take_usage()],
    )


def with_stored_runs(
    healthy: Healthy, old: Baseline, worse: Mapping[str, Sequence[str]]
) -> Healthy:
    """Fill up fewer runs than `old` has with its own, so that one file makes no weaker baseline.

    Their scores of new cases, and of those that got `worse`, are replaced with today's.
    """
    new, names = healthy.matrix, {metric.name for metric in old.metrics}
    names -= set(rejudged_metrics(old, healthy.runs[0].fingerprint))
    same = set(find_differences(old, healthy.answered, {}).unchanged)
    comparable = 2 * len(same) > len(new.ids) and all(m.name in names for m in healthy.metrics)
    if new.runs >= len(old.distinct_runs) or not comparable:
        return healthy
    cases = {id: old.cases[id if id in same else next(iter(same))] for id in new.ids}
    stored = healthy_scores(structs.replace(old, metrics=healthy.metrics, cases=cases))
    fallen = ({*worse.get(name, ())} for name in new.rows)
    kept = np.array([[id in same and id not in ids for id in new.ids] for ids in fallen])
    values = np.where(kept, stored.values[new.runs :], new.values[0])
    statuses = np.where(kept, stored.statuses[new.runs :], new.statuses[0])
    matrix = new.joined([replace(new, values=values, statuses=statuses)])
    note = Note(f"Only {new.runs} of the runs are new. The rest are the earlier baseline's.")
    run_ids = (*healthy.run_ids, *old.runs[new.runs :])
    return replace(healthy, run_ids=run_ids, matrix=matrix.with_completion(matrix), notes=(note,))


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
