"""Check a candidate against the baseline: comparability first, then rules and case tests."""

import os
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import asdict, replace

from doryang.gate.baseline_file import stored_trials
from doryang.gate.candidates import (
    Answers,
    as_run,
    cases_of,
    has_application,
    project_cases,
    run_once,
    trials_like,
)
from doryang.gate.comparability import Differences, find_differences, incomparable
from doryang.gate.decision import Policy, decide
from doryang.gate.history import HistoryMissing, is_behind, measuring_commit
from doryang.gate.live_reruns import LiveReruns
from doryang.gate.measuring import measure_rule
from doryang.gate.old_version import can_run_old, old_application
from doryang.gate.ratchet import covers
from doryang.gate.reference import Reference
from doryang.gate.stated import stated_rules
from doryang.gate.trials import Flags, Trials
from doryang.records.cases import Case
from doryang.records.decisions import BASELINE_VERSION, Decision, Finding, GateResult
from doryang.records.rules import MeasuredRule
from doryang.records.runs import Note
from doryang.runs.applications import Application, open_application
from doryang.runs.evaluation import Evaluation
from doryang.runs.project import Project
from doryang.runs.results import Results
from doryang.runs.rulers import ruler_differences
from doryang.runs.usage import total_usage


def rules_in_force(
    project: Project, reference: Reference, healthy: Trials
) -> tuple[list[MeasuredRule], list[Note]]:
    """The baseline's rules, and those stated since. Settings can only make the gate stricter."""
    rules, notes = list(reference.rules), []
    for settings in dict.fromkeys([reference.settings.gate.rules, project.settings.gate.rules]):
        for rule in stated_rules(
            replace(project.settings.gate, rules=settings, exclude=()), healthy
        ):
            if rule.metric in reference.excluded and settings != project.settings.gate.rules:
                continue
            stricter = next((old for old in rules if covers(old, rule)), None)
            if stricter is None or (stricter.limit == rule.limit and not stricter.stated):
                rules = [old for old in rules if old.name != rule.name] + [rule]
            elif stricter.limit != rule.limit and stricter in reference.rules:
                message = f"'{rule.name}' is looser than '{stricter.name}', which holds until"
                notes.append(Note(f"{message} `doryang baseline --reason` records the change."))
    measured = {rule.name: rule for rule in reference.baseline.rules}
    return [
        replace(measured[rule.name], stated=rule.stated)
        if rule.name in measured
        else measure_rule(rule, healthy)
        for rule in rules
        if rule.metric in healthy.rows
    ], notes


