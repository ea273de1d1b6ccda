"""Lines the baseline up with today's cases and judge, so that like is compared with like.

A stored score is stale if its case is new or relabelled, or if another scorer gave it. The old
version answers such cases again, and today's judge scores them. Without one, they are left out.

The baseline's weights and segments apply, since its rules were measured with them. An added case
has weight 0: the case tests guard it, and the rules do from the next baseline on.
"""

from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from msgspec import structs

from doryang.experiments import APP_FAILED, ScoreMatrix
from doryang.gate.candidates import cases_of, judged_metrics, scores_like
from doryang.gate.deciding.blame import hangs_on_judge
from doryang.gate.deciding.live_reruns import LiveReruns, OldVersion
from doryang.gate.deciding.tallies import latest_runs, missing_judgements
from doryang.gate.records import BaselineCase, EarlierCase, Finding
from doryang.gate.terms.baseline_file import healthy_scores
from doryang.gate.terms.changes import Differences, find_differences, rejudged_metrics
from doryang.gate.terms.governing import GateTerms
from doryang.gate.versions.history import HistoryMissing, measuring_commit
from doryang.gate.versions.old_version import can_run_old, old_application
from doryang.records.cases import Case
from doryang.records.errors import InputError
from doryang.records.scores import Status
from doryang.runs import Application, Evaluation, Results, find_run
from doryang.stats import Flags

_MOST_RUNS = 3
_MOST_SHOWN = 20


@dataclass(frozen=True)
class Candidate:
    """The version under test, and how it differs from the baseline."""

    terms: GateTerms
    evaluation: Evaluation
    runs: Sequence[Results]
    application: Application | None
    environment: Mapping[str, str]
    """A copy from before the new version was imported, whose variables must not reach the old."""

    @cached_property
    def cases(self) -> list[Case]:
        return cases_of(self.runs[0])

    @cached_property
    def is_partial(self) -> bool:
        return any(run.fingerprint.split != self.terms.baseline.split for run in self.runs)

    @cached_property
    def differences(self) -> Differences:
        prompts = self.runs[0].fingerprint.prompts
        return find_differences(self.terms.baseline, self.cases, prompts, partial=self.is_partial)

    @cached_property
    def rejudged(self) -> list[str]:
        found = (rejudged_metrics(self.terms.baseline, run.fingerprint) for run in self.runs)
        return list(dict.fromkeys(name for names in found for name in names))

    @property
    def has_stale_scores(self) -> bool:
        return bool(self.rejudged or self.differences.relabelled or self.differences.added)

    def old_version(self, started: AsyncExitStack) -> OldVersion | None:
        terms, project, commit = self.terms, self.terms.project, None
        if self.application is None or not can_run_old(project.settings):
            return None
        if not project.settings.gate.baseline_app:
            tip = terms.tip
            commit = tip and measuring_commit(project.root, tip, terms.path, terms.baseline)
            if not commit:
                return None
        return OldVersion(commit, old_application(project, commit, self.environment), started)


@dataclass
class Comparison:
    """The baseline's side, on the cases and metrics that the candidate has too."""

    candidate: Candidate
    healthy: ScoreMatrix
    cases: list[Case]
    """As the candidate answered them, in the order of `healthy`."""
    stale: Flags
    """By metric and case."""
    old: OldVersion | None = None
    findings: list[Finding] = field(default_factory=list)

    @property
    def scores(self) -> ScoreMatrix:
        return scores_like(self.healthy, self.candidate.runs).with_completion(self.healthy)

    @property
    def is_exact(self) -> bool:
        """Whether neither the application nor a judge varies, so that one run tells all."""
        by_model = any(metric.by_model for metric in self.healthy.metrics)
        return self.candidate.terms.project.settings.app.deterministic and not by_model

    @property
    def reruns(self) -> LiveReruns | None:
        new, evaluation = self.candidate.application, self.candidate.evaluation
        return LiveReruns(evaluation, self.healthy, self.cases, new, self.old) if new else None


