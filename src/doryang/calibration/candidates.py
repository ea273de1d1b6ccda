"""Compares a candidate judge with a run's own judge, on the labelled answers.

The figures come from the answers that both sides scored. A side wins only if it still wins when
the answers that it alone left unscored count as wrong.

Labels that were picked by hand where the run's judge erred favour any other judge.
"""

import dataclasses
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager

import numpy as np
from msgspec.structs import replace

from doryang.calibration.comparison import (
    Bootstrap,
    Indexes,
    LabelledAnswers,
    calibration_notes,
    same_answers,
)
from doryang.calibration.records import (
    Agreement,
    CandidateOutcome,
    ChangedCase,
    Estimate,
    Improvement,
    MetricImprovement,
)
from doryang.metrics import JudgedMetric, panel_score
from doryang.project import Location, Project
from doryang.records.batches import batches_of
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.runs import Note, Usage
from doryang.render.progress import progress_bar
from doryang.runs import (
    CaseResult,
    CostEstimate,
    Evaluation,
    JudgeSet,
    Options,
    Results,
    Scorer,
    for_each,
    judge_objects,
    open_project,
    score_reasoning,
    total_usage,
)
from doryang.stats import Floats

# Of 40 candidates that are no better, about one is called better.
_MANY_TRIES = Note(
    "Trying many candidates on the same labels flatters the winner. "
    "Confirm your choice on labels that took no part in it."
)
_CLEARLY_NEARER = 0.25 - 1e-9
"""One step of a five-step scale."""
_WORST_FIRST: tuple[CandidateOutcome, ...] = ("worse", "unclear", "better")


def compare_stored(
    present: Results,
    labelled: Mapping[str, LabelledAnswers],
    runs: Sequence[Results],
    *,
    named: bool,
) -> Improvement:
    """The candidate is the scores that `runs` hold, or their mean.

    If the user `named` the metrics, one that the candidate lacks is an error, not a note.
    """
    shared = [name for name in labelled if all(name in run.columns for run in runs)]
    results = {}
    # `same_answers` raises the error for a metric that a run lacks.
    for name in labelled if named or not shared else shared:
        members = {run.id: same_answers(labelled[name], run) for run in runs}
        results[name] = _as_panel(name, members) if len(members) > 1 else members[runs[0].id]
    return _improvement(
        present,
        labelled,
        results,
        judges=[judge.name for run in runs for judge in run.fingerprint.judges],
        caveats=list(dict.fromkeys(caveat for run in runs for caveat in run.record.caveats)),
        statuses=calibration_notes([present, *runs], results),
    )


async def compare_called(
    present: Results,
    labelled: Mapping[str, LabelledAnswers],
    settings_file: Location | None,
    options: Options,
    *,
    named: bool,
) -> Improvement:
    """The candidate is the judges in `options` or in `settings_file`, which are called now."""
    async with _candidate(labelled, settings_file, options, named=named) as (evaluation, offered):
        identities, independence = await evaluation.judge_set.identify(evaluation.metrics or ())
        results = await _judge_answers(evaluation, offered)
        usage = evaluation.judge_set.take_usage()
    return _improvement(
        present,
        labelled,
        results,
        judges=[identity.name for identity in identities],
        caveats=independence.caveats,
        statuses=calibration_notes([present], results, identities),
        usage=usage,
    )


async def estimate_called(
    labelled: Mapping[str, LabelledAnswers],
    settings_file: Location | None,
    options: Options,
    *,
    named: bool,
) -> CostEstimate:
    """What `compare_called` would spend."""
    candidate = _candidate(labelled, settings_file, options, named=named, dry_run=True)
    async with candidate as (evaluation, offered):
        spent: list[Usage] = []
        for part, cases in _by_labelled_metrics(evaluation, offered):
            spent += await part.estimate(cases, "The labelled run")
        return CostEstimate(total_usage(spent), evaluation.project.settings.budget)


