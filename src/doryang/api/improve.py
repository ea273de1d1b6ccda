"""Try other judges, and other panel weights, on the stored labels."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from typing import Unpack

from msgspec.structs import replace

from doryang.api.arguments import Names, Runs, listed_names, listed_runs, one_run
from doryang.api.blocking import blocking
from doryang.api.options import Options, judge_objects, open_project
from doryang.calibration import improvement, weights
from doryang.calibration.contest import Contest, as_panel, contests, same_answers
from doryang.calibration.standing_notes import standing_notes
from doryang.metrics.declaration import JudgedMetric
from doryang.records.errors import InputError
from doryang.records.improvements import Improvement, PanelWeights
from doryang.records.runs import Note, Usage
from doryang.records.settings import Settings
from doryang.reports.progress import progress_bar
from doryang.runs.evaluation import Evaluation
from doryang.runs.jury import Jury
from doryang.runs.project import Location, Project
from doryang.runs.results import CaseResult, Results


@dataclass(frozen=True)
class _Candidate:
    judges: tuple[str, ...]
    results: Mapping[str, Sequence[CaseResult]]
    usage: tuple[Usage, ...] = ()
    caveats: tuple[str, ...] = ()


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
        tried = _stored(others, labelled, every=bool(metrics))
        standing = standing_notes([present, *others], tried.results)
    else:
        async with _judging(labelled, candidate_config, metrics, options) as (judging, offered):
            identities, independence = await judging.jury.identify(judging.metrics or ())
            results = await improvement.judge_labelled(judging, offered)
            names = tuple(identity.name for identity in identities)
            tried = _Candidate(names, results, judging.jury.take_usage(), independence.caveats)
        standing = standing_notes([present], results, identities)
    compared = {n: improvement.compare(labelled[n], found) for n, found in tried.results.items()}
    notes = [*map(Note, tried.caveats)]
    for name, contest in labelled.items():
        skipped = Note(f"{name} has labels, but the candidate does not score it.")
        notes += contest.notes() if name in compared else [skipped]
    return Improvement(
        run=present.id,
        present=_judge_names([present]),
        candidate=tried.judges,
        verdict=improvement.overall([each.verdict for each in compared.values()]),
        metrics=compared,
        usage=tried.usage,
        notes=(*notes, *standing, improvement.FLATTERY),
    )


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
    kin = weights.kin_of(found, project.settings)
    fitted, notes = {}, []
    for name, contest in labelled.items():
        members = weights.member_scores(contest, found)
        if len(members) > 1:
            fitted[name] = weights.weigh(contest, members, kin)
            notes += contest.notes()
        else:
            notes.append(Note(f"{name} has no panel to weigh."))
    if not fitted or (metrics and len(fitted) < len(labelled)):
        alone = ", ".join(name for name in labelled if name not in fitted)
        raise InputError(
            f"Weights need at least two judges of {alone}. Name a panel's run, "
            "or several runs in which different judges scored the same answers."
        )
    if kin:
        own = " and ".join(sorted(kin))
        notes.append(Note(f"{own}: of the application's own family, so its share is limited."))
    return PanelWeights(
        runs=tuple(run.id for run in found),
        metrics=fitted,
        settings=weights.settings_text(fitted, found, project.settings),
        notes=(*notes, *standing_notes(found, fitted)),
    )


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


def _stored(runs: Sequence[Results], labelled: Mapping[str, Contest], *, every: bool) -> _Candidate:
    shared = [name for name in labelled if all(name in run.columns for run in runs)]
    results = {}
    # Asking a run for a metric that it lacks gives the message that names both.
    for name in labelled if every or not shared else shared:
        members = {run.id: same_answers(labelled[name], run) for run in runs}
        results[name] = as_panel(name, members) if len(members) > 1 else members[runs[0].id]
    caveats = dict.fromkeys(caveat for run in runs for caveat in run.record.caveats)
    return _Candidate(_judge_names(runs), results, caveats=tuple(caveats))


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
    project = _with_judges_of(settings_file, project) if settings_file else project
    async with aclosing(Jury(project, own=judge_objects(options), dry_run=dry_run)) as jury:
        known = [name for name, contest in labelled.items() if named or contest.metric.judged]
        metrics = project.metrics(known or list(labelled))
        jury.panels(metrics if named else ())
        offered = [m for m in metrics if isinstance(m, JudgedMetric) and jury.panel(m)]
        if not offered or (named and len(offered) < len(metrics)):
            lacking = ", ".join(metric.name for metric in metrics if metric not in offered)
            raise InputError(f"The candidate does not judge {lacking}. Name a judge that does.")
        with progress_bar(options.get("progress", True) and not dry_run) as advance:
            evaluation = Evaluation(project=project, jury=jury, metrics=offered, progress=advance)
            yield evaluation, {metric.name: labelled[metric.name] for metric in offered}


def _with_judges_of(file: Location, project: Project) -> Project:
    """Only how to judge is taken over: the store, budget and application stay the project's."""
    other = Project.open(file)
    theirs, ours = other.settings, project.settings
    judges = tuple(
        replace(judge, prompts=judge.prompts and str(other.root / judge.prompts))
        for judge in theirs.judges
    )
    return project.with_settings(
        # The default itself, rather than its equal, shows that the file names no judges.
        judges=ours.judges if theirs.judges is Settings().judges else judges,
        embedder=theirs.embedder or ours.embedder,
        rubrics=tuple({each.name: each for each in (*ours.rubrics, *theirs.rubrics)}.values()),
    )


def _judge_names(runs: Sequence[Results]) -> tuple[str, ...]:
    return tuple(judge.name for run in runs for judge in run.fingerprint.judges)
