"""Score samples with the project's judges."""

import asyncio
import time
from collections.abc import Sequence
from types import TracebackType
from typing import Self

from msgspec.structs import replace
from sqlalchemy import Connection

from doryang.ingest.budget import UNPRICED_SAMPLES, Budget, admit_due
from doryang.ingest.metrics import named_metrics
from doryang.judges import TOO_LARGE
from doryang.metrics import CORE_METRICS, Metric, get_metrics
from doryang.project import Project
from doryang.providers import Meter
from doryang.records.cases import Case
from doryang.records.errors import JudgeError
from doryang.records.runs import Fingerprint
from doryang.review import enqueue_scored
from doryang.runs import (
    JudgeSet,
    Scorer,
    applicable,
    batches_of,
    for_each,
    round_size,
    scorer_differences,
    scorer_of,
    typically_answered,
)
from doryang.samples import (
    ScoredSample,
    Setup,
    Spending,
    add_scorer,
    add_spending,
    attempts_of,
    clear_trouble,
    dequeue,
    due_keys,
    postpone,
    read_scorers,
    read_spending,
    samples_by_key,
    save_scores,
    save_setup,
)

RETRY_SECONDS = (30, 300, 1800, 7200)
"""The waits before each further attempt on a sample that the judge failed on."""
_ROUND = 200

TYPICAL = typically_answered(Case(id="typical", question="What does a typical user ask?"))


class BudgetSpent(JudgeError):
    """Nothing more can be judged today."""

    def __init__(self, dollars: float) -> None:
        super().__init__(
            f"The daily budget of ${dollars:g} does not cover another call. "
            "Scoring goes on at midnight UTC; to score more, raise daily_budget."
        )


def production_metrics(project: Project, judge_set: JudgeSet) -> list[Metric]:
    """By default, the core metrics and rubrics that need no gold data and that the judges offer."""
    if (named := named_metrics(project)) is not None:
        return named
    return applicable([*get_metrics(CORE_METRICS), *project.own_metrics], [TYPICAL], judge_set)