def _improvement(
    present: Results,
    labelled: Mapping[str, LabelledAnswers],
    results: Mapping[str, Sequence[CaseResult]],
    *,
    judges: Sequence[str],
    caveats: Sequence[str],
    statuses: Sequence[Note],
    usage: tuple[Usage, ...] = (),
) -> Improvement:
    compared = {name: _compare(labelled[name], found) for name, found in results.items()}
    notes = [*map(Note, caveats)]
    for name, answers in labelled.items():
        skipped = Note(f"{name} has labels, but the candidate does not score it.")
        notes += answers.notes() if name in compared else [skipped]
    return Improvement(
        run=present.id,
        present=tuple(judge.name for judge in present.fingerprint.judges),
        candidate=tuple(judges),
        verdict=min((each.verdict for each in compared.values()), key=_WORST_FIRST.index),
        metrics=compared,
        usage=usage,
        notes=(*notes, *statuses, _MANY_TRIES),
    )


def _compare(answers: LabelledAnswers, candidate: Sequence[CaseResult]) -> MetricImprovement:
    """Compare the two judges on one metric.

    Under AUROC, a case is fixed or broken if its call at each judge's own threshold turned right
    or wrong. Under Spearman, if its score moved clearly nearer to the label, or away from it.
    """
    name = answers.metric.name
    sides = {"present": answers.results, "candidate": candidate}
    scores = {side: [each.scores[name] for each in results] for side, results in sides.items()}
    old, new = map(answers.values, scores.values())
    paired = np.flatnonzero(~np.isnan(old + new))
    agreements = answers.assess(old, paired), answers.assess(new, paired)
    sample, counted = answers.sample(paired)
    shortage = sample.shortage()
    difference = None if shortage else _gain(answers, new, old, paired)
    verdict: CandidateOutcome = "unclear"
    reason = shortage or ""
    if difference:
        verdict, reason = _decide(answers, old, new, difference)
    change = nearer = (answers.errors(old) - answers.errors(new))[counted]
    if sample.measure == "auroc":
        right = [
            _calls_good(values[counted], agreement) == sample.people
            for values, agreement in zip((old, new), agreements, strict=True)
        ]
        change = right[1].astype(np.float64) - right[0]

    def changed(sign: int) -> tuple[ChangedCase, ...]:
        order = np.argsort(-sign * nearer, kind="stable")
        ordered = counted[order][sign * change[order] >= _CLEARLY_NEARER].tolist()
        return tuple(_changed_case(answers, row, candidate[row]) for row in ordered)

    return MetricImprovement(
        verdict=verdict,
        reason=reason,
        labels=len(answers.results),
        paired=len(paired),
        present=agreements[0],
        candidate=agreements[1],
        measure=sample.measure,
        difference=difference,
        fixes=changed(1),
        breaks=changed(-1),
        left_out=answers.left_out(scores),
    )


def _decide(
    answers: LabelledAnswers, old: Floats, new: Floats, gain: Estimate
) -> tuple[CandidateOutcome, str]:
    if gain.low <= 0 <= gain.high:
        return "unclear", "The interval of the difference includes 0."
    is_better = gain.low > 0
    side, winner, loser = ("candidate", new, old) if is_better else ("present judge", old, new)
    reason = f"The {side} agrees better with people"
    # Leaving out what the winner could not score would reward it for skipping the hard answers.
    if missing := int((np.isnan(winner) & ~np.isnan(loser)).sum()):
        rows = np.flatnonzero(~np.isnan(loser))
        sample, counted = answers.sample(rows)
        good = sample.people > np.average(sample.people, weights=sample.weights)
        worst = winner.copy()
        worst[counted] = np.where(np.isnan(winner[counted]), 1.0 - good, winner[counted])
        assumption = f"what it alone left unscored ({missing:,}) counts as wrong"
        if _gain(answers, worst, loser, rows).low <= 0:
            return "unclear", f"{reason} where both scored, but not if {assumption}."
        reason += f", even if {assumption}"
    return "better" if is_better else "worse", f"{reason}."


def _gain(answers: LabelledAnswers, winner: Floats, loser: Floats, rows: Indexes) -> Estimate:
    sample, rows = answers.sample(rows)
    block = np.arange(len(rows)), np.column_stack([winner[rows], loser[rows]])
    return Bootstrap(sample, [block]).gain(0, over=1)


def _calls_good(values: Floats, agreement: Agreement) -> Floats:
    threshold = 0.5 if agreement.threshold is None else agreement.threshold
    return (values >= threshold).astype(np.float64)


