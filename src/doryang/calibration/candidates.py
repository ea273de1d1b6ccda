"""A candidate judge: where its scores come from, and how it fares on all labelled metrics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from doryang.calibration import improvement
from doryang.calibration.contest import Contest, as_panel, same_answers
from doryang.calibration.improve_records import Improvement
from doryang.project import Location, Project
from doryang.records.runs import Note, Usage
from doryang.records.settings import Settings
from doryang.runs import CaseResult, Results


@dataclass(frozen=True)
class Candidate:
    judges: tuple[str, ...]
    results: Mapping[str, Sequence[CaseResult]]
    usage: tuple[Usage, ...] = ()
    caveats: tuple[str, ...] = ()


def from_runs(
    runs: Sequence[Results], labelled: Mapping[str, Contest], *, every: bool
) -> Candidate:
    shared = [name for name in labelled if all(name in run.columns for run in runs)]
    results = {}
    # Asking a run for a metric that it lacks gives the message that names both.
    for name in labelled if every or not shared else shared:
        members = {run.id: same_answers(labelled[name], run) for run in runs}
        results[name] = as_panel(name, members) if len(members) > 1 else members[runs[0].id]
    caveats = dict.fromkeys(caveat for run in runs for caveat in run.record.caveats)
    return Candidate(_judge_names(runs), results, caveats=tuple(caveats))


def with_judges_of(file: Location, project: Project) -> Project:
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


def improvement_of(
    present: Results, labelled: Mapping[str, Contest], tried: Candidate, standing: Sequence[Note]
) -> Improvement:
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


def _judge_names(runs: Sequence[Results]) -> tuple[str, ...]:
    return tuple(judge.name for run in runs for judge in run.fingerprint.judges)
