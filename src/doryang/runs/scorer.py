"""Turn cases into scores: the one place that decides each score's status."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from doryang.judges.protocol import Judge
from doryang.metrics.catalog import CORE_METRICS, get_metrics
from doryang.metrics.declaration import ComputedMetric, JudgedMetric, Metric
from doryang.records import verdicts as aspects
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.scores import Score, not_applicable, scored
from doryang.records.verdicts import Rating, Unjudged, Verdict, Verdicts

_READ_CHUNKS = {aspects.ANSWER_SUPPORT, aspects.REFERENCE_SUPPORT, aspects.CHUNK_USEFULNESS}
_UNJUDGED_BATCH = 2000


@dataclass(frozen=True)
class Scoring:
    """The outcome for a batch of cases."""

    scores: dict[str, list[Score]]
    verdicts: list[dict[str, Verdicts]]
    """For each case, each judge's verdicts."""


class Scorer:
    def __init__(self, metrics: Sequence[Metric], judge: Judge) -> None:
        self.metrics = metrics
        self._judge = judge
        self._judged = [metric for metric in metrics if isinstance(metric, JudgedMetric)]
        for metric in self._judged:
            if metric.aspect not in judge.aspects:
                raise InputError(f"The judge {judge.name} does not offer {metric.name}.")
        self._needs = {metric.name: _needs(metric, judge) for metric in metrics}
        self.judges = [judge] if self._judged else []
        self.batch_size = judge.batch_size if self._judged else _UNJUDGED_BATCH
        self.concurrency = judge.concurrency if self._judged else 1

    async def score(self, cases: Sequence[Case]) -> Scoring:
        cases = [_with_empty_ranking(case) for case in cases]
        verdicts = await self._ask(cases)
        scores = {}
        for metric in self.metrics:
            if isinstance(metric, JudgedMetric):
                scores[metric.name] = [
                    self._ruled_out(metric, case) or _from_verdicts(metric, case, given)
                    for case, given in zip(cases, verdicts, strict=True)
                ]
            elif isinstance(metric, ComputedMetric):
                scores[metric.name] = self._compute(metric, cases)
        return Scoring(scores, [{self._judge.name: given} if given else {} for given in verdicts])

    def _compute(self, metric: ComputedMetric, cases: Sequence[Case]) -> list[Score]:
        settled = [self._ruled_out(metric, case) for case in cases]
        remaining = [case for case, score in zip(cases, settled, strict=True) if score is None]
        computed = iter(metric.compute(remaining) if remaining else ())
        return [score or next(computed) for score in settled]

    async def _ask(self, cases: Sequence[Case]) -> list[Verdicts]:
        wanted = [self._aspects_for(case) for case in cases]
        tasks = [(case, asked) for case, asked in zip(cases, wanted, strict=True) if asked]
        given = iter(await self._judge.judge(tasks) if tasks else ())
        return [next(given) if asked else {} for asked in wanted]

    def _aspects_for(self, case: Case) -> frozenset[str]:
        wanted = {metric.aspect for metric in self._judged if not self._ruled_out(metric, case)}
        if not _has_context(case):
            if aspects.ANSWER_SUPPORT in wanted and aspects.ABSTENTION in self._judge.aspects:
                wanted.add(aspects.ABSTENTION)
            wanted -= _READ_CHUNKS
        return frozenset(wanted)

    def _ruled_out(self, metric: Metric, case: Case) -> Score | None:
        if case.failure and not (isinstance(metric, ComputedMetric) and metric.scores_failures):
            return Score("app_failed", None, case.failure)
        for field in self._needs[metric.name]:
            if getattr(case, field) is None:
                return not_applicable(f"no {field}")
        return None


def default_metrics(cases: Sequence[Case], judge: Judge) -> list[Metric]:
    """The core metrics that the judge offers and that at least one case has the fields for."""

    def allowed(metric: Metric) -> bool:
        if isinstance(metric, JudgedMetric) and metric.aspect not in judge.aspects:
            return False
        needs = _needs(metric, judge)
        return any(all(getattr(case, field) is not None for field in needs) for case in cases)

    return [metric for metric in get_metrics(CORE_METRICS) if allowed(metric)]


def _needs(metric: Metric, judge: Judge) -> tuple[str, ...]:
    if isinstance(metric, JudgedMetric):
        return (*metric.needs, *judge.aspects[metric.aspect])
    return metric.needs


def _with_empty_ranking(case: Case) -> Case:
    """No chunks means no ids, which scores 0; it must not pass for an absent field."""
    if case.contexts == () and case.retrieved_ids is None:
        return replace(case, retrieved_ids=())
    return case


def _has_context(case: Case) -> bool:
    return any(chunk.text and not chunk.text.isspace() for chunk in case.contexts or ())


def _from_verdicts(metric: JudgedMetric, case: Case, given: Verdicts) -> Score:
    verdict: Verdict | None
    if metric.aspect in _READ_CHUNKS and not _has_context(case):
        # Declining when nothing was retrieved invents nothing.
        verdict = given.get(aspects.ABSTENTION) if metric.aspect == aspects.ANSWER_SUPPORT else None
        if isinstance(verdict, Rating) and verdict.value:
            return not_applicable("the answer declines to answer")
        if not (isinstance(verdict, Unjudged) and verdict.status == "judge_failed"):
            return scored(0.0, "no context")
    else:
        verdict = given.get(metric.aspect, Unjudged("judge_failed", "the judge gave no verdict"))
    if isinstance(verdict, Unjudged):
        return Score(verdict.status, None, verdict.reason)
    return metric.from_verdict(verdict)