@dataclass(frozen=True, kw_only=True)
class Gate:
    evaluation: Evaluation
    reference: Reference
    seed: int = 0
    environment: Mapping[str, str] = field(default_factory=os.environ.copy)
    """As it was before the new version was imported, which must not configure the old."""

    async def check(self, given: Sequence[Answers] = ()) -> GateResult:
        """Gate the answers given, or else the project's application or file of answers."""
        project = self.evaluation.project
        healthy = stored_trials(self.reference.baseline)
        rules, notes = rules_in_force(project, self.reference, healthy)
        async with AsyncExitStack() as started:
            application = None
            if not given and has_application(project.settings):
                application = open_application(project.settings.app, project.root)
                started.push_async_callback(application.close)
            if given:
                runs = [await as_run(self.evaluation, answers) for answers in given]
            else:
                cases, name = await project_cases(project)
                runs = [await run_once(self.evaluation, cases, application or name)]
            answered = cases_of(runs[0])
            differences = find_differences(
                self.reference.baseline, answered, runs[0].fingerprint.prompts, partial=self._smoke
            )
            obstacles = self._obstacles(runs, differences)
            shared = set(differences.unchanged).intersection(*(run.ids for run in runs))
            healthy = healthy.take(np.flatnonzero([id in shared for id in healthy.ids]))
            by_id = {case.id: case for case in answered}
            compared = [by_id[id] for id in healthy.ids]
            candidate = trials_like(healthy, runs).with_completion(healthy)
            # Where the verdict is open anyway, reruns would be paid for in vain.
            live = None if obstacles else application
            decision, version, missing = await self._decide(
                healthy, candidate, rules, compared, live
            )
        if (
            version
            and not self.reference.settings.gate.baseline_app
            and is_behind(project.root, version)
        ):
            advice = "so it is held to improvements that it lacks. Merge the target or rebase."
            notes.append(Note(f"This branch is behind the baseline's commit, {advice}"))
        if differences.added:
            message = f"New cases, not gated until the next baseline: {len(differences.added):,}."
            notes.append(Note(message, tuple(differences.added)))
        return self._result(decision, runs, [*obstacles, *missing], notes, version)

    @property
    def _smoke(self) -> bool:
        fingerprint = self.reference.baseline.fingerprint
        whole = fingerprint is not None and fingerprint.split is None
        return whole and self.evaluation.split == self.reference.settings.gate.smoke

    def _obstacles(self, runs: Sequence[Results], differences: Differences) -> list[Finding]:
        recorded = self.reference.baseline.fingerprint
        if recorded is None:
            cause = "The baseline's fingerprint is not recorded, so its ruler is unknown."
            return [incomparable(f"{cause} Run `doryang baseline`.")]
        fields = []
        for run in runs:
            own = replace(run.fingerprint, split=None) if self._smoke else run.fingerprint
            fields += ruler_differences(recorded, own)
            fields += [
                f"metric {name} is missing" for name in recorded.metrics if name not in own.metrics
            ]
            if own.cases != runs[0].fingerprint.cases:
                fields.append(f"run {run.id} has other cases than run {runs[0].id}")
        findings = differences.findings({c for a in self.reference.acceptances for c in a.changes})
        if fields:
            message = f"Measured with another ruler: {'; '.join(dict.fromkeys(fields))}."
            findings.insert(0, incomparable(f"{message} Undo that, or run `doryang baseline`."))
        if not differences.unchanged:
            findings.append(incomparable("No case is in both the baseline and this run."))
        return findings

    async def _decide(
        self,
        healthy: Trials,
        candidate: Trials,
        rules: Sequence[MeasuredRule],
        cases: Sequence[Case],
        application: Application | None,
    ) -> tuple[Decision, str | None, list[Finding]]:
        """The decision, the old version that was at hand, and why one is missing."""
        settings = self.reference.settings
        policy = Policy(
            deterministic=settings.app.deterministic,
            tolerance=settings.gate.tolerance,
            cases_only=self._smoke,
            exempt=self._exempt(healthy),
            seed=self.seed,
        )
        stored = healthy.averaged() if self.reference.baseline.one_set_of_answers else healthy
        if application is None:
            return await decide(stored, candidate, rules, None, policy), None, []
        try:
            version, commit = self._old_version(healthy)
            project = self.evaluation.project.with_settings(gate=settings.gate)
            old = old_application(project, commit, self.environment) if version else None
            async with AsyncExitStack() as started:
                reruns = LiveReruns(self.evaluation, healthy, cases, application, old, started)
                return await decide(stored, candidate, rules, reruns, policy), version, []
        except HistoryMissing as missing:
            finding = Finding(rule=BASELINE_VERSION, verdict="undecided", message=str(missing))
            return await decide(stored, candidate, rules, None, policy), None, [finding]

    def _old_version(self, healthy: Trials) -> tuple[str | None, str | None]:
        """What to call the old version, and its commit if it is one."""
        reference, settings = self.reference, self.reference.settings
        if settings.app.deterministic and not any(metric.by_model for metric in healthy.metrics):
            return None, None
        if settings.gate.baseline_app:
            return "[gate.baseline_app]", None
        if reference.tip is None or not can_run_old(settings):
            return None, None
        root = self.evaluation.project.root
        commit = measuring_commit(root, reference.tip, reference.path, reference.baseline)
        return commit, commit

    def _exempt(self, healthy: Trials) -> Mapping[str, Flags]:
        """Only what is on record exempts: a `max_drop` stated since is one more rule."""
        traded = {id for acceptance in self.reference.acceptances for id in acceptance.cases}
        accepted = np.array([id in traded for id in healthy.ids], dtype=bool)
        exempt = {name: accepted | (name in self.reference.excluded) for name in healthy.rows}
        for rule in self.reference.rules:
            if rule.kind == "max_drop" and rule.stated and rule.metric in exempt:
                exempt[rule.metric] = exempt[rule.metric] | healthy.within(rule.segments)
        return exempt

    def _result(
        self,
        decision: Decision,
        runs: Sequence[Results],
        obstacles: Sequence[Finding],
        notes: Sequence[Note],
        version: str | None,
    ) -> GateResult:
        reference, run = self.reference, runs[0]
        if obstacles or (reference.findings and (decision.verdict == "pass" or not reference.tip)):
            decision = replace(decision, verdict="undecided")
        spent = [usage for each in runs for usage in each.record.usage]
        decision = replace(
            decision,
            findings=(*obstacles, *reference.findings, *decision.findings),
            notes=(*map(Note, run.record.caveats), *notes, *decision.notes),
        )
        return GateResult(
            **asdict(decision),
            run=run.id,
            judges=tuple(judge.name for judge in run.fingerprint.judges),
            baseline=reference.source,
            measurement=reference.baseline.measurement,
            baseline_version=version,
            accepted=reference.accepted_notes(),
            usage=total_usage([*spent, *self.evaluation.jury.take_usage()]),
        )
