"""Try other judges, and other panel weights, on the stored labels."""

from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from typing import Unpack

from doryang.calibration import candidates, improvement, weights
from doryang.calibration.contest import Contest, contests
from doryang.calibration.improve_records import Improvement, PanelWeights
from doryang.calibration.standing_notes import standing_notes
from doryang.metrics import JudgedMetric
from doryang.project import Location, Project
from doryang.records.errors import InputError
from doryang.records.runs import Usage
from doryang.render.progress import progress_bar
from doryang.runs import (
    Evaluation,
    JudgeSet,
    Names,
    Options,
    Results,
    Runs,
    blocking,
    judge_objects,
    listed_names,
    listed_runs,
    one_run,
    open_project,
)


async def acompare_judges(
    run: str | Results = "latest",
    *,
    candidate: Runs = (),
    candidate_config: Location | None = None,
    metrics: Names = None,
    cluster: str | None = None,
    **options: Unpack[Options],
) -> Improvement:
    """Compare a candidate with a run's judge on its labelled answers, as `doryang improve` does.

    The candidate is one of `judges`, the judges in the settings file `candidate_config`, or the
    scores in the run `candidate`. Several judges or runs make a panel. `cluster` names a column
    whose cases share a source.
    """
    present, labelled = _labelled(run, candidate, candidate_config, metrics, cluster, options)
    if candidate:
        others = listed_runs(candidate, options.get("config"), options.get("store"))
        tried = candidates.from_runs(others, labelled, every=bool(metrics))
        standing = standing_notes([present, *others], tried.results)
    else:
        async with _judging(labelled, candidate_config, metrics, options) as (judging, offered):
            identities, independence = await judging.judge_set.identify(judging.metrics or ())
            results = await improvement.judge_labelled(judging, offered)
            names = tuple(identity.name for identity in identities)
            tried = candidates.Candidate(
                names, results, judging.judge_set.take_usage(), independence.caveats
            )
        standing = standing_notes([present], results, identities)
    return candidates.improvement_of(present, labelled, tried, standing)


async def aestimate_candidate_cost(
    run: str | Results = "latest",
    *,
    candidate: Runs = (),
    candidate_config: Location | None = None,
    metrics: Names = None,
    cluster: str | None = None,
    **options: Unpack[Options],
) -> tuple[Usage, ...]:
    """What `compare_judges` would spend, without calling anything, as `--dry-run` does."""
    _, labelled = _labelled(run, candidate, candidate_config, metrics, cluster, options)
    if candidate:
        return ()
    async with _judging(labelled, candidate_config, metrics, options, dry_run=True) as seated:
        return await improvement.estimate_labelled(*seated)


compare_judges = blocking(acompare_judges)
estimate_candidate_cost = blocking(aestimate_candidate_cost)


def fit_panel_weights(
    runs: Runs = "latest",
    *,
    metrics: Names = None,
    cluster: str | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> PanelWeights:
    """Fit a panel's weights to the labels of the first run's answers, as `doryang weights` does.

    The members are the judges of `runs`: one run of a panel, or a run for each judge.
    """
    project, found = Project.open(config, store), listed_runs(runs or "latest", config, store)
    labelled = contests(
        project.open_database(create=False), found[0], listed_names(metrics), cluster
    )
    return weights.panel_weights(labelled, found, project.settings, every=bool(metrics))


def _labelled(
    run: str | Results,
    candidate: Runs,
    candidate_config: Location | None,
    metrics: Names,
    cluster: str | None,
    options: Options,
) -> tuple[Results, dict[str, Contest]]:
    if sum(map(bool, (options.get("judges"), candidate_config, candidate))) != 1:
        raise InputError(
            "Name the candidate in exactly one way: --judge MODEL, --candidate-config FILE "
            "or --candidate RUN."
        )
    present = one_run(run, options.get("config"), options.get("store"))
    database = open_project(options).open_database(create=False)
    return present, contests(database, present, listed_names(metrics), cluster)


@asynccontextmanager
async def _judging(
    labelled: Mapping[str, Contest],
    settings_file: Location | None,
    named: Names,
    options: Options,
    *,
    dry_run: bool = False,
) -> AsyncIterator[tuple[Evaluation, dict[str, Contest]]]:
    """The candidate judges, with the labelled metrics that they offer."""
    if not any(r.case.has_output for contest in labelled.values() for r in contest.results):
        raise InputError(
            "The labelled cases hold no answers or contexts for a judge to read. Import the "
            "scores with their texts, or compare with stored scores: --candidate RUN."
        )
    project = open_project(options)
    project = candidates.with_judges_of(settings_file, project) if settings_file else project
    async with aclosing(
        JudgeSet(project, own=judge_objects(options), dry_run=dry_run)
    ) as judge_set:
        known = [name for name, contest in labelled.items() if named or contest.metric.judged]
        metrics = project.metrics(known or list(labelled))
        judge_set.panels(metrics if named else ())
        offered = [m for m in metrics if isinstance(m, JudgedMetric) and judge_set.panel(m)]
        if not offered or (named and len(offered) < len(metrics)):
            lacking = ", ".join(metric.name for metric in metrics if metric not in offered)
            raise InputError(f"The candidate does not judge {lacking}. Name a judge that does.")
        with progress_bar(options.get("progress", True) and not dry_run) as advance:
            evaluation = Evaluation(
                project=project, judge_set=judge_set, metrics=offered, progress=advance
            )
            yield evaluation, {metric.name: labelled[metric.name] for metric in offered}
