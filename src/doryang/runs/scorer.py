"""Turns cases into scores. This is the one place that decides a computed score's status.

The first that applies:

1. `app_failed`: the application gave no answer, and the metric does not count failures.
2. `not_applicable`: the case lacks a field that the metric needs, or the metric rules it out.
3. `judge_failed`: a verdict that the metric needs failed.
4. `not_applicable`: the judge found nothing to judge.
5. `scored`, with the value that the metric computes.

Judges and metrics get each answer without its thinking blocks.
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from doryang.judges import FunctionJudge, Judge, checked_verdicts
from doryang.metrics import ComputedMetric, JudgedMetric, Metric, panel_score
from doryang.records import verdicts as aspects
from doryang.records.batches import batches_of
from doryang.records.cases import Case
from doryang.records.scores import Score, not_applicable
from doryang.records.verdicts import Rating, Unjudged, Verdicts
from doryang.runs.concurrency import for_each
from doryang.runs.judge_set import JudgeSet
from doryang.store import replies_about
from doryang.text import blank_thinking, without_thinking

_NO_CONTEXT = dict.fromkeys(aspects.READ_CHUNKS, aspects.NO_CONTEXT)
_BATCH_WITHOUT_JUDGES = 2000


@dataclass(frozen=True)
class Scoring:
    """The scores and verdicts of a batch of cases."""

    scores: dict[str, list[Score]]
    verdicts: list[dict[str, Verdicts]]
    """For each case, each judge's verdicts."""


class Scorer:
    """Scores batches of cases on some metrics. The judges of a panel work in parallel."""

    def __init__(self, metrics: Sequence[Metric], judge_set: JudgeSet) -> None:
        self.metrics = metrics
        self._panels = judge_set.panels(metrics)
        self._weights = judge_set.weights(metrics)
        self._review_from = judge_set.settings.disagreement
        self._needs = {metric.name: _needed_fields(metric, judge_set) for metric in metrics}
        self._judged = [metric for metric in metrics if isinstance(metric, JudgedMetric)]
        self.judges = list({j.name: j for panel in self._panels.values() for j in panel}.values())
        self._slots = {judge.name: asyncio.Semaphore(judge.concurrency) for judge in self.judges}
        self.batch_size = min(
            (judge.batch_size for judge in self.judges), default=_BATCH_WITHOUT_JUDGES
        )
        self.concurrency = max((judge.concurrency for judge in self.judges), default=1)

    async def score(self, cases: Sequence[Case]) -> Scoring:
        given = await asyncio.gather(*(self.ask(judge, cases) for judge in self.judges))
        by_judge = list(zip(self.judges, given, strict=True))
        verdicts = [
            {judge.name: each[at] for judge, each in by_judge if each[at]}
            for at in range(len(cases))
        ]
        cases = [_spoken(case, blank_thinking) for case in cases]
        scores = {}
        for metric in self.metrics:
            if isinstance(metric, JudgedMetric):
                scores[metric.name] = [
                    self._ruled_out(metric, case) or self._judged_score(metric, case, each)
                    for case, each in zip(cases, verdicts, strict=True)
                ]
            elif isinstance(metric, ComputedMetric):
                scores[metric.name] = self._compute(metric, cases)
        return Scoring(scores, verdicts)

    async def ask(self, judge: Judge, cases: Sequence[Case]) -> list[Verdicts]:
        """One judge's verdicts on just the aspects that the metrics need."""
        # A judge's claims point into the answer, so positions must hold. A function has none.
        remove = without_thinking if isinstance(judge, FunctionJudge) else blank_thinking
        spoken = [_spoken(case, remove) for case in cases]
        wanted = [self._aspects_for(judge, case) for case in spoken]
        tasks = [(case, asked) for case, asked in zip(spoken, wanted, strict=True) if asked]
        async with self._slots[judge.name]:
            with replies_about(cases):
                given = iter(await checked_verdicts(judge, tasks) if tasks else ())
        return [next(given) if asked else {} for asked in wanted]

    def _compute(self, metric: ComputedMetric, cases: Sequence[Case]) -> list[Score]:
        ruled_out = [self._ruled_out(metric, case) for case in cases]
        remaining = [case for case, score in zip(cases, ruled_out, strict=True) if score is None]
        computed = iter(metric.compute(remaining) if remaining else ())
        return [score or next(computed) for score in ruled_out]

    def _judged_score(self, metric: JudgedMetric, case: Case, given: dict[str, Verdicts]) -> Score:
        scores = {
            judge.name: _from_verdicts(metric, case, given.get(judge.name, {}))
            for judge in self._panels[metric.name]
        }
        if len(scores) == 1:
            return scores.popitem()[1]
        return panel_score(scores, self._review_from, self._weights.get(metric.name))

    def _aspects_for(self, judge: Judge, case: Case) -> frozenset[str]:
        has_context = _has_context(case)
        return frozenset(
            aspect
            for metric in self._judged
            if judge in self._panels[metric.name] and not self._ruled_out(metric, case)
            for aspect in (metric.aspects if has_context else metric.aspects_without_context)
            if aspect in judge.aspects
        )

    def _ruled_out(self, metric: Metric, case: Case) -> Score | None:
        """The score of a case that the metric cannot be computed on; `None` if it can."""
        if case.failure and not metric.scores_failures:
            return Score("app_failed", None, case.failure)
        for field in self._needs[metric.name]:
            if getattr(case, field) is None:
                return not_applicable(f"no {field}")
        if metric.rules_out and (reason := metric.rules_out(case)):
            return not_applicable(reason)
        return None