def _changed_case(answers: LabelledAnswers, row: int, candidate: CaseResult) -> ChangedCase:
    name, present = answers.metric.name, answers.results[row]
    old, new = present.scores[name].value, candidate.scores[name].value
    assert old is not None and new is not None
    return ChangedCase(
        case=present.id,
        people=answers.labels[row].value,
        present=old,
        candidate=new,
        present_reasoning=score_reasoning(present, name),
        candidate_reasoning=score_reasoning(candidate, name),
    )


def _as_panel(metric: str, members: Mapping[str, Sequence[CaseResult]]) -> list[CaseResult]:
    """Several runs' results for the same answers, as those of one panel with equal weights."""
    merged = []
    for results in zip(*members.values(), strict=True):
        scores = {name: each.scores[metric] for name, each in zip(members, results, strict=True)}
        verdicts = {judge: given for each in results for judge, given in each.verdicts.items()}
        merged.append(CaseResult(results[0].case, {metric: panel_score(scores, 1.0)}, verdicts))
    return merged


@asynccontextmanager
async def _candidate(
    labelled: Mapping[str, LabelledAnswers],
    settings_file: Location | None,
    options: Options,
    *,
    named: bool,
    dry_run: bool = False,
) -> AsyncIterator[tuple[Evaluation, dict[str, LabelledAnswers]]]:
    """The candidate judges, ready to call, and the labelled metrics that they offer."""
    if not any(r.case.has_output for answers in labelled.values() for r in answers.results):
        raise InputError(
            "The labelled cases hold no answers or contexts for a judge to read. Import the "
            "scores with their texts, or compare with stored scores: --candidate RUN."
        )
    project = open_project(options)
    project = _with_judges_of(settings_file, project) if settings_file else project
    async with aclosing(
        JudgeSet(project, own=judge_objects(options), dry_run=dry_run)
    ) as judge_set:
        known = [name for name, answers in labelled.items() if named or answers.metric.judged]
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


def _with_judges_of(file: Location, project: Project) -> Project:
    """The project with the file's judges, embedder and rubrics. All else stays the project's."""
    other = Project.open(file)
    theirs, ours = other.settings, project.settings
    judges = tuple(
        replace(judge, prompts=judge.prompts and str(other.root / judge.prompts))
        for judge in theirs.judges
    )
    return project.with_settings(
        judges=judges if theirs.names_judges else ours.judges,
        embedder=theirs.embedder or ours.embedder,
        rubrics=tuple({each.name: each for each in (*ours.rubrics, *theirs.rubrics)}.values()),
    )


async def _judge_answers(
    evaluation: Evaluation, labelled: Mapping[str, LabelledAnswers]
) -> dict[str, list[CaseResult]]:
    """Each labelled answer, judged on just the metrics that it has labels for. No run is stored."""
    found: dict[str, CaseResult] = {}
    parts = list(_by_labelled_metrics(evaluation, labelled))
    total = sum(len(cases) for _, cases in parts)
    for part, cases in parts:
        scorer = Scorer(part.metrics or (), part.judge_set)

        async def score(batch: Sequence[Case], scorer: Scorer = scorer) -> None:
            scoring = await scorer.score(batch)
            for at, case in enumerate(batch):
                scores = {name: column[at] for name, column in scoring.scores.items()}
                found[case.id] = CaseResult(case, scores, scoring.verdicts[at])
            evaluation.progress("Judging labelled answers", len(found), total)

        await for_each(batches_of(cases, scorer.batch_size), score, scorer.concurrency)
    return {name: [found[r.id] for r in answers.results] for name, answers in labelled.items()}


def _by_labelled_metrics(
    evaluation: Evaluation, labelled: Mapping[str, LabelledAnswers]
) -> Iterator[tuple[Evaluation, list[Case]]]:
    """Groups of cases that have labels for the same metrics, each with an evaluation of those."""
    cases = {r.id: r.case for answers in labelled.values() for r in answers.results}
    ids = {name: {r.id for r in answers.results} for name, answers in labelled.items()}
    groups: dict[tuple[str, ...], list[Case]] = {}
    for id, case in cases.items():
        groups.setdefault(tuple(name for name in ids if id in ids[name]), []).append(case)
    for names, group in groups.items():
        yield dataclasses.replace(evaluation, metrics=evaluation.project.metrics(names)), group
