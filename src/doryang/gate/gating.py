"""Checks a change against the baseline: comparability first, then the rules and the case tests.

The "candidate" is the version under test. If it is not comparable with the baseline, its figures
are still shown, but the decision is `undecided`. Other doubts, such as an edited baseline or an
untrusted judge, turn a pass into `undecided` and leave a failure as it is.
"""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

from msgspec.structs import asdict, replace

from doryang.experiments import ScoreMatrix, causes_since, paired_changes
from doryang.gate.candidates import (
    Answers,
    Evaluating,
    are_runs,
    as_run,
    cases_of,
    has_application,
    project_cases,
    run_once,
    scores_like,
    without_repeats,
)
from doryang.gate.deciding.decision import Policy, decide
from doryang.gate.deciding.live_reruns import LiveReruns
from doryang.gate.records import (
    BASELINE_VERSION,
    Decision,
    Finding,
    GateResult,
    MeasuredRule,
    RuleCheck,
)
from doryang.gate.store import save_gate
from doryang.gate.terms.baseline_file import healthy_scores
from doryang.gate.terms.comparability import find_differences, obstacles, unchanged_part
from doryang.gate.terms.governing import GateTerms
from doryang.gate.terms.in_force import (
    exempt_cases,
    rules_in_force,
    tolerance_in_force,
    ungated_metrics,
)
from doryang.gate.terms.trust import check_trust
from doryang.gate.versions.history import HistoryMissing, is_behind, measuring_commit
from doryang.gate.versions.old_version import can_run_old, old_application
from doryang.metrics import find_metric
from doryang.project import Project
from doryang.records.cases import Case
from doryang.records.runs import Note
from doryang.runs import Application, Evaluation, Results, open_application, total_usage


async def run_gate(
    project: Project,
    evaluating: Evaluating,
    terms: GateTerms,
    given: Sequence[Answers],
    split: str | None,
    seed: int,
) -> GateResult:
    names = [metric.name for metric in terms.baseline.metrics]
    # Cached verdicts would hide the judge's noise from the tests that allow for it.
    uncached = project.with_settings(cache=False)
    async with evaluating(uncached, None if are_runs(given) else names) as evaluation:
        also = evaluation.metrics or ()
        if are_runs(given):
            # Imported runs may have metrics that nothing here can score.
            known = [name for name in names if find_metric(name, project.own_metrics)]
            also = project.metrics(known) if known else ()
        evaluation = dataclasses.replace(evaluation, split=split, also=also)
        result = await Gate(evaluation=evaluation, terms=terms, seed=seed).check(given)
    save_gate(project.database, result)
    return result


