"""Scores the waiting samples with the project's judges, within a daily budget.

A quarter of the budget is available from midnight UTC, and the rest comes evenly through the day.
When more samples wait than can be afforded, those to score are drawn at random and weigh that much
more, so every hour counts in proportion to its traffic. The others stay stored, unscored. What a
judge written in Python spends is not seen, so only `daily_samples` limits it.
"""

import asyncio
import random
import time
from collections.abc import Sequence
from math import inf
from typing import Self

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Connection

from doryang.judges import TOO_LARGE
from doryang.metrics import CORE_METRICS, Metric, get_metrics, refuse_percentiles
from doryang.project import Project
from doryang.providers import Meter
from doryang.records.batches import batches_of
from doryang.records.cases import Case
from doryang.records.errors import JudgeError
from doryang.records.runs import Fingerprint
from doryang.review import enqueue_scored
from doryang.runs import (
    JudgeSet,
    Scorer,
    applicable_metrics,
    cases_per_task,
    for_each,
    scorer_differences,
    scorer_of,
    typically_answered,
)
from doryang.samples import (
    DAY,
    ScoredSample,
    ScoringSetup,
    Spending,
    add_scorer,
    add_spending,
    admit_samples,
    attempts_of,
    clear_scoring_failure,
    dequeue,
    due_keys,
    pass_over,
    postpone,
    read_scorers,
    read_spending,
    samples_by_key,
    save_scores,
    save_setup,
)
from doryang.store import Database

RETRY_SECONDS = (30, 300, 1800, 7200)
"""The waits before each further attempt on a sample that the judge failed on."""
UNPRICED_SAMPLES = 1000
"""The daily limit where a model's price is unknown and `daily_samples` is not set."""
_AT_MIDNIGHT = 0.25
"""The share of a day's budget that is available from its start."""
_PILOT_SAMPLES = 4
"""How many are scored first, to learn what a sample costs."""
_MOST_IN_A_DRAW = 10_000
_MOST_IN_A_ROUND = 200

TYPICAL_CASE = typically_answered(Case(id="typical", question="What does a typical user ask?"))
"""Stands for a sample when choosing metrics and estimating costs."""


class BudgetSpent(JudgeError):
    """Nothing more can be judged today."""

    def __init__(self, dollars: float) -> None:
        super().__init__(
            f"The daily budget of ${dollars:g} does not cover another call. "
            "Scoring goes on at midnight UTC; to score more, raise daily_budget."
        )


