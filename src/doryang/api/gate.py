"""Gate a change."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from doryang.api.baselines import read_answers
from doryang.api.blocking import blocking
from doryang.api.options import Options, evaluating, open_project
from doryang.files.cases import read_cases
from doryang.files.sources import Rows
from doryang.gate.acceptance import record_acceptance
from doryang.gate.baseline_file import stored_trials
from doryang.gate.candidates import are_runs, cases_of, in_split
from doryang.gate.gating import Gate, rules_in_force
from doryang.gate.reference import find_reference
from doryang.records.baselines import Acceptance
from doryang.records.decisions import GateResult
from doryang.records.errors import InputError
from doryang.records.rules import MeasuredRule
from doryang.runs.project import Location, Project
from doryang.runs.results import Results
from doryang.store.gates import last_gate, save_gate
from doryang.store.runs import find_run


async def acheck_gate(
    answers: Sequence[Rows | Results] = (),
    *,
    split: str | None = None,
    base: str | None = None,
    seed: int = 0,
    **options: Unpack[Options],
) -> GateResult:
    """Check the present code against the baseline, as `doryang gate` does.

    `answers` holds runs or files of answers to check in place of the application. `base` names
    the branch that this change is for, where the CI service does not; an empty name means none.
    """
    project = open_project(options)
    reference = find_reference(project, base)
    given = await read_answers(project, answers)
    names = None if are_runs(given) else [metric.name for metric in reference.baseline.metrics]
    # Cached verdicts would hide the judge's noise from the tests that allow for it.
    async with evaluating(project.with_settings(cache=False), names, options) as evaluation:
        gate = Gate(evaluation=replace(evaluation, split=split), reference=reference, seed=seed)
        result = await gate.check(given)
    save_gate(project.database, result)
    return result


check_gate = blocking(acheck_gate)


def gate_rules(
    *, base: str | None = None, config: Location | None = None
) -> tuple[MeasuredRule, ...]:
    """The rules that the gate would apply. Nothing is run."""
    project = Project.open(config)
    reference = find_reference(project, base)
    return tuple(rules_in_force(project, reference, stored_trials(reference.baseline))[0])


def accept_change(
    reason: str,
    *,
    base: str | None = None,
    config: Location | None = None,
    store: Location | None = None,
) -> tuple[Acceptance, Path]:
    """Record changed cases or prompts, or else the last gate's trade-off, as `doryang accept` does.

    Returns the record, and the file to commit.
    """
    if not reason.strip():
        raise InputError("Say why the change is meant.")
    project = Project.open(config, store)
    reference = find_reference(project, base)
    database = project.open_database(create=False)
    last = last_gate(database)
    if project.settings.cases is None and last:
        cases = cases_of(Results(find_run(database, last.run)))
    else:
        fingerprint = reference.baseline.fingerprint
        cases = read_cases(project.cases_file, project.settings.columns)
        cases = in_split(cases, fingerprint.split if fingerprint else None)
    return record_acceptance(project, reference, cases, last, reason.strip())
