"""Measure a baseline, prove its rules, and gate a change."""

import asyncio
import shlex
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Unpack

from msgspec.structs import replace

from doryang.files import Rows
from doryang.gate.accepting import Offer, accept
from doryang.gate.baselining import renew_baseline
from doryang.gate.candidates import Answers
from doryang.gate.deciding.decision import Policy
from doryang.gate.gating import run_gate
from doryang.gate.proving import prove_again
from doryang.gate.records import Acceptance, GateResult, MeasuredRule, RuleProof
from doryang.gate.store import save_gate
from doryang.gate.terms.baseline_file import healthy_scores
from doryang.gate.terms.governing import find_gate_terms
from doryang.gate.terms.in_force import rules_in_force
from doryang.gate.versions.history import default_target
from doryang.project import Location, Project
from doryang.records.runs import Note
from doryang.records.settings import Settings
from doryang.runs import (
    Names,
    Options,
    Results,
    as_list,
    blocking,
    evaluating,
    listed_names,
    open_project,
    read_rows,
)

Sources = Rows | Results | Sequence[Rows | Results]
"""One run or set of answers, or several."""


async def ameasure_baseline(
    runs: int = 3,
    *,
    earlier: Sources = (),
    reason: str | None = None,
    split: str | None = None,
    **options: Unpack[Options],
) -> RuleProof:
    """Measure the noise, propose and prove rules, and write the file, as `doryang baseline` does.

    The application is run `runs` times, without cached verdicts. The runs are scored on the
    project's metrics, on those that its rules name, and on the failure and abstention rates.
    `split` runs only the cases with that value in their `split` column.

    `earlier` holds healthy runs or files of answers to use in place of new runs. They must have the
    same cases and scorer. If they come from several code versions, the newest sets the level and
    the others only add evidence of noise. The same answers count once, however often they are
    given. Rules on imported scores stay `unproven`, because their judge cannot be asked about
    planted defects.

    A run is refused if a judgement is missing, if the application failed on most cases, or if one
    model family judges alone while the application's family is unknown.

    Existing rules are kept. `reason` allows them to be loosened, once each.
    """
    project = open_project(options)
    given = await read_answers(project, earlier)
    judging = partial(evaluating, options=options)
    return await renew_baseline(project, judging, runs, given, split, (reason or "").strip())


async def aprove_rules(**options: Unpack[Options]) -> RuleProof:
    """Plant defects and see which rules catch them, as `doryang prove` does. No file is written.

    Healthy values come from the baseline, or from three new runs if there is none. Rules in the
    settings are proved too, even if they are looser than the baseline's.
    """
    return await prove_again(open_project(options), partial(evaluating, options=options))


measure_baseline = blocking(ameasure_baseline)
prove_rules = blocking(aprove_rules)


async def read_answers(project: Project, given: Sources) -> list[Answers]:
    sources = as_list(given)
    if sources and all(isinstance(row, Mapping) or hasattr(row, "model_dump") for row in sources):
        sources = [sources]  # They are the rows of one set of answers.
    return [
        each if isinstance(each, Results) else await read_rows(project, each) for each in sources
    ]


async def acheck_gate(
    answers: Sources = (),
    *,
    split: str | None = None,
    base: str | None = None,
    seed: int = 0,
    **options: Unpack[Options],
) -> GateResult:
    """Check the present code against the baseline, as `doryang gate` does.

    `answers` holds runs or files of answers to check in place of the application. A stored run is
    also scored on the baseline's metrics that it lacks. `split` runs only the cases with that value
    in their `split` column. `base` names the target branch, if the CI service does not; an empty
    name means that there is none. `seed` seeds the statistical tests.

    If the settings have receivers or action rules, a failure raises a `gate_failed` event.
    """
    project = open_project(options)
    terms = find_gate_terms(project, base)
    given = await read_answers(project, answers)
    result = await run_gate(
        partial(evaluating, options=options), terms, given, split, Policy(seed=seed)
    )
    names = [each.id if isinstance(each, Results) else each for each in as_list(answers)]
    if result.accept_command and names and all(isinstance(n, str | Path) for n in names):
        command = f"{result.accept_command} --from {shlex.join(map(str, names))}"
        result = replace(result, accept_command=command)
    save_gate(terms.project.database, result)
    # A pass on one split must not resolve a failure on another.
    if result.verdict == "fail" or (result.verdict == "pass" and split is None):
        return await _announced(project, (terms.target or project).settings, result)
    return result


check_gate = blocking(acheck_gate)


async def _announced(project: Project, governing: Settings, result: GateResult) -> GateResult:
    """Notify the target branch's receivers, so that a pull request cannot silence the event."""
    if not (governing.receivers or governing.actions):
        return result
    from doryang.gate.announce import announce_gate

    governed = project.with_settings(receivers=governing.receivers, actions=governing.actions)
    problems = await asyncio.to_thread(announce_gate, governed, result)
    notes = (Note(f"The decision may not have reached everyone. {each}") for each in problems)
    return replace(result, notes=(*result.notes, *notes))


def gate_rules(
    *, base: str | None = None, config: Location | None = None
) -> tuple[MeasuredRule, ...]:
    """The rules that the gate would apply, with `base` as in `check_gate`. Nothing is run."""
    terms = find_gate_terms(Project.open(config), base)
    return tuple(rules_in_force(terms, healthy_scores(terms.baseline))[0])


async def aaccept_change(
    reason: str,
    *,
    base: str | None = None,
    answers: Sources = (),
    exclude: Names = None,
    offer: Offer | None = None,
    **options: Unpack[Options],
) -> tuple[Acceptance, Path]:
    """Record that a change is meant, so that the next gate passes, as `doryang accept` does.

    It runs the gate. If scores got worse, or the cases, the judge or the rules changed, it measures
    the baseline again and moves each limit that trips, a stated one in the settings file.

    `base` and `answers` are as in `check_gate`. On a branch, `base` defaults to the repository's
    default branch. Without an application, `answers` defaults to those of the last gate.

    A metric's limits move only once. `exclude` names metrics to take out of the gate instead. If
    one would move again, `offer` is called with the cause and the names, and may agree to that.

    Returns the record, and the path of its file. Commit that, the baseline and the settings.
    """
    project = open_project(options)
    base = default_target(project.root) if base is None else base
    terms, given = find_gate_terms(project, base), await read_answers(project, answers)
    judging, names = partial(evaluating, options=options), listed_names(exclude)
    return await accept(project, judging, terms, given, reason.strip(), names, offer)


accept_change = blocking(aaccept_change)