class DailyBudget(Struct, frozen=True):
    samples: int | None = None
    dollars: float | None = None
    """`None` where no judge has a price."""
    cost: float | None = None
    """Dollars for one sample, once some have been scored."""
    unpaid: int = 0
    """Samples that are being scored, whose cost is not yet in what was spent."""

    def affordable(self, spent: Spending, now: float) -> float:
        """How many more samples can be admitted now."""
        released = _AT_MIDNIGHT + (1 - _AT_MIDNIGHT) * (now % DAY) / DAY
        count = inf if self.samples is None else round(self.samples * released) - spent.samples
        if self.dollars is not None:
            left = self.dollars * released - spent.dollars
            if self.cost is None:
                count = min(count, _PILOT_SAMPLES if left > 0 and not self.unpaid else 0)
            elif self.cost:
                count = min(count, left // self.cost - self.unpaid)
        return max(count, 0)


def admit_due(database: Database, budget: DailyBudget, now: float) -> None:
    """Admit the waiting samples, or a random draw of as many as can be afforded.

    Each sample keeps its chance in the draw, by which its scores are weighted.
    """
    with database.exclusive("samples") as connection:
        affordable = budget.affordable(read_spending(connection, now), now)
        waiting = due_keys(
            connection, now, admitted=False, limit=_MOST_IN_A_DRAW if affordable else 0
        )
        if not waiting:
            return
        drawn = random.sample(waiting, int(min(affordable, len(waiting))))
        # Until the cost is known, the others keep waiting, as they may yet be affordable.
        piloting = budget.dollars is not None and budget.cost is None
        others = [] if piloting else list(set(waiting).difference(drawn))
        admit_samples(connection, drawn, len(drawn) / (len(drawn) + len(others)))
        pass_over(connection, others)
        add_spending(connection, now, Spending(len(drawn), 0.0, len(others)))


class SampleScorer:
    """Scores samples from the queue, and saves their scores.

    After an error its judges may have given up: close it, and make another. If a `meter` is given,
    that must keep to the daily budget and record what it spends.
    """

    def __init__(self, project: Project, meter: Meter | None = None) -> None:
        self._database = project.database
        self._settings = project.settings
        self._meter = meter or Meter(None)
        self._owns_meter = meter is None
        self._recorded_dollars = self.cost = 0.0
        self.judged = 0
        # No cache: a cached reply could still quote a sample after the sample was deleted.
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

    def __exit__(self, *_: object) -> None:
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
        return min(_MOST_IN_A_ROUND, cases_per_task(self._scorer))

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
        if self._owns_meter:
            left = self._settings.production.daily_budget - spent.dollars
            self._meter.budget = self._recorded_dollars + max(left, 0)
        try:
            scored = self._runner.run(self._judge(unscored))
        finally:
            self.record_dollars()
        complete = [each for each in scored if not _retryable_failures(each)]
        self.cost += self._meter.spent - before if complete else 0
        self.judged += len(complete)
        # A sample that the money ran out on has not failed: it keeps its place for tomorrow.
        self._save(complete if self._meter.exhausted else scored)
        if self._meter.exhausted:
            raise BudgetSpent(self._settings.production.daily_budget)
        # If every sample that needed the judge failed, the judge itself is not working.
        if not any(each.verdicts for each in complete) and len(complete) < len(scored):
            raise JudgeError(
                next(reason for each in scored for reason in _retryable_failures(each))
            )

    def budget(self) -> DailyBudget:
        settings, priced = self._settings.production, self._meter.priced
        return DailyBudget(
            samples=settings.daily_samples or (None if all(priced) else UNPRICED_SAMPLES),
            dollars=settings.daily_budget if any(priced) else None,
            cost=self.cost / self.judged if self.judged else None,
        )

    def record_dollars(self) -> None:
        """Add what was spent since the last call to the day's spending."""
        if self._owns_meter and (dollars := self._meter.spent - self._recorded_dollars):
            with self._database.transaction() as connection:
                add_spending(connection, time.time(), Spending(dollars=dollars))
            self._recorded_dollars += dollars

    def _admitted(self, now: float) -> list[int]:
        with self._database.transaction() as connection:
            return due_keys(connection, now, admitted=True, limit=self.round_size)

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
        self._judges = await self._judge_set.refresh_identities(self._judges)
        return scored

    def _save(self, scored: Sequence[ScoredSample]) -> None:
        """Save the scores, queue samples for review, and schedule retries, in one transaction."""
        keys = [each.key for each in scored]
        with self._database.exclusive("samples") as connection:
            attempts, stored = attempts_of(connection, keys), samples_by_key(connection, keys)
            # Meanwhile a sample may have been deleted, scored elsewhere, or changed by a late span.
            valid = [s for s in scored if s.key in attempts and stored[s.key].sample == s.sample]
            if not valid:
                return
            setup = self._setup(connection)
            to_save = [
                replace(each, scorers=setup.scorers)
                for each in valid
                if not _has_more_failures(each, stored[each.key])
            ]
            save_scores(connection, setup, to_save)
            enqueue_scored(connection, self._settings.review, to_save)
            retries = {
                each.key: (time.time() + RETRY_SECONDS[failed], failed + 1)
                for each in valid
                if _retryable_failures(each) and (failed := attempts[each.key]) < len(RETRY_SECONDS)
            }
            postpone(connection, retries)
            dequeue(connection, [each.key for each in valid if each.key not in retries])
            judged = any(metric.judged for metric in setup.metrics)
            if not judged or any(each.verdicts and not _retryable_failures(each) for each in valid):
                clear_scoring_failure(connection)

    def _setup(self, connection: Connection) -> ScoringSetup:
        """Save how samples are scored now. An unchanged scorer keeps its key."""
        metrics, fingerprint = self._scorer.metrics, self.fingerprint
        known, keys = read_scorers(connection), {}
        for metric in metrics:
            scorer = scorer_of(fingerprint, metric.name)
            if not metric.info.judged:
                scorer = replace(scorer, judges=())
            same = (
                key
                for key, other in known.items()
                if metric.name in other.metrics and not scorer_differences(other, scorer)
            )
            keys[metric.name] = next(same, 0) or add_scorer(connection, metric.name, scorer)
        setup = ScoringSetup(
            fingerprint=fingerprint,
            metrics=tuple(metric.info for metric in metrics),
            scorers=keys,
            caveats=self._independence.caveats,
            unchecked=self._independence.unchecked,
        )
        save_setup(connection, setup)
        return setup


def named_production_metrics(project: Project) -> list[Metric] | None:
    """The metrics named under [production], or `None` if the default applies."""
    if (named := project.settings.production.metrics) is None:
        return None
    metrics = project.metrics(named)
    refuse_percentiles((metric.info for metric in metrics), "[production] metrics")
    return metrics


def production_metrics(project: Project, judge_set: JudgeSet) -> list[Metric]:
    """The named metrics, or else the core and the project's own ones that need no gold data."""
    if (named := named_production_metrics(project)) is not None:
        return named
    return applicable_metrics(
        [*get_metrics(CORE_METRICS), *project.own_metrics], [TYPICAL_CASE], judge_set
    )


def _retryable_failures(scored: ScoredSample) -> list[str]:
    """The reasons of the judge's failures. A sample that is too large is not tried again."""
    reasons = [s.reason or "" for s in scored.scores.values() if s.status == "judge_failed"]
    return [reason for reason in reasons if TOO_LARGE.reason not in reason]


def _has_more_failures(retried: ScoredSample, earlier: ScoredSample) -> bool:
    return bool(earlier.scores) and len(_retryable_failures(retried)) > len(
        _retryable_failures(earlier)
    )
