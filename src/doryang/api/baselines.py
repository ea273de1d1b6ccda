"""Measure a baseline and prove its rules."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Unpack

import msgspec
import numpy as np

from doryang.api.blocking import blocking
from doryang.api.options import Options, evaluating, open_project
from doryang.api.scoring import read_rows
from doryang.files.sources import Rows
from doryang.gate.baseline_file import read_baseline, stored_trials, write_baseline
from doryang.gate.baselining import build_baseline, previous_baseline, proof_of, prove
from doryang.gate.candidates import Answers, are_runs, cases_of
from doryang.gate.comparability import find_differences
from doryang.gate.healthy import gather_healthy, repeat_runs
from doryang.gate.measuring import measure_rule
from doryang.gate.reference import baseline_path
from doryang.gate.sanity import sanity_notes
from doryang.gate.stated import metric_name, stated_rules
from doryang.records.baselines import Baseline, RuleProof
from doryang.records.errors import InputError
from doryang.records.rules import COMPLETED
from doryang.records.runs import Note, Usage
from doryang.runs.evaluation import Evaluation
from doryang.runs.project import Project
from doryang.runs.results import Results
from doryang.runs.rulers import ruler_differences
from doryang.store.runs import find_run

_UNPROVEN = "No defect was planted: these runs were not judged by the judges in the settings."


async def ameasure_baseline(
    runs: int = 3,
    *,
    earlier: Sequence[Rows | Results] = (),
    reason: str | None = None,
    split: str | None = None,
    **options: Unpack[Options],
) -> RuleProof:
    """Measure the noise, propose and prove rules, and write the file, as `doryang baseline` does.

    `earlier` holds healthy runs or files of answers to use in place of `runs` new ones.
    `reason` allows existing rules to be loosened, once each.
    """
    project = open_project(options)
    previous = previous_baseline(project)
    baseline = await _measure(project, runs, earlier, split, options, previous, reason)
    write_baseline(baseline, baseline_path(project))
    return proof_of(baseline, project.settings.gate.baseline)


async def aprove_rules(**options: Unpack[Options]) -> RuleProof:
    """Plant defects and see which rules catch them, as `doryang prove` does. Nothing is written.

    Healthy values come from the baseline, or from three new runs where there is none.
    """
    project = open_project(options)
    baseline = read_baseline(baseline_path(project))
    if baseline is None:
        return proof_of(await _measure(project, 3, (), None, options))
    healthy = stored_trials(baseline)
    stated = stated_rules(project.settings.gate, healthy)
    restated = {(rule.metric, rule.kind, rule.segments) for rule in stated}
    kept = (
        rule for rule in baseline.rules if (rule.metric, rule.kind, rule.segments) not in restated
    )
    rules = [measure_rule(rule, healthy) for rule in (*stated, *kept)]
    run = await _baseline_run(project, baseline, options)
    by_id = {case.id: case for case in cases_of(run)}
    unchanged = set(find_differences(baseline, list(by_id.values()), {}).unchanged)
    if not unchanged:
        raise InputError("No case is the same as in the baseline. Run `doryang baseline`.")
    healthy = healthy.take(np.flatnonzero([id in unchanged for id in healthy.ids]))
    answered = [by_id[id] for id in healthy.ids]
    async with _proving(project, run, baseline, options) as evaluation:
        rules, defects = await prove(evaluation, rules, healthy, answered)
    notes = (*sanity_notes(healthy, answered), *(() if evaluation else [Note(_UNPROVEN)]))
    proven = msgspec.structs.replace(
        baseline, rules=tuple(rules), defects=tuple(defects), notes=notes
    )
    return proof_of(proven)


measure_baseline = blocking(ameasure_baseline)
prove_rules = blocking(aprove_rules)


async def read_answers(project: Project, sources: Sequence[Rows | Results]) -> list[Answers]:
    return [
        each if isinstance(each, Results) else await read_rows(project, each) for each in sources
    ]


async def _measure(
    project: Project,
    runs: int,
    earlier: Sequence[Rows | Results],
    split: str | None,
    options: Options,
    previous: Baseline | None = None,
    reason: str | None = None,
) -> Baseline:
    if runs < 1:
        raise InputError("A baseline needs at least one run.")
    given = await read_answers(project, earlier)
    ruled = [metric_name(rule.metric) for rule in project.settings.gate.rules]
    wanted = [] if are_runs(given) else [name for name in ruled if name != COMPLETED]
    async with evaluating(project.with_settings(cache=False), None, options) as evaluation:
        also = project.metrics(["answer_failure_rate", "abstention_rate", *wanted])
        evaluation = replace(evaluation, also=also, split=split, for_baseline=True)
        healthy = await gather_healthy(evaluation, runs, given)
    spent = [usage for run in healthy.runs if run not in given for usage in run.record.usage]
    async with _proving(_after(project, spent), healthy.runs[0], None, options) as proving:
        baseline = await build_baseline(proving, project, healthy, previous, (reason or "").strip())
    if proving is None:
        return msgspec.structs.replace(baseline, notes=(Note(_UNPROVEN), *baseline.notes))
    return baseline


async def _baseline_run(project: Project, baseline: Baseline, options: Options) -> Results:
    """A run that the baseline was measured on if the store has one, or else a new one."""
    with suppress(InputError):
        return Results(find_run(project.database, baseline.runs[0]))
    names = [metric.name for metric in baseline.metrics]
    split = baseline.fingerprint.split if baseline.fingerprint else None
    async with evaluating(project, names, options) as evaluation:
        [run] = await repeat_runs(replace(evaluation, split=split), 1)
    return run


@asynccontextmanager
async def _proving(
    project: Project, run: Results, baseline: Baseline | None, options: Options
) -> AsyncIterator[Evaluation | None]:
    """The evaluation that judges defects, or `None` if it would be another ruler than the run's."""
    if run.record.kind in ("import", "retrieval"):
        yield None
        return
    recorded = (baseline and baseline.fingerprint) or run.fingerprint
    async with evaluating(project, list(recorded.metrics), options) as evaluation:
        judges, _ = await evaluation.jury.identify(evaluation.metrics or ())
        present = msgspec.structs.replace(recorded, judges=judges)
        yield None if ruler_differences(recorded, present) else evaluation


def _after(project: Project, spent: Sequence[Usage]) -> Project:
    """One budget covers the whole command."""
    if project.settings.budget is None:
        return project
    dollars = sum(usage.dollars or 0 for usage in spent)
    return project.with_settings(budget=max(project.settings.budget - dollars, 0))