@dataclass(frozen=True, kw_only=True)
class Gate:
    evaluation: Evaluation
    terms: GateTerms
    seed: int = 0
    environment: Mapping[str, str] = field(default_factory=os.environ.copy)
    """A copy from before the new version was imported, whose variables must not reach the old."""

    async def check(self, given: Sequence[Answers] = ()) -> GateResult:
        """Gate the answers given, or else the project's application or file of answers."""
        project = self.evaluation.project
        healthy = healthy_scores(self.terms.baseline)
        rules, notes = rules_in_force(project, self.terms, healthy)
        if ungated := ungated_metrics(project, self.terms):
            notes.append(Note(ungated))
        async with AsyncExitStack() as started:
            application = None
            if not given and has_application(project.settings):
                application = open_application(project.settings.app, project.root)
                started.push_async_callback(application.close)
            if given:
                runs = [await as_run(self.evaluation, answers) for answers in given]
                runs, repeats = without_repeats(runs)
                notes += repeats
            else:
                cases, name = await project_cases(project)
                runs = [await run_once(self.evaluation, cases, application or name)]
            answered = cases_of(runs[0])
            differences = find_differences(
                self.terms.baseline, answered, runs[0].fingerprint.prompts, partial=self._smoke
            )
            barriers = obstacles(self.terms, runs, differences, partial=self._smoke)
            shared = set(differences.unchanged).intersection(*(run.ids for run in runs))
            healthy, compared = unchanged_part(healthy, answered, shared)
            # A missing metric is reported as an obstacle. It must not lower `completed_cases` too.
            healthy = healthy.of_metrics(set(healthy.rows).intersection(*(r.scores for r in runs)))
            healthy = healthy.with_completion(healthy)
            candidate = scores_like(healthy, runs).with_completion(healthy)
            # If the gate is undecided anyway, reruns would only cost money.
            live = None if barriers else application
            decision, version, missing = await self._decide(
                healthy, candidate, rules, compared, live
            )
        if (
            version
            and not self.terms.settings.gate.baseline_app
            and is_behind(project.root, version)
        ):
            advice = "so it may fail for lack of later improvements. Merge the target or rebase."
            notes.append(Note(f"This branch is behind the baseline's commit, {advice}"))
        if differences.added:
            message = f"New cases, not gated until the next baseline: {len(differences.added):,}."
            notes.append(Note(message, tuple(differences.added)))
        result = self._result(decision, runs, [*barriers, *missing], notes, version)
        # If the baseline is not comparable, a fall may come from the scorer, so give no causes.
        blamed = () if barriers else {id for each in decision.findings for id in each.cases}
        return replace(result, causes=causes_since(healthy.of_cases(blamed), runs[0]))

    @property
    def _smoke(self) -> bool:
        fingerprint = self.terms.baseline.fingerprint
        whole = fingerprint is not None and fingerprint.split is None
        return whole and self.evaluation.split == self.terms.settings.gate.smoke

    @property
    def _deterministic(self) -> bool:
        """It makes the gate stricter, so it applies if the change or the target branch sets it."""
        sides = self.terms.settings, self.evaluation.project.settings
        return any(settings.app.deterministic for settings in sides)

    async def _decide(
        self,
        healthy: ScoreMatrix,
        candidate: ScoreMatrix,
        rules: Sequence[MeasuredRule],
        cases: Sequence[Case],
        application: Application | None,
    ) -> tuple[Decision, str | None, list[Finding]]:
        """The decision, the old version if there was one, and findings on why it could not run."""
        if not cases:
            return _nothing_compared(healthy, rules), None, []
        settings = self.terms.settings
        policy = Policy(
            deterministic=self._deterministic,
            tolerance=tolerance_in_force(self.evaluation.project, self.terms),
            cases_only=self._smoke,
            exempt=exempt_cases(self.terms, healthy),
            seed=self.seed,
        )
        if application is None:
            return await decide(healthy, candidate, rules, None, policy), None, []
        try:
            version, commit = self._old_version(healthy)
            project = self.evaluation.project.with_settings(gate=settings.gate)
            old = old_application(project, commit, self.environment) if version else None
            async with AsyncExitStack() as started:
                reruns = LiveReruns(self.evaluation, healthy, cases, application, old, started)
                return await decide(healthy, candidate, rules, reruns, policy), version, []
        except HistoryMissing as missing:
            finding = Finding(rule=BASELINE_VERSION, verdict="undecided", message=str(missing))
            return await decide(healthy, candidate, rules, None, policy), None, [finding]

    def _old_version(self, healthy: ScoreMatrix) -> tuple[str | None, str | None]:
        """What to call the old version, and its commit if it is one."""
        terms, settings = self.terms, self.terms.settings
        if self._deterministic and not any(metric.by_model for metric in healthy.metrics):
            return None, None
        if settings.gate.baseline_app:
            return "[gate.baseline_app]", None
        if terms.tip is None or not can_run_old(settings):
            return None, None
        root = self.evaluation.project.root
        commit = measuring_commit(root, terms.tip, terms.path, terms.baseline)
        return commit, commit

    def _result(
        self,
        decision: Decision,
        runs: Sequence[Results],
        barriers: Sequence[Finding],
        notes: Sequence[Note],
        version: str | None,
    ) -> GateResult:
        project, terms, run = self.evaluation.project, self.terms, runs[0]
        untrusted, calibration = check_trust(project, terms, run)
        doubts = [*terms.findings, *untrusted]
        if barriers or (doubts and decision.verdict == "pass") or terms.tip is None:
            decision = replace(decision, verdict="undecided")
        spent = [usage for each in runs for usage in each.record.usage]
        caveats = map(Note, run.record.caveats)
        decision = replace(
            decision,
            findings=(*barriers, *doubts, *decision.findings),
            notes=(*caveats, *terms.notes, *notes, *decision.notes, *calibration),
        )
        return GateResult(
            **asdict(decision),
            run=run.id,
            judges=run.fingerprint.judge_names,
            baseline=terms.source,
            measurement=terms.baseline.measurement,
            baseline_version=version,
            accepted=terms.accepted_notes(),
            usage=total_usage([*spent, *self.evaluation.judge_set.take_usage()]),
        )


def _nothing_compared(healthy: ScoreMatrix, rules: Sequence[MeasuredRule]) -> Decision:
    cause = "No case could be compared."
    return Decision(
        verdict="undecided",
        method="stored_baseline",
        findings=(),
        checks=tuple(
            RuleCheck(rule=r, value=None, verdict="skipped", message=cause) for r in rules
        ),
        changes=paired_changes(healthy, healthy),
    )
