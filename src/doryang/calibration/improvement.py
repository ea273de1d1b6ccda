"""A candidate judge against the present one, on the same labelled answers."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from doryang.calibration.contest import Contest
from doryang.calibration.improve_records import ChangedCase, MetricImprovement, Outcome
from doryang.calibration.resampling import Bootstrap, Rows
from doryang.records.calibrations import Agreement, Estimate
from doryang.records.cases import Case
from doryang.records.runs import Note, Usage
from doryang.runs import (
    CaseResult,
    CostEstimate,
    Evaluation,
    Scorer,
    batches_of,
    for_each,
    reasoning,
    total_usage,
)
from doryang.stats import Floats

FLATTERY = Note(
    "Trying many candidates on the same labels flatters the winner. "
    "Confirm your choice on labels that took no part in it."
)
_CLEARLY_NEARER = 0.25 - 1e-9
"""One step of a five-step scale."""


def compare(contest: Contest, candidate: Sequence[CaseResult]) -> MetricImprovement:
    name = contest.metric.name
    sides = {"present": contest.results, "candidate": candidate}
    scores = {side: [each.scores[name] for each in results] for side, results in sides.items()}
    old, new = map(contest.values, scores.values())
    paired = np.flatnonzero(~np.isnan(old + new))
    agreements = contest.assess(old, paired), contest.assess(new, paired)
    sample, counted = contest.sample(paired)
    shortage = sample.shortage()
    difference = None if shortage else _gain(contest, new, old, paired)
    verdict: Outcome = "unclear"
    reason = shortage or ""
    if difference:
        verdict, reason = _decide(contest, old, new, difference)
    change = nearer = (contest.errors(old) - contest.errors(new))[counted]
    if sample.measure == "auroc":
        right = [
            _calls_good(values[counted], agreement) == sample.people
            for values, agreement in zip((old, new), agreements, strict=True)
        ]
        change = right[1].astype(np.float64) - right[0]

    def changed(sign: int) -> tuple[ChangedCase, ...]:
        order = np.argsort(-sign * nearer, kind="stable")
        ordered = counted[order][sign * change[order] >= _CLEARLY_NEARER].tolist()
        return tuple(_changed_case(contest, row, candidate[row]) for row in ordered)

    return MetricImprovement(
        verdict=verdict,
        reason=reason,
        labels=len(contest.results),
        paired=len(paired),
        present=agreements[0],
        candidate=agreements[1],
        measure=sample.measure,
        difference=difference,
        fixes=changed(1),
        breaks=changed(-1),
        left_out=contest.left_out(scores),
    )


def overall(verdicts: Collection[Outcome]) -> Outcome:
    if "worse" in verdicts:
        return "worse"
    return "unclear" if "unclear" in verdicts else "better"


async def judge_labelled(
    evaluation: Evaluation, contests: Mapping[str, Contest]
) -> dict[str, list[CaseResult]]:
    """Each labelled answer, judged on just the metrics that it has labels for. No run is stored."""
    found: dict[str, CaseResult] = {}
    parts = list(_parts(evaluation, contests))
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
    return {name: [found[r.id] for r in contest.results] for name, contest in contests.items()}


async def estimate_labelled(
    evaluation: Evaluation, contests: Mapping[str, Contest]
) -> CostEstimate:
    spent: list[Usage] = []
    for part, cases in _parts(evaluation, contests):
        spent += await part.estimate(cases, "The labelled run")
    return CostEstimate(total_usage(spent), evaluation.project.settings.budget)


def _parts(
    evaluation: Evaluation, contests: Mapping[str, Contest]
) -> Iterator[tuple[Evaluation, list[Case]]]:
    cases = {r.id: r.case for contest in contests.values() for r in contest.results}
    ids = {name: {r.id for r in contest.results} for name, contest in contests.items()}
    groups: dict[tuple[str, ...], list[Case]] = {}
    for id, case in cases.items():
        groups.setdefault(tuple(name for name in ids if id in ids[name]), []).append(case)
    for names, group in groups.items():
        yield replace(evaluation, metrics=evaluation.project.metrics(names)), group


def _gain(contest: Contest, winner: Floats, loser: Floats, rows: Rows) -> Estimate:
    sample, rows = contest.sample(rows)
    block = np.arange(len(rows)), np.column_stack([winner[rows], loser[rows]])
    return Bootstrap(sample, [block]).gain(0, over=1)


def _decide(contest: Contest, old: Floats, new: Floats, gain: Estimate) -> tuple[Outcome, str]:
    if gain.low <= 0 <= gain.high:
        return "unclear", "The interval of the difference includes 0."
    is_better = gain.low > 0
    side, winner, loser = ("candidate", new, old) if is_better else ("present judge", old, new)
    reason = f"The {side} agrees better with people"
    # Leaving out what the winner could not score would reward it for dodging the hard answers.
    if dodged := int((np.isnan(winner) & ~np.isnan(loser)).sum()):
        rows = np.flatnonzero(~np.isnan(loser))
        sample, counted = contest.sample(rows)
        good = sample.people > np.average(sample.people, weights=sample.weights)
        worst = winner.copy()
        worst[counted] = np.where(np.isnan(winner[counted]), 1.0 - good, winner[counted])
        assumption = f"what it alone left unscored ({dodged:,}) counts as wrong"
        if _gain(contest, worst, loser, rows).low <= 0:
            return "unclear", f"{reason} where both scored, but not if {assumption}."
        reason += f", even if {assumption}"
    return "better" if is_better else "worse", f"{reason}."


def _calls_good(values: Floats, agreement: Agreement) -> Floats:
    threshold = 0.5 if agreement.threshold is None else agreement.threshold
    return (values >= threshold).astype(np.float64)


def _changed_case(contest: Contest, row: int, candidate: CaseResult) -> ChangedCase:
    name, present = contest.metric.name, contest.results[row]
    old, new = present.scores[name].value, candidate.scores[name].value
    assert old is not None and new is not None
    return ChangedCase(
        case=present.id,
        people=contest.labels[row].value,
        present=old,
        candidate=new,
        present_reasoning=reasoning(present, name),
        candidate_reasoning=reasoning(candidate, name),
    )
