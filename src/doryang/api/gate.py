"""Gate a change."""

import asyncio
from functools import partial
from pathlib import Path
from typing import Unpack

from msgspec.structs import replace

from doryang.api.baselines import Sources, read_answers
from doryang.gate.gating import run_gate
from doryang.gate.reference.acceptance import record_acceptance
from doryang.gate.reference.baseline_file import healthy_trials
from doryang.gate.reference.governing import find_reference
from doryang.gate.reference.in_force import rules_in_force
from doryang.project import Location, Project
from doryang.records.baselines import Acceptance
from doryang.records.decisions import GateResult
from doryang.records.rules import MeasuredRule
from doryang.records.runs import Note
from doryang.records.settings import Settings
from doryang.runs.blocking import blocking
from doryang.runs.options import Options, evaluating, open_project


async def acheck_gate(
    answers: Sources = (),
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
    result = await run_gate(
        project, partial(evaluating, options=options), reference, given, split, seed
    )
    # A pass of one split says nothing of what failed in another.
    if result.verdict == "fail" or (result.verdict == "pass" and split is None):
        return await _announced(project, reference.settings, result)
    return result


check_gate = blocking(acheck_gate)


async def _announced(project: Project, governing: Settings, result: GateResult) -> GateResult:
    """The target branch says who is told: a pull request can neither silence nor redirect it."""
    if not (governing.receivers or governing.actions):
        return result
    from doryang.production.checks.gates import announce_gate

    governed = project.with_settings(receivers=governing.receivers, actions=governing.actions)
    problems = await asyncio.to_thread(announce_gate, governed, result)
    notes = (Note(f"The verdict may not have reached everyone. {each}") for each in problems)
    return replace(result, notes=(*result.notes, *notes))


def gate_rules(
    *, base: str | None = None, config: Location | None = None
) -> tuple[MeasuredRule, ...]:
    """The rules that the gate would apply. Nothing is run."""
    project = Project.open(config)
    reference = find_reference(project, base)
    return tuple(rules_in_force(project, reference, healthy_trials(reference.baseline))[0])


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
    project = Project.open(config, store)
    return record_acceptance(project, find_reference(project, base), reason.strip())