def line_up(candidate: Candidate, *, again: bool) -> Comparison:
    """With the stale scores if they are to be measured `again`, and otherwise without them."""
    baseline, runs, found = candidate.terms.baseline, candidate.runs, candidate.differences
    today, rejudged = {case.id: case for case in candidate.cases}, candidate.rejudged
    infos = {metric.name: metric for metric in judged_metrics(runs[0])}
    metrics = tuple(
        infos[metric.name] if metric.name in rejudged else metric
        for metric in baseline.metrics
        if (again or metric.name not in rejudged) and all(metric.name in r.scores for r in runs)
    )
    nothing: tuple[Status, ...] = tuple("not_applicable" for _ in baseline.runs)
    unscored = BaselineCase(hash="", weight=0, scores={metric.name: nothing for metric in metrics})
    asked = dict.fromkeys([*found.relabelled, *found.added] if again else ())
    cases = {
        id: baseline.cases.get(id) or structs.replace(unscored, segment=today[id].segment)
        for id in (*found.unchanged, *asked)
    }
    healthy = healthy_scores(structs.replace(baseline, metrics=metrics, cases=cases))
    healthy = healthy.of_cases(set(cases).intersection(*(run.ids for run in runs)))
    rows, columns = [n in rejudged for n in healthy.rows], [id in asked for id in healthy.ids]
    stale = np.logical_or.outer(rows, np.array(columns, dtype=bool))
    return Comparison(candidate, healthy, [today[id] for id in healthy.ids], stale)


async def measure_again(comparison: Comparison) -> Comparison:
    """Replace the stale scores with fresh ones of the old version."""
    reruns, positions = comparison.reruns, np.flatnonzero(comparison.stale.any(axis=0))
    if reruns is None or not len(positions):
        return comparison
    healthy = latest_runs(comparison.healthy, 1 if comparison.is_exact else _MOST_RUNS)
    stale, fresh = comparison.stale[:, positions], await reruns.baseline(positions, healthy.runs)
    if (fresh.statuses == APP_FAILED).any(axis=1).mean() > 0.5:
        raise HistoryMissing("The old version failed on most of the cases that it was asked.")
    values, statuses = healthy.values.copy(), healthy.statuses.copy()
    values[:, :, positions] = np.where(stale, fresh.values, values[:, :, positions])
    statuses[:, :, positions] = np.where(stale, fresh.statuses, statuses[:, :, positions])
    healthy = replace(healthy, values=values, statuses=statuses)
    missing = missing_judgements(healthy) & comparison.stale
    rows = np.flatnonzero(missing.any(axis=1)).tolist()
    findings = [hangs_on_judge(healthy, row, missing[row]) for row in rows]
    return replace(comparison, healthy=healthy.with_completion(healthy), findings=findings)


async def earlier_cases(
    candidate: Candidate, comparison: Comparison, blamed: Sequence[str]
) -> dict[str, EarlierCase]:
    """The old answers of the first few come from the reruns or the store, or are asked for."""
    terms, shown = candidate.terms, set(blamed[:_MOST_SHOWN])
    answers = dict(comparison.old.answers) if comparison.old else {}
    if lacking := shown - answers.keys():
        with suppress(InputError):
            run = Results(find_run(terms.project.database, terms.baseline.runs[0]))
            stored = run.stored.cases([at for at, id in enumerate(run.ids) if id in lacking])
            answers |= {case.id: case for case in stored}
    if lacking := shown - answers.keys():
        with suppress(HistoryMissing):
            async with AsyncExitStack() as started:
                if old := candidate.old_version(started):
                    await old.ask([case for case in comparison.cases if case.id in lacking])
            answers |= old.answers if old else {}
    means = comparison.healthy.of_cases(blamed).averaged()
    return {
        id: EarlierCase(
            {name: v for name, v in zip(means.rows, values, strict=True) if not np.isnan(v)},
            answers.get(id) if id in shown else None,
        )
        for id, values in zip(means.ids, means.values[0].T.tolist(), strict=True)
    }