class SampleScorer:
    """After it has raised an error, its judges may have given up: close it, and make another.

    A `meter` that is given must keep to the daily budget, and record what it spends, by itself.
    """

    def __init__(self, project: Project, meter: Meter | None = None) -> None:
        self._database = project.database
        self._settings = project.settings
        self._meter = meter or Meter(None)
        self._keeps_budget = meter is None
        self._recorded = self.cost = 0.0
        self.judged = 0
        # A cached reply would quote a sample after the sample was deleted.
        self._judge_set = JudgeSet(project.with_settings(cache=False), meter=self._meter)
        self._runner = asyncio.Runner()
        try:
            self._scorer = Scorer(production_metrics(project, self._judge_set), self._judge_set)
            identified = self._runner.run(self._judge_set.identify(self._scorer.metrics))
        except BaseException:
            self.close()
            raise
        self._judges, self._independence = identified

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        with self._runner:
            self._runner.run(self._judge_set.aclose())
        self.record_dollars()

    @property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint("", {m.name: m.version for m in self._scorer.metrics}, self._judges)

    @property
    def round_size(self) -> int:
        return min(_ROUND, round_size(self._scorer))

    def score_due(self, now: float | None = None) -> int:
        """Score one round of the waiting samples, within the budget. Returns how many."""
        now = now or time.time()
        if not (keys := self._admitted(now)):
            admit_due(self._database, self.budget(), now)
            keys = self._admitted(now)
        self.score(keys)
        return len(keys)

    def score(self, keys: Sequence[int]) -> None:
        """Score those of these samples that still wait for it."""
        with self._database.transaction() as connection:
            waiting = list(attempts_of(connection, keys))
            unscored = list(samples_by_key(connection, waiting).values())
            spent = read_spending(connection, time.time())
        if not unscored:
            return
        before = self._meter.spent
        if self._keeps_budget:
            left = self._settings.production.daily_budget - spent.dollars
            self._meter.budget = self._recorded + max(left, 0)
        try:
            scored = self._runner.run(self._judge(unscored))
        finally:
            self.record_dollars()
        complete = [each for each in scored if not _failures(each)]
        self.cost += self._meter.spent - before if complete else 0
        self.judged += len(complete)
        # A sample that the money ran out on has not failed: it keeps its place for tomorrow.
        self._save(complete if self._meter.exhausted else scored)
        if self._meter.exhausted:
            raise BudgetSpent(self._settings.production.daily_budget)
        if not any(each.verdicts for each in complete) and len(complete) < len(scored):
            raise JudgeError(next(reason for each in scored for reason in _failures(each)))

    def _admitted(self, now: float) -> list[int]:
        with self._database.transaction() as connection:
            return due_keys(connection, now, admitted=True, limit=self.round_size)

    def budget(self) -> Budget:
        settings, priced = self._settings.production, self._meter.priced
        return Budget(
            samples=settings.daily_samples or (None if all(priced) else UNPRICED_SAMPLES),
            dollars=settings.daily_budget if any(priced) else None,
            cost=self.cost / self.judged if self.judged else None,
        )

    def record_dollars(self) -> None:
        if self._keeps_budget and (dollars := self._meter.spent - self._recorded):
            with self._database.transaction() as connection:
                add_spending(connection, time.time(), Spending(dollars=dollars))
            self._recorded += dollars

    async def _judge(self, unscored: Sequence[ScoredSample]) -> list[ScoredSample]:
        scored = []

        async def judge(batch: Sequence[ScoredSample]) -> None:
            found = await self._scorer.score([each.sample.case for each in batch])
            for at, each in enumerate(batch):
                scores = {metric: column[at] for metric, column in found.scores.items()}
                scored.append(replace(each, scores=scores, verdicts=found.verdicts[at]))

        await for_each(
            batches_of(unscored, self._scorer.batch_size), judge, self._scorer.concurrency
        )
        self._judges = await self._judge_set.learnt(self._judges)
        return scored

    def _save(self, scored: Sequence[ScoredSample]) -> None:
        keys = [each.key for each in scored]
        with self._database.exclusive("samples") as connection:
            attempts, stored = attempts_of(connection, keys), samples_by_key(connection, keys)
            # Meanwhile a sample may have been deleted, scored elsewhere, or changed by a late span.
            valid = [s for s in scored if s.key in attempts and stored[s.key].sample == s.sample]
            if not valid:
                return
            setup = self._setup(connection)
            better = [
                replace(each, rulers=setup.rulers)
                for each in valid
                if not _worse(each, stored[each.key])
            ]
            save_scores(connection, setup, better)
            enqueue_scored(connection, self._settings.review, better)
            retries = {
                each.key: (time.time() + RETRY_SECONDS[failed], failed + 1)
                for each in valid
                if _failures(each) and (failed := attempts[each.key]) < len(RETRY_SECONDS)
            }
            postpone(connection, retries)
            dequeue(connection, [each.key for each in valid if each.key not in retries])
            judged = any(metric.judged for metric in setup.metrics)
            if not judged or any(each.verdicts and not _failures(each) for each in valid):
                clear_trouble(connection)

    def _setup(self, connection: Connection) -> Setup:
        metrics, fingerprint = self._scorer.metrics, self.fingerprint
        known, rulers = read_scorers(connection), {}
        for metric in metrics:
            ruler = scorer_of(fingerprint, metric.name)
            if not metric.info.judged:
                ruler = replace(ruler, judges=())
            same = (
                key
                for key, other in known.items()
                if metric.name in other.metrics and not scorer_differences(other, ruler)
            )
            rulers[metric.name] = next(same, 0) or add_scorer(connection, metric.name, ruler)
        setup = Setup(
            fingerprint=fingerprint,
            metrics=tuple(metric.info for metric in metrics),
            rulers=rulers,
            caveats=self._independence.caveats,
            unchecked=self._independence.unchecked,
        )
        save_setup(connection, setup)
        return setup


def _failures(scored: ScoredSample) -> list[str]:
    """Those that show trouble with the judge, and that another attempt may mend."""
    reasons = [s.reason or "" for s in scored.scores.values() if s.status == "judge_failed"]
    return [reason for reason in reasons if TOO_LARGE.reason not in reason]


def _worse(retried: ScoredSample, earlier: ScoredSample) -> bool:
    return bool(earlier.scores) and len(_failures(retried)) > len(_failures(earlier))