async def score_in_batches(
    scorer: Scorer,
    cases: Mapping[int, Case],
    save: Callable[[Sequence[int], Scoring], Awaitable[None]],
) -> None:
    """Score cases, given by position, and save each batch as it is done."""

    async def score(positions: Sequence[int]) -> None:
        await save(positions, await scorer.score([cases[position] for position in positions]))

    await for_each(batches_of(cases, scorer.batch_size), score, scorer.concurrency)


def cases_per_task(scorer: Scorer) -> int:
    """How many cases to hand over at once: two batches for each call that may be under way."""
    return 2 * scorer.batch_size * scorer.concurrency


def applicable_metrics(
    metrics: Sequence[Metric], cases: Sequence[Case], judge_set: JudgeSet
) -> list[Metric]:
    """The metrics that some judge offers, if they need one, and that apply to some case."""

    def allowed(metric: Metric) -> bool:
        if isinstance(metric, JudgedMetric) and not judge_set.panel(metric):
            return False
        needs = _needed_fields(metric, judge_set)
        fit = (case for case in cases if all(getattr(case, field) is not None for field in needs))
        return any(not (metric.rules_out and metric.rules_out(case)) for case in fit)

    return list(filter(allowed, metrics))


def _spoken(case: Case, remove_thinking: Callable[[str], str]) -> Case:
    answer = case.answer and remove_thinking(case.answer)
    return case if answer == case.answer else replace(case, answer=answer)


def _from_verdicts(metric: JudgedMetric, case: Case, given: Verdicts) -> Score:
    if metric.reads_chunks and not _has_context(case):
        if metric.without_context is not None:
            declining = given.get(aspects.ABSTENTION) if metric.spares_refusals else None
            if isinstance(declining, Rating) and declining.value:
                return not_applicable("the answer declines to answer")
            if isinstance(declining, Unjudged) and declining.status == "judge_failed":
                return Score(declining.status, None, declining.reason)
            return metric.without_context
        given = {**given, **_NO_CONTEXT}
    verdicts = [given[aspect] for aspect in metric.aspects]
    missing = None
    for aspect, verdict in zip(metric.aspects, verdicts, strict=True):
        if isinstance(verdict, Unjudged):
            if verdict.status == "judge_failed":
                return Score(verdict.status, None, verdict.reason)
            if aspect not in metric.optional:
                missing = missing or not_applicable(verdict.reason)
    return missing or metric.from_verdicts(case, *verdicts)


def _needed_fields(metric: Metric, judge_set: JudgeSet) -> tuple[str, ...]:
    if not isinstance(metric, JudgedMetric):
        return metric.reads
    asked = (
        field
        for judge in judge_set.panel(metric)
        for aspect in metric.aspects
        for field in judge.aspects[aspect]
    )
    return tuple(dict.fromkeys((*metric.reads, *asked)))


def _has_context(case: Case) -> bool:
    return any(chunk.text and not chunk.text.isspace() for chunk in case.contexts or ())
